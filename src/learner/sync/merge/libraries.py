"""libs.md: the union of its rows, in which the later date wins."""

from __future__ import annotations

from learner.record import libs
from learner.record.markdown import Sheet


def merge(base: str, ours: str, theirs: str) -> str:
    # On one day the offered row wins, so one that they have not touched must not be offered.
    before, here = set(libs.parse(base)), facts(ours)
    offered = [row for row in libs.parse(theirs) if row not in before or row.key not in here]
    return libs.add(ours, offered)


def entries(document: Sheet) -> dict[int, object]:
    return {index: line for index, line in document.prose() if "|" in line or line == libs.TITLE}


def facts(text: str) -> dict[object, object]:
    rows = sorted(libs.parse(text), key=lambda row: row.seen)
    return {row.key: (row.seen, row.verdict) for row in rows}
