"""Deciding at a Stop whether to ask about the AI's edits.

The session's `quiz` part says how far into the journal the questions have got (`start` to
`stop` is the last question's share), how many were asked, and the last one's mode. Up to `trivial`,
the edits since held nothing to ask about.
"""

from __future__ import annotations

import os

from learner import files, paths
from learner.config.keys import SYNTHESIS_EVERY
from learner.record import open_questions
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.authorship.weighing import Changes
    from learner.config.layers import Config
    from learner.git.repository import Repository
    from learner.session.events import TurnEnded
    from learner.session.reply import Reply
    from learner.session.state import Session

_NAMED_ON_SCREEN = 5
_BYTES_ON_SCREEN = 120


def may_speak(event: TurnEnded) -> bool:
    """Whether this Stop may be answered with a question of any kind."""
    return (
        event.config.active
        and event.has_reader
        and not event.continued
        and not ends_in_question(event.last_message)
    )


def at_stop(event: TurnEnded, reply: Reply, repository: Repository) -> None:
    from learner.authorship import journal

    session = event.session
    state = session.read("quiz")
    start, stop = journal.asked_up_to(session), journal.end(session)
    if stop <= max(start, state.get("trivial", 0)):
        return
    from learner.quiz import pacing

    if pacing.hindrance(event.config) or _open_questions(session):
        return
    from learner.quiz import subjects

    if not (names := subjects.between(session, repository, start, stop)):
        session.write("quiz", state | {"trivial": stop})
        return
    if not pacing.claim(event.config):
        return
    _adopt_held_edits(session, repository)
    asked, mode = state.get("asked", 0) + 1, _next_mode(state, event.config)
    state = {"start": start, "stop": journal.end(session), "asked": asked, "mode": mode}
    session.write("quiz", state)
    if mode == "synthesis" or state["stop"] > stop:
        names = subjects.between(session, repository, _start_of(state), state["stop"])
    styles = event.config.questionStyles
    lengths = (len(listed(names, most).encode()) for most in range(1, _NAMED_ON_SCREEN + 1))
    most = sum(length <= _BYTES_ON_SCREEN for length in lengths)
    about = listed(names, most) if most else "your latest changes"
    reply.tell_model(
        f"🎓 Learner: a question on {about} "
        f"(level {event.config.level}, {mode}"
        f"{'' if styles == 'auto' else ', ' + ' or '.join(styles)}). "
        "Run `learner quiz brief` and follow it."
    )


def prepare(session: Session, repository: Repository, config: Config) -> None:
    """Weigh the edits so far, so that a Stop which may ask finds that done."""
    from learner.authorship import journal
    from learner.quiz import pacing, subjects

    start, stop = journal.asked_up_to(session), journal.end(session)
    if stop <= start or pacing.hindrance(config):
        return
    is_synthesis = _next_mode(session.read("quiz"), config) == "synthesis"
    if subjects.between(session, repository, start, stop) and is_synthesis:
        subjects.between(session, repository, 0, stop)


def topic(session: Session, repository: Repository) -> Changes:
    """The changes that the latest automatic question is about."""
    from learner.authorship import journal

    state = session.read("quiz")
    if "mode" not in state:
        return {}
    edits = journal.between(session, _start_of(state), state["stop"])
    return journal.surviving_in(repository, edits)


def notice_moving_on(event: TurnEnded, reply: Reply) -> None:
    """Count a question as skipped once a later turn has gone by without it."""
    session = event.session
    still_open = _open_questions(session)
    if not still_open:
        return
    from learner.authorship import journal

    watch: dict[str, Any] = session.read("waiting")
    edits = journal.end(session)
    # A subagent's end starts a turn that the person had no part in, and a turn that ends in
    # a question, with no edit in it, is still about ours.
    moved_on = not (event.continued or watch.get("background")) and (
        edits > watch.get("edits", edits) or not ends_in_question(event.last_message)
    )
    passed_over = [q for q in still_open if moved_on and q in watch.get("ids", ())]
    session.write("waiting", {"ids": still_open, "edits": edits, "background": event.busy})
    if passed_over:
        from learner.quiz import pacing
        from learner.record import questions

        for question in passed_over:
            questions.skip(question)
        if pacing.note_skip():
            reply.notify("🎓 Learner: two skips in a row, so no questions for two hours.")


def hold_back(session: Session, repository: Repository) -> None:
    """Keep the edits that no question has covered, for the next question in this repository."""
    from learner.authorship import journal

    if pending := journal.portable(journal.between(session, journal.asked_up_to(session))):
        path = _held_path(repository)
        with _held_lock():
            kept = ((files.read(path) or b"") + pending)[-4 * files.MEGABYTE :]
            files.write(path, kept, private=True, durable=False)


def _next_mode(state: dict[str, Any], config: Config) -> str:
    every = SYNTHESIS_EVERY[config.synthesisFrequency]
    return "synthesis" if every and (state.get("asked", 0) + 1) % every == 0 else "granular"


def _start_of(question: dict[str, Any]) -> int:
    start: int = question["start"]
    return 0 if question["mode"] == "synthesis" else start


def _open_questions(session: Session) -> list[str]:
    # An exercise or a drill takes many turns, and ends by a command of its own.
    kinds = open_questions.kinds(session)
    return [question for question, kind in kinds.items() if kind not in ("fill", "drill")]


def _adopt_held_edits(session: Session, repository: Repository) -> None:
    from learner.authorship import journal

    with _held_lock():
        if held := files.read(_held_path(repository)):
            journal.extend(session, held.rstrip(b"\n"))
            files.remove(_held_path(repository))


def _held_lock() -> files.Lock:
    return files.Lock(paths.sessions_dir(), wait=5)


def _held_path(repository: Repository) -> str:
    from learner.authorship.lines import fingerprint

    return f"{paths.sessions_dir()}/held-{fingerprint(os.fsencode(repository.root))}"


def ends_in_question(message: str) -> bool:
    """Whether the last paragraph asks something, or is the list of options after one that does."""
    paragraphs = message.strip()[-2000:].split("\n\n")
    if len(paragraphs) > 1 and paragraphs[-1].lstrip()[:2] in ("- ", "* ", "1.", "1)", "A)", "a)"):
        paragraphs[-2:] = ["\n".join(paragraphs[-2:])]
    prose = "".join(paragraphs[-1].split("`")[::2])
    return "？" in prose or any(
        word.rstrip("*_)\"'”»").endswith(("?", "؟")) for word in prose.split()
    )
