"""The report as one HTML page: the headline, the treemap's frame and the places to ask about."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from learner import caller
from learner.authorship.understanding import FADING, MISSED, NEVER_ASKED, SHOWN, STATES, Place
from learner.page import shell
from learner.page.shell import counted, escape
from learner.record.vocabulary import one_line, shortened
from learner.report import panels
from learner.report.headline import Headline, Suggestion, title_of
from learner.report.overview import Overview
from learner.report.panels import short_date

_NAMES = {SHOWN: "Shown", FADING: "Fading", MISSED: "Missed", NEVER_ASKED: "Never asked"}
_MEANINGS = {
    SHOWN: "answered right, as it is now",
    FADING: "changed since, or a while ago",
    MISSED: "last answer wrong or partial",
    NEVER_ASKED: "no answer on it yet",
}
_LONGEST_NOTE = 300

_EMPTY = """<h1>No lines of an agent’s to draw yet</h1>
<p class="lead">Learner notes what an agent writes from the day that it is installed. It knows of
none in this repository that is still there.</p>
<ol class="steps">
<li class="card"><b>Look back</b> <code>learner scan</code> finds what agents wrote before today, in
their transcripts and in git’s history.</li>
<li class="card"><b>Answer a question</b> One comes after an edit; if none does, run
<code>learner doctor</code>. To ask for some now, type <code>/learner quiz</code> in your
agent.</li>
<li class="card"><b>Look again</b> <code>learner report</code> then maps each function as shown,
fading, missed or never asked.</li>
</ol>"""

_LIMITS = """<section id="limits" tabindex="-1">
<h2>What this figure can and cannot tell</h2><div class="pair">
<div><h3>It can tell</h3><ul>
<li>Where an agent’s lines are that you have given no right answer on.</li>
<li>Which functions have changed since you explained them. Formatting is no change.</li>
<li>Which answers are old enough that you may have forgotten them.</li></ul></div>
<div><h3>It cannot tell</h3><ul>
<li>That you understand a function. One right answer counts for all of it, and a model, or you in a
review, judged that answer.</li>
<li>That you do not. You may know well what you were never asked.</li>
<li>That a likely line is an agent’s. It came with an agent’s commit or command, where a person’s
lines may be too.</li>
<li>Who wrote the rest. It knows what Learner saw on this machine, and what
<code>learner scan</code> found.</li>
<li>Whether the code is good, or how good a developer is.</li></ul></div>
</div></section>"""


def render(overview: Overview, pilot: Mapping[str, Any] | None) -> str:
    """`pilot` is Pilot's summary, or None while it is off."""
    name, headline = escape(overview.name), overview.headline
    top = _headline(headline) + _map(headline, name) if headline.places else caller.phrase(_EMPTY)
    skip = '<a class="skip" href="#worth">Skip to what is most worth a question</a>'
    body = f"""{skip if headline.places else ""}<header class="bar"><span class="name">{name}</span>
<span class="muted">Learner report, {short_date(overview.now, year=True)}</span>
{shell.THEME_BUTTON}</header>
<main>{top}{panels.render(overview, pilot)}{_LIMITS}{_table(headline)}</main>
{shell.data_block("places", [_for_script(overview, place) for place in headline.places])}"""
    return shell.document(
        f"{overview.name}: Learner report",
        body,
        styles=["report/report.css", "report/treemap.css"],
        scripts=[f"report/{part}.js" for part in ("squarify", "tree", "treemap", "atlas", "copy")],
    )


def _headline(headline: Headline) -> str:
    known, likely = headline.known, headline.likely
    whose = headline.whose.replace("'", "’")
    if known.lines:
        title = f"<em>{known.percent}%</em> of {whose} code"
        lead = f"That is {known.shown:,} of the {counted(known.lines, 'line')} known to be {whose}."
        if likely.lines:
            lead += f" Counted apart: {likely.shown:,} of {counted(likely.lines, 'likely line')}."
    else:
        title = f"<em>{likely.percent}%</em> of what is likely {whose} code"
        lead = f"That is {likely.shown:,} of {counted(likely.lines, 'likely line')}."
    legend = "".join(
        f'<li data-state="{state}"><button type="button" name="state" value="{state}" '
        f'aria-pressed="false"><i class="swatch {state}"></i><span><b>{_NAMES[state]}</b> '
        f"<data>{_amount(headline.totals[state], headline.likely_totals[state])}</data>"
        f"<small>{_MEANINGS[state]}</small></span></button></li>"
        for state in STATES
    )
    return f"""<h1>You have shown you understand {title}</h1>
<p class="lead">{lead} <a href="#limits">It is a guide, not a grade.</a></p>
<ul class="legend" aria-label="Lines by state. Press one to see only that.">{legend}</ul>"""


def _amount(known: int, likely: int) -> str:
    return f"{known:,} + " * bool(known) + f"{likely:,} likely" if likely else f"{known:,}"


def _map(headline: Headline, name: str) -> str:
    places = "".join(_suggestion(headline, each) for each in headline.worth_asking)
    advice = (
        f'<ol>{places}</ol><p class="muted">Run one at the repository’s root.</p>'
        if places
        else "<p>Nothing for now: what is not shown is too slight to ask about.</p>"
    )
    if all(place.state == SHOWN for place in headline.places):
        advice = "<p>Nothing for now: every place is shown.</p>"
    kinds = "".join(
        f'<button type="button" name="kind" value="{kind}" aria-pressed="false">'
        f'<i class="swatch {kind}"></i>{kind.capitalize()}</button>'
        for kind in ("known", "likely")
        if headline.known.lines and headline.likely.lines
    )
    if len(headline.agents) > 1:
        options = "".join(
            f'<option value="{escape(agent)}">{escape(title_of(agent))}</option>'
            for agent in headline.agents
        )
        kinds += f"""<select id="agent" aria-label="Whose lines">
<option value="">Every agent</option>{options}</select>"""
    return f"""<div class="split">
<section class="card" id="atlas" aria-label="Treemap of the agents’ lines"><div id="tools">
<nav id="trail" aria-label="Folder" data-root="{name}"></nav>{kinds}
<input id="find" type="search" placeholder="Find a file or function" spellcheck="false"
aria-label="Find a file or function"></div>
<div id="map" role="group" aria-label="Tiles. Use the arrow keys, Enter and Escape."><noscript>The
treemap needs JavaScript. The table below has its figures.</noscript>
</div><div id="detail" aria-live="polite"></div></section>
<section id="worth" tabindex="-1"><h2>Most worth a question</h2>{advice}</section></div>"""


def _suggestion(headline: Headline, suggestion: Suggestion) -> str:
    place = suggestion.place
    size = _amount(place.lines, place.likely_lines)
    size += " line" if place.lines + place.likely_lines == 1 else " lines"
    return f"""<li><i class="swatch {place.state}"></i><div><button type="button" class="lead-to"
value="{headline.places.index(place)}" title="Show it on the map">{escape(_title(place))}</button>
<small>{escape(place.file)} · {size}</small><p>{escape(suggestion.reason)}</p>
<div class="command"><code>{escape(headline.command_for(place))}</code>
<button type="button">Copy</button></div></div></li>"""


def _title(place: Place) -> str:
    if place.function:
        return place.function
    return f"lines {place.first_line}–{place.last_line}" if place.card else "outside functions"


def _reason(overview: Overview, place: Place) -> str:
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
    if card.key in overview.retired:
        return f"Right{who} on {when}. You retired its card, so no review will come."
    due = "due again on" if place.state == SHOWN else "due for review since"
    return f"Right{who} on {when}, and {due} {short_date(place.fades_at, year=True)}."


def _for_script(overview: Overview, place: Place) -> dict[str, object]:
    card = place.card
    note = ": ".join(filter(None, (card.subject, card.note))) if card else ""
    return {
        "file": place.file,
        "name": _title(place),
        "line": place.first_line,
        "known": place.lines,
        "likely": place.likely_lines,
        "agents": [(name, title_of(name), *lines) for name, *lines in place.agents],
        "state": place.state,
        "reason": _reason(overview, place),
        "note": shortened(one_line(note), _LONGEST_NOTE),
        "command": overview.headline.command_for(place),
    }


def _table(headline: Headline) -> str:
    if not headline.places:
        return ""
    by_file: dict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
    for place in headline.places:
        by_file[place.file][place.state, False] += place.lines
        by_file[place.file][place.state, True] += place.likely_lines

    def row(file: str) -> str:
        cells = (
            f"<td>{by_file[file][state, False]:,}"
            + (f"<small>+{n:,} likely</small>" if (n := by_file[file][state, True]) else "")
            + "</td>"
            for state in STATES
        )
        return f'<tr><th scope="row">{escape(file)}</th>{"".join(cells)}</tr>'

    missed = {place.file for place in headline.places if place.state == MISSED}
    rows = "".join(map(row, sorted(by_file, key=lambda file: (file not in missed, file))))
    head = "".join(f'<th scope="col">{_NAMES[state]}</th>' for state in STATES)
    return f"""<details id="files"><summary>The lines in each file, misses first</summary>
<table><thead><tr><th scope="col">File</th>{head}</tr></thead><tbody>{rows}</tbody></table>
</details>"""
