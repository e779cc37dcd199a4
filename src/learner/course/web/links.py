"""Where the page's links and images lead. Nothing remote is loaded, and nothing outside is read."""

from __future__ import annotations

import base64
import os
import re
from urllib.parse import quote

from markdown_it.token import Token

from learner import paths
from learner.course import exercises, manifest
from learner.course.curriculum import Curriculum
from learner.course.drift.citations import Key
from learner.course.drift.compare import Finding
from learner.course.folder import CHEATSHEET, PAGE, Course, read_source
from learner.course.markdown import Document, Line, Link
from learner.course.web import directions
from learner.course.web.excerpts import Excerpts
from learner.page import prose
from learner.page.shell import escape

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
IMAGE_BYTES = 400_000
SHEET = "ui-cheatsheet"
_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)


class Links:
    """Rewrites links as it meets them. `files` is every file that the page then points at."""

    def __init__(
        self, course: Course, documents: dict[str, Curriculum], findings: list[Finding]
    ) -> None:
        self._course = course
        self._documents = documents
        self._findings = {finding.citation.key: finding for finding in findings}
        notebooks = exercises.notebooks(course, manifest.read(course))
        self._notebooks = {course.shown(name): number for number, name in notebooks.items()}
        self._image_room = IMAGE_BYTES
        self.excerpts = Excerpts(course)
        self.directions: dict[str, directions.Directions] = {}
        self.files: set[str] = set()

    def rewrite(self, children: list[Token], document: str, line: int) -> None:
        """Replace the links and images among the tokens of a paragraph that starts on `line`."""
        start = None
        for index, token in enumerate(children):
            if token.type == "image":
                children[index] = prose.markup(self._image(token))
            elif token.type == "link_open":
                start = index
            elif token.type == "link_close" and start is not None:
                target = str(children[start].attrs["href"])
                _keep_underscores(children[start:index], target)
                label = prose.text_in(children[start:index])
                children[start] = prose.markup(self._opening(target, label, document, line))
                start = None

    def href(self, file: str) -> str:
        self.files.add(file)
        return self.relative(file)

    def relative(self, file: str) -> str:
        """How the page reaches a file of the repository, from disk and when served alike."""
        relative = os.path.relpath(self._course.repository.absolute(file), self._course.folder)
        return quote(os.fsencode(relative))

    def _opening(self, target: str, label: str, document: str, line: int) -> str:
        fragment = target.partition("#")[2]
        if target.startswith("#"):
            return _within_page(document, fragment)
        if _WEB.match(target):
            return f'<a href="{escape(target)}">'
        link = _as_link(label, target)
        step = self._documents[document].step_at(line)
        finding = link and self._findings.get(
            Key(document, step.id if step else "", link.path, link.cited)
        )
        file = (finding and finding.file) or (link and self._file(link.path))
        if not link or not file:
            return '<a class="dead" title="This is not in the repository">'
        for name in (*self._documents, PAGE):
            if file == self._course.shown(name):
                self.files.add(file)
                return _within_page(name, fragment)
        if os.path.isdir(self._course.repository.absolute(file)):
            return f'<a class="cite" data-folder="{self.excerpts.add_folder(file)}" href="#">'
        if number := self._notebooks.get(file):
            self.directions[str(number)] = directions.for_notebook(self._course, number, file)
            return f'<a class="exercise" data-exercise="{number}" href="{self.href(file)}">'
        if paths.is_within(file, self._course.shown()) or file.endswith((".ipynb", *IMAGE_TYPES)):
            return f'<a href="{self.href(file)}">'
        status: str = finding.status if finding else "unchanged"
        status = "cosmetic" if finding and finding.is_cosmetic else status
        excerpt = self.excerpts.add(file, (finding and finding.lines) or link.cited, status)
        if excerpt is None:
            return f'<a href="{self.href(file)}">'
        return f'<a class="cite {status}" data-excerpt="{excerpt}" href="{self.href(file)}">'

    def _image(self, token: Token) -> str:
        target, label = str(token.attrs["src"]), escape(token.content)
        file = self._file(target)
        kind = IMAGE_TYPES.get(os.path.splitext(file or "")[1].lower())
        data = read_source(self._course, file) if file and kind else None
        if data and len(data) <= self._image_room:
            self._image_room -= len(data)
            return f'<img alt="{label}" src="data:{kind};base64,{base64.b64encode(data).decode()}">'
        href = self.href(file) if file else escape(target) if _WEB.match(target) else None
        return f'<a href="{href}">Image: {label or escape(target)}</a>' if href else label

    def _file(self, path: str) -> str | None:
        real = self._course.resolve(path) if path else None
        return real and os.path.relpath(real, self._course.repository.root)


def _within_page(document: str, fragment: str) -> str:
    name = f"{SHEET}-{fragment}".removesuffix("-") if document == CHEATSHEET else fragment
    return f'<a href="#{escape(name)}">'


def _keep_underscores(label: list[Token], target: str) -> None:
    """Markdown reads `__init__.py` as a bold word. In a link to that file, it is the name."""
    for opening, word, closing in zip(label, label[1:], label[2:], strict=False):
        mark = opening.markup
        if mark.startswith("_") and closing.markup == mark and mark + word.content + mark in target:
            for token in (opening, closing):
                token.type, token.tag, token.nesting, token.content = "text", "", 0, mark


def _as_link(label: str, target: str) -> Link | None:
    """The path and lines that the rest of Learner reads in a link, however it was written."""
    text = f"[{re.sub(r'[][`<]', ' ', label)[:400]}](<{target}>)"
    return next(Document(text, [Line(1, 0, text, fenced=False)], [], []).links(), None)
