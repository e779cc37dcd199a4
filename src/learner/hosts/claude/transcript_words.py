"""Which words of a transcript row the person typed. The client files much else under `user`."""

from __future__ import annotations

import re
from typing import Any

from learner.session.transcripts import one_line

MESSAGE_LIMIT = 50_000
_INSERTION_LIMIT = 50

_NOT_TYPED_FLAGS = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly")
# Old clients flag none of these rows, so they are known by how they begin.
_NOT_TYPED_OPENINGS = (
    *("<task-notification", "<teammate-message", "<bash-input", "<bash-std", "<local-command-"),
    *("<user-prompt-submit-hook", "[Request interrupted", "Stop hook feedback:"),
    "This session is being continued from a previous conversation",
)
_INSERTED = re.compile(r"<(pasted_content|system-reminder|ide_[a-z_]{1,30})( [^<>]{0,200})?>")
_PLACEHOLDER = re.compile(r"\[(?:Pasted text|Image) #\d{1,9}[^\[\]]{0,40}\]")
_OUR_COMMANDS = ("learner", "learn", "learning")


def typed_passages(row: dict[str, Any]) -> list[str]:
    """The stretches of a row that the person typed, each on one line; none for other rows."""
    text = _message(row).lstrip()
    if not text or text.startswith(_NOT_TYPED_OPENINGS):
        return []
    if text.startswith(("<command-message>", "<command-name>")):
        text = _skill_arguments(text, row)
    typed = _without_insertions(text)[:MESSAGE_LIMIT]
    return [line for passage in _PLACEHOLDER.split(typed) if (line := one_line(passage))]


def text_in(content: object) -> str:
    """A string as it is, or the text blocks of a list that holds no tool result."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = [block for block in content if isinstance(block, dict)]
    if any(block.get("type") == "tool_result" for block in blocks):
        return ""
    return "\n".join(b["text"] for b in blocks if isinstance(b.get("text"), str))


def _message(row: dict[str, Any]) -> str:
    kind = row.get("type")
    if kind not in ("user", "attachment") or not _from_person(row):
        return ""
    body = row.get("message" if kind == "user" else "attachment")
    if not isinstance(body, dict):
        return ""
    if kind == "user":
        return text_in(body.get("content"))
    # What is typed while Claude is busy gets no row of its own.
    queued = body.get("type") == "queued_command" and body.get("commandMode", "prompt") == "prompt"
    return text_in(body.get("prompt")) if queued and _from_person(body) else ""


def _from_person(fields: dict[str, Any]) -> bool:
    origin = fields.get("origin")
    if isinstance(origin, dict) and origin.get("kind") != "human":
        return False
    return fields.get("promptSource") != "system" and not any(map(fields.get, _NOT_TYPED_FLAGS))


def _skill_arguments(text: str, row: dict[str, Any]) -> str:
    """What follows `/skill`. The client's own commands and Learner's steer no work."""
    name = text.partition("<command-name>")[2].partition("<")[0].lstrip("/").partition(":")[0]
    is_skill = text.startswith("<command-message>") or "origin" in row
    if name in _OUR_COMMANDS or not is_skill:
        return ""
    return text.partition("<command-args>")[2].rpartition("</command-args>")[0]


def _without_insertions(text: str) -> str:
    """`text` with a placeholder for each inserted block. One that never closes takes the rest."""
    kept: list[str] = []
    position = 0
    while (opening := _INSERTED.search(text, position)) and len(kept) < _INSERTION_LIMIT:
        kept.append(text[position : opening.start()])
        # A paste closes with its own id, so that a closing tag inside it does not end it.
        closings = (f"</{opening[1]}{opening[2] or ''}>", f"</{opening[1]}>")
        ends = (text.find(closing, opening.end()) for closing in closings)
        end = next((end for end in ends if end >= 0), None)
        position = len(text) if end is None else text.index(">", end) + 1
    kept.append("" if opening else text[position:])
    return "[Pasted text #0]".join(kept)
