"""A citation is a link from the course into the repository, with or without lines."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from learner import paths, textfile
from learner.course import curriculum as curricula
from learner.course.curriculum import Curriculum
from learner.course.folder import CHEATSHEET, CURRICULUM, NOTEBOOKS, PAGE, QUIZ_BANK, Course
from learner.course.markdown import Link
from learner.protected import is_secret

_COURSE_NAMES = (CURRICULUM, PAGE, CHEATSHEET, NOTEBOOKS, "internals")


class Key(NamedTuple):
    """What tells one citation from another. Ticks and prose around it may change freely."""

    document: str
    step: str
    path: str
    lines: tuple[int, int] | None


@dataclass(frozen=True)
class Citation:
    """`file` is what the link leads to today, from the top of the repository, if anything."""

    key: Key
    section: str
    link: Link
    file: str | None

    @property
    def names(self) -> set[str]:
        """What it can be called by, from its step up to its file."""
        section = self.section if self.key.document == CURRICULUM else ""
        return {self.key.step, section, self.key.document} - {""}


def documents(course: Course) -> dict[str, Curriculum]:
    """The files of the course that may cite code."""
    found = {CURRICULUM: curricula.load(course)}
    for name in (CHEATSHEET, QUIZ_BANK):
        if (data := course.read(name)) is not None:
            found[name] = curricula.parse(data)
    return found


def citations_in(course: Course, parsed: dict[str, Curriculum]) -> list[Citation]:
    found = []
    for name, document in parsed.items():
        for link in document.links:
            if not link.path or is_secret(os.path.basename(link.path)):
                continue
            real = course.resolve(link.path, start=os.path.dirname(name))
            if _is_course_own(course, link.path, real):
                continue
            section = document.section_at(link.line)
            file = os.path.relpath(real, course.repository.root) if real else None
            key = key_of(name, document, link)
            found.append(Citation(key, section.id if section else "", link, file))
    return found


def key_of(name: str, document: Curriculum, link: Link) -> Key:
    step = document.step_at(link.line)
    return Key(name, step.id if step else "", textfile.storable(link.path), link.cited)


def bases(course: Course, key: Key) -> list[str]:
    """The folders that a citation's path may start from, in the order that they are tried."""
    beside = os.path.normpath(os.path.join(course.folder, os.path.dirname(key.document)))
    nearby = [] if key.path.startswith("/") else [beside, course.folder]
    return list(dict.fromkeys([*nearby, course.root, course.repository.root]))


def file_from(course: Course, base: str, path: str) -> str:
    """What a link's path names if it starts at `base`, whether or not that exists."""
    return os.path.relpath(os.path.join(base, unquote(path).lstrip("/")), course.repository.root)


def lines_of(data: bytes) -> list[str]:
    text = textfile.with_plain_newlines(textfile.decode(data))
    return text.removesuffix("\n").split("\n") if text else []


def _is_course_own(course: Course, path: str, real: str | None) -> bool:
    if real is None:
        return path.removeprefix("./").partition("/")[0] in _COURSE_NAMES
    return paths.is_within(real, course.folder)
