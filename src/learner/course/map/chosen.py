"""`internals/core.txt`: the files that the course's author chose as the first reads."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from learner.course.folder import CORE, Course, Failure


class Choice(NamedTuple):
    """`path` starts at the project. It is None if the repository has no such file."""

    line: int
    text: str
    path: str | None


def read(course: Course) -> list[Choice]:
    lines = enumerate((line.strip() for line in (course.read_text(CORE) or "").splitlines()), 1)
    return [
        Choice(number, text, real and os.path.relpath(real, course.root))
        for number, text in lines
        if text and not text.startswith("#")
        for real in [course.resolve(text)]
    ]


def failures(course: Course, modules: Collection[str] | None = None) -> Iterator[Failure]:
    """The lines that name no file, or given the map's `modules`, none of those."""
    for choice in read(course):
        if choice.path is None:
            cause = "the repository has no such file"
        elif modules is not None and choice.path not in modules:
            cause = "it is a test, or not source that the map reads"
        else:
            continue
        message = f"{choice.text} cannot be a first read: {cause}."
        remedy = "Correct the line, or remove it."
        yield Failure("core", course.shown(CORE), choice.line, message, remedy)
