"""A scoring run: digests go out to the judge, scores come back, and the queue drains by id."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass

from learner import clock
from learner.authorship import devlines
from learner.errors import LearnerError
from learner.pilot import digest, evidence, logbook, privacy, queue, spans, store
from learner.pilot.logbook import JUDGED_AXES, Logbook, Row
from learner.session.transcripts import Transcripts, one_line

# Three digests stay under the 30,000 characters that the client shows of a command's output.
BATCH = 3
QUOTE_LIMIT = 200
SIZE_LIMIT = 16 * 1024

# Claude Code asks permission for a command with some of these in it, even in a quoted heredoc.
# So the judge may write `?` for each, and the quote that is kept is taken from the transcript.
_AWKWARD = str.maketrans(dict.fromkeys("{}<>\\=~", "?") | {"’": "'"})
_LINE = re.compile(r"(\w+) ?: ?([^|]*)\|?(.*)")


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
    judgments = parse(text)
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
        return _record(entry, verify(judgments, passages))


def _record(entry: queue.Entry, judgments: dict[str, Judgment], note: str = "") -> Row:
    scores = {axis: judgments[axis].score if axis in judgments else None for axis in JUDGED_AXES}
    scores["writing"] = logbook.writing_score(
        queue.count(entry, "dev_lines"), queue.count(entry, "cl_lines") or 0
    )
    repo = entry["repo"].replace("|", "¦")
    row = Row(entry["date"], repo, scores, estimated=entry.get("est") == "1", note=note)
    book = Logbook()
    spans.put(entry["sid"], spans.get(entry["sid"]) | {"rows": len(book.rows())})
    book.add_row(row)
    book.set_index(logbook.index_section(book.rows()))
    # The session leaves the queue last, so that a kill never loses it.
    if judgments:
        evidence.add(row.date, repo, {axis: found.quote for axis, found in judgments.items()})
    book.save()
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
    store.stamp(score=int(clock.now()))
    queue.remove(session_id)


@dataclass(frozen=True)
class Judgment:
    score: int
    quote: str


def parse(text: str) -> dict[str, Judgment]:
    """The scored axes of lines like `direction: 3 | QUOTE` and `verification: -`."""
    judgments: dict[str, Judgment] = {}
    seen, faults = [], []
    for line in filter(None, map(one_line, text.split("\n"))):
        match = _LINE.fullmatch(line)
        axis = match[1].lower() if match else ""
        if not match or axis not in JUDGED_AXES or axis in seen:
            faults.append(f"Not understood, or a second line for its axis: {line[:60]}")
            continue
        seen.append(axis)
        score, quote = match[2].strip(), match[3].strip()
        if fault := _fault(score, quote):
            faults.append(f"{axis}: {fault}")
        elif score != "-":
            judgments[axis] = Judgment(int(score), quote)
    faults += (f"{axis}: its line is missing." for axis in JUDGED_AXES if axis not in seen)
    _refuse(faults)
    return judgments


def verify(judgments: dict[str, Judgment], passages: Iterable[str]) -> dict[str, Judgment]:
    """The judgments with each quote as the person typed it, masked. Refuses any other quote."""
    patterns = {axis: _pattern(judgment.quote) for axis, judgment in judgments.items()}
    verified = {}
    for passage in map(privacy.mask, passages) if patterns else ():
        folded = passage.translate(_AWKWARD)
        for axis, pattern in patterns.items():
            if axis not in verified and (match := pattern.search(folded)):
                quote = passage[match.start() : match.end()][:QUOTE_LIMIT]
                verified[axis] = Judgment(judgments[axis].score, quote)
        if len(verified) == len(patterns):
            break
    _refuse(
        [
            f"{axis}: the quote does not occur in what the person typed. "
            "Copy whole words from one message, with no […] among them."
            for axis in judgments
            if axis not in verified
        ]
    )
    return {axis: verified[axis] for axis in judgments}


def _fault(score: str, quote: str) -> str | None:
    if score == "-":
        return None
    if score not in ("0", "1", "2", "3", "4"):
        return f"the score must be 0, 1, 2, 3, 4 or -, not {score[:20]!r}."
    if not any(map(str.isalnum, quote.replace(privacy.MASK, ""))):
        return "a score needs a quote. With none, write - for the score."
    if len(quote) > QUOTE_LIMIT:
        return f"the quote has {len(quote)} characters, and the most is {QUOTE_LIMIT}."
    return None


def _pattern(quote: str) -> re.Pattern[str]:
    """Matches the quote as whole words, with or without quotation marks put around it."""
    forms = [quote, quote[1:-1].strip()] if quote[0] in "\"“'" and quote[-1] in "\"”'" else [quote]
    either = "|".join(_whole_words(privacy.mask(form).translate(_AWKWARD)) for form in forms)
    return re.compile(either, re.ASCII)


def _whole_words(text: str) -> str:
    # Only ASCII letters need an edge: not every script puts spaces between words.
    start, end = (r"\b" if c.isascii() and c.isalnum() else "" for c in (text[0], text[-1]))
    return start + re.escape(text) + end


def _refuse(faults: list[str]) -> None:
    if faults:
        advice = "Nothing was recorded. Send all three lines again, each `AXIS: SCORE | QUOTE`."
        raise LearnerError("\n".join([*faults[:10], advice]))
