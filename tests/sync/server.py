"""GitHub's gist API on loopback, after its published description (version 2022-11-28).

Raw files and git are served from a second port, as GitHub serves them from other hosts.
"""

import base64
import hashlib
import json
import os
import socket
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

TOKEN = "ghp_invented0token0for0tests"
DESCRIPTION = "claude-learner-state"
# Every answer of the API has these, so they alone do not mean that the limit was reached.
RATE_LIMIT = {"x-ratelimit-remaining": "4999", "x-ratelimit-reset": "1772442900"}


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    to_api: bool


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)

    @property
    def data(self):
        return self.body if isinstance(self.body, bytes) else json.dumps(self.body).encode()


def error(status, message, **more):
    body = {"message": message, "documentation_url": "https://docs.github.com/rest", **more}
    return Reply(status, body | {"status": str(status)})


@dataclass
class Fault:
    """`does` is a Reply, a function to call first, or one of the words in `_Handler.serve`."""

    method: str
    part_of_path: str
    does: object
    times: int


class GistServer:
    inline_limit = 1024 * 1024
    raw_limit = 10_000_000
    encoding = "utf-8"
    retired_versions = ()
    token_has_scope = True

    def __init__(self, tls=None):
        self.gists, self.requests, self.faults, self.blobs = {}, [], [], {}
        self.closing = threading.Event()
        self._folder = tempfile.TemporaryDirectory()
        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
        for server in self._servers:
            server.gists, server.is_api = self, server is self._servers[0]
            server.handle_error = lambda *_: None
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.api, self.raw = (
            f"{'https' if tls else 'http'}://127.0.0.1:{s.server_port}" for s in self._servers
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        for server in self._servers:
            server.shutdown()
            server.server_close()
        self._folder.cleanup()

    @property
    def files(self):
        (gist,) = (gist for gist in self.gists.values() if gist["description"] == DESCRIPTION)
        return gist["files"]

    def add(self, files, description=DESCRIPTION, public=False, gist_id=None):
        gist_id = gist_id or os.urandom(16).hex()
        self.gists[gist_id] = {"description": description, "public": public, "files": dict(files)}
        return gist_id

    def fail(self, method, does, part_of_path="/gists", times=1):
        self.faults.append(Fault(method, part_of_path, does, times))

    def take_fault(self, request):
        for fault in self.faults:
            if (
                fault.times
                and fault.method == request.method
                and fault.part_of_path in request.path
            ):
                fault.times -= 1
                return fault.does
        return None

    def answer(self, request):
        url = urlsplit(request.path)
        _, first, *rest = url.path.split("/")
        if not request.to_api:
            return self._git(first, request) if first.endswith(".git") else self._raw(*rest)
        if "user-agent" not in request.headers:
            return error(403, "Request forbidden by administrative rules.")
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return error(401, "Bad credentials")
        if request.headers.get("x-github-api-version") in self.retired_versions:
            return error(410, "Gone")
        if first != "gists" or (rest and rest[0] not in self.gists):
            return error(404, "Not Found")
        if request.method != "GET":
            if not self.token_has_scope:
                return error(404, "Not Found")
            return self._write(rest[0] if rest else None, json.loads(request.body))
        return Reply(200, self._gist(rest[0])) if rest else self._list(parse_qs(url.query))

    def _write(self, gist_id, body):
        present = self.gists[gist_id]["files"] if gist_id else {}
        sent = body["files"]
        if any(not f["content"].strip() if f else n not in present for n, f in sent.items()):
            errors = [{"resource": "Gist", "code": "missing_field", "field": "files"}]
            return error(422, "Validation Failed", errors=errors)
        kept = {name: text for name, text in present.items() if name not in sent}
        kept |= {name: file["content"] for name, file in sent.items() if file}
        if gist_id:
            self.gists[gist_id]["files"] = kept
            return Reply(200, self._gist(gist_id))
        made = self._gist(self.add(kept, body["description"], body["public"]))
        return Reply(201, made, {"Location": made["url"]})

    def _list(self, query):
        size = min(100, int(query.get("per_page", [30])[0]))
        page = int(query.get("page", [1])[0])
        ids = [
            i for i, gist in reversed(self.gists.items()) if gist["public"] or self.token_has_scope
        ]
        last = -(-len(ids) // size)
        pages = {"prev": page - 1, "first": 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        link = ", ".join(
            f'<{self.api}/gists?per_page={size}&page={number}>; rel="{name}"'
            for name, number in pages.items()
        )
        listed = [self._gist(each, whole=False) for each in ids[(page - 1) * size : page * size]]
        return Reply(200, listed, {"Link": link} if link else {})

    def _gist(self, gist_id, whole=True):
        gist, files, room = self.gists[gist_id], {}, self.inline_limit
        for name in sorted(gist["files"])[:300]:
            data = gist["files"][name].encode()
            blob = hashlib.sha1(data).hexdigest()
            self.blobs[blob] = data
            files[name] = {"filename": name, "type": "text/plain", "size": len(data)}
            files[name]["raw_url"] = f"{self.raw}/owner/{gist_id}/raw/{blob}/{name}"
            if whole:
                content = data[:room].decode(errors="ignore")
                if self.encoding == "base64":
                    content = base64.b64encode(data[:room]).decode()
                files[name] |= {"content": content, "truncated": len(data) > room}
                files[name]["encoding"] = self.encoding
                # After one large file, the others come back empty.
                room = room if len(data) <= room else 0
        url = f"{self.api}/gists/{gist_id}"
        return gist | {
            "id": gist_id,
            "node_id": f"G_{gist_id}",
            "url": url,
            **{f"{part}_url": f"{url}/{part}" for part in ("forks", "commits", "comments")},
            **dict.fromkeys(("git_pull_url", "git_push_url"), f"{self.raw}/{gist_id}.git"),
            "html_url": f"{self.raw}/{gist_id}",
            **dict.fromkeys(("created_at", "updated_at"), "2026-03-01T10:00:00Z"),
            "comments": 0,
            "user": None,
            "files": files,
            "truncated": len(gist["files"]) > 300,
        }

    def _raw(self, gist_id, _, blob, name):
        return Reply(200, self.blobs[blob][: self.raw_limit])

    def _git(self, name, request):
        folder = Path(self._folder.name) / name

        def git(*arguments, stdin=b""):
            command = ["git", "-C", folder, *arguments]
            return subprocess.run(command, input=stdin, capture_output=True).stdout

        serve = ("upload-pack", "--stateless-rpc")
        if request.method == "POST":
            kind = {"Content-Type": "application/x-git-upload-pack-result"}
            return Reply(200, git(*serve, ".", stdin=request.body), kind)
        folder.mkdir(exist_ok=True)
        for file, text in self.gists[name.removesuffix(".git")]["files"].items():
            (folder / file).write_text(text)
        for step in (["init"], ["add", "-A"], ["commit", "-m", "Revision"]):
            git(*step)
        refs = b"001e# service=git-upload-pack\n0000" + git(*serve, "--advertise-refs", ".")
        return Reply(200, refs, {"Content-Type": "application/x-git-upload-pack-advertisement"})


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        gists, size = self.server.gists, int(self.headers.get("Content-Length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, b"", self.server.is_api)
        gists.requests.append(request)
        fault = gists.take_fault(request)
        request.body = self.rfile.read(size // 2 if fault == "cut the request" else size)
        if fault == "hang":
            gists.closing.wait(60)
        if fault in ("cut the request", "hang"):
            return self.connection.shutdown(socket.SHUT_RDWR)
        if callable(fault):
            fault()
        reply = fault if isinstance(fault, Reply) else gists.answer(request)
        if fault == "obey, then 502":
            reply = Reply(502, b"<html>Bad gateway</html>")
        data = reply.data
        self.send_response(reply.status)
        length = {} if fault == "end the reply early" else {"Content-Length": len(data)}
        usual = RATE_LIMIT | {"Content-Type": "application/json"} if request.to_api else {}
        for name, value in (usual | length | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        cut = fault in ("cut the reply", "end the reply early")
        return self.wfile.write(data[: len(data) // 2] if cut else data)

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *_):
        pass
