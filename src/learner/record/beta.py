"""The French beta kept a memory and a recap inside each project. They are read where they lie."""

from __future__ import annotations

import os

from learner import files
from learner.git.repository import Repository

MEMORY = ".claude/learner-memory.md"
RECAP = ".claude/learner-recap.md"
FILE_LIMIT = 4 * files.MEGABYTE


def path_of(repository: Repository | None, name: str) -> str | None:
    """Where a project has that file. A clone may have brought it, so no link is followed."""
    if repository is None:
        return None
    path = repository.absolute(name)
    usable = os.path.isfile(path) and repository.relative(path) == name
    return path if usable and os.path.getsize(path) <= FILE_LIMIT else None
