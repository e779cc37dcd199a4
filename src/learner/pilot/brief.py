"""The brief's facts and pacing, and the one manoeuvre that comes out of it."""

from __future__ import annotations

from learner import clock
from learner.errors import LearnerError
from learner.pilot import dashboard, evidence, logbook, privacy, store
from learner.session.transcripts import one_line

CONSTRAINT_LIMIT = 200
LONGEST_DAYS = 90
VERDICTS = ("held", "partly", "dropped")
_QUOTES = 3


class Facts(dashboard.Summary):
    focus: str | None
    focus_scores: list[int]
    quotes: list[evidence.Quote]


def give() -> Facts:
    """The facts, about the axis with the lowest index. The cadence starts again from now."""
    summary = dashboard.summary()
    known = {axis: value for axis, value in summary["indices"].items() if value is not None}
    focus = min(known, key=known.__getitem__, default=None)
    if summary["scored"] >= logbook.ENOUGH_SCORES:
        with store.lock():
            store.stamp(brief=int(clock.now()), declined=0)
    scores = logbook.scores_of(logbook.Logbook().rows(), focus) if focus else []
    return Facts(
        **summary,
        focus=focus,
        focus_scores=scores[-logbook.WINDOW :],
        quotes=[quote for quote in evidence.quotes() if quote["axis"] == focus][-_QUOTES:],
    )


def defer() -> int:
    """Note a "not now", and return how many have come in a row."""
    with store.lock():
        declined = store.read_stamps()["declined"] + 1
        store.stamp(declined=declined)
    return declined


def begin_manoeuvre(axis: str, constraint: str, until: str) -> None:
    constraint = one_line(constraint)
    if not 0 < len(constraint) <= CONSTRAINT_LIMIT:
        raise LearnerError(
            f"A manoeuvre needs a constraint of 1 to {CONSTRAINT_LIMIT} characters.\n"
            "Say in one short sentence what you will do."
        )
    today, latest = days_ahead(0), days_ahead(LONGEST_DAYS)
    if not today <= until <= latest:
        raise LearnerError(f"A manoeuvre cannot end on {until}.\nChoose from {today} to {latest}.")
    with store.lock():
        if live := logbook.live_manoeuvre():
            raise LearnerError(
                f"One manoeuvre is live already: {live.text()}\n"
                f"Settle it first with `learner pilot manoeuvre --settle {'|'.join(VERDICTS)}`."
            )
        book = logbook.Logbook()
        book.begin(logbook.Manoeuvre(axis, privacy.mask(constraint), until))
        book.save()


def settle_manoeuvre(verdict: str) -> None:
    with store.lock():
        if logbook.live_manoeuvre() is None:
            raise LearnerError("No manoeuvre is live.\n`learner pilot brief` helps to choose one.")
        book = logbook.Logbook()
        book.settle(verdict)
        book.save()


def days_ahead(days: int) -> str:
    return clock.local_date(clock.now() + days * 86400)
