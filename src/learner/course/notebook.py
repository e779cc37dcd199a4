"""An exercise notebook as plain JSON: its cells by role, and which of them are the author's.

`metadata.learner` holds what `course scaffold` wrote: `scaffold`, the untouched text of the cell
that the learner answers in, `written`, a digest of each cell by its id, and `unseen`, more checks.
"""

from __future__ import annotations

import copy
import hashlib
import json
import warnings
from dataclasses import dataclass, replace
from typing import Any

import orjson

from learner import files, textfile, versioned
from learner.course.folder import Course
from learner.errors import LearnerError

VERSION = 1
SIZE_LIMIT = 64 * files.MEGABYTE
UNSEEN = "unseen"
LEARNERS_ROLES = ("scaffold", "stretch", "")
# The tag with which Jupyter runs on past a cell's error.
RAISES = "raises-exception"


@dataclass(frozen=True)
class Cell:
    """`role` is empty for a cell that the learner added."""

    index: int
    role: str
    is_code: bool
    source: str
    has_run: bool = False
    may_raise: bool = False

    @property
    def name(self) -> str:
        if self.role == UNSEEN:
            return "a check that the notebook does not show"
        return f"cell {self.index + 1} ({self.role or 'untagged'})"


@dataclass(frozen=True)
class Notebook:
    """`name` is its path within the course."""

    name: str
    content: dict[str, Any]
    cells: list[Cell]
    stamp: dict[str, Any]

    @property
    def untouched_scaffold(self) -> str | None:
        """None for a notebook that Learner did not write."""
        scaffold = self.stamp.get("scaffold")
        return scaffold if isinstance(scaffold, str) else None

    @property
    def is_unanswered(self) -> bool:
        return self.source("scaffold") == self.untouched_scaffold and not self.code("")

    @property
    def title(self) -> str:
        heading = next((cell.source for cell in self.cells if cell.role == "title"), "")
        heading = heading.partition("\n")[0].lstrip("# ")
        return heading.partition(": ")[2] or heading

    @property
    def fingerprint(self) -> str:
        """Changes with the exercise, but not with an answer, an added cell or an output."""
        authored = [
            (c.role, c.is_code, c.source) for c in self.cells if c.role not in LEARNERS_ROLES
        ]
        return digest([authored, self.untouched_scaffold, *[self.unseen] * bool(self.unseen)])

    @property
    def unseen(self) -> str:
        """More checks, which no cell shows."""
        unseen = self.stamp.get("unseen")
        return unseen if isinstance(unseen, str) else ""

    @property
    def checks(self) -> list[Cell]:
        shown = self.code("validation")
        return shown + [Cell(c.index, UNSEEN, True, self.unseen) for c in shown[-1:] if self.unseen]

    @property
    def checks_source(self) -> str:
        return "\n\n".join(cell.source for cell in self.checks)

    def code(self, *roles: str) -> list[Cell]:
        return [c for c in self.cells if c.is_code and c.role in roles and c.source.strip()]

    def source(self, role: str) -> str:
        return "\n\n".join(cell.source for cell in self.code(role))


def digest(value: object) -> str:
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]


def as_text(content: dict[str, Any]) -> str:
    """As Jupyter writes it."""
    return json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def source_of(cell: dict[str, Any]) -> str:
    source = cell.get("source", "")
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    return textfile.with_plain_newlines(text).rstrip()


def load(course: Course, name: str) -> Notebook:
    content = textfile.read_object(course.path(name), limit=SIZE_LIMIT)
    if content is None:
        raise LearnerError(
            f"{course.shown(name)} does not exist.\nWrite it with `learner course scaffold`."
        )
    cells = content.get("cells")
    if not (isinstance(cells, list) and all(isinstance(cell, dict) for cell in cells)):
        raise _invalid(course, name, "it has no list of cells")
    stamp = _object(_object(content, "metadata"), "learner")
    versioned.checked(course.shown(name), stamp, VERSION, key="version")
    return Notebook(name, content, _cells(cells, _object(stamp, "written")), stamp)


def check_format(course: Course, notebook: Notebook) -> None:
    """Refuse a notebook that nbformat's schema does not allow."""
    # Slow to import, and an unchanged course is revalidated without it.
    import nbformat

    if notebook.content.get("nbformat") != 4:
        raise _invalid(course, notebook.name, "it is not in format 4")
    try:
        # Jupyter makes up missing cell ids with a warning, and so does this, on a copy.
        with warnings.catch_warnings(action="ignore"):
            nbformat.validate(copy.deepcopy(notebook.content))
    except Exception as error:
        # On odd input the validator raises nearly anything, not only its own error.
        cause = str(getattr(error, "message", error)).partition("\n")[0][:200]
        raise _invalid(course, notebook.name, cause) from error


def _invalid(course: Course, name: str, cause: str) -> LearnerError:
    return LearnerError(
        f"{course.shown(name)} is not a valid notebook: {cause}.\n"
        "Repair it, or move it away and run `learner course scaffold` again."
    )


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _cells(stored: list[dict[str, Any]], written: dict[str, Any]) -> list[Cell]:
    """Jupyter copies a cell with its tags. Beside intact originals, a copy is the learner's."""
    cells = [(str(cell.get("id")), _cell(index, cell)) for index, cell in enumerate(stored)]
    intact = {key for key, cell in cells if written.get(key) == digest(cell.source)}
    altered = {key.rpartition("-")[0] for key in written.keys() - intact}
    whole = {cell.role for key, cell in cells if key in intact} - altered - {*LEARNERS_ROLES}
    return [
        replace(cell, role="") if cell.role in whole and key not in written else cell
        for key, cell in cells
    ]


def _cell(index: int, cell: dict[str, Any]) -> Cell:
    tags = _object(cell, "metadata").get("tags")
    tags = tags if isinstance(tags, list) else []
    role = next((tag[5:] for tag in tags if isinstance(tag, str) and tag.startswith("role:")), "")
    has_run = cell.get("execution_count") is not None
    return Cell(
        index, role, cell.get("cell_type") == "code", source_of(cell), has_run, RAISES in tags
    )
