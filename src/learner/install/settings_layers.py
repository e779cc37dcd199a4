"""Claude Code's settings files, as the client reads them."""

from __future__ import annotations

from typing import Any

from learner import textfile
from learner.errors import LearnerError
from learner.git.repository import Repository


def of_project(repository: Repository | None) -> list[str]:
    """A project's own files, the weaker first."""
    names = ("settings.json", "settings.local.json")
    return [f"{repository.root}/.claude/{name}" for name in names] if repository else []


def read(path: str) -> dict[str, Any]:
    """Empty for a file that cannot be read, from which Claude Code takes nothing either."""
    try:
        return textfile.read_object(path) or {}
    except LearnerError:
        return {}
