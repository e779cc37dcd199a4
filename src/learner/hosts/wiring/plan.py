"""Changes are worked out in full before the first is made, which also gives `--dry-run`."""

import os
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from learner import files
from learner.errors import explain


class Finding(NamedTuple):
    """A line of `doctor`. Only a `problem` makes it fail. Later lines are the remedy."""

    check: str
    status: Literal["ok", "note", "problem"]
    message: str


class Plan:
    def __init__(self, notes: list[str] | None = None) -> None:
        self.steps: list[tuple[str, Callable[[], object]]] = []
        self.notes = [] if notes is None else notes

    def add(self, action: Callable[[], object], summary: str = "") -> None:
        """Add a step. One with no summary is bookkeeping, or part of a later step."""
        self.steps.append((summary, action))

    def announce(self, summary: str) -> None:
        """Sum up the steps just added."""
        self.add(lambda: None, summary)

    def remove(self, path: str, summary: str = "") -> None:
        if os.path.lexists(path):
            self.add(lambda: files.remove(path), summary)

    @property
    def summaries(self) -> list[str]:
        return [summary for summary, _ in self.steps if summary]

    def carry_out(self) -> Iterator[str]:
        """Take each step in turn, yielding its summary once it is done."""
        for summary, action in self.steps:
            action()
            if summary:
                yield summary


def remove_if_empty(folder: str) -> None:
    """Remove a real folder with nothing in it. A link to one stays."""
    if os.path.isdir(folder) and not os.path.islink(folder) and not files.names_in(folder):
        try:
            os.rmdir(folder)
        except OSError as error:
            raise explain(error, "remove", folder) from error


def is_draft(name: str) -> bool:
    """Whether a file is what `files.write` leaves when it is killed."""
    return name.startswith(".learner-") and name.endswith(".tmp")


def remove_drafts(folder: str) -> None:
    for name in filter(is_draft, files.names_in(folder)):
        files.remove(f"{folder}/{name}")
