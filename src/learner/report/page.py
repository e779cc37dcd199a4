"""The report as one HTML page: the headline, the treemap's frame and the places to ask about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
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
from learner.report.overview import DAYS_AHEAD, MOST_LISTED, WEEKS, Overview, command_for, day_of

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
_LONGEST_TEXT = 160
_CHART_WIDTH, _BAR_HEIGHT, _TOP = 300, 72, 16
_HATCH = (
    '<svg class="unseen" aria-hidden="true"><pattern id="hatch" width="5" height="5" '
    'patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="5" height="5"/>'
    '<path d="M1 0v5"/></pattern></svg>'
)


def render(overview: Overview, pilot: Mapping[str, Any] | None) -> str:
    """`pilot` is Pilot's summary, or None while it is off."""
    name = escape(overview.name)
    top = _headline(overview) + _map(overview) if overview.places else _EMPTY
    body = f"""<header class="bar"><span class="name">{name}</span>
<span class="muted">Learner report, {short_date(overview.now, year=True)}</span>
{shell.THEME_BUTTON}</header>
<main>{top}{_panels(overview, pilot)}{_LIMITS}{_table(overview.places)}</main>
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


def _panels(overview: Overview, pilot: Mapping[str, Any] | None) -> str:
    panels = {
        "progress": ("Progress", _progress(overview)),
        "due": ("Falling due", _due(overview)),
        "themes": ("Weak themes", _themes(overview)),
    }
    if pilot:
        panels["pilot"] = ("Pilot", _pilot(pilot))
    sections = "".join(
        f'<section class="card" id="{name}"><h2>{title}</h2>{body}</section>'
        for name, (title, body) in panels.items()
    )
    return f'{_HATCH}<div class="panels">{sections}</div>'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def short_date(moment: float | date, *, year: bool = False) -> str:
    day = moment if isinstance(moment, date) else day_of(moment)
    return f"{day.day} {day:%b}" + f" {day.year}" * year


def _progress(overview: Overview) -> str:
    if not overview.answered:
        return '<p class="muted">Your answers in this repository will show here, by week.</p>'
    weeks = overview.weeks
    right, missed = sum(week.ok for week in weeks), sum(week.revisit for week in weeks)
    columns = [
        (
            f"Week of {short_date(week.monday)}: {week.ok} right, {week.revisit} missed",
            {"right": week.ok, "wrong": week.revisit},
        )
        for week in weeks
    ]
    return f"""<p>{counted(right + missed, "answer")} in {WEEKS} weeks,
and {overview.answered:,} in all.</p>
{_chart(columns, short_date(weeks[0].monday), "this week")}
<p class="key"><i class="swatch shown"></i> {right:,} right
<i class="swatch missed"></i> {missed:,} missed</p>"""


def _due(overview: Overview) -> str:
    if not overview.next_due:
        return f'<p class="muted">Nothing here falls due in the next {DAYS_AHEAD} days.</p>'
    today = day_of(overview.now).toordinal()
    days = [short_date(date.fromordinal(today + day)) for day in range(DAYS_AHEAD)]
    columns = [
        (f"{day}: {count} due", {"right": count})
        for day, count in zip(days, overview.due_soon, strict=True)
    ]
    rows = "".join(
        f"<li><span>{_brief(card.subject)}</span>"
        f"<small>{'now' if at <= overview.now else short_date(at)}</small></li>"
        for at, card in overview.next_due
    )
    lead = f"{counted(overview.due_now, 'concept')} due now: <code>learner review --here</code>"
    chart = _chart(columns, "today", days[-1]) if any(overview.due_soon) else ""
    return f"""<p>{lead if overview.due_now else "Nothing is due yet."}</p>
{chart}<ul class="rows">{rows}</ul>"""


def _themes(overview: Overview) -> str:
    themes = overview.weak_themes
    if not themes:
        return '<p class="muted">None. A theme stays here from a miss until you master it.</p>'
    rows = "".join(
        f"<li><b>{_brief(theme.name)}</b>"
        f"<small>missed {theme.revisit} of {theme.ok + theme.revisit}</small>"
        f"<q>{_brief(theme.note)}</q></li>"
        for theme in themes[:MOST_LISTED]
    )
    more = f"{len(themes) - MOST_LISTED} more. " if len(themes) > MOST_LISTED else ""
    return f'<ul class="rows">{rows}</ul><p>{more}Work on one: <code>/learner improve</code></p>'


def _pilot(summary: Mapping[str, Any]) -> str:
    rows = "".join(
        f"<li><span>{escape(axis.capitalize())}</span>"
        + (
            "<small>too few scores</small>"
            if value is None
            else f'<progress max="100" value="{value}" aria-label="{escape(axis)}"></progress>'
            f"<data>{value}</data>"
        )
        + "</li>"
        for axis, value in summary["indices"].items()
    )
    profile = f"<b>{escape(summary['profile'])}.</b> " if summary["profile"] else ""
    return f"""<p>{profile}How you steer the AI, from 0 to 100, in all your repositories.</p>
<ul class="rows">{rows}</ul>"""


def _chart(columns: Sequence[tuple[str, dict[str, int]]], first: str, last: str) -> str:
    """Stacked bars. Each column is its description and its parts by class, from the bottom up."""
    step, floor = _CHART_WIDTH / len(columns), _TOP + _BAR_HEIGHT
    scale = _BAR_HEIGHT / max(1, *(sum(parts.values()) for _, parts in columns))
    drawn = []
    for number, (title, parts) in enumerate(columns):
        x, y, bars = number * step, float(floor), ""
        for kind, count in parts.items():
            y -= count * scale
            box = f'x="{x + 3:.1f}" y="{y:.1f}" width="{step - 6:.1f}" height="{count * scale:.1f}"'
            bars += f'<rect class="{kind}" {box}/>'
        if total := sum(parts.values()):
            label = f'<text class="count" x="{x + step / 2:.1f}" y="{y - 4:.1f}">{total}</text>'
            drawn.append(f"<g><title>{title}</title>{bars}{label}</g>")
    spoken = "; ".join(title for title, parts in columns if any(parts.values())) or "None"
    return f"""<svg class="chart" viewBox="0 0 {_CHART_WIDTH} {floor + 16}" role="img"
aria-label="{spoken}">{"".join(drawn)}<path d="M0 {floor}h{_CHART_WIDTH}"/>
<text y="{floor + 14}">{first}</text>
<text class="end" x="{_CHART_WIDTH}" y="{floor + 14}">{last}</text></svg>"""


def _brief(text: str) -> str:
    return escape(shortened(one_line(text), _LONGEST_TEXT))
