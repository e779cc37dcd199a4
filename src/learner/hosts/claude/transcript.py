"""A session's transcript, streamed as turns. No row is trusted to have any shape."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator
from typing import Any

from learner import clock, files, paths
from learner.hosts.claude.hooks import EDIT_TOOLS
from learner.hosts.claude.transcript_words import text_in, typed_passages
from learner.hosts.payloads import object_of, objects_of, parse, text_of
from learner.session.transcripts import Turn

ROW_LIMIT = 8 * files.MEGABYTE
_EDITS_AWAITED = 1000
_PATH_FIELDS = ("file_path", "notebook_path", "path", "filename")
_PATH_IN_TEXT = re.compile(r"""(?<![\w./~:-])(?:~|\$HOME|\.\.)?/[^\s'"`;:,|&<>()]{1,1000}""")
_QUOTED_PATH = re.compile(r"""["'](/[^'"\n]{1,1000})["']""")

Row = dict[str, Any]


def turns(path: str, is_private: Callable[[str], bool]) -> Iterator[Turn]:
    """The turns up to the first that enters or names a private path, where reading stops.

    It does not resume when the conversation leaves again: what follows may still be about it.
    """
    turn = Turn()
    awaited: dict[str, int] = {}
    cwd = ""
    for row in _rows(path):
        cwd = text_of(row, "cwd") or cwd
        passages = typed_passages(row)
        moment = _moment(row) or turn.ended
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
    folder = f"{path.removesuffix('.jsonl')}/subagents"
    return [f"{folder}/{name}" for name in files.names_in(folder) if name.endswith(".jsonl")]


def _rows(path: str) -> Iterator[Row]:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        return
    with open(descriptor, "rb", buffering=files.MEGABYTE) as file:
        overlong = False
        while line := file.readline(ROW_LIMIT):
            continued, overlong = overlong, len(line) == ROW_LIMIT and not line.endswith(b"\n")
            try:
                row = None if continued or overlong else parse(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict):
                yield row


def _moment(row: Row) -> float:
    try:
        moment = clock.parse(text_of(row, "timestamp"))
    except (ValueError, OverflowError):
        return 0
    return max(moment, 0)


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
