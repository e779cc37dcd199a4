"""What the hooks call while Pilot is on. Each does as little as it can before it returns."""

from __future__ import annotations

import os
import time

from learner import clock
from learner.errors import log_failure
from learner.pilot import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.session.events import Ended, Event, Prompted, Started
    from learner.session.reply import Reply
    from learner.session.transcripts import Transcripts

VAGUE_BELOW_WORDS = 8
_QUESTION_WORDS = ("why", "what", "how", "when", "where", "who")

_SCORING_DUE = (
    "Learner's Pilot has finished sessions to score. Do the user's first request first. Then load "
    "the `learner` skill with the arguments `pilot score` and follow it."
)
_BRIEF_DUE = (
    "Learner's Pilot brief is due. Do the user's first request first. Then offer, in one sentence, "
    "a two-minute look at how they steer you. If they accept, load the `learner` skill with the "
    "arguments `pilot brief`. If they decline, run `learner pilot brief --defer`."
)


def at_session_start(event: Started, reply: Reply) -> None:
    source = event.source
    if source == "fork" and not _in_disabled_folder(event):
        from learner.pilot import spans

        with store.lock():
            # The transcript's times are real ones, whatever LEARNER_NOW says.
            spans.put(event.session.id, {"after": time.time()})
    elif source in ("startup", "resume", "") and _may_speak(event) and (due := _due(event)):
        reply.tell_model(due)


def at_prompt(event: Prompted, reply: Reply) -> None:
    if not (event.config.pilotNudge and is_vague(event.text)):
        return
    if event.session.read("pilot").get("nudged") or not _may_speak(event):
        return
    from learner.pilot import logbook

    live = logbook.live_manoeuvre()
    if live and live.axis == "direction" and not live.has_expired(clock.local_date(clock.now())):
        event.session.write("pilot", {"nudged": True})
        reply.notify(f"Pilot: your manoeuvre until {live.until} is “{live.constraint[:200]}”.")


def at_session_end(event: Ended, load_reader: Callable[[], Transcripts]) -> None:
    """Count the transcript in a detached process, so that the client exits at once."""
    if _in_disabled_folder(event):
        return
    store.announce_counting()
    if os.fork():
        return
    try:
        os.setsid()
        # The client waits until every holder of the hook's pipes has closed them.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.nice(10)
        from learner.pilot import counting

        counting.enqueue(event, load_reader())
    except BaseException:
        log_failure("hook SessionEnd, counting for Pilot")
    finally:
        os._exit(0)


def is_vague(prompt: str) -> bool:
    words = prompt.split(maxsplit=VAGUE_BELOW_WORDS)
    if not 0 < len(words) < VAGUE_BELOW_WORDS or any(mark in prompt for mark in "?？`/"):
        return False
    first = words[0].lower().replace("’", "'").partition("'")[0].rstrip(",.:!")
    return first not in _QUESTION_WORDS and not first.startswith("<")


def _due(event: Event) -> str | None:
    from learner.pilot import queue, store

    config, now, stamped = event.config, clock.now(), store.read_stamps()
    interval = config.pilotJudgeIntervalHours * 3600
    if store.has_elapsed(stamped["score"], interval, now) and not queue.is_empty():
        return _SCORING_DUE
    cadence = config.pilotCadenceDays * 86400
    if stamped["declined"] >= 2 or not store.has_elapsed(stamped["brief"], cadence, now):
        return None
    from learner.pilot import logbook

    return _BRIEF_DUE if logbook.has_enough_rows() else None


def _may_speak(event: Event) -> bool:
    return event.has_pilot and event.has_reader and not _in_disabled_folder(event)


def _in_disabled_folder(event: Event) -> bool:
    # The hooks have checked a repository's root, but Pilot also works outside repositories.
    from learner.config import layers

    listed = event.config.disabledPaths
    return bool(listed) and layers.is_disabled(listed, os.path.realpath(event.cwd))
