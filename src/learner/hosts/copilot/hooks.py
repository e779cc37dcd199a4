"""Copilot CLI's payloads as events, and replies as it wants them."""

from __future__ import annotations

import os

from learner import caller
from learner.hosts import payloads
from learner.hosts.payloads import object_of, text_of
from learner.session import events
from learner.session.reply import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.session.reply import Reply

LAUNCH = ("copilot", "-i")
# The reason for refusing a stop comes back as a prompt, which this tells from the person's.
_MARK = "🎓 Learner"
_TAIL_BYTES = 256 * 1024


def enter() -> str:
    caller.started_in = os.environ.get("COPILOT_PROJECT_DIR", caller.started_in)
    caller.folder_variables.append("COPILOT_HOME")
    return os.environ.get("COPILOT_AGENT_SESSION_ID", "")


def phrase(text: str) -> str:
    from learner.hosts import phrasing

    return phrasing.respelt(text, "/")


def read(name: str, payload: dict[str, Any]) -> events.Event | None:
    if not text_of(payload, "session_id"):
        return None
    # A subagent has a session of its own, which neither starts nor ends.
    session = text_of(payload, "parent_agent_id") or payload["session_id"]
    origin = payloads.origin_of(payload | {"session_id": session}, attended=True)
    if name == "PostToolUseFailure":
        from learner.hosts import patches

        patch, error = text_of(payload, "tool_input"), text_of(payload, "error")
        return payloads.patched(name, origin, patches.until_failure(patch, origin.cwd, error))
    if name.endswith("ToolUse"):
        return _tool_call(name, origin, payload)
    if _MARK in text_of(payload, "prompt"):
        return None
    is_headless = _is_headless() if name == "SessionStart" else origin.session.has("headless.json")
    origin.attended = not is_headless
    event = payloads.outside_tools(name, origin, payload)
    if isinstance(event, events.TurnEnded):
        event.last_message = _last_message(text_of(payload, "transcript_path"))
    return event


def prepare(event: events.Event, reply: Reply) -> None:
    if isinstance(event, events.Started) and not (event.attended or event.config.disabled):
        event.session.write("headless", {})
    if isinstance(event, events.WillRun) and "learner" in event.command:
        from learner.hosts.wiring import trust

        trust.ask_by_hook(event.command, reply)


def render(name: str, event: events.Event, reply: Reply) -> dict[str, object]:
    answer: dict[str, object] = {}
    if reply.notices:
        # Copilot shows such a line at once, and then reads the reply that follows it.
        import orjson

        os.write(1, orjson.dumps({"type": "progress", "message": joined(reply.notices)}) + b"\n")
    if name == "Stop" and (reason := joined(reply.blocks + reply.contexts)):
        answer.update(decision="block", reason=reason if _MARK in reason else f"{_MARK}: {reason}")
    elif reply.contexts:
        answer["additionalContext"] = joined(reply.contexts)
    return answer | payloads.permission(reply)


def _tool_call(name: str, origin: events.Origin, payload: dict[str, Any]) -> events.Event | None:
    tool, given = text_of(payload, "tool_name"), object_of(payload, "tool_input")
    if object_of(payload, "tool_result").get("result_type", "success") != "success":
        return None
    if tool == "Bash" and (command := text_of(given, "command")):
        from binascii import crc32

        # It gives no id by which to pair the hooks before and after a command.
        origin.call = str(crc32(command.encode(errors="replace")))
        return (events.WillRun if name == "PreToolUse" else events.Ran)(origin, command)
    if tool not in ("Write", "Edit"):
        return None
    if not text_of(given, "path"):
        # With a GPT model, the input is a bare patch.
        return payloads.patched(name, origin, text_of(payload, "tool_input"))
    path = os.path.join(origin.cwd, given["path"])
    if name == "PreToolUse":
        return events.WillEdit(origin, [path])
    if "file_text" in given:
        # It refuses to create a file that exists.
        edit = events.Edit(path, "", text_of(given, "file_text"), whole=True)
    else:
        edit = _replacement(path, text_of(given, "old_str"), text_of(given, "new_str"))
    return events.Edited(origin, [edit])


def _replacement(path: str, old: str, new: str) -> events.Edit:
    """The passages may begin and end inside a line, so the file supplies the rest if it can."""
    from learner.authorship.lines import read_source

    text = (read_source(path) or "").replace("\r\n", "\n")
    if new and text.count(new) == 1 and not path.endswith(".ipynb"):
        return events.Edit(path, text.replace(new, old), text, whole=True)
    return events.Edit(path, old, new, whole=False)


def _is_headless() -> bool:
    """Only its command line tells. At the start of a session, it is this process's parent."""
    try:
        with open(f"/proc/{os.getppid()}/cmdline", "rb") as file:
            words = os.fsdecode(file.read()).split("\0")
    except OSError:
        from learner import process

        asked = ["/bin/ps", "-o", "args=", "-p", str(os.getppid())]
        words = process.run(asked, timeout=2).output.split() if os.path.exists(asked[0]) else []
    return any(word.partition("=")[0] in ("-p", "-sp", "--prompt") for word in words)


def _last_message(transcript: str) -> str:
    from learner import textfile

    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as file:
        file.seek(max(os.path.getsize(transcript) - _TAIL_BYTES, 0))
        said = [row for row in file.read().split(b"\n") if b'"assistant.message"' in row]
    rows = [
        r
        for r in textfile.objects_in(b"\n".join(said[-3:]))
        if r.get("type") == "assistant.message"
    ]
    return text_of(object_of(rows[-1], "data"), "content") if rows else ""
