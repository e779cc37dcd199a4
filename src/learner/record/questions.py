"""Asking, answering and skipping: each is one transaction over the whole record."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from learner import clock
from learner import files as filesystem
from learner.config import layers
from learner.errors import LearnerError
from learner.git import identity
from learner.git.history import Revision
from learner.git.repository import Repository
from learner.record import anchors, cards, events, log, open_questions
from learner.record.anchors import Anchor
from learner.record.cards import Card
from learner.record.transaction import Transaction, transaction
from learner.record.vocabulary import (
    DEFAULT_LEVEL,
    MODEL,
    MODES,
    cell,
    one_line,
    require_domain,
    shortened,
)
from learner.session import state as sessions
from learner.session.state import Session
from learner.textfile import storable

# Asking needs neither, and has a parser to load instead.
if TYPE_CHECKING:
    from learner.record.index import Index
    from learner.record.outcome import Outcome

TEXT_LIMIT = 8000
NAME_LIMIT = 300
FILES_LIMIT = 200
SOURCE_LIMIT = 4 * filesystem.MEGABYTE


def ask(
    repository: Repository | None,
    *,
    prompt: str,
    files: Sequence[str] = (),
    line: int | None = None,
    last_line: int = 0,
    kind: str = "quiz",
    style: str = "code",
    domain: str = "Code",
    mode: str = "granular",
    choices: Sequence[str] = (),
    source: bytes | None = None,
    review_of: str = "",
    code: str = "",
    failure: str = "",
    revision: Revision | None = None,
) -> str:
    """Log a question for the current session, and return its id.

    `files` are repo-relative, and `line` is in the first. Pass `source` when that file's true
    bytes are not the ones on disk, as while an exercise has holes in it. The card keeps `code`,
    from `excerpt.put_to_person`, and a test's `failure`. A `revision` may be started beforehand.
    """
    config = layers.load_enabled(repository) if repository else layers.load(None)
    prompt = _bounded("prompt", prompt, TEXT_LIMIT)
    if not prompt:
        raise LearnerError("The prompt is empty.\nGive the question as the person will read it.")
    if len(files) > FILES_LIMIT:
        raise LearnerError(f"A question can name {FILES_LIMIT} files at most.\nName fewer.")
    revision = revision or (Revision(repository, files) if repository and files else None)
    span = (line or 0, last_line)
    anchor = _anchor(repository, files[0], span, source) if repository and files else None
    session = sessions.current()
    card = Card(
        id=events.new_id(clock.now()),
        kind=kind,
        session=storable(session.id) if session else "",
        repo=storable(repository.name) if repository else "",
        project=identity.of(repository).sign if repository else "",
        root=storable(repository.root) if repository else "",
        style=style,
        domain=require_domain(domain),
        files=tuple(dict.fromkeys(map(storable, files))),
        anchor=anchor,
        prompt=prompt,
        choices=tuple(_bounded("choice", choice, TEXT_LIMIT) for choice in choices),
        review_of=review_of,
        code=storable(code)[:TEXT_LIMIT],
        failure=storable(failure)[-TEXT_LIMIT:],
    )
    context = revision.fields() if revision else {}
    # A power cut may take a question that nobody has answered yet, so this waits for no disk.
    with transaction(durable=False) as change:
        if review_of:
            from learner.record.index import Index

            Index().require(review_of)
        log_asked(change, card, config.level, mode=mode, **context)
        if session:
            open_questions.store(change, session, open_questions.kinds(session) | {card.id: kind})
    return card.id


def answer(
    question_id: str,
    verdict: str,
    *,
    concept: str = "",
    expected: str = "",
    theme: str = "",
    note: str = "",
    weak_spot: str = "",
    source: bytes | None = None,
    judge: str = MODEL,
) -> Outcome:
    """Record `ok`, `revisit` or `skip`, once, even after the question's session has ended.

    `weak_spot` is the text of an open one that the question tested, and outranks `concept`.
    Pass `source` when the person's own code is to stand for the anchor from now on.
    """
    from learner.record import due, outcome
    from learner.record.index import Index

    with transaction() as change:
        index = Index()
        card = _still_open(index, question_id)
        repository = due.repository_at(card.home, None)
        if repository:
            layers.load_enabled(repository)
        card = card._replace(
            verdict=verdict,
            closed_at=clock.now(),
            judge=judge,
            concept=one_line(_bounded("concept", concept, NAME_LIMIT)),
            expected=_bounded("expected answer", expected, TEXT_LIMIT),
            theme=cell(_bounded("theme", theme, NAME_LIMIT)),
            note=_bounded("note", note, TEXT_LIMIT),
        )
        moved = None
        if source is not None and card.anchor:
            found = anchors.locate(card.anchor, source)
            moved = anchors.make(card.anchor.file, source, found.first_line or card.anchor.line)
        result = outcome.record(change, index, card, repository, weak_spot=weak_spot, anchor=moved)
        _close_in_session(change, card)
    return result


def answer_like(question_id: str, graded: Card) -> None:
    """Record that one reply answered this question too. It moves no theme a second time."""
    from learner.record import outcome
    from learner.record.index import Index

    with transaction() as change:
        card = _still_open(Index(), question_id)
        outcome.log_result(change, graded._replace(id=card.id), None)
        _close_in_session(change, card)


def skip(question_id: str) -> Outcome:
    """Record that the person passed, with nothing to bring back."""
    return answer(question_id, "skip")


def log_asked(change: Transaction, card: Card, level: str | None, **context: object) -> None:
    """Add a question to both logs. `context` is more fields for its event."""
    now, anchor = clock.now(), card.anchor
    prompt = shortened(card.prompt, events.PROMPT_LIMIT)
    opened = log.optional(
        kind=card.kind,
        project=card.project,
        anchor=anchor and log.optional(**anchor._asdict()),
        prompt=card.prompt if prompt != card.prompt else "",
        choices=list(card.choices),
        review_of=card.review_of,
        self_graded=card.self_graded,
    )
    asked: log.Entry = {
        "session": card.session or "unknown",
        "repo": card.repo or None,
        "root": card.root or None,
        "style": card.style,
        "mode": MODES[0],
        "level": level or DEFAULT_LEVEL,
        "domain": card.domain,
        "files": list(card.files),
        "prompt": prompt,
        **context,
    }
    if anchor and anchor.line:
        asked["anchor"] = {"file": anchor.file, "line": anchor.line}
    entries = [log.entry(cards.OPENED, card.id, now, **opened)]
    if kept := log.optional(code=card.code, failure=card.failure):
        entries.append(log.entry(cards.CODE, card.id, now, **kept))
    change.append(cards.NAME, entries)
    change.append(events.NAME, [log.entry(events.ASKED, card.id, now, **asked)])


def read_source(repository: Repository, file: str) -> bytes | None:
    """A file of the repository; None if it is missing, too large, or a link that leads out."""
    path = repository.absolute(file)
    if "\0" in file or repository.relative(path) is None or not os.path.isfile(path):
        return None
    return filesystem.read(path) if os.path.getsize(path) <= SOURCE_LIMIT else None


def _anchor(
    repository: Repository, file: str, span: tuple[int, int], source: bytes | None
) -> Anchor:
    source = read_source(repository, file) if source is None else source
    anchor = Anchor(file, span[0]) if source is None else anchors.make(file, source, *span)
    return anchor._replace(file=storable(file))


def _close_in_session(change: Transaction, card: Card) -> None:
    if card.session:
        session = Session(card.session)
        others = {k: v for k, v in open_questions.kinds(session).items() if k != card.id}
        open_questions.store(change, session, others)


def _still_open(index: Index, question_id: str) -> Card:
    card = index.require(question_id)
    if card.verdict:
        done = "skipped" if card.verdict == "skip" else "answered"
        raise LearnerError(
            f"Question {card.id} was already {done}, and that stands.\n"
            "To test it again, ask a new question."
        )
    return card


def _bounded(name: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise LearnerError(
            f"The {name} has {len(text)} characters, and {limit} is the most.\n"
            "Shorten it, then try again."
        )
    return storable(text).strip()
