"""An estimate of the lines that the developer wrote, for sessions without the coach."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from learner.authorship import ledger, lines, material
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.backend import consult
from learner.git.repository import Repository

if TYPE_CHECKING:
    from learner.git.backend import Backend

FILE_LIMIT = 1000


def developer_lines(
    repository: Repository, config: Config, since: float, claude_lines: int
) -> int | None:
    """The uncommitted new lines in material changed since a time, less Claude's.

    None when the repository cannot be read.
    """
    try:
        added = consult(repository, lambda backend: _added(backend, repository, config, since))
        written = ledger.read(repository)
    except LearnerError:
        return None
    # The transcript does not show what Claude wrote through Bash, but the ledger does.
    known = sum(
        lines.fingerprint(line) in written.get(relative, ())
        for relative, new in added.items()
        for line in new
    )
    return max(sum(map(len, added.values())) - max(claude_lines, known), 0)


def _added(
    backend: Backend, repository: Repository, config: Config, since: float
) -> dict[str, list[bytes]]:
    head = backend.resolve("HEAD")
    changed = [
        relative
        for relative in sorted(set(backend.suspects()))
        if not material.exclusion(repository, relative, config)
        and _changed_since(repository, relative, since)
        and not material.is_course_file(repository, relative)
    ]
    added = {}
    for relative in changed[:FILE_LIMIT]:
        after = lines.read_source(repository.absolute(relative))
        if after is None:
            continue
        blob = backend.blob_id(head, relative) if head else None
        before = lines.source_of(relative, b"".join(backend.chunks(blob))) if blob else ""
        if change := lines.change(before or "", after, whole_files=False):
            added[relative] = change.added
    return added


def _changed_since(repository: Repository, relative: str, since: float) -> bool:
    path = repository.absolute(relative)
    is_plain = repository.relative(path) == relative and os.path.isfile(path)
    return is_plain and os.stat(path).st_mtime >= since
