"""Codex's payloads as events. They and its replies have nearly Claude Code's shape."""

from __future__ import annotations

import os

from learner import caller
from learner.hosts import payloads
from learner.hosts.payloads import object_of, text_of
from learner.session import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.session.reply import Reply

LAUNCH = ("codex",)
_OPENING_BYTES = 2048
_UNASKED = (
    "Only the developer decides on Learner's settings, and Codex cannot ask them about this call. "
    "If they asked for it, run the `learner` command alone, with its options last."
)


def enter() -> str:
    caller.folder_variables.append("CODEX_HOME")
    if session := os.environ.get("CODEX_SESSION_ID", ""):
        caller.if_sandboxed = "If that is Codex's sandbox, request escalated permissions"
    return session


def phrase(text: str) -> str:
    from learner.hosts import phrasing

    return phrasing.for_sandbox(phrasing.respelt(text, "$"))


def read(name: str, payload: dict[str, Any]) -> events.Event | None:
    if not text_of(payload, "session_id") or payload.get("tool_target_is_remote"):
        return None
    origin = payloads.origin_of(payload, attended=_is_attended(text_of(payload, "transcript_path")))
    tool, given = (
        text_of(payload, "tool_name"),
        text_of(object_of(payload, "tool_input"), "command"),
    )
    if not name.endswith("ToolUse"):
        return payloads.outside_tools(name, origin, payload)
    if tool == "Bash" and given and not _is_a_patch(given):
        return (events.WillRun if name == "PreToolUse" else events.Ran)(origin, given)
    status = text_of(payload, "tool_response").partition("\n")[0]
    if tool != "apply_patch" or (status.startswith("Exit code") and status != "Exit code: 0"):
        return None
    return payloads.patched(name, origin, given)


def prepare(event: events.Event, reply: Reply) -> None:
    if isinstance(event, events.WillRun) and "learner" in event.command:
        from learner.hosts.wiring import trust

        trust.ask_by_hook(event.command, reply)


def render(name: str, event: events.Event, reply: Reply) -> dict[str, object]:
    if reply.questions:
        from learner.hosts.wiring import trust

        # Codex cannot ask at a hook's request, and would go ahead. Its own rules ask about the
        # plain spellings.
        if not (isinstance(event, events.WillRun) and trust.is_plainly_asked(event.command)):
            reply.deny(_UNASKED)
        reply.questions.clear()
    return payloads.rendered(name, reply, stop_takes_context=False)


def _is_a_patch(command: str) -> bool:
    """Codex starts no shell for such a command, and reports it again as an `apply_patch`."""
    words = command.partition("<<")[0].split()
    program = words[3:] if words[:1] + words[2:3] == ["cd", "&&"] else words
    return program == ["apply_patch"] and len(command.partition("*** End Patch")[2].split()) == 1


def _is_attended(transcript: str) -> bool:
    """Only the first row of its transcript tells `codex exec` from a person's session."""
    if not os.path.isfile(transcript):
        return True
    with open(transcript, "rb") as file:
        return b'"source":"exec"' not in file.read(_OPENING_BYTES)
