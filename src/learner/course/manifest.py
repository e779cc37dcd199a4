"""`internals/exercise-plan.md`: one YAML block for each exercise, edited in place."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field

import orjson
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode

from learner import textfile
from learner.course import markdown
from learner.course.folder import MANIFEST, Course, Failure
from learner.errors import LearnerError

TYPES = ("use", "modify", "debug", "create", "compare")
EMISSIONS = ("notebook", "inline", "project")
STATUSES = ("planned", "scaffolded", "validated", "inserted")
HIGHEST_NUMBER = 9999

_BLOCK_LIMIT = 8192
_BRACKET_LIMIT = 100
_IS_ENTRY = re.compile(r"""(?:^|[\r\n{,])[ \t]*["']?exercise["']?[ \t]*:""", re.IGNORECASE)
_HEADING = re.compile(r"(?:exercise\s+\d+\s*[:.—–-]\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_SHAPES = {
    "exercise": (r"0*[1-9]\d{0,3}", f"a number from 1 to {HIGHEST_NUMBER}"),
    "section": (r"[\d.]+", 'a section such as "1.2"'),
    "slot": (r"[a-z0-9-]+", "a slug such as exercise-03"),
    "emission": ("|".join(EMISSIONS), "one of " + ", ".join(EMISSIONS)),
    "status": ("|".join(STATUSES), "one of " + ", ".join(STATUSES)),
}


@dataclass(frozen=True)
class Value:
    """A scalar, with the offsets of its key and of itself in the file's text."""

    text: str
    line: int
    key_start: int
    start: int
    end: int


@dataclass(frozen=True)
class Entry:
    number: int
    title: str
    section: str
    slot: str
    emission: str
    notebook_path: str
    status: str
    values: dict[str, Value]

    @property
    def step(self) -> str:
        return f"{self.section}:{self.slot}"

    @property
    def inline(self) -> bool:
        return self.emission == "inline"

    def line_of(self, key: str) -> int:
        return self.values.get(key, self.values["exercise"]).line


@dataclass
class Manifest:
    data: bytes
    entries: dict[int, Entry] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def read(course: Course) -> Manifest:
    """The sound entries, and a failure for each of the others. No file means no entries."""
    return _parse(course, course.read(MANIFEST) or b"")


def _parse(course: Course, data: bytes) -> Manifest:
    manifest = Manifest(data)
    document = markdown.parse(textfile.decode(data))
    titles = {heading.line: heading.text for heading in document.headings}
    steps: set[str] = set()
    previous = 0
    for fence in document.fences:
        above = [titles[n] for n in range(previous, fence.first) if n in titles]
        previous = fence.last
        if fence.language not in ("yaml", "yml"):
            continue
        try:
            entry = _entry(document, fence, above[-1] if above else "")
            if entry is None:
                continue
            if entry.number in manifest.entries or entry.step in steps:
                raise _Unsound(fence.first + 1, "An earlier entry has this number or this slot.")
        except _Unsound as fault:
            line, message = fault.args
            remedy = "Correct that entry, then try again."
            manifest.failures.append(
                Failure("manifest", course.shown(MANIFEST), line, message, remedy)
            )
        else:
            manifest.entries[entry.number] = entry
            steps.add(entry.step)
    return manifest


def load(course: Course) -> Manifest:
    """The manifest, refused unless every entry is sound."""
    manifest = read(course)
    if manifest.failures:
        raise LearnerError("\n".join(map(str, manifest.failures)))
    return manifest


def advance(
    course: Course, statuses: Mapping[int, str], notebooks: Mapping[int, str] | None = None
) -> None:
    """Move entries forward, never back, and name their notebooks. Needs the course's lock."""
    manifest = load(course)
    text = textfile.decode(manifest.data)
    edits, wanted = [], {}
    for number, entry in manifest.entries.items():
        changes = {}
        if STATUSES.index(statuses.get(number, "planned")) > STATUSES.index(entry.status):
            changes["status"] = statuses[number]
        if notebooks and number in notebooks and not entry.notebook_path:
            changes["notebook_path"] = notebooks[number]
        edits += [_edit(text, entry, key, value) for key, value in changes.items()]
        wanted[number] = _texts(entry) | changes
    if not edits:
        return
    edited = _parse(course, textfile.encode(markdown.edited(text, edits), like=manifest.data))
    # YAML has many more spellings than an edit in place can follow, so the result is read back.
    for number, entry in manifest.entries.items():
        if number not in edited.entries or _texts(edited.entries[number]) != wanted[number]:
            raise LearnerError(
                f"{course.shown(MANIFEST)}:{entry.line_of('exercise')}: this entry cannot be "
                "updated as it is written.\nPut a plain `key: value` on each line, then try again."
            )
    course.write(MANIFEST, edited.data)


def _texts(entry: Entry) -> dict[str, str]:
    return {key: value.text for key, value in entry.values.items()}


class _Unsound(Exception):
    """An entry that cannot be used: its line, and why."""


def _entry(document: markdown.Document, fence: markdown.Fence, heading: str) -> Entry | None:
    lines = document.lines[fence.first : fence.last]
    if lines and lines[-1].text.strip().startswith(("```", "~~~")):
        lines = lines[:-1]
    block = document.text[lines[0].start : lines[-1].start + len(lines[-1].text)] if lines else ""
    if not _IS_ENTRY.search(block):
        return None
    values = _values(block, lines[0])
    if "exercise" not in values:
        return None
    found = {"emission": "notebook", "status": "planned"}
    found |= {key: value.text.lower() for key, value in values.items() if value.text}
    for key, (shape, wanted) in _SHAPES.items():
        if not re.fullmatch(shape, found.get(key, "")):
            raise _Unsound(values.get(key, values["exercise"]).line, f"`{key}` must be {wanted}.")
    path = values["notebook_path"].text if "notebook_path" in values else ""
    title = _HEADING.match(heading)
    return Entry(
        int(found["exercise"].lstrip("0")),
        title[1] if title else "",
        found["section"],
        found["slot"],
        found["emission"],
        path.replace("\\", "/"),
        found["status"],
        values,
    )


def _values(block: str, first: markdown.Line) -> dict[str, Value]:
    if len(block) > _BLOCK_LIMIT or block.count("[") + block.count("{") > _BRACKET_LIMIT:
        limits = f"{_BLOCK_LIMIT} characters or {_BRACKET_LIMIT} brackets"
        raise _Unsound(first.number, f"This block has over {limits}. Prose belongs below it.")
    try:
        # Nodes keep their positions, and keep section 1.10 from becoming the number 1.1.
        with warnings.catch_warnings(action="ignore"):
            node = YAML(typ="safe", pure=True).compose(block)
    except (YAMLError, RecursionError, ValueError, AssertionError) as error:
        mark = error.problem_mark if isinstance(error, MarkedYAMLError) else None
        line = first.number + (mark.line if mark else 0)
        raise _Unsound(line, "This is not valid YAML.") from error
    values: dict[str, Value] = {}
    for key, value in node.value if isinstance(node, MappingNode) else []:
        if isinstance(key, ScalarNode) and isinstance(value, ScalarNode):
            name, line = key.value.lower(), first.number + key.start_mark.line
            if name in values:
                raise _Unsound(line, f"`{name}` is given twice.")
            start, end = value.start_mark.index, value.end_mark.index
            if start == end:
                start = end = block.find(":", key.end_mark.index) + 1 or end
            text = "" if str(value.tag).endswith(":null") else value.value.strip()
            offsets = (first.start + index for index in (key.start_mark.index, start, end))
            values[name] = Value(text, line, *offsets)
    return values


def _edit(text: str, entry: Entry, key: str, value: str) -> tuple[int, int, str]:
    written = value if re.fullmatch(r"[\w./-]+", value) else orjson.dumps(value).decode()
    if old := entry.values.get(key):
        quote = text[old.start] if old.end > old.start and text[old.start] in "'\"" else ""
        written = f"{quote}{value}{quote}" if quote and written == value else written
        return old.start, old.end, written if old.end > old.start else f" {written}"
    # A new key goes in ahead of the last one, which settles its indent and its line end.
    position = max(old.key_start for old in entry.values.values())
    indent = text[max(text.rfind("\n", 0, position), text.rfind("\r", 0, position)) + 1 : position]
    separator = ", " if indent.strip() else textfile.newline_of(text) + indent
    return position, position, f"{key}: {written}{separator}"
