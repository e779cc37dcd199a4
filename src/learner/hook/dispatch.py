"""Reads a payload, runs its event's steps and prints the reply. It always exits 0."""

from __future__ import annotations

import os
import sys

from learner.errors import log_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

EVENTS = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "user_prompt_submit",
    "PreToolUse": "pre_tool_use",
    "PostToolUse": "post_tool_use",
    "PostToolUseFailure": "post_tool_use_failure",
    "SubagentStop": "subagent_stop",
    "Stop": "stop",
    "SessionEnd": "session_end",
}
PAYLOAD_LIMIT = 256 * 1024 * 1024


def serve(event_name: str) -> NoReturn:
    try:
        answer = _answer(event_name, _read_payload())
        while answer:
            answer = answer[os.write(1, answer) :]
    except BaseException:
        log_failure(f"hook {event_name}")
    # Tearing the interpreter down would take longer than most hooks do.
    os._exit(0)


def _read_payload() -> bytearray:
    payload = bytearray()
    while chunk := os.read(0, 65536):
        payload += chunk
        if len(payload) > PAYLOAD_LIMIT:
            raise ValueError(f"the payload is over {PAYLOAD_LIMIT} bytes")
    return payload


def _answer(written_name: str, payload: bytearray) -> bytes:
    spelling = written_name.replace("-", "").replace("_", "").lower()
    event_name = next((name for name in EVENTS if name.lower() == spelling), None)
    if event_name is None or not payload.strip():
        return b""

    from learner.frozen.shortcuts import preload_orjson

    preload_orjson()
    import orjson

    from learner.session.events import Event
    from learner.session.reply import Reply

    try:
        fields = orjson.loads(payload)
    except orjson.JSONDecodeError:
        # JavaScript may cut a string inside a surrogate pair, which only this parser accepts.
        import json

        fields = json.loads(payload)
    if not isinstance(fields, dict) or not fields.get("session_id"):
        return b""

    module = f"learner.hook.{EVENTS[event_name]}"
    __import__(module)
    event, reply = Event(fields), Reply()
    for step in sys.modules[module].STEPS:
        try:
            step(event, reply)
        except Exception:
            # A fault in one feature must not silence the guardrail or cost the session.
            log_failure(f"hook {event_name}, {step.__name__}")
    answer = reply.as_object(event_name)
    return orjson.dumps(answer) if answer else b""
