"""`course reconcile`: every check that a finished course must pass, all reported in one pass."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import orjson

from learner import files, textfile
from learner.course import claims, exercises, markdown, slots, tasks
from learner.course import curriculum as curricula
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.curriculum import ANCHOR, MARKER, Curriculum, Step
from learner.course.drift import baseline
from learner.course.drift.citations import lines_of
from learner.course.drift.store import CITATIONS
from learner.course.folder import (
    CHEATSHEET,
    CONFIG,
    CURRICULUM,
    MANIFEST,
    PAGE,
    QUIZ_BANK,
    README,
    Course,
    Failure,
)
from learner.course.manifest import Entry, Manifest
from learner.course.map import chosen
from learner.course.markdown import Line, Link
from learner.course.notebook import LEARNERS_ROLES, SIZE_LIMIT, Notebook
from learner.course.proof import report as reports
from learner.course.proof import transcripts
from learner.course.python import profile
from learner.errors import LearnerError

_EXERCISE_SLUG = re.compile(r"exercise-\d+")
_LIKE_A_MARKER = re.compile(r"\s*+<!--\s*+step\s*+:", re.IGNORECASE)
# `<function f at 0x1>` and `<Parameter "x">` are how Python prints things.
_FRAGMENT = re.compile(
    r"</?(?:antml\b|(?:parameter|function|invoke)(?:>|=|\s++name=)|function_(?:calls?|results?)\b"
    r"|tool_(?:use|calls?|results?)>)"
)
_SECTION_ANCHOR = re.compile(r"#s([\d.]+)$")

_Problem = tuple[str, str, str]


def reconcile(course: Course) -> list[Failure]:
    """Every failure. If there is none, the citations are fingerprinted for `course drift`."""
    failures = []
    if not course.config:
        remedy = "Run `learner course init`."
        failures.append(Failure("config", course.shown(CONFIG), 1, "It is missing.", remedy))
    curriculum, manifest = curricula.parse(b""), Manifest(b"")
    try:
        curriculum = curricula.load(course)
        failures += _empty(course, curriculum)
    except LearnerError as error:
        failures.append(Failure.of("empty", course.shown(CURRICULUM), error))
    try:
        manifest = manifests.read(course)
        failures += _entries(course, manifest)
    except LearnerError as error:
        failures.append(Failure.of("manifest", course.shown(MANIFEST), error))
    failures += _markers(course, curriculum, manifest)
    loaded: list[Notebook] = []
    for number, name in exercises.notebooks(course, manifest).items():
        try:
            loaded.append(notebooks.load(course, name))
            notebooks.check_format(course, loaded[-1])
            failures += _proof(course, manifest, number, loaded[-1])
        except LearnerError as error:
            failures.append(Failure.of("notebook", course.shown(name), error))
    failures += _texts(course, curriculum, loaded)
    try:
        failures += [*_personal(course, loaded), *claims.check(course), *_outputs(course)]
        failures += chosen.failures(course)
    except LearnerError as error:
        # A curriculum that cannot be read is a failure already.
        failures += [Failure.of("file", course.shown(), error)] * (not failures)
    try:
        if not failures:
            baseline.record(course)
    except LearnerError as error:
        failures.append(Failure.of("file", course.shown(CITATIONS), error))
    return sorted(dict.fromkeys(failures), key=lambda failure: (failure.file, failure.line))


def _entries(course: Course, manifest: Manifest) -> Iterator[Failure]:
    file = course.shown(MANIFEST)
    yield from manifest.failures
    if not manifest.entries and not manifest.failures:
        remedy = "Plan at least one, each under a heading with a yaml block."
        yield Failure("empty", file, 1, "The course has no exercises.", remedy)
    for number, entry in manifest.entries.items():
        if entry.status != "inserted":
            message = f"Exercise {number} is {entry.status}, not inserted."
            remedy = "Scaffold and validate it, then run `learner course insert`."
            yield Failure("status", file, entry.line_of("status"), message, remedy)
        if entry.emission == "project":
            yield from _in_real_code(course, number)
        if entry.emission == "notebook" and not entry.notebook_path:
            message = f"Exercise {number} has no `notebook_path`."
            remedy = "Run `learner course scaffold` for it, or give it `emission: inline`."
            yield Failure("notebook", file, entry.line_of("exercise"), message, remedy)


def _proof(
    course: Course, manifest: Manifest, number: int, notebook: Notebook
) -> Iterator[Failure]:
    if number not in manifest.entries and not manifest.failures:
        message = f"The manifest has no exercise {number}."
        remedy = "Add its entry and its marker, or move the notebook away."
        yield Failure("manifest", course.shown(notebook.name), 1, message, remedy)
    yield from _unproven(course, number, notebook.fingerprint)


def _in_real_code(course: Course, number: int) -> Iterator[Failure]:
    try:
        yield from _unproven(course, number, tasks.load(course, number).fingerprint)
    except LearnerError as error:
        yield Failure.of("file", course.shown(tasks.name_for(number)), error)


def _unproven(course: Course, number: int, fingerprint: str) -> Iterator[Failure]:
    if objection := reports.objection(course, reports.load(course, number), fingerprint, number):
        yield Failure("proof", course.shown(reports.name_for(number)), 1, *objection)


def _outputs(course: Course) -> Iterator[Failure]:
    for each in transcripts.read(course):
        if each.failure:
            remedy = "Correct the block, then run `learner course validate`."
            yield Failure("output", course.shown(each.document), each.line, each.failure, remedy)


def _personal(course: Course, loaded: list[Notebook]) -> Iterator[Failure]:
    if not course.is_shared:
        return
    remedy = "Run `learner course share`, which moves it to your own copy."
    for step in curricula.parse(course.read(CURRICULUM) or b"").steps:
        if step.done:
            message = f"{step.id} is ticked in a course that is shared."
            yield Failure("shared", course.shown(CURRICULUM), step.line, message, remedy)
    for notebook in loaded:
        if notebook.stamp and not notebook.is_unanswered:
            message = "It holds an answer, in a course that is shared."
            yield Failure("shared", course.shown(notebook.name), 1, message, remedy)


def _empty(course: Course, curriculum: Curriculum) -> Iterator[Failure]:
    if not curriculum.tasks:
        remedy = "Write steps, each a `<!-- step:SECTION:slug -->` line above a `- [ ]` line."
        yield Failure("empty", course.shown(CURRICULUM), 1, "The course has no steps.", remedy)


def _sections_of(curriculum: Curriculum) -> set[str]:
    """The sections that have a heading or an anchor."""
    anchors = {name.removeprefix("s") for name in ANCHOR.findall(curriculum.text)}
    return anchors | {section.id for section in curriculum.sections}


def _markers(course: Course, curriculum: Curriculum, manifest: Manifest) -> Iterator[Failure]:
    file = course.shown(CURRICULUM)
    for line in curriculum.document.lines:
        if not line.fenced and _LIKE_A_MARKER.match(line.text) and not MARKER.match(line.text):
            remedy = "Write `<!-- step:1.2:kebab-case-slug -->` on a line of its own."
            yield Failure("marker", file, line.number, "This marker is malformed.", remedy)
    entries = {entry.step: entry for entry in manifest.entries.values()}
    sections = _sections_of(curriculum)
    first_lines: dict[str, int] = {}
    for step in curriculum.steps:
        if first_lines.setdefault(step.id, step.line) != step.line:
            message = f"The marker {step.id} is a duplicate of line {first_lines[step.id]}."
            yield Failure("marker", file, step.line, message, "Give one of them another slug.")
        is_slot = step.id in entries or bool(_EXERCISE_SLUG.fullmatch(step.slug))
        unplanned = is_slot and step.id not in entries and not manifest.failures
        if orphaned := _orphaned(step, sections, unplanned=unplanned):
            cause, remedy = orphaned
            message = f"The marker {step.id} is orphaned: {cause}."
            yield Failure("marker", file, step.line, message, remedy)
        if is_slot and step.body:
            yield from _slot(course, curriculum, step, step.body, entries.get(step.id))
    for step_id, entry in entries.items():
        if step_id not in first_lines:
            message = f"The curriculum has no marker for the slot of exercise {entry.number}."
            remedy = f"Add `<!-- step:{step_id} -->` above a pending line, then insert it."
            yield Failure("marker", course.shown(MANIFEST), entry.line_of("slot"), message, remedy)


def _orphaned(step: Step, sections: set[str], *, unplanned: bool) -> tuple[str, str] | None:
    if step.body is None:
        return "no step follows it", "Write the step below it, or remove it."
    if step.section not in sections:
        remedy = f"Correct the marker, or add the heading `### Section {step.section}: …`."
        return f"there is no Section {step.section}", remedy
    if unplanned:
        return "no manifest entry has this section and slot", "Add the entry, or remove the step."
    return None


def _slot(
    course: Course, curriculum: Curriculum, step: Step, body: markdown.Line, entry: Entry | None
) -> Iterator[Failure]:
    file = course.shown(CURRICULUM)
    if not slots.is_filled(curriculum, step):
        message = f"{step.id} is still pending: neither a link nor a fenced block follows it."
        yield Failure("pending", file, body.number, message, "Run `learner course insert`.")
    elif entry and entry.emission == "notebook" and entry.notebook_path:
        lines = curriculum.document.lines[step.line : step.last_line]
        linked = {course.resolve(link.path) for line in lines for link in markdown.links_in(line)}
        if course.resolve(entry.notebook_path) not in (*linked, None):
            message = f"{step.id} does not link to its notebook, {entry.notebook_path}."
            yield Failure("link", file, body.number, message, "Correct the link or the manifest.")


@dataclass(frozen=True)
class _Text:
    """Lines of the course's file `name`. `cell` names the part of a notebook that they are."""

    name: str
    lines: list[Line]
    cell: str = ""
    by_author: bool = True


def _texts(course: Course, curriculum: Curriculum, notebooks: list[Notebook]) -> Iterator[Failure]:
    texts = [_Text(CURRICULUM, curriculum.document.lines)]
    for name in (CHEATSHEET, QUIZ_BANK, README, PAGE):
        try:
            texts.append(_file(course, name))
        except LearnerError as error:
            yield Failure.of("file", course.shown(name), error)
    texts += [text for notebook in notebooks for text in _cells(notebook)]
    reader = _Reader(course, curriculum)
    for text in texts:
        for line in text.lines:
            for name, message, remedy in reader.problems(text, line):
                where = f"In {text.cell}, line {line.number}: " if text.cell else ""
                number = reader.line_in_notebook(text.name, line) if text.cell else line.number
                yield Failure(name, course.shown(text.name), number, where + message, remedy)


def _file(course: Course, name: str) -> _Text:
    text = textfile.read_text(course.path(name), limit=SIZE_LIMIT) if name == PAGE else None
    if text is not None:
        # The page is the curriculum again, plus cited source, which may name any manager.
        return _Text(name, _as_code(text), by_author=False)
    return _Text(name, markdown.parse(course.read_text(name) or "").lines)


def _cells(notebook: Notebook) -> Iterator[_Text]:
    for cell in notebook.cells:
        untouched = notebook.untouched_scaffold if cell.role == "scaffold" else None
        source = cell.source if untouched is None else untouched
        lines = _as_code(source) if cell.is_code else markdown.parse(source).lines
        by_author = cell.role == "scaffold" or cell.role not in LEARNERS_ROLES
        yield _Text(notebook.name, lines, cell.name, by_author)


def _as_code(text: str) -> list[Line]:
    return [Line(number, 0, line, True) for number, line in enumerate(text.split("\n"), 1)]


class _Reader:
    def __init__(self, course: Course, curriculum: Curriculum) -> None:
        self._course = course
        self._sections = _sections_of(curriculum)
        self._manager = profile.manager_name(course) if profile.has_notebooks(course) else ""
        self._length = cache(_length)
        self._stored = cache(lambda name: textfile.read_text(course.path(name)) or "")

    def problems(self, text: _Text, line: Line) -> Iterator[_Problem]:
        if fragment := _FRAGMENT.search(line.text):
            remedy = "Run `learner course html` again." if text.name == PAGE else "Remove it."
            yield "fragment", f"`{fragment[0]}` is a fragment of a tool call.", remedy
        if text.by_author:
            yield from self._other_managers(line)
            for link in markdown.links_in(line):
                yield from self._link(link, text.name)

    def line_in_notebook(self, name: str, line: Line) -> int:
        stored = self._stored(name)
        written = orjson.dumps(textfile.storable(line.text))[1:-1].decode()
        return stored.count("\n", 0, max(0, stored.find(written))) + 1

    def _other_managers(self, line: Line) -> Iterator[_Problem]:
        found = profile.manager_commands(line.text, in_code=line.fenced)
        for span in line.text.split("`")[1::2]:
            found |= profile.manager_commands(span, in_code=True)
        # A course on a manager's own source cannot help naming its commands.
        allowed = (self._manager, self._course.setting("repo", "name").lower())
        for manager, words in found.items():
            if self._manager and manager not in allowed:
                message = (
                    f"`{words}` is a command of {manager}, but this course uses {self._manager}."
                )
                yield "manager", message, f"Say it with {self._manager}, or leave it out."

    def _link(self, link: Link, name: str) -> Iterator[_Problem]:
        if not link.path and not link.target.startswith("#"):
            return
        folder, own_name = os.path.split(name)
        path = self._course.resolve(link.path or own_name, start=folder)
        anchor = _SECTION_ANCHOR.search(link.target)
        if path is None:
            message = f"The link to {link.path} is dead: the repository has no such file."
            yield "link", message, "Correct the path, or remove the link."
        elif anchor and path == self._course.path(CURRICULUM) and anchor[1] not in self._sections:
            message = f"The link to {link.target} is dead: there is no Section {anchor[1]}."
            yield "link", message, "Correct the link, or add the section."
        for cited in link.ranges if path else ():
            length = self._length(path)
            if not 1 <= cited.first <= cited.last <= length:
                message = (
                    f"It cites lines {cited.first}-{cited.last} of {link.path}, which has {length}."
                )
                yield "citation", message, "Cite lines that exist; `learner course drift` may help."


def _length(path: str) -> int:
    data = files.read(path) if os.path.isfile(path) else None
    return len(lines_of(data or b""))
