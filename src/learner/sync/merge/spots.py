"""memory.md, three ways: a weak spot closed on either side is closed, and the later date wins."""

from __future__ import annotations

from learner.record import memory
from learner.record.markdown import Sheet
from learner.record.memory import WeakSpot

Key = tuple[str, str]


def merge(base: str, ours: str, theirs: str) -> str:
    before, here, there = map(_lines, (base, ours, theirs))
    closed = [spot for key, (spot, _) in here.items() if key in before and key not in there]
    offered = [
        spot
        for key, (spot, line) in there.items()
        if key not in before or (key in here and line != before[key][1])
    ]
    document = Sheet(memory.add(memory.remove(ours, closed), offered))
    # Their line may have a remark after its date, or other wording.
    for index, spot, remark in list(memory.located(document)):
        if spot.key not in there or there[spot.key][0].seen != spot.seen:
            continue
        ours_untouched = here.get(spot.key) == before.get(spot.key)
        if ours_untouched or (spot.key not in before and not remark.strip()):
            document.replace(index, there[spot.key][1])
    return str(document)


def entries(document: Sheet) -> dict[int, object]:
    return {index: spot.key for index, spot, _ in memory.located(document)}


def facts(text: str) -> dict[object, object]:
    return {key: line for key, (_, line) in _lines(text).items()}


def _lines(text: str) -> dict[Key, tuple[WeakSpot, str]]:
    document = Sheet(text)
    found = sorted(memory.located(document), key=lambda item: item[1].seen)
    latest = {spot.key: (spot, document.lines[index].rstrip()) for index, spot, _ in found}
    return {spot.key: latest[spot.key] for _, spot, _ in sorted(found)}
