"""`curriculum.html`: the whole course in one file that needs no network."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from dataclasses import dataclass

from learner import textfile
from learner.course import curriculum as curricula
from learner.course.curriculum import Curriculum
from learner.course.drift.citations import citations_in
from learner.course.drift.compare import Finding, compare
from learner.course.folder import CHEATSHEET, CURRICULUM, NOTEBOOKS, PAGE, Course
from learner.course.map.codebase import read_codebase
from learner.course.map.ranking import Map
from learner.course.python import profile
from learner.course.python.managers import MANAGERS
from learner.course.web import article, layout
from learner.course.web.diagram import diagram
from learner.course.web.excerpts import packed, packed_json
from learner.course.web.links import Links
from learner.page import prose, shell

_STYLES = ("course/course.css", "course/map.css")
_SCRIPTS = tuple(
    f"course/{name}.js" for name in ("dom", "stores", "progress", "export", "excerpts", "map")
)


@dataclass(frozen=True)
class Page:
    """`files` are the files of the repository that it links to."""

    html: str
    files: set[str]


def write(course: Course) -> int:
    """Write the page beside the curriculum, and return its size in bytes."""
    curriculum = curricula.load(course)
    data = render(course, curriculum, Map(read_codebase(course))).html.encode()
    course.write(PAGE, data)
    return len(data)


def render(course: Course, curriculum: Curriculum, found: Map, *, served: bool = False) -> Page:
    findings = compare(course, citations_in(course, {CURRICULUM: curriculum}))
    links = Links(course, curriculum, findings)
    chapters = article.chapters(curriculum, links)
    title = _plain(curriculum.title) or f"Learn {os.path.basename(course.root)}"
    has_cheatsheet = os.path.isfile(course.path(CHEATSHEET))
    facts = {
        "served": served,
        "edition": edition(curriculum),
        "storageKey": _storage_key(curriculum),
        "steps": _steps(curriculum),
        "encoding": textfile.encoding_of(curriculum.data)[1].replace("-16-", "-16"),
        "markdown": packed(curriculum.data),
        "excerpts": links.excerpts.packed(),
        "lab": _lab(course),
        "map": packed_json(diagram(found, _sections_by_module(course, findings))),
    }
    cheatsheet = links.href(course.shown(CHEATSHEET)) if has_cheatsheet else ""
    body = layout.body(title, chapters, cheatsheet, len(found.ranked), served=served)
    body += shell.data_block("ui-course", facts)
    html = shell.document(title, body, styles=_STYLES, scripts=_SCRIPTS, served=served)
    return Page(html, links.files)


def edition(curriculum: Curriculum) -> str:
    """What changes when the curriculum does in anything but its ticks."""
    blanks = [(step.box, step.box + 1, " ") for step in curriculum.tasks if step.box is not None]
    return hashlib.sha256(curriculum.edited(blanks)).hexdigest()[:16]


def _steps(curriculum: Curriculum) -> list[tuple[str, bool, int]]:
    """Each step's name, its tick, and the offset of the one byte that holds the tick."""
    mark, codec = textfile.encoding_of(curriculum.data)
    within = "x".encode(codec).index(b"x")
    steps, position, offset = [], 0, len(mark)
    for step in article.tickable(curriculum):
        assert step.box is not None
        offset += len(textfile.encode(curriculum.text[position : step.box], like=mark)) - len(mark)
        position = step.box
        steps.append((step.id, step.done, offset + within))
    return steps


def _lab(course: Course) -> list[str]:
    """The commands that open the notebooks, from the top of the repository."""
    manager = MANAGERS.get(profile.manager_name(course))
    folder = shlex.quote(textfile.storable(course.shown(NOTEBOOKS)))
    return [f"cd {folder}", manager.open_command if manager else "jupyter lab"]


def _storage_key(curriculum: Curriculum) -> str:
    """The key under which earlier pages of this course kept their ticks."""
    heading = re.search(r"^#[ \t]++([^\r\n]+)", curriculum.text, re.MULTILINE)
    letters = re.sub(r"[^a-z0-9\s-]", "", heading[1].lower() if heading else "curriculum")
    return "-".join(letters.replace("-", " ").split()) + "-curriculum"


def _plain(markdown: str) -> str:
    inline = (token.children or [] for token in prose.parse(f"# {markdown}"))
    return " ".join(" ".join(map(prose.text_in, inline)).split())


def _sections_by_module(course: Course, findings: list[Finding]) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for finding in findings:
        if finding.file and finding.citation.section:
            module = os.path.relpath(course.repository.absolute(finding.file), course.root)
            found.setdefault(module, {})[finding.citation.section] = None
    # The overview mentions everything, so the sections that teach a module come before it.
    return {
        module: sorted(sections, key=lambda name: name == "0") for module, sections in found.items()
    }
