"""The page's own furniture, around the chapters. Its ids start with `ui-`."""

from __future__ import annotations

from learner.course.folder import Course
from learner.course.map.ranking import Map
from learner.course.web.article import Chapter
from learner.course.web.links import SHEET
from learner.course.web.state import ticks_file
from learner.page.shell import THEME_BUTTON, counted, escape

MOST_SKIPPED = 100
_MAP = """<section id="ui-map" class="chapter" aria-labelledby="ui-map-title">
<h2 id="ui-map-title"><span class="eyebrow">{count}</span> Map of the code</h2>
{content}
</section>"""
_DRAWINGS = """<h3>Where to start</h3>
<p class="muted">Read in this order. Each module hangs below the one that leads to it. Choose one to
see its source.</p>
<div id="ui-order"></div>
<h3>What uses what</h3>
<p class="muted">Point at a folder to light the arrows to all that it uses.</p>
<div id="ui-diagram"></div>"""
_DIALOGS = """<section id="ui-module" tabindex="-1" hidden></section>
<dialog id="ui-search" aria-label="Search"><div>
<input type="text" role="searchbox" aria-label="Search the course and the code" autocomplete="off"
placeholder="A word, a module or a function"><p id="ui-found" class="muted" role="status"></p>
<ol></ol></div></dialog>
<dialog id="ui-export" aria-labelledby="ui-export-title"><form method="dialog">
<h2 id="ui-export-title">Export your progress</h2>
<p id="ui-all-saved">The course already has every tick that you made here.</p>
<div id="ui-commands"><p>Run this in the repository. It changes these steps and nothing else, so it
is safe at any time.</p><div></div></div>
<p id="ui-pick"><label>For a whole file, choose the course's current <code>curriculum.md</code>.
Your ticks are added to those that it has. <input type="file" accept=".md"></label></p>
<p id="ui-refused" role="status"></p>
<div class="file"><p>Put this in place of <code>curriculum.md</code> now.</p>
<textarea readonly rows="8" aria-label="curriculum.md with your ticks"></textarea></div>
<div class="actions"><span id="ui-copied" class="muted" role="status"></span>
<button type="button" id="ui-copy" class="file">Copy</button>
<button type="button" id="ui-download" class="file">Download</button>
<button>Close</button></div>
</form></dialog>"""


def body(
    course: Course,
    title: str,
    chapters: list[Chapter],
    cheatsheet: Chapter | None,
    found: Map,
    *,
    served: bool,
) -> str:
    preface, *rest = chapters
    extras = [(f"#{SHEET}", "Cheatsheet")] if cheatsheet else []
    extras += [("#ui-map", "Map of the code")] if found.ranked or found.refusal else []
    sheet = cheatsheet and f"<h2>Cheatsheet</h2>{cheatsheet.markup}"
    return f"""<a class="skip" href="#ui-main">Skip to the course</a>
<header class="bar">
<button type="button" id="ui-menu" class="icon" aria-label="Outline" aria-expanded="false"
aria-controls="ui-outline"><svg viewBox="0 0 20 20" aria-hidden="true">
<path d="M3 5h14M3 10h14M3 15h9"/></svg></button>
<a class="name" href="#ui-main">{escape(title)}</a>
<progress id="ui-progress" aria-label="Steps done" max="1" value="0"></progress>
<span id="ui-count" role="status"></span>
<button type="button" id="ui-continue" class="primary">Continue</button>
<button type="button" id="ui-search-open" class="icon" aria-label="Search" title="Search (/)">
<svg viewBox="0 0 20 20" aria-hidden="true"><circle cx="9" cy="9" r="5.5"/><path d="M13 13l4 4"/>
</svg></button>
{THEME_BUTTON}
</header>
<p id="ui-notice" role="alert"></p>
<div class="columns">
<nav id="ui-outline" aria-label="Outline">
<ol>{"".join(map(_outline_entry, rest))}</ol>
<ul>{"".join(f'<li><a href="{href}">{label}</a></li>' for href, label in extras)}</ul>
<div class="tools">{_saving(course, served=served)}
<label>Open code in <select id="ui-editor"></select></label></div>
</nav>
<main id="ui-main" tabindex="-1">
<div class="preface"><h1>{escape(title)}</h1>{preface.markup}
<button type="button" id="ui-resume" hidden><span class="eyebrow"></span> <span></span></button>
</div>
{"".join(map(_chapter, rest))}
{f'<section id="{SHEET}" class="chapter part">{sheet}</section>' if sheet else ""}
{_map(found)}
</main>
</div>
{_DIALOGS}
"""


def _saving(course: Course, *, served: bool) -> str:
    label = "Export ticks" if course.is_shared else "Export Markdown"
    export = f'<button type="button" id="ui-export-open">{label}</button>'
    if served:
        return (
            f"<p>Each tick is saved in {ticks_file(course)}.</p>{export * (not course.is_shared)}"
        )
    return (
        f"<p>Ticks are kept in this browser. Export them to bring {ticks_file(course)} up to date."
        f'</p>{export} <button type="button" id="ui-reset">Reset</button>'
    )


def _map(found: Map) -> str:
    if found.refusal:
        return _MAP.format(count="Not drawn", content=f"<p>{escape(found.refusal)}</p>")
    if not found.ranked:
        return ""
    content = _DRAWINGS
    if skipped := found.skipped_files:
        items = (
            f"<li><code>{escape(file.path)}</code>: {escape(file.why)}</li>"
            for file in skipped[:MOST_SKIPPED]
        )
        more = "<li>For the rest: <code>learner course map --all</code></li>"
        content += (
            f'<details id="ui-skipped"><summary>Not read: {counted(len(skipped), "file")}'
            f"</summary><ul>{''.join(items)}{more * (len(skipped) > MOST_SKIPPED)}</ul></details>"
        )
    return _MAP.format(count=counted(len(found.ranked), "module"), content=content)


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
