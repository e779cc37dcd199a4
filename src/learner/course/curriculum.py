"""`curriculum.md`: its sections, its marked steps, and the checkboxes that record progress."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from learner import caller, textfile
from learner.course import markdown
from learner.course.folder import CURRICULUM, Course
from learner.course.markdown import Document, Line, Link
from learner.course.personal import Personal
from learner.errors import LearnerError

MARKER = re.compile(r"\s*+<!--\s*+step:\s*+([\d.]++):([a-z0-9-]+?)\s*+-->\s*+$", re.IGNORECASE)
CHECKBOX = re.compile(r"[\s>]*+(?:[-*+]|\d{1,9}[.)])\s++\[([ xX])\](?:\s++|$)")
ANCHOR = re.compile(r"""<a\s[^<>]{0,200}?\b(?:id|name)=["']([^"'<>]++)["']""", re.IGNORECASE)
_SECTION = re.compile(r"(?:section\s+(\d+(?:\.\d+)*)|(\d+(?:\.\d+)+))\b[\s.:—–-]*(.*)", re.I | re.S)


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    line: int


@dataclass(frozen=True)
class Step:
    """A marker, on `line`, and what follows it up to `last_line`.

    `body` is the first line with anything on it, and None if a marker, a heading or the end
    comes first. `box` is the offset of the character between its brackets: None for a
    checkpoint, which never claims a checkbox further down.
    """

    section: str
    slug: str
    line: int
    last_line: int
    body: Line | None
    box: int | None
    done: bool

    @property
    def id(self) -> str:
        return f"{self.section}:{self.slug}"

    @property
    def text(self) -> str:
        """Its first line, as Markdown, without the checkbox."""
        line = self.body.text if self.body else ""
        checkbox = CHECKBOX.match(line)
        return line[checkbox.end() if checkbox else 0 :].strip()


@dataclass(frozen=True)
class Curriculum:
    """`data` is the file; every offset is into `text`, which keeps its line ends but no BOM."""

    data: bytes
    document: Document
    sections: list[Section]
    steps: list[Step]

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def title(self) -> str:
        return next((h.text for h in self.document.headings if h.level == 1), "")

    @property
    def tasks(self) -> list[Step]:
        """The steps that have a checkbox."""
        return [step for step in self.steps if step.box is not None]

    @property
    def checkpoints(self) -> list[Step]:
        return [step for step in self.steps if step.box is None and step.body]

    @cached_property
    def links(self) -> list[Link]:
        return list(self.document.links())

    def step_at(self, line: int) -> Step | None:
        index = bisect_right(self.steps, line, key=lambda step: step.line) - 1
        return self.steps[index] if index >= 0 and line <= self.steps[index].last_line else None

    def section_at(self, line: int) -> Section | None:
        index = bisect_right(self.sections, line, key=lambda section: section.line) - 1
        return self.sections[index] if index >= 0 else None

    def ticked(self, done: Collection[str]) -> bytes:
        """The file with just these steps ticked."""
        return self.edited(
            [
                (step.box, step.box + 1, " " if step.done else "x")
                for step in self.steps
                if step.box is not None and step.done != (step.id in done)
            ]
        )

    def title_of(self, section: str) -> str:
        return next((each.title for each in self.sections if each.id == section), "")

    def edited(self, edits: list[tuple[int, int, str]]) -> bytes:
        """The file with each `(start, end, replacement)` made, and every other byte kept."""
        return textfile.encode(markdown.edited(self.text, edits), like=self.data)


def parse(data: bytes) -> Curriculum:
    document = markdown.parse(textfile.decode(data))
    sections = [
        Section(match[1] or match[2], match[3].strip(), heading.line)
        for heading in document.headings
        if (match := _SECTION.match(heading.text.strip("*_ ")))
    ]
    markers = [
        (line.number, match)
        for line in document.lines
        if not line.fenced and (match := MARKER.match(line.text))
    ]
    ends = [number for number, _ in markers] + [heading.line for heading in document.headings]
    ends = sorted([*ends, len(document.lines) + 1])
    steps = [
        _step(match, number, document.lines[number : ends[bisect_right(ends, number)] - 1])
        for number, match in markers
    ]
    return Curriculum(data, document, sections, steps)


def load(course: Course) -> Curriculum:
    """With the person's own ticks, wherever those are kept."""
    data = course.read(CURRICULUM)
    if data is None:
        raise LearnerError(
            f"There is no course here: {course.shown(CURRICULUM)} is missing.\n"
            f"Run {caller.phrase('/learn')} in your agent to build one, or name its folder with "
            "--learn-dir."
        )
    curriculum = parse(data)
    return parse(curriculum.ticked(Personal(course).ticks)) if course.is_shared else curriculum


def load_if_any(course: Course) -> Curriculum:
    return parse(b"") if course.read(CURRICULUM) is None else load(course)


def write(course: Course, name: str, data: bytes) -> None:
    """Write a document of the course. Nobody's ticks go into a shared one."""
    course.write(name, parse(data).ticked(()) if course.is_shared and name == CURRICULUM else data)


def tick(course: Course, step_id: str, *, done: bool = True) -> Curriculum:
    """Set one checkbox in the file as it is now, and return the curriculum as it then stands."""
    load(course)
    with course.locked():
        curriculum = load(course)
        step = named(course, curriculum, step_id)
        if step.box is None:
            raise LearnerError(
                f"{course.shown(CURRICULUM)}:{step.line}: {step_id} has no checkbox, so there is "
                "nothing to tick.\n`learner course status --steps` lists the steps that have one."
            )
        if step.done == done:
            return curriculum
        data = curriculum.edited([(step.box, step.box + 1, "x" if done else " ")])
        if course.is_shared:
            personal = Personal(course)
            personal.ticks ^= {step.id}
            personal.save()
        else:
            course.write(CURRICULUM, data)
    return parse(data)


def _step(marker: re.Match[str], number: int, below: list[Line]) -> Step:
    body = next((line for line in below if line.text.strip()), None)
    if body and ANCHOR.match(body.text.strip()) and body.text.strip().endswith("></a>"):
        body = None
    checkbox = CHECKBOX.match(body.text) if body and not body.fenced else None
    box = body.start + checkbox.start(1) if body and checkbox else None
    done = bool(checkbox and checkbox[1] != " ")
    return Step(marker[1], marker[2].lower(), number, number + len(below), body, box, done)


def named(course: Course, curriculum: Curriculum, step_id: str) -> Step:
    found = [step for step in curriculum.steps if step.id == step_id.strip().lower()]
    where = course.shown(CURRICULUM)
    if not found:
        meant = difflib.get_close_matches(step_id[:200], [step.id for step in curriculum.steps], 1)
        guess = f" Did you mean {meant[0]}?" if meant else ""
        raise LearnerError(
            f"{where} has no step {step_id}.{guess}\n"
            "A step is named SECTION:slug; `learner course status --steps` lists them."
        )
    if len(found) > 1:
        raise LearnerError(
            f"{where}:{found[1].line} repeats the marker of line {found[0].line}, {step_id}.\n"
            "Give one of them another slug, then try again."
        )
    return found[0]
