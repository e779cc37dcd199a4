"""`curriculum.html`: the whole course in one file that needs no network."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from learner import textfile
from learner.course import curriculum as curricula
from learner.course.curriculum import Curriculum
from learner.course.drift.citations import citations_in
from learner.course.drift.compare import Finding, compare
from learner.course.folder import CHEATSHEET, CURRICULUM, PAGE, Course
from learner.course.map.ranking import Map, map_or_reason
from learner.course.web import article, directions, excerpts, layout, state
from learner.course.web.diagram import diagram
from learner.course.web.links import Links
from learner.page import prose, shell

_STYLES = ("course/course.css", "course/map.css")
_SCRIPTS = tuple(
    f"course/{name}.js"
    for name in (
        *("dom", "stores", "outline", "progress", "code", "export", "excerpts"),
        *("module", "map", "search", "mermaid", "start"),
    )
)


@dataclass(frozen=True)
class Page:
    """`files` are the files of the repository that it links to."""

    html: str
    files: set[str]


def write(course: Course, found: Map | None = None, *, changed: Collection[str] = ()) -> int:
    """Write the page beside the curriculum, and return its size in bytes. Takes the lock."""
    curriculum = curricula.load(course)
    html = render(course, curriculum, found or map_or_reason(course)).html
    with course.locked():
        # A tick may have been made while the page was rendered.
        latest = curricula.load(course)
        curriculum = latest if state.edition(latest) == state.edition(curriculum) else curriculum
        before = state.facts_in(state.written(course))
        facts = state.facts_in(html) | state.state(course, curriculum, before, changed)
        data = state.with_facts(html, facts).encode()
        course.write(PAGE, data)
    return len(data)


def render(course: Course, curriculum: Curriculum, found: Map, *, served: bool = False) -> Page:
    documents = {CURRICULUM: curriculum}
    if (cheatsheet := course.read(CHEATSHEET)) is not None:
        documents[CHEATSHEET] = curricula.parse(cheatsheet)
    findings = compare(course, citations_in(course, documents))
    links = Links(course, documents, findings)
    chapters = article.chapters(curriculum, links)
    sheet = article.cheatsheet(documents[CHEATSHEET], links) if cheatsheet is not None else None
    title = _plain(curriculum.title) or f"Learn {os.path.basename(course.root)}"
    prefix = os.path.relpath(course.root, course.repository.root) + "/"
    facts = {
        **state.state(course, curriculum, {}),
        "served": served,
        "shared": course.is_shared,
        "edition": state.edition(curriculum),
        "storageKey": _storage_key(curriculum),
        "encoding": textfile.encoding_of(curriculum.data)[1].replace("-16-", "-16"),
        "top": links.relative(".") + "/",
        "root": quote(os.fsencode(course.repository.root)) + "/" if served else None,
        "option": directions.option(course),
        "exercises": links.directions,
        "excerpts": links.excerpts.packed(),
        "sources": excerpts.packed_json({} if served else excerpts.sources(course, found)),
        "map": excerpts.packed_json(
            diagram(found, _sections_by_module(course, findings))
            | {"prefix": textfile.storable(prefix.removeprefix("./"))}
        ),
    }
    body = layout.body(course, title, chapters, sheet, found, served=served)
    body += shell.data_block(state.BLOCK, facts)
    # From disk, the page looks for newer ticks by showing itself in a frame.
    allowed = "connect-src 'self'" if served else "frame-src 'self' file:"
    html = shell.document(title, body, styles=_STYLES, scripts=_SCRIPTS, allowed=[allowed])
    return Page(html, links.files)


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
        citation = finding.citation
        if finding.file and citation.section and citation.key.document == CURRICULUM:
            module = os.path.relpath(course.repository.absolute(finding.file), course.root)
            found.setdefault(module, {})[citation.section] = None
    # The overview mentions everything, so the sections that teach a module come before it.
    return {
        module: sorted(sections, key=lambda name: name == "0") for module, sections in found.items()
    }
