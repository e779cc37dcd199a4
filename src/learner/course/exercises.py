"""Which notebook each exercise number means."""

from __future__ import annotations

import re

from learner import caller, files
from learner.course.folder import MANIFEST, NOTEBOOKS, Course
from learner.course.manifest import Manifest
from learner.errors import LearnerError

_NOTEBOOK_NAME = re.compile(r"exercise-([0-9]{1,4})(?:-.*)?\.ipynb")


def notebooks(course: Course, manifest: Manifest) -> dict[int, str]:
    """The path that the manifest gives, else the file in `notebooks/` that has the number."""
    found: dict[int, str] = {}
    # The shortest name wins, since a learner's copy has something added to it.
    for name in sorted(files.names_in(course.path(NOTEBOOKS)), key=len):
        if match := _NOTEBOOK_NAME.fullmatch(name):
            found.setdefault(int(match[1]), f"{NOTEBOOKS}/{name}")
    for number, entry in manifest.entries.items():
        if entry.emission != "notebook":
            found.pop(number, None)
        elif entry.notebook_path:
            found[number] = entry.notebook_path
    return dict(sorted(found.items()))


def notebook_of(course: Course, manifest: Manifest, number: int) -> str:
    known = notebooks(course, manifest)
    if number in known:
        return known[number]
    entry = manifest.entries.get(number)
    if entry and entry.inline:
        raise LearnerError(
            f"Exercise {number} is inline, so it has no checks to run.\n"
            f"When you have done it, run `learner course tick {entry.step}`."
        )
    if entry and entry.emission == "project":
        raise LearnerError(
            f"Exercise {number} is in the real code, so it has no notebook and no mock student.\n"
            f"`learner course validate {number}` proves it."
        )
    if entry is None and not known:
        listed = ", ".join(map(str, manifest.entries))
        raise LearnerError(
            f"{course.shown(MANIFEST)} lists no exercise {number}.\n"
            + (f"It has {listed}." if listed else caller.phrase("Run /learn exercises first."))
        )
    raise LearnerError(
        f"{course.shown()} has no notebook for exercise {number}.\n"
        + (
            f"It has {', '.join(map(str, known))}."
            if known
            else caller.phrase("Run /learn exercises first.")
        )
    )


def inline_file(number: int) -> str:
    """Where an inline exercise waits between `course scaffold` and `course insert`."""
    return f"internals/inline/exercise-{number:02d}.md"
