"""Recording one explanation that covers several places of a branch."""

from __future__ import annotations

import re
from collections.abc import Sequence

from learner.authorship import material
from learner.config import layers
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import anchors, questions
from learner.record.outcome import Outcome

_MOST_PLACES = 100


def record(
    repository: Repository, places: Sequence[str], verdict: str, *, prompt: str, **result: str
) -> Outcome:
    """Give each place a card. The first also moves the weak spot and the theme, for them all."""
    if len(places) > _MOST_PLACES:
        raise LearnerError(f"One explanation covers {_MOST_PLACES} places at most.\nName fewer.")
    first, *others = [_span(repository, place) for place in dict.fromkeys(places)]

    def ask(file: str, line: int, last_line: int) -> str:
        question = prompt or "What does this code do, and why is it needed?"
        return questions.ask(
            repository,
            prompt=question,
            files=[file],
            line=line,
            last_line=last_line,
            kind="explain",
        )

    outcome = questions.answer(ask(*first), verdict, source=None, **result)
    for span in others:
        questions.answer_like(ask(*span), outcome.card)
    return outcome


def _span(repository: Repository, place: str) -> tuple[str, int, int]:
    found = re.fullmatch(r"(?s)(.+):([1-9]\d{0,8})(?:-(\d{1,9}))?", place)
    file = found and repository.relative(repository.absolute(found[1]))
    is_ours = file and material.is_material(repository, file, layers.load_enabled(repository))
    source = questions.read_source(repository, file) if file and is_ours else None
    if not (found and file and source) or int(found[2]) > len(anchors.lines_of(source)):
        raise LearnerError(
            f"{place!r} is no place in {repository.root}, so nothing was recorded.\n"
            "Give only FILE:LINE or FILE:FIRST-LAST, as in `learner ready`, such as src/cart.py:12."
        )
    return file, int(found[2]), int(found[3] or 0)
