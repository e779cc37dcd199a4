"""Failed exercises and missed checkpoints: putting them on record, and finding the open ones."""

from __future__ import annotations

import re
from dataclasses import dataclass

from learner.config import layers
from learner.course import curriculum as curricula
from learner.course import markdown
from learner.course.curriculum import Curriculum, Step
from learner.course.folder import Course
from learner.course.manifest import Entry, Manifest
from learner.errors import LearnerError
from learner.record import cards, questions, transaction, weak_spots
from learner.record.index import Index
from learner.record.memory import WeakSpot
from learner.record.vocabulary import PROGRAM, fold, one_line, shortened

_QUOTED = re.compile(r"^[ \t]*(?:> ?)*", re.MULTILINE)
_DROPDOWN = re.compile(r"<details>\s*<summary>[^<]*</summary>(.*?)</details>", re.DOTALL | re.I)
_LABEL = re.compile(r"^\W*Checkpoint\b[^\w`]*", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    """`file` starts at the top of the repository. Its code at `line` is shown in a review."""

    concept: str
    section: str
    prompt: str
    expected: str
    file: str = ""
    line: int | None = None
    code_is_answer: bool = False


@dataclass(frozen=True)
class Mistake:
    """`step` is None for a miss in a quiz on the section."""

    concept: str
    section: str
    step: Step | None


def concept_of(entry: Entry) -> str:
    return _concept(f"Exercise {entry.number}: {entry.title or entry.step}")


def note_attempt(course: Course, question: Question, *, passed: bool) -> None:
    """An exercise goes on record at its first failure, and again at the pass that ends it."""
    if layers.load(course.repository).disabled:
        return
    with transaction.reading():
        is_open = bool(weak_spots.on(_open(course), course.repository.name, question.concept))
    if is_open == passed:
        record(course, question, "ok" if passed else "revisit", PROGRAM)


def record(course: Course, question: Question, verdict: str, judge: str) -> None:
    theme = curricula.load_if_any(course).title_of(question.section)
    asked = questions.ask(
        course.repository,
        prompt=shortened(question.prompt, questions.TEXT_LIMIT),
        files=[question.file] if question.file else [],
        line=question.line,
        kind="course",
        style="fill" if question.code_is_answer else "code",
    )
    expected = shortened(question.expected, questions.TEXT_LIMIT)
    texts = {"concept": question.concept, "expected": expected, "theme": theme[:200]}
    questions.answer(asked, verdict, judge=judge, source=None, **texts)


def checkpoint(course: Course, step_id: str) -> Question:
    curriculum = curricula.load(course)
    step = curricula.named(course, curriculum, step_id)
    if step.box is not None or step.body is None:
        raise LearnerError(
            f"{step.id} is no checkpoint.\n`learner course status --steps` lists the checkpoints."
        )
    return _question(course, curriculum, step)


def open_ones(course: Course, curriculum: Curriculum, manifest: Manifest) -> list[Mistake]:
    """In the course's order. One stays open until it is answered rightly, here or in a review."""
    if layers.load(course.repository).disabled:
        return []
    with transaction.reading():
        here = WeakSpot("", course.repository.name, "", "").key[0]
        spots = {fold(spot.concept): spot for spot in _open(course) if spot.key[0] == here}
        if not spots:
            return []
        index = Index()
        latest = [index.latest(cards.concept_key(s.repo, s.concept)) for s in spots.values()]
    concepts = {entry.step: concept_of(entry) for entry in manifest.entries.values()}
    concepts |= {s.id: _question(course, curriculum, s).concept for s in curriculum.checkpoints}
    found = [
        Mistake(concepts[step.id], step.section, step)
        for step in curriculum.steps
        if spots.pop(fold(concepts.get(step.id, "")), None)
    ]
    return found + [
        Mistake(card.concept, section.id, None)
        for section in curriculum.sections
        for card in latest
        if card and fold(card.concept) in spots and fold(card.theme) == fold(section.title) != ""
    ]


def _open(course: Course) -> list[WeakSpot]:
    return weak_spots.read(course.repository)


def _concept(text: str) -> str:
    return shortened(one_line(text), 160)


def _question(course: Course, curriculum: Curriculum, step: Step) -> Question:
    lines = curriculum.document.lines[step.line : step.last_line]
    text = _QUOTED.sub("", "\n".join(markdown.plain(line.text) for line in lines)).strip()
    asked = _LABEL.sub("", re.split(r"(?i)<details", text)[0]).strip() or step.id
    answer = "".join(_DROPDOWN.findall(text)[-1:]).strip()
    # The code that it cites itself, or else what its section cited last.
    section = curriculum.section_at(step.line)
    first = section.line if section else step.line
    cited = [k for k in curriculum.links if k.cited and first <= k.line <= step.last_line]
    file = course.repository.relative(course.resolve(cited[-1].path) or "/") if cited else None
    line = cited[-1].ranges[0].first if file else None
    return Question(_concept(asked), step.section, asked, answer, file or "", line)
