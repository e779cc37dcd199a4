"""What a review leaves in recap.md and libs.md. It writes no weak spot and no event."""

from __future__ import annotations

import re
from typing import NamedTuple

from learner import clock
from learner.coach import scratch
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import history, libs, recap
from learner.record.transaction import transaction
from learner.record.vocabulary import cell, fold

STYLES = {"finding": "coach", "answer": "coach", "library": "coach-lib", "ack": "coach-ack"}
TEXT_LIMIT = 300
ACKS_FOR_MASTERY = 2

# The table has no column for it, and only the table travels between machines.
_DIFF_TAG = re.compile(r"\(diff (\w+)\)$")


class Entry(NamedTuple):
    kind: str
    domain: str
    verdict: str
    theme: str = ""
    note: str = ""
    library: str = ""
    angle: str = ""


class Recorded(NamedTuple):
    """`theme` is spelt as in the recap. A `repeated` entry was there already, and adds nothing."""

    theme: str
    mastered: bool = False
    repeated: bool = False


def record(repository: Repository, entry: Entry) -> Recorded:
    entry = Entry(*map(cell, entry))
    for name, text in entry._asdict().items():
        if len(text) > TEXT_LIMIT:
            raise LearnerError(
                f"The {name} has {len(text)} characters, and {TEXT_LIMIT} is the most.\n"
                "Shorten it, then try again."
            )
    date, note = clock.local_date(clock.now()), entry.note
    if entry.kind == "ack":
        note = f"{note} (diff {_last_diff(repository)})".lstrip()
    elif entry.kind == "library":
        note = "; ".join(filter(None, (f"{entry.library}: {entry.angle}", note)))
    row = history.Row(date, repository.name, entry.domain, STYLES[entry.kind], entry.verdict, note)
    with transaction() as change:
        text, recorded = _added(change.read(recap.NAME), row, entry.theme)
        change.write(recap.NAME, text)
        if entry.kind == "library":
            covered = [libs.Row(entry.library, date, entry.angle, entry.verdict)]
            change.edit(libs.NAME, lambda text: libs.add(text, covered))
    return recorded


def _added(text: str, row: history.Row, name: str) -> tuple[str, Recorded]:
    listed = recap.find(text, row.domain, name) if name else None
    theme = listed or recap.Theme(row.domain, name, mastered=False)
    if row.style == STYLES["ack"]:
        earlier = _acknowledged_diffs(text, theme.name)
        if _diff_of(row) in earlier:
            return text, Recorded(theme.name, theme.mastered, repeated=True)
        theme = theme._replace(mastered=theme.mastered or len(earlier) + 1 >= ACKS_FOR_MASTERY)
    elif row.verdict == "revisit":
        theme = theme._replace(mastered=False)
    elif not listed:
        # A right answer opens no theme, and a row may name only a theme that is listed.
        theme = theme._replace(name="")
    text = recap.place(text, theme) if theme.name else text
    return history.add(text, [row._replace(theme=theme.name)]), Recorded(theme.name, theme.mastered)


def _acknowledged_diffs(text: str, theme: str) -> set[str]:
    """The diffs that have shown a theme done well since it was last missed."""
    diffs: set[str] = set()
    for row in history.rows(text):
        if fold(row.theme) != fold(theme):
            continue
        if row.verdict == "revisit":
            diffs.clear()
        elif row.style == STYLES["ack"]:
            diffs.add(_diff_of(row))
    return diffs


def _diff_of(row: history.Row) -> str:
    # The shell edition's rows have no tag.
    tag = _DIFF_TAG.search(row.note)
    return tag[1] if tag else f"{row.date} {row.repo}"


def _last_diff(repository: Repository) -> str:
    mark: str = scratch.of(repository).read("review").get("diff", "")
    if not mark:
        raise LearnerError(
            f"No work has been reviewed in {repository.root}, so there is none to acknowledge.\n"
            "Run `learner coach review` first."
        )
    return mark[:8]
