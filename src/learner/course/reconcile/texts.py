"""What the learner reads: its links, stray tool-call fragments, and the manager that it names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import orjson

from learner import files, textfile
from learner.course import markdown
from learner.course.curriculum import Curriculum
from learner.course.drift.citations import lines_of
from learner.course.failure import Failure
from learner.course.folder import CHEATSHEET, CURRICULUM, PAGE, QUIZ_BANK, README, Course
from learner.course.markdown import Line, Link
from learner.course.notebook import LEARNERS_ROLES, SIZE_LIMIT, Notebook
from learner.course.python import profile
from learner.course.reconcile.markers import sections_of
from learner.errors import LearnerError

# `<function f at 0x1>` and `<Parameter "x">` are how Python prints things.
_FRAGMENT = re.compile(
    r"</?(?:antml\b|(?:parameter|function|invoke)(?:>|=|\s++name=)|function_(?:calls?|results?)\b"
    r"|tool_(?:use|calls?|results?)>)"
)
_SECTION_ANCHOR = re.compile(r"#s([\d.]+)$")

_Problem = tuple[str, str, str]


@dataclass(frozen=True)
class _Text:
    """Lines of the course's file `name`. `cell` names the part of a notebook that they are."""

    name: str
    lines: list[Line]
    cell: str = ""
    by_author: bool = True


def check(course: Course, curriculum: Curriculum, notebooks: list[Notebook]) -> Iterator[Failure]:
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
        self._sections = sections_of(curriculum)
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
