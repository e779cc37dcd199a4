"""What the agents' payloads and replies have in common. No field is trusted to have any shape."""

from __future__ import annotations

import os

from learner.session import events
from learner.session.reply import Reply, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def text_of(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def object_of(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def objects_of(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse(data: bytes | bytearray) -> object:
    import orjson

    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # JavaScript may cut a string inside a surrogate pair, which only this parser accepts.
        import json

        return json.loads(data)


def origin_of(payload: dict[str, Any], *, attended: bool) -> events.Origin:
    cwd, call = text_of(payload, "cwd") or os.getcwd(), text_of(payload, "tool_use_id")
    return events.Origin(text_of(payload, "session_id"), cwd, attended=attended, call=call)


def outside_tools(name: str, origin: events.Origin, payload: dict[str, Any]) -> events.Event | None:
    if payload.get("agent_id") and name in ("UserPromptSubmit", "Stop"):
        return None  # A subagent gets its task, or reports back. The person has no part in it.
    match name:
        case "SessionStart":
            source = text_of(payload, "source")
            return events.Started(origin, "startup" if source == "new" else source)
        case "UserPromptSubmit":
            # What an agent tells itself, such as the end of a background task, comes in a tag.
            prompt = text_of(payload, "prompt")
            return None if prompt.startswith("<") else events.Prompted(origin, prompt)
        case "Stop":
            said = text_of(payload, "last_assistant_message")
            return events.TurnEnded(origin, said, continued=bool(payload.get("stop_hook_active")))
    return events.Ended(origin) if name == "SessionEnd" else None


def patched(name: str, origin: events.Origin, patch: str) -> events.Event | None:
    """The event before or after an `apply_patch`."""
    from learner.hosts import patches

    if not (named := patches.paths_in(patch, origin.cwd)) or "\0" in "".join(named):
        return None
    if name == "PreToolUse":
        return events.WillEdit(origin, named)
    made = patches.edits_in(patch, origin.cwd)
    return events.Edited(origin, made) if made else None


def permission(reply: Reply) -> dict[str, str]:
    """The fields that refuse a tool call or put it to the person; none if it may go ahead."""
    if not (reasons := reply.denials or reply.questions):
        return {}
    decision = "deny" if reply.denials else "ask"
    return {"permissionDecision": decision, "permissionDecisionReason": joined(reasons)}


def rendered(name: str, reply: Reply, *, stop_takes_context: bool) -> dict[str, object]:
    """A reply in Claude Code's shape."""
    answer: dict[str, object] = {}
    specific: dict[str, str] = {}
    blocks, contexts = reply.blocks, reply.contexts
    if name == "Stop" and not stop_takes_context:
        blocks, contexts = blocks + contexts, []
    if blocks:
        answer.update(decision="block", reason=joined(blocks))
    if contexts:
        specific["additionalContext"] = joined(contexts)
    specific |= permission(reply)
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if reply.notices:
        answer["systemMessage"] = joined(reply.notices)
    return answer
