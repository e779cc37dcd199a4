"""The edits in Pi's session files, where a call and its result are two messages."""

import os
from collections.abc import Iterator

from learner.hosts import transcript_files
from learner.hosts.payloads import object_of, objects_of, text_of
from learner.hosts.pi import hooks, setup
from learner.hosts.transcript_files import Row
from learner.session.events import Edit


def transcripts() -> list[str]:
    folder = os.environ.get("PI_CODING_AGENT_SESSION_DIR") or f"{setup.folder()}/sessions"
    return transcript_files.below(os.path.expanduser(folder))


def started_in(path: str) -> str:
    return transcript_files.opening(path, lambda row: text_of(row, "cwd"))


def edits(path: str) -> Iterator[tuple[float, Edit]]:
    called: dict[str, Row] = {}
    cwd = ""
    for row in transcript_files.rows(path, b'"session"', b'"write"', b'"edit"'):
        message = object_of(row, "message")
        if row.get("type") == "session":
            cwd = text_of(row, "cwd")
        for block in objects_of(message, "content"):
            if block.get("type") == "toolCall" and block.get("name") in ("write", "edit"):
                called[text_of(block, "id")] = object_of(block, "arguments")
        given = called.pop(message["toolCallId"], None) if text_of(message, "toolCallId") else None
        if given and message.get("isError") is False:
            edit = hooks.edit_by(given, object_of(message, "details"), cwd)
            yield transcript_files.moment_of(row), edit
