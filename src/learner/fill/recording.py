"""An exercise in the learning record. A record that fails never stops a cut or a restore."""

from __future__ import annotations

from typing import NamedTuple

from learner.config import layers
from learner.cuts.snapshot import Exercise
from learner.errors import log_failure
from learner.fill import wording
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.session import state as sessions
from learner.textfile import storable

_MOST_EXPECTED = 2000
_MOST_NAMED = 250


class Grade(NamedTuple):
    """What the model or the person says of an attempt. Empty fields are worked out."""

    verdict: str = ""
    concept: str = ""
    theme: str = ""
    note: str = ""


def ask(exercise: Exercise, repository: Repository, original: bytes) -> None:
    tasks = "; ".join(dict.fromkeys(wording.TASKS[hole.kind] for hole in exercise.holes))
    try:
        from learner.git.history import Revision

        revision = Revision(repository, [exercise.file])
        from learner.record import excerpt, questions

        line = exercise.holes[0].original[0] + 1
        holes = [range(*hole.answer) for hole in exercise.holes]
        exercise.question = questions.ask(
            repository,
            prompt=f"Complete {_subject(exercise)}: {tasks}.",
            files=[exercise.file],
            line=line,
            kind="fill",
            style="fill",
            source=original,
            code=excerpt.put_to_person(exercise.file, original, line, holes),
            revision=revision,
        )
        exercise.save()
    except Exception:
        log_failure("fill cut, record")


def answer(exercise: Exercise, grade: Grade, seen: str, *, kept: bytes | None = None) -> str | None:
    """Record the grade's verdict, or else the one `seen`, and return it; None if it was not.

    `kept` is the file, when the attempt stays in it.
    """
    if exercise.question is None:
        return None
    verdict = grade.verdict or ("revisit" if exercise.revealed else seen)
    try:
        from learner.record import questions
        from learner.record.vocabulary import MODEL, PERSON, PROGRAM

        if layers.load(repositories.find(exercise.root)).disabled:
            return None
        original = exercise.original
        answers = [hole.answer_in(original) for hole in exercise.holes]
        numbered = (f"{number}. {answer}" for number, answer in enumerate(answers, 1))
        removed = "\n".join(numbered if answers[1:] else answers)
        concept = "" if verdict == "skip" else f"Writing {_subject(exercise)}"
        questions.answer(
            exercise.question,
            verdict,
            concept=(grade.concept or concept)[:_MOST_NAMED],
            expected=removed[:_MOST_EXPECTED],
            theme=grade.theme[:_MOST_NAMED],
            note=grade.note[:_MOST_EXPECTED],
            source=None if exercise.copy else kept,
            judge=PROGRAM if not grade.verdict else MODEL if sessions.current() else PERSON,
        )
    except Exception:
        log_failure("fill, record")
        return None
    return verdict


def _subject(exercise: Exercise) -> str:
    return storable(f"{exercise.function or 'the code'} in {exercise.file}")
