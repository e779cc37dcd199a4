"""The map as plain data, cut to a number of bytes by leaving out what ranks lowest."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from typing import Any

import orjson

from learner.course.map.codebase import SKIP_REASONS
from learner.course.map.folders import grouped
from learner.course.map.ranking import Map
from learner.textfile import storable

# Claude Code cuts a command's output at 30,000 characters.
DEFAULT_BUDGET = 24_000
SMALLEST_BUDGET = 1_000
MOST_CHANGED = 10
MOST_TESTS = 20
MOST_SKIPPED = 10
_SHORT_LIST = 8
_LISTS = ("reading_order", "entry_points", "most_changed", "folders", "skipped_files")


def digest(found: Map, budget: int | None) -> dict[str, Any]:
    """Within `budget` bytes as one line of JSON, or whole if that is None."""
    summary = _summary(found, budget and MOST_SKIPPED)
    for most in (None, _SHORT_LIST):
        head = summary if most is None or budget is None else _shortened(summary, budget // 3)
        room = float("inf") if budget is None else budget - _size(head) - 1
        modules = []
        for index in found.ranked:
            module = described(found, index, most)
            room -= _size(module) + 1 if budget else 0
            if room < 0:
                break
            modules.append(module)
        if room >= 0:
            break
    return head | {"modules": modules, "omitted": len(found.ranked) - len(modules)}


def described(found: Map, index: int, most: int | None) -> dict[str, Any]:
    """One module, with at most `most` of each list. The counts are always whole."""
    file = found.files[index]
    imports = sorted(found.imports[index], key=lambda target: -len(found.importers[target]))
    chief = found.chief_symbols(index)[:most]
    tests = islice(found.tests_of(index), most // 2 if most else MOST_TESTS)
    return {
        "path": storable(file.path),
        "language": file.language,
        "lines": file.lines,
        "commits": file.commits,
        "imports": sorted(storable(found.files[target].path) for target in imports[:most]),
        "import_count": len(imports),
        "imported_by": len(found.importers[index]),
        "symbols": [
            {"name": s.name, "kind": s.kind, "line": s.line, "tests": found.test_count(index, s)}
            for s in sorted(chief, key=lambda s: s.line)
        ],
        "symbol_count": len(file.symbols),
        "tests": [storable(found.files[test].path) for test in tests],
        "test_count": found.test_count(index),
    }


def _summary(found: Map, most_skipped: int | None) -> dict[str, Any]:
    def path(index: int) -> str:
        return storable(found.files[index].path)

    skipped = Counter(file.reason for file in found.skipped_files)
    return {
        "files": len(found.files),
        "module_count": len(found.ranked),
        "test_count": len(found.tests),
        "languages": dict(Counter(file.language for file in found.files).most_common()),
        "skipped": {reason: skipped[reason] for reason in SKIP_REASONS},
        "skipped_files": [
            {"path": storable(file.path), "reason": file.reason, "why": storable(file.why)}
            for file in found.skipped_files[:most_skipped]
        ],
        "reading_order": [
            {"path": path(s.module), "why": storable(s.why)} for s in found.reading_order
        ],
        "entry_points": [
            {"path": path(i), "why": storable(found.files[i].entry)} for i in found.entry_points
        ],
        "most_changed": [
            {"path": path(i), "commits": found.files[i].commits}
            for i in found.most_changed[:MOST_CHANGED]
        ],
        "folders": [
            {"path": storable(folder) or ".", "modules": len(members)}
            for folder, members in grouped(found).items()
        ],
        "modules": [],
        "omitted": len(found.ranked),
    }


def _shortened(summary: dict[str, Any], budget: int) -> dict[str, Any]:
    """The summary with its lists cut to one length, the greatest that fits."""
    for length in range(25, -1, -1):
        short = summary | {name: summary[name][:length] for name in _LISTS}
        if _size(short) <= budget:
            break
    return short


def _size(value: object) -> int:
    return len(orjson.dumps(value))
