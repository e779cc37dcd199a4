"""The edits in Copilot CLI's event logs, where a tool's start and its end are two rows."""

import os
from collections.abc import Iterator

from learner.hosts import patches, transcript_files
from learner.hosts.copilot import setup
from learner.hosts.payloads import object_of, text_of
from learner.hosts.transcript_files import Row
from learner.session.events import Edit

_TOOLS = ("create", "edit", "str_replace_editor", "apply_patch")
_MOVES = ("session.start", "session.resume", "session.context_changed")


def transcripts() -> list[str]:
    return transcript_files.below(f"{setup.folder()}/session-state")


def started_in(path: str) -> str:
    return transcript_files.opening(path, _folder_in)


def edits(path: str) -> Iterator[tuple[float, Edit]]:
    started: dict[str, Row] = {}
    cwd = ""
    for row in transcript_files.rows(path, b'"tool.execution_', *map(str.encode, _MOVES)):
        kind, data = text_of(row, "type"), object_of(row, "data")
        call = text_of(data, "toolCallId")
        if kind in _MOVES:
            cwd = _folder_in(row) or cwd
        elif kind == "tool.execution_start" and data.get("toolName") in _TOOLS:
            started[call] = data
        elif kind == "tool.execution_complete" and call in started:
            start = started.pop(call)
            for edit in _made(start, data, cwd):
                yield transcript_files.moment_of(row), edit


def _folder_in(row: Row) -> str:
    data = object_of(row, "data")
    return text_of(object_of(data, "context") or data, "cwd")


def _made(start: Row, end: Row, cwd: str) -> list[Edit]:
    given = object_of(start, "arguments")
    patch = text_of(start, "arguments")
    if end.get("success") is not True:
        error = text_of(object_of(end, "error"), "message")
        return patches.edits_in(patches.until_failure(patch, cwd, error), cwd)
    if not text_of(given, "path"):
        return patches.edits_in(patch, cwd)
    path = os.path.join(cwd, given["path"])
    if "file_text" in given:
        return [Edit(path, "", text_of(given, "file_text"), whole=True)]
    if "new_str" not in given:
        return []
    # The diff has whole lines, which the passages may not be.
    shown = patches.of_diff(path, text_of(object_of(end, "result"), "detailedContent"))
    passages = Edit(path, text_of(given, "old_str"), text_of(given, "new_str"), whole=False)
    return [shown if shown.after else passages]
