"""The map as the page draws it: folders in rows, each above the ones that it uses."""

from __future__ import annotations

from collections import Counter
from itertools import islice, pairwise
from os.path import dirname
from typing import Any

from learner.course.map.ranking import Map, grouped
from learner.textfile import storable

MOST_MODULES = 2000
MOST_SYMBOLS = 12
MOST_TESTS = 4
ROW_LENGTH = 4
# A project this small is better drawn module by module.
FEW_FOLDERS, FEW_MODULES = 2, 16

Uses = Counter[tuple[int, int]]


def diagram(found: Map, sections: dict[str, list[str]]) -> dict[str, Any]:
    """`sections` gives, for a module's path, the sections that cite it."""
    groups = grouped(found)
    cited = (i for i in found.ranked if found.files[i].path in sections)
    kept = dict.fromkeys([*found.ranked[:MOST_MODULES], *cited])
    number = {index: place for place, index in enumerate(kept)}
    boxes = list(groups.items())
    if len(groups) <= FEW_FOLDERS and len(found.ranked) <= FEW_MODULES:
        shown = [i for i in found.ranked if found.files[i].lines]
        boxes = [(dirname(found.files[index].path), [index]) for index in shown]
    box_of = {index: box for box, (_, members) in enumerate(boxes) for index in members}
    uses: Uses = Counter(
        (box, box_of[target])
        for index, box in box_of.items()
        for target in found.imports[index]
        if box_of.get(target, box) != box
    )
    rows = _rows(len(boxes), uses)
    return {
        "modules": [_module(found, index, number, sections) for index in kept],
        "folders": [
            {
                "name": storable(name),
                "count": len(members),
                "modules": [number[i] for i in members if i in number],
            }
            for name, members in boxes
        ],
        "rows": rows,
        "uses": [[*pair, count] for pair, count in uses.most_common()],
        "arrows": _arrows(rows, uses),
        "order": [
            [number[s.module], storable(s.why)] for s in found.reading_order if s.module in number
        ],
    }


def _module(
    found: Map, index: int, number: dict[int, int], sections: dict[str, list[str]]
) -> dict[str, Any]:
    file = found.files[index]
    chief = sorted(file.symbols, key=lambda symbol: symbol.kind in ("constant", "method"))
    tests = islice(found.tests_of(index), MOST_TESTS)
    return {
        "path": storable(file.path),
        "lines": file.lines,
        "commits": file.commits,
        "entry": storable(file.entry) if file.lines > 1 else "",
        "symbols": [symbol.name[:80] for symbol in chief[:MOST_SYMBOLS]],
        "symbolCount": len(file.symbols),
        "imports": sorted(number[target] for target in found.imports[index] if target in number),
        "tests": [storable(found.files[test].path) for test in tests],
        "testCount": found.test_count(index),
        "sections": sections.get(file.path, []),
    }


def _rows(count: int, uses: Uses) -> list[list[int]]:
    """Folders use each other in circles, so the one least used by the rest goes first."""
    left, row_of = list(range(count)), dict[int, int]()
    rows: list[list[int]] = []

    def burden(box: int) -> tuple[float, int]:
        used = sum(uses[other, box] for other in left)
        using = sum(uses[box, other] for other in left)
        return used / (1 + used + using), -using

    loose = [box for box in left if not any(box in pair for pair in uses)]
    left = [box for box in left if box not in loose]
    while left:
        box = min(left, key=burden)
        left.remove(box)
        row = max((at + 1 for user, at in row_of.items() if uses[user, box]), default=0)
        # Rows of one folder each would make a ladder, so a slight use may stay within its row.
        if row and sum(uses[user, box] for user in rows[row - 1]) * 5 < sum(
            uses[u, box] for u in row_of
        ):
            row -= 1
        while row < len(rows) and len(rows[row]) == ROW_LENGTH:
            row += 1
        if row == len(rows):
            rows.append([])
        rows[row].append(box)
        row_of[box] = row
    return rows + [loose[at : at + ROW_LENGTH] for at in range(0, len(loose), ROW_LENGTH)]


def _arrows(rows: list[list[int]], uses: Uses) -> list[list[int]]:
    """The uses that are always drawn: those from each row to the next, which cross no folder."""
    return [
        [user, used, uses[user, used]]
        for upper, lower in pairwise(rows)
        for user in upper
        for used in lower
        if uses[user, used]
    ]
