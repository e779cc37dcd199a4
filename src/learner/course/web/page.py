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
from learner.course.web import article
from learner.course.web.article import Chapter
from learner.course.web.diagram import diagram
from learner.course.web.excerpts import packed, packed_json
from learner.course.web.links import Links
from learner.page import prose, shell
from learner.page.shell import THEME_BUTTON, escape

_STYLES = ("course/course.css", "course/map.css")
_SCRIPTS = tuple(
    f"course/{name}.js" for name in ("dom", "stores", "progress", "export", "excerpts", "map")
)
_SAVED = {
    False: "Ticks are kept in this browser. Export them to bring curriculum.md up to date.",
    True: "Each tick is saved in curriculum.md.",
}
_MAP = """<section id="ui-map" class="chapter" aria-labelledby="ui-map-title">
<h2 id="ui-map-title"><span class="eyebrow">{count}</span> Map of the code</h2>
<p class="muted">Code stands above the code that it uses. Choose a module to see what it defines,
what tests it and where the course covers it.</p>
<div id="ui-diagram"></div>
<details id="ui-order"><summary>A reading order</summary><ol></ol></details>
</section>"""
_DIALOGS = """<dialog id="ui-export" aria-labelledby="ui-export-title"><form method="dialog">
<h2 id="ui-export-title">Export your progress</h2>
<p>This is <code>curriculum.md</code> as it was when this page was written, with your ticks.
Put it in place of that file, and the tutor will know where you are.</p>
<textarea readonly rows="12" aria-label="curriculum.md with your ticks"></textarea>
<div class="actions"><span id="ui-copied" class="muted" role="status"></span>
<button type="button" id="ui-copy">Copy</button>
<button type="button" id="ui-download" class="primary" autofocus>Download</button>
<button>Close</button></div>
</form></dialog>"""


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
    body = _body(title, chapters, cheatsheet, len(found.ranked), served=served)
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


def _body(
    title: str, chapters: list[Chapter], cheatsheet: str, modules: int, *, served: bool
) -> str:
    preface, *rest = chapters
    extras = [("#ui-map", "Map of the code")] if modules else []
    extras += [(cheatsheet, "Cheatsheet")] if cheatsheet else []
    count = f"{modules:,} module{'s' * (modules != 1)}"
    reset = "" if served else '<button type="button" id="ui-reset">Reset</button>'
    return f"""<a class="skip" href="#ui-main">Skip to the course</a>
<header class="bar">
<button type="button" id="ui-menu" class="icon" aria-label="Outline" aria-expanded="false"
aria-controls="ui-outline"><svg viewBox="0 0 20 20" aria-hidden="true">
<path d="M3 5h14M3 10h14M3 15h9"/></svg></button>
<a class="name" href="#ui-main">{escape(title)}</a>
<progress id="ui-progress" aria-label="Steps done" max="1" value="0"></progress>
<span id="ui-count" role="status"></span>
<button type="button" id="ui-continue" class="primary">Continue</button>
{THEME_BUTTON}
</header>
<p id="ui-notice" role="alert"></p>
<div class="columns">
<nav id="ui-outline" aria-label="Outline">
<ol>{"".join(map(_outline_entry, rest))}</ol>
<ul>{"".join(f'<li><a href="{href}">{label}</a></li>' for href, label in extras)}</ul>
<div class="tools"><p>{_SAVED[served]}</p>
<button type="button" id="ui-export-open">Export Markdown</button> {reset}</div>
</nav>
<main id="ui-main" tabindex="-1">
<div class="preface"><h1>{escape(title)}</h1>{preface.markup}
<button type="button" id="ui-resume" hidden><span class="eyebrow"></span> <span></span></button>
</div>
{"".join(map(_chapter, rest))}
{_MAP.format(count=count) if modules else ""}
</main>
</div>
{_DIALOGS}
"""


def _chapter(chapter: Chapter) -> str:
    if not chapter.number:
        return f'<section class="chapter part">{chapter.markup}</section>\n'
    # Without an anchor of its own, a section has the one on its heading.
    anchor = f' id="{chapter.anchor}"' if chapter.anchor == f"s{chapter.number}" else ""
    return f'<section class="chapter"{anchor}>{chapter.markup}</section>\n'


def _outline_entry(chapter: Chapter) -> str:
    number = f'<span class="number">{chapter.number}</span> ' if chapter.number else ""
    kind = "" if chapter.number else ' class="part"'
    title = f"<span>{escape(chapter.title)}</span>"
    return f'<li{kind}><a href="#{escape(chapter.anchor)}">{number}{title}</a></li>'
