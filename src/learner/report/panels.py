"""The small panels under the treemap: progress, what falls due, weak themes and Pilot."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from learner import caller
from learner.authorship.share import Share
from learner.page.shell import counted, escape
from learner.record.vocabulary import one_line, shortened
from learner.report.headline import title_of
from learner.report.overview import DAYS_AHEAD, MOST_LISTED, WEEKS, Overview, day_of

_LONGEST_TEXT = 160
_CHART_WIDTH, _BAR_HEIGHT, _TOP = 300, 72, 16
_HATCH = (
    '<svg class="unseen" aria-hidden="true"><pattern id="hatch" width="5" height="5" '
    'patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="5" height="5"/>'
    '<path d="M1 0v5"/></pattern></svg>'
)


def render(overview: Overview, pilot: Mapping[str, Any] | None) -> str:
    panels = {
        "progress": ("Progress", _progress(overview)),
        "due": ("Falling due", _due(overview)),
        "themes": ("Weak themes", _themes(overview)),
    }
    if len(overview.headline.agents) > 1:
        panels["agents"] = ("By agent", _agents(overview.headline.by_agent))
    if pilot:
        panels["pilot"] = ("Pilot", _pilot(pilot))
    sections = "".join(
        f'<section class="card" id="{name}"><h2>{title}</h2>{body}</section>'
        for name, (title, body) in panels.items()
    )
    return f'{_HATCH}<div class="panels">{sections}</div>'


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
    improve = caller.phrase("/learner improve")
    return f'<ul class="rows">{rows}</ul><p>{more}Work on one: <code>{improve}</code></p>'


def _agents(by_agent: Mapping[str, Share]) -> str:
    def figures(own: Share) -> str:
        kinds = {"line": own, "likely line": Share(own.likely_lines, own.likely_shown)}
        return "<br>".join(
            f"{each.percent}% of {counted(each.lines, noun)}"
            for noun, each in kinds.items()
            if each.lines
        )

    rows = "".join(
        f"<li><b>{escape(title_of(name))}</b><small>{figures(own)}</small></li>"
        for name, own in by_agent.items()
    )
    return f'<p>How much of each one’s code you have shown.</p><ul class="rows">{rows}</ul>'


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
