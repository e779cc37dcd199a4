"""What a review leaves in the record: a row of history, and for a miss a card like any other."""

from __future__ import annotations

import re
from typing import NamedTuple

from learner import clock
from learner.authorship import material
from learner.coach import scratch
from learner.config import layers
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import excerpt, history, libs, questions, recap
from learner.record.index import Index
from learner.record.transaction import reading, transaction
from learner.record.vocabulary import cell, fold

STYLES = {"finding": "coach", "answer": "coach", "library": "coach-lib", "ack": "coach-ack"}
TEXT_LIMIT = 300
ACKS_FOR_MASTERY = 2

# The table has no column for it, and only the table travels between machines.
_DIFF_TAG = re.compile(r"\(diff (\w+)\)$")
_PLACE = re.compile(r"`?([^`]+?):([1-9]\d{0,8})\b")


class Entry(NamedTuple):
    kind: str
    domain: str
    verdict: str
    theme: str = ""
    note: str = ""
    library: str = ""
    angle: str = ""
    prompt: str = ""
    expected: str = ""
    concept: str = ""


class Recorded(NamedTuple):
    """`theme` is spelt as in the recap. A `repeated` entry was there already, and adds nothing."""

    theme: str
    mastered: bool = False
    repeated: bool = False


def record(repository: Repository, entry: Entry) -> Recorded:
    entry = Entry(*map(cell, entry))._replace(prompt=entry.prompt, expected=entry.expected)
    for name, text in entry._asdict().items():
        if len(text) > TEXT_LIMIT and name not in ("prompt", "expected"):
            raise LearnerError(
                f"The {name} has {len(text)} characters, and {TEXT_LIMIT} is the most.\n"
                "Shorten it, then try again."
            )
    date, note = clock.local_date(clock.now()), entry.note
    if entry.kind == "ack":
        note = f"{note} (diff {_last_diff(repository)})".lstrip()
    elif entry.kind == "library":
        note = "; ".join(filter(None, (f"{entry.library}: {entry.angle}", note)))
    with reading():
        name = Index().name_of(repository)
    row = history.Row(date, name, entry.domain, STYLES[entry.kind], entry.verdict, note)
    missed = _record_miss(repository, entry, row) if entry.verdict == "revisit" else None
    with transaction() as change:
        if (recorded := missed) is None:
            text, recorded = _added(change.read(recap.NAME), row, entry.theme)
            change.write(recap.NAME, text)
        if entry.kind == "library":
            covered = [libs.Row(entry.library, date, entry.angle, entry.verdict)]
            change.edit(libs.NAME, lambda text: libs.add(text, covered))
    return recorded


def _record_miss(repository: Repository, entry: Entry, row: history.Row) -> Recorded:
    """The card keeps the code as it is now, since the person is about to mend it."""
    place = _PLACE.match(entry.note)
    file, line = (place[1], int(place[2])) if place else ("", 0)
    is_material = file and material.is_material(repository, file, layers.load(repository))
    source = questions.read_source(repository, file) if is_material else None
    subject = entry.concept or (entry.library and f"{entry.library}: {entry.angle}")
    prompt = f"What do you know about {subject or entry.theme or entry.domain}?"
    if entry.kind == "finding" and source:
        prompt = "What goes wrong in this code, and in which case?"
    question = questions.ask(
        repository,
        prompt=entry.prompt or prompt,
        files=[file] if source else [],
        line=line,
        kind=row.style,
        domain=entry.domain,
        code=excerpt.put_to_person(file, source, line) if source else "",
    )
    texts = {"concept": subject, "expected": entry.expected, "theme": entry.theme, "note": row.note}
    return Recorded(questions.answer(question, "revisit", source=None, **texts).card.theme)


def _added(text: str, row: history.Row, name: str) -> tuple[str, Recorded]:
    listed = recap.find(text, row.domain, name) if name else None
    theme = listed or recap.Theme(row.domain, name, mastered=False)
    if row.style == STYLES["ack"]:
        earlier = _acknowledged_diffs(text, theme.name)
        if _diff_of(row) in earlier:
            return text, Recorded(theme.name, theme.mastered, repeated=True)
        theme = theme._replace(mastered=theme.mastered or len(earlier) + 1 >= ACKS_FOR_MASTERY)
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
