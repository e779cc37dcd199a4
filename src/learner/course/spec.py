"""The JSON in which the model describes exercises to `course scaffold`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from learner import textfile
from learner.course.folder import TEXT_LIMIT
from learner.course.manifest import EMISSIONS, HIGHEST_NUMBER, TYPES
from learner.course.notebook import RAISES
from learner.course.python import requirements
from learner.errors import LearnerError

_REQUIRED = ("title", "goal", "exercise_type")
_TEXTS = (
    *_REQUIRED,
    *("curriculum_section", "emission", "language", "setup_code", "task_description"),
    *("scaffold_code", "validation_code", "stretch_goal", "solution_code", "solution_explanation"),
    *("unseen_code", "test"),
)
TARGETS = '`"rebuild": {"file": "…", "function": "…"}` and `"replay": {"commit": "…"}`'
# A NUL would make git take the curriculum for binary, and an escape would steer a terminal.
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f\x7f]")
_LISTS = ("prerequisites", "hints", "dependencies")
# The earlier generator read the last two; here the course's environment is the only kernel.
_OTHERS = (
    *("number", "estimated_minutes", "guided_cells", "rebuild", "replay"),
    *("kernel_name", "kernel_display_name"),
)


@dataclass(frozen=True)
class Spec:
    """`guided_cells` pairs `markdown`, `code` or RAISES with a source. No minutes are 0."""

    number: int
    estimated_minutes: int
    guided_cells: list[tuple[str, str]]
    prerequisites: list[str]
    hints: list[str]
    dependencies: list[str]
    title: str
    goal: str
    exercise_type: str
    curriculum_section: str
    emission: str
    language: str
    setup_code: str
    task_description: str
    scaffold_code: str
    validation_code: str
    stretch_goal: str
    solution_code: str
    solution_explanation: str
    unseen_code: str
    test: str
    file: str = ""
    function: str = ""
    commit: str = ""


def read(paths: Sequence[str]) -> tuple[list[Spec], list[str]]:
    """The exercises in some files, and a note for each field that means nothing here."""
    specs: dict[int, Spec] = {}
    problems: list[str] = []
    notes: list[str] = []
    for where, item in (pair for path in paths for pair in _items(path)):
        fields = _Fields(item)
        spec = fields.spec()
        if spec.number and spec.number in specs:
            fields.problems.append(f"an earlier exercise has number {spec.number}")
        specs[spec.number] = spec
        problems += [f"{where}: {problem}." for problem in fields.problems]
        notes += [f"{where}: {_unknown(k)}" for k in item if k not in (*_TEXTS, *_LISTS, *_OTHERS)]
    if problems:
        raise LearnerError("\n".join([*problems, *notes, "Nothing was written. Correct the file."]))
    return list(specs.values()), notes


def _items(path: str) -> list[tuple[str, dict[str, Any]]]:
    """Each exercise of a file, after the place that messages name it by."""
    stored = textfile.read_object(path, limit=TEXT_LIMIT)
    if stored is None:
        raise LearnerError(f"{path} does not exist.\nWrite the exercises there, then try again.")
    items = stored.get("exercises")
    if not (isinstance(items, list) and items and all(isinstance(i, dict) for i in items)):
        raise LearnerError(
            f'{path} lists no exercises.\nGive it the shape {{"exercises": [{{…}}]}}.'
        )
    return [(f"{path}: exercises[{index}]", item) for index, item in enumerate(items)]


def _unknown(key: str) -> str:
    close = difflib.get_close_matches(key[:100], [*_TEXTS, *_LISTS, *_OTHERS], 1)
    return f"`{key[:100]}` is not a field." + (f" Did you mean `{close[0]}`?" if close else "")


class _Fields:
    """Reads one exercise, gathering every problem instead of stopping at the first."""

    def __init__(self, item: dict[str, Any]) -> None:
        self.item = item
        self.problems: list[str] = []

    def spec(self) -> Spec:
        texts = {key: self._text(key, self.item.get(key)) for key in _TEXTS}
        for key in ("exercise_type", "emission", "language", "curriculum_section"):
            texts[key] = texts[key].strip().lower()
        texts["title"] = " ".join(texts["title"].split())
        self.problems += [f"`{key}` is required" for key in _REQUIRED if not texts[key].strip()]
        for key, allowed in (("exercise_type", TYPES), ("emission", EMISSIONS)):
            if texts[key] and texts[key] not in allowed:
                self.problems.append(f"`{key}` must be one of {', '.join(allowed)}")
        if not re.fullmatch(r"[\d.]*", texts["curriculum_section"]):
            self.problems.append('`curriculum_section` must be a section such as "1.2"')
        if not re.fullmatch(r"[\w+#-]*", texts["language"]):
            self.problems.append("`language` must be one word, such as rust")
        prerequisites, hints, dependencies = map(self._list, _LISTS)
        self.problems += [
            f"{dependency!r} is not a package name with an optional version"
            for dependency in dependencies
            if not requirements.parse(dependency)
        ]
        return Spec(
            self._number("number"),
            self._number("estimated_minutes") if "estimated_minutes" in self.item else 0,
            self._guided(),
            prerequisites,
            hints,
            dependencies,
            **texts,
            **self._target(texts),
        )

    def _target(self, texts: dict[str, str]) -> dict[str, str]:
        """The function or the commit of an exercise in the real code."""
        match {key: self.item[key] for key in ("rebuild", "replay") if self.item.get(key)}:
            case {"rebuild": {"file": str(file), "function": str(name)}, **rest} if (
                name and not rest
            ):
                found = {"file": file.strip().replace("\\", "/"), "function": name.strip()}
            case {"replay": {"commit": str(commit)}, **rest} if commit.strip() and not rest:
                found = {"commit": commit.strip()}
            case given:
                self.problems += [f"it needs one of {TARGETS}"] * bool(given)
                return {}
        self.problems += ["`task_description` is required"] * (not texts["task_description"])
        return found

    def _text(self, key: str, value: object) -> str:
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            value = "\n".join(line.removesuffix("\n") for line in value)
        if not isinstance(value, str | None):
            self.problems.append(f"`{key}` must be text in quotes, or a list of lines")
            return ""
        text = textfile.with_plain_newlines(value or "").strip("\n").rstrip()
        if found := _CONTROL.search(text):
            code = f"U+{ord(found[0]):04X}"
            self.problems.append(f"`{key}` holds the control character {code}. Remove or escape it")
        return text

    def _list(self, key: str) -> list[str]:
        value = self.item.get(key) or []
        items = value if isinstance(value, list) else [value]
        return [text for item in items if (text := self._text(key, item).strip())]

    def _number(self, key: str) -> int:
        value = str(self.item.get(key))
        if re.fullmatch(r"[0-9]{1,9}", value) and 1 <= int(value) <= HIGHEST_NUMBER:
            return int(value)
        given = f", not {value[:20]!r}" if key in self.item else ""
        self.problems.append(f"`{key}` must be a whole number from 1 to {HIGHEST_NUMBER}{given}")
        return 0

    def _guided(self) -> list[tuple[str, str]]:
        value = self.item.get("guided_cells") or []
        cells = []
        for cell in value if isinstance(value, list) else [None]:
            if isinstance(cell, dict) and cell.get("cell_type") in ("markdown", "code"):
                raises = cell["cell_type"] == "code" and RAISES in str(cell | {"source": ""})
                cells.append(
                    (
                        RAISES if raises else cell["cell_type"],
                        self._text("source", cell.get("source")),
                    )
                )
            elif isinstance(cell, dict) and cell and set(cell) <= {"markdown", "code"}:
                cells += [(k, self._text(k, cell[k])) for k in ("markdown", "code") if k in cell]
            else:
                shape = '{"cell_type": "markdown" or "code", "source": "…"}'
                self.problems.append(f"`guided_cells` must be a list of {shape}")
        return cells
