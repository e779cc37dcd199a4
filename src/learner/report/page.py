"""The report as one HTML page: the headline, the treemap's frame and the places to ask about."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from learner.authorship.understanding import (
    FADING,
    MISSED,
    NEVER_ASKED,
    SHOWN,
    STATES,
    Place,
    lines_by_state,
)
from learner.page import shell
from learner.page.shell import escape
from learner.record.vocabulary import one_line, shortened
from learner.report import panels
from learner.report.overview import Overview, command_for
from learner.report.panels import counted, short_date

_NAMES = {SHOWN: "Shown", FADING: "Fading", MISSED: "Missed", NEVER_ASKED: "Never asked"}
_MEANINGS = {
    SHOWN: "answered right, as it is now",
    FADING: "changed since, or due again",
    MISSED: "last answer wrong or partial",
    NEVER_ASKED: "no answer on it yet",
}
_LONGEST_NOTE = 300

_EMPTY = """<h1>No lines of Claude’s to draw yet</h1>
<p class="lead">Learner notes what Claude Code writes from the day that it is installed. It has seen
none in this repository that is still there.</p>
<ol class="steps">
<li class="card"><b>Let Claude write</b> Work as usual. If it has edited files here and this page
stays empty, run <code>learner doctor</code>.</li>
<li class="card"><b>Answer a question</b> One comes after an edit. To ask for some, type
<code>/learner quiz</code> in Claude Code.</li>
<li class="card"><b>Look again</b> <code>learner report</code> then maps each function as shown,
fading, missed or never asked.</li>
</ol>"""

_LIMITS = """<section id="limits"><h2>What this figure can and cannot tell</h2><div class="pair">
<div><h3>It can tell</h3><ul>
<li>Where Claude’s lines are that you have given no right answer on.</li>
<li>Which functions have changed since you explained them. Spacing does not count as a change.</li>
<li>Which answers are old enough that you may have forgotten them.</li></ul></div>
<div><h3>It cannot tell</h3><ul>
<li>That you understand a function. One right answer counts for all of it, and a model, or you in a
review, judged that answer.</li>
<li>That you do not. You may know well what you were never asked.</li>
<li>Who wrote the rest. It knows only the edits that Learner saw on this machine.</li>
<li>Whether the code is good, or how good a developer is.</li></ul></div>
</div></section>"""


def render(overview: Overview, pilot: Mapping[str, Any] | None) -> str:
    """`pilot` is Pilot's summary, or None while it is off."""
    name = escape(overview.name)
    top = _headline(overview) + _map(overview) if overview.places else _EMPTY
    body = f"""<header class="bar"><span class="name">{name}</span>
<span class="muted">Learner report, {short_date(overview.now, year=True)}</span>
{shell.THEME_BUTTON}</header>
<main>{top}{panels.render(overview, pilot)}{_LIMITS}{_table(overview.places)}</main>
{shell.data_block("places", [_for_script(place) for place in overview.places])}"""
    return shell.document(
        f"{overview.name}: Learner report",
        body,
        styles=["report/report.css", "report/treemap.css"],
        scripts=["report/squarify.js", "report/treemap.js", "report/copy.js"],
    )


def _headline(overview: Overview) -> str:
    share = overview.share
    legend = "".join(
        f'<li data-state="{state}"><i class="swatch {state}"></i><span>'
        f"<b>{_NAMES[state]}</b> <data>{count:,}</data>"
        f"<small>{_MEANINGS[state]}</small></span></li>"
        for state, count in overview.totals.items()
    )
    return f"""<h1>You have shown you understand <em>{share.percent}%</em> of Claude’s code</h1>
<p class="lead">That is {share.shown:,} of the {counted(share.lines, "line")} that Claude wrote here
and that are still there. <a href="#limits">It is a guide, not a grade.</a></p>
<ul class="legend" aria-label="Lines by state">{legend}</ul>"""


def _map(overview: Overview) -> str:
    places = "".join(map(_suggestion, overview.worth_asking))
    advice = (
        f'<ol>{places}</ol><p class="muted">Run one at the repository’s root.</p>'
        if places
        else "<p>Nothing for now: every place is shown.</p>"
    )
    return f"""<div class="split">
<section class="card" id="atlas" aria-label="Treemap of Claude’s lines">
<nav id="trail" aria-label="Folder" data-root="{escape(overview.name)}"></nav>
<div id="map"><noscript>The treemap needs JavaScript. The table below has its figures.</noscript>
</div><div id="detail" aria-live="polite"></div></section>
<section id="worth"><h2>Most worth a question</h2>{advice}</section></div>"""


def _suggestion(place: Place) -> str:
    return f"""<li><i class="swatch {place.state}"></i><div><b>{escape(_title(place))}</b>
<small>{_NAMES[place.state]} · {counted(place.lines, "line")}</small>
<div class="command"><code>{escape(command_for(place))}</code>
<button type="button">Copy</button></div></div></li>"""


def _title(place: Place) -> str:
    if place.function:
        return place.function
    return f"lines {place.first_line}–{place.last_line}" if place.card else "outside functions"


def _reason(place: Place) -> str:
    card = place.card
    if card is None:
        return "No answer on this code yet."
    when = short_date(card.closed_at, year=True)
    who = " in your own review" if card.self_graded else ""
    if place.state == MISSED:
        since = " The code has changed since." if place.changed else ""
        return f"Missed{who} on {when}.{since}"
    if place.changed:
        return f"Right{who} on {when}, but the code has changed since."
    due = "due again on" if place.state == SHOWN else "due for review since"
    return f"Right{who} on {when}, and {due} {short_date(place.fades_at, year=True)}."


def _for_script(place: Place) -> dict[str, object]:
    card = place.card
    note = ": ".join(filter(None, (card.subject, card.note))) if card else ""
    return {
        "file": place.file,
        "name": _title(place),
        "line": place.first_line,
        "lines": place.lines,
        "state": place.state,
        "reason": _reason(place),
        "note": shortened(one_line(note), _LONGEST_NOTE),
        "command": command_for(place),
    }


def _table(places: list[Place]) -> str:
    if not places:
        return ""
    head = "".join(f'<th scope="col">{_NAMES[state]}</th>' for state in STATES)
    rows = "".join(
        f'<tr><th scope="row">{escape(file)}</th>'
        f"{''.join(f'<td>{count:,}</td>' for count in lines_by_state(inside).values())}</tr>"
        for file, inside in groupby(places, key=lambda place: place.file)
    )
    return f"""<details id="files"><summary>Claude’s lines in each file, as a table</summary>
<table><thead><tr><th scope="col">File</th>{head}</tr></thead><tbody>{rows}</tbody></table>
</details>"""
