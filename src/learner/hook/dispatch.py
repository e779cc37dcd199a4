"""Reads a payload, runs its event's steps and prints the reply. It always exits 0."""

from __future__ import annotations

import os

from learner import caller, hosts
from learner.errors import log_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from learner.session.events import Event
    from learner.session.reply import Reply

# The names of Claude Code's events serve every host.
EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
    *("SubagentStop", "Stop", "SessionEnd"),
)
PAYLOAD_LIMIT = 256 * 1024 * 1024


def serve(arguments: list[str]) -> NoReturn:
    """`arguments` are the event's name and perhaps `--host NAME`, in either order."""
    try:
        words = " ".join(arguments).replace("--host=", "--host ").split()
        host = hosts.DEFAULT
        if "--host" in words[:-1]:
            host = words.pop(words.index("--host") + 1)
            words.remove("--host")
        answer = _answer(host, "".join(words[:1]), _read_payload())
        while answer:
            answer = answer[os.write(1, answer) :]
    except BaseException:
        log_failure(f"hook {' '.join(arguments)}")
    # Tearing the interpreter down would take longer than most hooks do.
    os._exit(0)


def _read_payload() -> bytearray:
    payload = bytearray()
    while chunk := os.read(0, 65536):
        payload += chunk
        if len(payload) > PAYLOAD_LIMIT:
            raise ValueError(f"the payload is over {PAYLOAD_LIMIT} bytes")
    return payload


def _answer(host_name: str, written_name: str, payload: bytearray) -> bytes:
    spelling = written_name.replace("-", "").replace("_", "").lower()
    name = next((name for name in EVENTS if name.lower() == spelling), None)
    if name is None or host_name not in hosts.REGISTRY or not payload.strip():
        return b""

    from learner.frozen.shortcuts import preload_orjson

    preload_orjson()
    import orjson

    from learner.hook import backlog
    from learner.hosts import payloads
    from learner.session.reply import Reply

    host = hosts.hooks(host_name)
    caller.host, caller.session_id = host_name, host.enter()

    def read(name: str, fields: object) -> Event | None:
        return host.read(name, fields) if isinstance(fields, dict) else None

    def take_steps(event: Event, reply: Reply) -> None:
        from learner.hook.steps import LATE_STEPS, STEPS

        table = STEPS | LATE_STEPS if event.late_from else STEPS
        own = next(steps for kind, steps in table.items() if isinstance(event, kind))
        for step in (host.prepare, *own):
            try:
                step(event, reply)
            except Exception:
                # A fault in one feature must not silence the guardrail or cost the session.
                log_failure(f"hook {name}, {step.__name__}")

    def note_late(name: str, payload: bytes | bytearray, at: int) -> None:
        fields = payloads.parse(payload)
        try:
            if late := read(name, fields):
                late.late_from = at
                take_steps(late, Reply())
        except Exception:
            # Or else its copy would fail every later hook too.
            log_failure(f"hook {name}, note_late")

    event, reply = read(name, payloads.parse(payload)), Reply()
    if event is None:
        return b""
    if backlog.is_in_background():
        from learner.hook.steps import prepare_question

        backlog.catch_up(event.session, note_late, (name, payload))
        prepare_question(event)
        return b""
    try:
        backlog.catch_up(event.session, note_late)
    except Exception:
        log_failure(f"hook {name}, catch_up")
    take_steps(event, reply)
    reply.rephrase(host.phrase)
    answer = host.render(name, event, reply)
    return orjson.dumps(answer) if answer else b""
