"""The themes of recap.md, three ways. Where both sides placed one, its latest row decides."""

from __future__ import annotations

import re

from learner.errors import LearnerError
from learner.record import history, recap
from learner.record.markdown import Sheet, heading
from learner.record.recap import Theme
from learner.record.vocabulary import fold

# Moving or removing a theme reads the page again.
LIMIT = 2000
_STEM = 5


def merge(base: str, ours: str, theirs: str, rows: list[str]) -> str:
    """`rows` are the lines of the merged history."""
    before, here, there = map(_by_key, (base, ours, theirs))
    if len(there) > LIMIT:
        raise LearnerError(
            f"The remote {recap.NAME} lists over {LIMIT} themes, the most that Learner merges.\n"
            "Nothing was changed. Shorten it on the machine that pushed it."
        )
    disputed = [
        theme
        for key, theme in there.items()
        if key in here and here[key].mastered != theme.mastered
    ]
    verdicts = _latest_verdicts(rows) if any(theme.key not in before for theme in disputed) else {}
    for theme in disputed:
        if theme.key in before:
            mastered = not before[theme.key].mastered
        else:
            mastered = verdicts.get(fold(theme.name)) == "ok"
        ours = recap.place(ours, theme._replace(mastered=mastered))
    for key, theme in here.items():
        if key not in there and _is_as_before(theme, before):
            ours = recap.remove(ours, theme)
    new = [theme for key, theme in there.items() if key not in here]
    return recap.extend(ours, [theme for theme in new if not _is_as_before(theme, before)])


def near_duplicates(ours: str, merged: str) -> list[list[str]]:
    """Groups of themes, one of them new here, whose words begin alike. They are all kept."""
    here = _by_key(ours)
    groups: dict[frozenset[str], list[Theme]] = {}
    for theme in _by_key(merged).values():
        stems = (word.removesuffix("s")[:_STEM] for word in re.findall(r"\w+", fold(theme.name)))
        groups.setdefault(frozenset(stems), []).append(theme)
    return [
        [theme.name for theme in group]
        for group in groups.values()
        if len(group) > 1 and any(theme.key not in here for theme in group)
    ]


def entries(document: Sheet) -> dict[int, object]:
    found: dict[int, object] = {
        line.number: None
        for line in recap.outline(document)
        if (line.section and line.domain is not None and heading(line.text))
        or (line.section == recap.HISTORY and line.text.lstrip().startswith("|"))
        or history.parse_row(line.text)
    }
    return found | {index: theme.key for index, theme in recap.located(document)}


def facts(text: str) -> dict[object, object]:
    return {key: theme.mastered for key, theme in _by_key(text).items()}


def _by_key(text: str) -> dict[tuple[str, str], Theme]:
    return {theme.key: theme for theme in recap.themes(text)}


def _is_as_before(theme: Theme, before: dict[tuple[str, str], Theme]) -> bool:
    return theme.key in before and before[theme.key].mastered == theme.mastered


def _latest_verdicts(lines: list[str]) -> dict[str, str]:
    rows = (row for line in lines if (row := history.parse_row(line)) and row.verdict != "skip")
    # A review may have been graded by the person, which masters nothing.
    judged = (row for row in rows if (row.style, row.verdict) != ("review", "ok"))
    return {fold(row.theme): row.verdict for row in sorted(judged, key=lambda row: row.date)}
