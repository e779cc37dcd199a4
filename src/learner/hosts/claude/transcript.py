"""A session's transcript, streamed as turns. No row is trusted to have any shape."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from learner import files, paths
from learner.hosts import transcript_files
from learner.hosts.claude.hooks import EDIT_TOOLS, edit_by
from learner.hosts.payloads import object_of, objects_of, text_of
from learner.hosts.transcript_files import Row
from learner.session.events import Edit
from learner.session.transcripts import Turn, one_line

_EDITS_AWAITED = 1000
_PATH_FIELDS = ("file_path", "notebook_path", "path", "filename")
_PATH_IN_TEXT = re.compile(r"""(?<![\w./~:-])(?:~|\$HOME|\.\.)?/[^\s'"`;:,|&<>()]{1,1000}""")
_QUOTED_PATH = re.compile(r"""["'](/[^'"\n]{1,1000})["']""")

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


def turns(path: str, is_private: Callable[[str], bool]) -> Iterator[Turn]:
    """The turns up to the first that enters or names a private path, where reading stops.

    It does not resume when the conversation leaves again: what follows may still be about it.
    """
    turn = Turn()
    awaited: dict[str, int] = {}
    cwd = ""
    for row in transcript_files.rows(path):
        cwd = text_of(row, "cwd") or cwd
        passages = typed_passages(row)
        moment = transcript_files.moment_of(row) or turn.ended
        if passages:
            yield turn
            turn = Turn(passages, began=moment)
        if any(is_private(place) for place in _places(row, passages, cwd)):
            return
        if passages or row.get("type") == "assistant":
            turn.ended = max(turn.ended, moment)
        _count_tools(turn, row, awaited)
    yield turn


def locate(path: str, session_id: str) -> str | None:
    """Where a transcript is now: the client moves it when a session enters a worktree."""
    if os.path.isfile(path):
        return path
    projects = f"{paths.claude_dir()}/projects"
    moved = (f"{projects}/{name}/{session_id}.jsonl" for name in files.names_in(projects))
    return next(filter(os.path.isfile, moved), None) if "/" not in session_id else None


def of_subagents(path: str) -> list[str]:
    # Those of a workflow lie deeper.
    return transcript_files.below(f"{path.removesuffix('.jsonl')}/subagents")


def transcripts() -> list[str]:
    return transcript_files.below(f"{paths.claude_dir()}/projects")


def started_in(path: str) -> str:
    return transcript_files.opening(path, lambda row: text_of(row, "cwd"))


def edits(path: str) -> Iterator[tuple[float, Edit]]:
    called: dict[str, Row] = {}
    for row in transcript_files.rows(path, b'"tool_use'):
        calls = (call for call in _blocks(row, "tool_use") if call.get("name") in EDIT_TOOLS)
        called |= {text_of(call, "id"): call for call in calls}
        for result in _blocks(row, "tool_result"):
            call = called.pop(text_of(result, "tool_use_id"), None)
            if call is None or result.get("is_error"):
                continue
            given, response = object_of(call, "input"), object_of(row, "toolUseResult")
            written = text_of(given, "file_path") or text_of(given, "notebook_path")
            file = os.path.join(text_of(row, "cwd"), written)
            # Without its result, as in a subagent's transcript, a MultiEdit is its parts.
            for part in (not response and objects_of(given, "edits")) or [given]:
                yield transcript_files.moment_of(row), edit_by(call["name"], file, part, response)


def _places(row: Row, passages: list[str], cwd: str) -> Iterator[str]:
    """Every path that a row works in, touches or spells out."""
    if cwd:
        yield cwd
    named = [object_of(row, "attachment")]
    named += (object_of(call, "input") for call in _blocks(row, "tool_use"))
    texts = list(passages)
    for fields in named:
        texts += (text_of(fields, "command"), text_of(fields, "prompt"))
        yield from (_absolute(fields[name], cwd) for name in _PATH_FIELDS if text_of(fields, name))
    for text in texts:
        if "/" in text:
            for found in _PATH_IN_TEXT.findall(text) + _QUOTED_PATH.findall(text):
                yield _absolute(found.rstrip(".?!").replace("$HOME", "~"), cwd)


def _absolute(path: str, cwd: str) -> str:
    return os.path.join(cwd or "/", paths.home() + path[1:] if path.startswith("~/") else path)


def _count_tools(turn: Turn, row: Row, awaited: dict[str, int]) -> None:
    for call in _blocks(row, "tool_use"):
        turn.tools += 1
        fields = object_of(call, "input")
        turn.asked_question |= "learner quiz ask" in text_of(fields, "command")
        if call.get("name") in EDIT_TOOLS:
            lines = _new_lines(fields)
            turn.edits += 1
            turn.lines += lines
            if len(awaited) >= _EDITS_AWAITED:
                awaited.clear()
            awaited[text_of(call, "id")] = lines
    for result in _blocks(row, "tool_result"):
        refused = awaited.pop(text_of(result, "tool_use_id"), None)
        if refused is not None and result.get("is_error"):
            turn.edits -= 1
            turn.lines -= refused


def _new_lines(fields: Row) -> int:
    several = fields.get("edits")
    edits = [e for e in several if isinstance(e, dict)] if isinstance(several, list) else [fields]
    texts = (text_in(e.get("content") or e.get("new_string") or e.get("new_source")) for e in edits)
    return sum(text.count("\n") + (not text.endswith("\n")) for text in texts if text)


def _blocks(row: Row, kind: str) -> list[Row]:
    return [b for b in objects_of(object_of(row, "message"), "content") if b.get("type") == kind]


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
