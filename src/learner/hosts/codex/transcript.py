"""The edits in Codex's rollouts, which list each patch that it applied, file by file."""

import os
from collections.abc import Iterator

from learner.hosts import patches, transcript_files
from learner.hosts.codex import setup
from learner.hosts.payloads import object_of, text_of
from learner.session.events import Edit


def transcripts() -> list[str]:
    folders = (f"{setup.folder()}/{name}" for name in ("sessions", "archived_sessions"))
    return [path for folder in folders for path in transcript_files.below(folder)]


def started_in(path: str) -> str:
    return transcript_files.opening(path, lambda row: text_of(object_of(row, "payload"), "cwd"))


def edits(path: str) -> Iterator[tuple[float, Edit]]:
    for row in transcript_files.rows(path, b'"FileChange"', b'"patch_apply_end"'):
        event = object_of(row, "payload")
        # Earlier versions wrote the second form.
        if object_of(event, "item").get("status") == "completed":
            changes = object_of(event["item"], "changes")
        elif event.get("type") == "patch_apply_end" and event.get("success") is True:
            changes = object_of(event, "changes")
        else:
            continue
        at = transcript_files.moment_of(row)
        for file in filter(os.path.isabs, changes):
            change = object_of(changes, file)
            if change.get("type") == "add":
                yield at, Edit(file, "", text_of(change, "content"), whole=True, blind=True)
            elif change.get("type") == "update":
                now = text_of(change, "move_path") or file
                yield at, patches.of_diff(now, text_of(change, "unified_diff"))
