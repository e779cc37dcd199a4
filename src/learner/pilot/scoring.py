"""A scoring run: digests go out to the judge, scores come back, and the queue drains by id."""

from __future__ import annotations

import time
from dataclasses import dataclass

from learner import clock
from learner.authorship import devlines
from learner.errors import LearnerError
from learner.pilot import (
    digest,
    evidence,
    indices,
    privacy,
    queue,
    spans,
    stamps,
    store,
    submission,
)
from learner.pilot.logbook import JUDGED_AXES, Logbook, Row
from learner.session.transcripts import Transcripts

# Three digests stay under the 30,000 characters that the client shows of a command's output.
BATCH = 3


@dataclass(frozen=True)
class Batch:
    digests: list[digest.Digest]
    waiting: int


def next_batch(reader: Transcripts) -> Batch:
    """The oldest waiting sessions. Those with no message left to judge are settled on the way."""
    privacy.require_allowed_here()
    store.await_counting()
    digests: list[digest.Digest] = []
    with store.lock():
        _finish_interrupted()
        for session_id, entry in queue.entries().items():
            if len(digests) == BATCH:
                break
            span = spans.get(session_id)
            if reader.locate(entry["jsonl"], session_id) is None:
                _record(entry, {}, note="transcript gone")
            elif (found := digest.build(reader, entry, span))["messages"]:
                digests.append(found)
                spans.put(session_id, span | {"shown": span.get("until", -1)})
            else:
                # Its repository has been disabled since, so nothing is written about it.
                _drain(session_id)
        return Batch(digests, waiting=len(queue.entries()) - len(digests))


def submit(reader: Transcripts, session_id: str, text: str) -> Row:
    privacy.require_allowed_here()
    judgments = submission.parse(text)
    store.await_counting()
    with store.lock():
        _finish_interrupted()
        entry = queue.entries().get(session_id)
        if entry is None:
            raise LearnerError(
                f"No session {session_id[:80]!r} is waiting: it may have been scored already.\n"
                "`learner pilot score` shows the ones that are."
            )
        span = spans.get(session_id)
        went_on = "shown" in span and span["shown"] != span.get("until", -1)
        if went_on or next(digest.typed_turns(reader, entry, span), None) is None:
            raise LearnerError(
                f"Session {session_id} has changed since its digest, so nothing was recorded.\n"
                "Run `learner pilot score` again."
            )
        passages = (
            text for turn in digest.typed_turns(reader, entry, span) for text in turn.passages
        )
        return _record(entry, submission.verify(judgments, passages))


def _record(entry: queue.Entry, judgments: dict[str, submission.Judgment], note: str = "") -> Row:
    scores = {axis: judgments[axis].score if axis in judgments else None for axis in JUDGED_AXES}
    scores["writing"] = indices.writing_score(
        queue.count(entry, "dev_lines"), queue.count(entry, "cl_lines") or 0
    )
    repo = entry["repo"].replace("|", "¦")
    row = Row(entry["date"], repo, scores, estimated=entry.get("est") == "1", note=note)
    logbook = Logbook()
    spans.put(entry["sid"], spans.get(entry["sid"]) | {"rows": len(logbook.rows())})
    logbook.add_row(row)
    logbook.set_index(indices.as_text(logbook.rows()))
    # The session leaves the queue last, so that a kill never loses it.
    if judgments:
        evidence.add(row.date, repo, {axis: found.quote for axis, found in judgments.items()})
    logbook.save()
    _drain(entry["sid"])
    return row


def _finish_interrupted() -> None:
    """After a kill, see to it that no session gets a second row."""
    known = spans.load()
    for session_id in queue.entries():
        span = known.get(session_id, {})
        if span.keys() == {"after"} or ("rows" in span and span["rows"] < len(Logbook().rows())):
            _drain(session_id)
        elif span.pop("rows", None) is not None:
            spans.put(session_id, span)


def _drain(session_id: str) -> None:
    span = spans.get(session_id)
    # The shell edition marked no end on what it queued, and all of that lies in the past.
    spans.put(session_id, {"after": span.get("until", span.get("after", time.time()))})
    devlines.drain(session_id)
    stamps.update(score=int(clock.now()))
    queue.remove(session_id)
