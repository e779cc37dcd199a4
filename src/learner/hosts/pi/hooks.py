"""The payloads of hooks/pi.ts, which passes on Pi's events, and the replies to it."""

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

LAUNCH = ("pi",)


def enter() -> str:
    caller.folder_variables.append("PI_CODING_AGENT_DIR")
    return os.environ.get("PI_SESSION_ID", "")


def phrase(text: str) -> str:
    from learner.hosts import phrasing

    return phrasing.respelt(text, "/skill:")


def read(name: str, payload: dict[str, Any]) -> events.Event | None:
    if not text_of(payload, "session_id"):
        return None
    origin = payloads.origin_of(payload, attended=payload.get("attended") is not False)
    if not name.endswith("ToolUse"):
        return payloads.outside_tools(name, origin, payload)
    tool, given = text_of(payload, "tool_name"), object_of(payload, "tool_input")
    if tool == "bash" and (command := text_of(given, "command")):
        return (events.WillRun if name == "PreToolUse" else events.Ran)(origin, command)
    if tool not in ("write", "edit") or not text_of(given, "path"):
        return None
    if name == "PreToolUse":
        return events.WillEdit(origin, [path_in(given, origin.cwd)])
    return events.Edited(origin, [edit_by(given, payload, origin.cwd)])


def prepare(event: events.Event, reply: Reply) -> None:
    if isinstance(event, events.WillRun) and "learner" in event.command:
        from learner.hosts.wiring import trust

        trust.ask_by_hook(event.command, reply)


def render(name: str, event: events.Event, reply: Reply) -> dict[str, object]:
    return payloads.rendered(name, reply, stop_takes_context=False)


def path_in(given: dict[str, Any], cwd: str) -> str:
    return os.path.join(cwd, os.path.expanduser(text_of(given, "path").removeprefix("@")))


def edit_by(given: dict[str, Any], details: dict[str, Any], cwd: str) -> events.Edit:
    """`details` has an edit's `patch`, or the `original` that a write replaced."""
    from learner.hosts import patches

    path = path_in(given, cwd)
    if "content" in given:
        before, after = text_of(details, "original"), text_of(given, "content")
        return events.Edit(path, before, after, whole=True, blind="original" not in details)
    if patch := text_of(details, "patch"):
        return patches.of_diff(path, patch)
    changes = payloads.objects_of(given, "edits") or [given]
    old, new = ("\n".join(text_of(c, side) for c in changes) for side in ("oldText", "newText"))
    return events.Edit(path, old, new, whole=False)
