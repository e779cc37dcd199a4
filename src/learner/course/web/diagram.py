"""The map as the page draws it: where to start, then the folders, with the core first."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import Any

from learner.course.map.core import FIRST_READS
from learner.course.map.folders import grouped
from learner.course.map.ranking import Map
from learner.course.map.roles import Role
from learner.textfile import storable

MOST_MODULES = 2000
MOST_SYMBOLS = 24
MOST_TESTS = 4
# A project this small is better drawn module by module.
FEW_FOLDERS, FEW_MODULES = 2, 16
_CORE = "The core"
_PARTS = {
    Role.PRODUCT: "The rest of the product",
    Role.SUPPORT: "Adapters and helpers",
    Role.HELPER: "Adapters and helpers",
    Role.ASIDE: "Beside the product",
}


def diagram(found: Map, sections: dict[str, list[str]]) -> dict[str, Any]:
    """`sections` gives, for a module's path, the sections that cite it."""
    cited = (i for i in found.ranked if found.files[i].path in sections)
    read = [stop.module for stop in found.reading_order]
    kept = dict.fromkeys([*read, *found.ranked[:MOST_MODULES], *cited])
    number = {index: place for place, index in enumerate(kept)}
    boxes = _boxes(found, number)
    box_of = {index: box for box, folder in enumerate(boxes) for index in folder["modules"]}
    uses = Counter(
        (box, box_of[target])
        for index, box in box_of.items()
        for target in found.imports[index]
        if box_of.get(target, box) != box
    )
    return {
        "modules": [_module(found, index, number, sections) for index in kept],
        "folders": [
            box | {"modules": sorted(number[i] for i in box["modules"] if i in number)}
            for box in boxes
        ],
        "uses": [[*pair, count] for pair, count in uses.most_common()],
        "order": [
            [number[stop.module], storable(stop.why), number.get(stop.after)]
            for stop in found.reading_order
        ],
    }


def _boxes(found: Map, number: dict[int, int]) -> list[dict[str, Any]]:
    groups = grouped(found)
    boxes: list[dict[str, Any]] = [
        {"name": name, "title": f"{name or '.'}/", "count": len(members), "modules": members}
        for name, members in zip(map(storable, groups), groups.values(), strict=True)
    ]
    if len(groups) <= FEW_FOLDERS and len(found.ranked) <= FEW_MODULES:
        shown = (index for index in number if found.files[index].lines)
        boxes = [
            {"name": "", "title": storable(found.files[index].path), "modules": [index]}
            for index in shown
        ]
    core = {stop.module for stop in found.reading_order[:FIRST_READS]}
    for box in boxes:
        role = min(found.roles[index] for index in box["modules"])
        is_core = role == Role.PRODUCT and not core.isdisjoint(box["modules"])
        box["part"] = _CORE if is_core else _PARTS[role]
    boxes.sort(key=lambda box: min(number.get(index, len(number)) for index in box["modules"]))
    return sorted(boxes, key=lambda box: [_CORE, *_PARTS.values()].index(box["part"]))


def _module(
    found: Map, index: int, number: dict[int, int], sections: dict[str, list[str]]
) -> dict[str, Any]:
    file = found.files[index]
    tests = islice(found.tests_of(index), MOST_TESTS)
    return {
        "path": storable(file.path),
        "lines": file.lines,
        "commits": file.commits,
        "entry": storable(file.entry) if file.lines > 1 else "",
        "symbols": [(s.name[:80], s.line) for s in found.chief_symbols(index)[:MOST_SYMBOLS]],
        "symbolCount": len(file.symbols),
        "imports": sorted(number[target] for target in found.imports[index] if target in number),
        "tests": [storable(found.files[test].path) for test in tests],
        "testCount": found.test_count(index),
        "sections": sections.get(file.path, []),
    }
