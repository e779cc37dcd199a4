"""What the judge sees of a session: the person's own messages, masked and bounded."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from typing import TypedDict

from learner.pilot import privacy, queue, spans
from learner.pilot.privacy import PrivatePlaces
from learner.session.transcripts import Transcripts, Turn

MESSAGES = 40
OPENING_MESSAGES = 5
CHARACTERS = 6000
GAP = " […] "


class Message(TypedDict):
    number: int
    text: str
    answers_question: bool
    edits_after: int


class Digest(TypedDict):
    id: str
    date: str
    repo: str
    total: int
    messages: list[Message]


def typed_turns(reader: Transcripts, entry: queue.Entry, span: spans.Span) -> Iterator[Turn]:
    """The turns of a queued session that are to be scored, as privacy stands today."""
    path = reader.locate(entry["jsonl"], entry["sid"])
    for turn in reader.turns(path, PrivatePlaces()) if path else ():
        if turn.passages and spans.holds(span, turn.began):
            yield turn


def build(reader: Transcripts, entry: queue.Entry, span: spans.Span) -> Digest:
    """Of a long session it keeps the opening messages and the longest, which say the most."""
    chosen: list[tuple[bool, int, int, bool, Turn]] = []
    total, asked = 0, False
    for total, turn in enumerate(typed_turns(reader, entry, span), 1):
        length = sum(map(len, turn.passages))
        heapq.heappush(chosen, (total <= OPENING_MESSAGES, length, total, asked, turn))
        if len(chosen) > MESSAGES:
            heapq.heappop(chosen)
        asked = turn.asked_question
    messages = [
        Message(
            number=number,
            text=GAP.join(map(privacy.mask, turn.passages)),
            answers_question=answers,
            edits_after=max(turn.edits, 0),
        )
        for _, _, number, answers, turn in sorted(chosen, key=lambda item: item[2])
    ]
    share = _fair_share([len(message["text"]) for message in messages])
    for message in messages:
        message["text"] = _shortened(message["text"], share)
    return Digest(
        id=entry["sid"], date=entry["date"], repo=entry["repo"], total=total, messages=messages
    )


def _fair_share(lengths: list[int]) -> int:
    """The length to cut messages to so that all fit, where short ones leave room for the rest."""
    room = CHARACTERS
    for index, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - index)):
            return share
        room -= length
    return CHARACTERS


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    # A request often ends with its constraints, so the end is kept too.
    tail = length // 3
    start, end = text[: length - tail - len(GAP)], text[-tail:]
    return (start.rpartition(" ")[0] or start) + GAP + (end.partition(" ")[2] or end)
