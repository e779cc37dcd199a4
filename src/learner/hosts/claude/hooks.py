"""Claude Code's payloads and variables as events, and replies as it wants them."""

from __future__ import annotations

import os
import sys

from learner import caller, clock, files
from learner.hosts import payloads
from learner.hosts.payloads import object_of, objects_of, text_of
from learner.session import events
from learner.textfile import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.session.reply import Reply
    from learner.session.state import Session

LAUNCH = ("claude",)
EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# No event tells of a subagent that was killed.
PRESUMED_OVER_SECONDS = 3600
_MOST_REMEMBERED = 500
_FOREIGN_FIELDS = {
    *("conversation_id", "generation_id", "workspace_roots", "cursor_version"),
    *("timestamp", "turn_id", "sessionId"),
}


def enter() -> str:
    variable = os.environ.get
    caller.started_in = variable("CLAUDE_PROJECT_DIR", "")
    caller.folder_variables += ["CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR"]
    if (pid := variable("CLAUDE_PID", "")).isdecimal():
        caller.pid = int(pid)
    caller.machine_name = variable("CLAUDE_PLUGIN_OPTION_MACHINE_NAME", "")
    caller.token_variables.append("CLAUDE_PLUGIN_OPTION_GITHUB_TOKEN")
    return variable("CLAUDE_CODE_SESSION_ID") or variable("LEARNER_SESSION_ID", "")


def phrase(text: str) -> str:
    return text


def read(name: str, payload: dict[str, Any]) -> events.Event | None:
    if not payload.get("session_id") or _is_anothers(name, payload):
        return None
    origin = payloads.origin_of(payload, attended=_is_attended())
    origin.can_watch = origin.has_pilot = True
    match name:
        case "SessionStart" | "UserPromptSubmit":
            return payloads.outside_tools(name, origin, payload)
        case "Stop":
            return _turn_ended(origin, payload)
        case "SessionEnd":
            return events.Ended(origin, text_of(payload, "transcript_path"))
        case "SubagentStop":
            _count_subagent(origin, text_of(payload, "agent_id"), None)
            return None
    return _tool_call(name, origin, payload)


def prepare(event: events.Event, reply: Reply) -> None:
    if isinstance(event, events.Started) and not event.config.disabled:
        from learner.hosts.claude import recognition

        _export_to_bash(event.session)
        recognition.warn_if_double(reply)
    elif isinstance(event, _OldTurnEnded) and event.repository and event.config.active:
        event.subagents = {
            agent: facts["description"]
            for agent, facts in event.session.read("agents").items()
            if facts and clock.now() - facts["at"] < PRESUMED_OVER_SECONDS
        }
        event.busy = bool(event.subagents)


def render(name: str, event: events.Event, reply: Reply) -> dict[str, object]:
    # A block is shown as "Stop hook reported a problem", but an old client rejects context at
    # a Stop. Only clients that accept it set this variable.
    is_current = "CLAUDE_CODE_SESSION_ATTENDED" in os.environ
    return payloads.rendered(name, reply, stop_takes_context=is_current)


class _OldTurnEnded(events.TurnEnded):
    """An old client does not list what runs in the background, so its subagents are counted."""


def _turn_ended(origin: events.Origin, payload: dict[str, Any]) -> events.TurnEnded:
    kind = events.TurnEnded if "background_tasks" in payload else _OldTurnEnded
    said = text_of(payload, "last_assistant_message")
    event = kind(origin, said, continued=bool(payload.get("stop_hook_active")))
    event.busy = bool(payload.get("background_tasks"))
    for task in objects_of(payload, "background_tasks"):
        at_work = (task.get("type"), task.get("status")) == ("subagent", "running")
        if at_work and isinstance(task.get("id"), str):
            event.subagents[task["id"]] = str(task.get("description") or "")
    return event


def _tool_call(name: str, origin: events.Origin, payload: dict[str, Any]) -> events.Event | None:
    tool = text_of(payload, "tool_name")
    given, response = object_of(payload, "tool_input"), object_of(payload, "tool_response")
    command = text_of(given, "command") if tool == "Bash" else ""
    if command or tool.startswith("mcp__"):
        if name == "PreToolUse":
            return events.WillRun(origin, command)
        took = payload.get("duration_ms")
        return events.Ran(origin, command, took / 1000 if isinstance(took, int) else None)
    written = text_of(given, "file_path") or text_of(given, "notebook_path")
    if tool in EDIT_TOOLS and written and name != "PostToolUseFailure":
        path = os.path.join(origin.cwd, written)
        if name == "PreToolUse":
            return events.WillEdit(origin, [path])
        return events.Edited(origin, [edit_by(tool, path, given, response)])
    # A subagent in the foreground has ended by now.
    if tool in ("Agent", "Task") and response.get("status") == "async_launched":
        facts = {"description": storable(text_of(given, "description")[:200]), "at": clock.now()}
        _count_subagent(origin, str(response.get("agentId") or ""), facts)
    return None


def edit_by(tool: str, path: str, given: dict[str, Any], response: dict[str, Any]) -> events.Edit:
    """What a Write, Edit or NotebookEdit did."""
    told = given | response
    if tool == "NotebookEdit":
        from learner.authorship.lines import SOURCE_LIMIT

        before, after = text_of(told, "original_file"), text_of(told, "updated_file")
        if before and 0 < len(after) <= SOURCE_LIMIT:
            return events.Edit(path, before, after, whole=True)
        cell = "" if given.get("edit_mode") == "delete" else text_of(told, "new_source")
        return events.Edit(path, text_of(told, "old_source"), cell, whole=False)
    original, content = told.get("originalFile"), told.get("content")
    content = content if isinstance(content, str) else None
    old, new = given.get("old_string"), told.get("newString", given.get("new_string"))
    if isinstance(original, str):
        if content is None and isinstance(old, str) and isinstance(new, str) and old in original:
            content = original.replace(old, new, -1 if given.get("replace_all") else 1)
        if content is not None:
            return events.Edit(path, original, content, whole=True)
    if hunks := objects_of(response, "structuredPatch"):
        rows = [row for hunk in hunks for row in _strings(hunk.get("lines"))]
        old = "\n".join(row[1:] for row in rows if row[:1] in "- ")
        new = "\n".join(row[1:] for row in rows if row[:1] in "+ ")
    if isinstance(old, str) and isinstance(new, str):
        return events.Edit(path, old, new, whole=False)
    return events.Edit(path, "", content, whole=True)


def _strings(value: object) -> list[str]:
    return [row for row in value if isinstance(row, str)] if isinstance(value, list) else []


def _count_subagent(origin: events.Origin, agent: str, facts: dict[str, Any] | None) -> None:
    event = events.Event(origin)
    if agent and event.repository and event.config.active:
        with origin.session.lock():
            agents = origin.session.read("agents")
            # A quick agent's end can be reported before its launch.
            agents[agent] = None if agent in agents else facts
            origin.session.write("agents", dict(list(agents.items())[-_MOST_REMEMBERED:]))


def _is_anothers(name: str, payload: dict[str, Any]) -> bool:
    """Cursor runs the hooks in Claude Code's settings, and Copilot and Codex load its plugins."""
    if payload["session_id"] == os.environ.get("CLAUDE_CODE_SESSION_ID"):
        return False
    return (
        not _FOREIGN_FIELDS.isdisjoint(payload)
        or payload.get("hook_event_name", name) != name
        or "/rollout-" in text_of(payload, "transcript_path")
    )


def _is_attended() -> bool:
    """Old clients only name their entry point."""
    if stated := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
        return stated != "0"
    return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")


def _export_to_bash(session: Session) -> None:
    """Give the commands that Claude runs what the client does not."""
    if not (exports := os.environ.get("CLAUDE_ENV_FILE")):
        return
    lines = []
    if "CLAUDE_CODE_SESSION_ID" not in os.environ:
        lines.append(f"export LEARNER_SESSION_ID={_quoted(session.id)}")
    # Started from a desktop, the client has a bare PATH. Last on it, this folder hides nothing.
    folder, name = os.path.split(sys.argv[0])
    searched = os.environ.get("PATH", "").split(":")
    is_found = any(os.access(f"{each}/learner", os.X_OK) for each in searched if each[:1] == "/")
    if name == "learner" and folder.startswith("/") and not is_found:
        lines.append(f'export PATH="$PATH":{_quoted(folder)}')
    for line in lines:
        files.append_line(exports, os.fsencode(line), durable=False)


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"
