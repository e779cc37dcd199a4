"""Telling which file is another under a new name, by their content: no commit is needed."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping


def follow(
    sought: Mapping[str, Collection[Hashable]],
    candidates: Iterable[tuple[str, Collection[Hashable]]],
    *,
    fewest: int = 1,
) -> dict[str, str]:
    """For each sought file, the candidate that has most of its marks: as for git, at least half.

    A mark is whatever stands for a line. Under another base name, `fewest` must be shared.
    """
    owners: dict[Hashable, list[str]] = {}
    for old, marks in sought.items():
        for mark in set(marks):
            owners.setdefault(mark, []).append(old)
    sizes = Counter(old for olds in owners.values() for old in olds)
    best: dict[str, tuple[int, bool, int, str]] = {}
    for new, marks in candidates:
        for old, shared in Counter(o for m in owners.keys() & marks for o in owners[m]).items():
            same_name = os.path.basename(old) == os.path.basename(new)
            if 2 * shared >= sizes[old] and (same_name or shared >= fewest):
                rank = (shared, same_name, -len(marks), new)
                best[old] = max(rank, best.get(old, rank))
    return {old: rank[-1] for old, rank in best.items()}
