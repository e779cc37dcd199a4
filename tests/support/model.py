"""A model server on loopback that plays a script, for the real clients to talk to."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def tool(name, **arguments):
    """A step that calls a tool. A plain string is a step that says it and ends the turn."""
    return {"type": "tool_use", "name": name, "input": arguments}


def freeform(name, text):
    """A step that calls a tool which takes plain text, as only OpenAI's API has them."""
    return {"type": "tool_use", "name": name, "input": text}


def adding(path, content):
    """The `apply_patch` text that makes a file."""
    added = "".join(f"+{line}\n" for line in content.splitlines())
    return f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"


def bash(command):
    return tool("Bash", command=command, description="Run it")


def text_of(value):
    """All the text in a request, a message or a content block."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    parts = [value[key] for key in ("messages", "content", "text") if value.get(key)]
    return text_of(parts)


def latest(request):
    """The text that the client sent since the model last spoke."""
    messages = request["messages"]
    spoken = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
    return text_of(messages[spoken[-1] + 1 :] if spoken else messages)


class ScriptedModel:
    """Each request with tools takes the next step: a string, a `tool()`, a list of both, or a
    function from the request to one of those. `route` may answer first, as for a subagent.
    """

    def __init__(self):
        self.steps = []
        self.requests = []
        self.side_requests = []
        self.route = lambda request: None
        self._lock = threading.Lock()
        self._calls = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def script(self, *steps):
        self.steps.extend(steps)

    def heard(self):
        """What was new in each request, in order."""
        return [latest(request) for request in self.requests]

    def answer(self, request):
        if not request.get("tools"):
            self.side_requests.append(request)
            return "ok"
        self.requests.append(request)
        if (routed := self.route(request)) is not None:
            return routed
        with self._lock:
            step = self.steps.pop(0) if self.steps else "Done."
        return step(request) if callable(step) else step

    def events(self, request):
        step = self.answer(request)
        blocks = step if isinstance(step, list) else [step]
        with self._lock:
            self._calls += 1
            call = self._calls
        message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "content": []}
        usage = {"input_tokens": 10, "output_tokens": 1}
        yield "message_start", {"message": message | {"model": request["model"], "usage": usage}}
        for index, block in enumerate(blocks):
            if isinstance(block, str):
                start = {"type": "text", "text": ""}
                delta = {"type": "text_delta", "text": block}
            else:
                start = block | {"id": f"toolu_{call}_{index}", "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield "content_block_start", {"index": index, "content_block": start}
            yield "content_block_delta", {"index": index, "delta": delta}
            yield "content_block_stop", {"index": index}
        reason = "end_turn" if isinstance(blocks[-1], str) else "tool_use"
        yield "message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
        yield "message_stop", {}


def _responses(model, request):
    """The same script through OpenAI's Responses API."""
    request["messages"] = [
        {
            "role": "assistant" if item.get("type", "").endswith("_call") else item.get("role"),
            "content": item.get("content") or item.get("output") or "",
        }
        for item in request["input"]
    ]
    # Codex lists a newer model's tools among the input, even when it only asks for a title.
    if "format" not in request.get("text", {}):
        request.setdefault("tools", [item for item in request["input"] if "tools" in item])
    step, name = model.answer(request), uuid.uuid4().hex
    items = []
    for index, block in enumerate(step if isinstance(step, list) else [step]):
        item = {"id": f"item_{name}_{index}", "status": "completed"}
        if isinstance(block, str):
            text = {"type": "output_text", "text": block, "annotations": []}
            item |= {"type": "message", "role": "assistant", "content": [text]}
        elif isinstance(block["input"], str):
            item |= block | {"type": "custom_tool_call", "call_id": f"call_{name}_{index}"}
        else:
            item |= {"type": "function_call", "call_id": f"call_{name}_{index}"}
            item |= {"name": block["name"], "arguments": json.dumps(block["input"])}
            item |= {"namespace": block["namespace"]} if "namespace" in block else {}
        items.append(item)
    response = {"id": f"resp_{name}", "object": "response", "model": request["model"]}
    yield "response.created", {"response": response | {"output": []}}
    for index, item in enumerate(items):
        yield "response.output_item.added", {"output_index": index, "item": item}
        yield "response.output_item.done", {"output_index": index, "item": item}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    done = {"status": "completed", "output": items, "usage": usage}
    yield "response.completed", {"response": response | done}


def _handler_for(model):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.end_headers()

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            apis = {"/v1/messages": ScriptedModel.events, "/v1/responses": _responses}
            if not (api := apis.get(self.path.partition("?")[0])):
                self.send_error(404)
                return
            body = "".join(
                f"event: {kind}\ndata: {json.dumps({'type': kind} | data)}\n\n"
                for kind, data in api(model, request)
            ).encode()
            try:
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)
            except ConnectionError:
                return  # The test has killed the client.

        def log_message(self, *_):
            pass

    return Handler
