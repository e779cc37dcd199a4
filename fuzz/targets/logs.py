"""The record's logs: a torn line harms no other, and any entry makes a usable card."""

import orjson

from learner.errors import LearnerError
from learner.record import cards, log

SEEDS = (
    '{"v":1,"type":"question.asked","id":"q","ts":"2026-01-02T03:04:05Z","files":["a"],'
    '"anchor":{"file":"a","line":3}}\n'
    '{"type":"question.answered","id":"q","ts":"2026-01-02T04:04:05+01:00","verdict":"ok"}\n'
    '{"type":"card.closed","id":"q","ts":"2026-01-02","concept":"Loops","theme":"x"}\n',
)
WORDS = ('"verdict":', '"anchor":', '"repo":', '"v":2,', "[]", "{}", "null", "0001-", "9999-")
LATER = log.entry("question.asked", "later", 1e9)


def check(data):
    try:
        entries = log.parse(data, "events.jsonl")
    except LearnerError:
        return
    appended = data + b"\n" + log.line_of(LATER).encode()
    assert log.parse(appended, "events.jsonl") == [*entries, LATER]
    assert log.parse("\n".join(map(log.line_of, entries)).encode(), "events.jsonl") == entries
    joined = cards_of(entries)
    assert cards_of(entries * 2) == joined
    for card in joined:
        assert card.verdict in ("", "ok", "revisit", "skip") and log.is_plausible(card.closed_at)
        orjson.dumps([card.key, card.subject, card.prompt, card.files])


def cards_of(entries):
    """What the index should hold. Of two entries with one id and type, the first counts."""
    by_id = {}
    for entry in entries:
        by_id.setdefault(entry["id"], {}).setdefault(entry["type"], entry)
    return [card for item in by_id.items() if (card := cards.from_entries(*item))]
