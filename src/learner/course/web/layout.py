"""The page's own furniture, around the chapters. Its ids start with `ui-`."""

from __future__ import annotations

from learner.course.web.article import Chapter
from learner.page.shell import THEME_BUTTON, escape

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


def body(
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
