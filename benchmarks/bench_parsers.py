"""Ten times the usual input costs each parser about ten times the time and memory, or less."""

from __future__ import annotations

import json
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Bench
from fuzz.targets import curriculum, logs, manifest, record, transcript
from learner.course import curriculum as curricula
from learner.course import manifest as manifests
from learner.cuts import marker
from learner.hosts.claude import transcript as transcripts
from learner.hosts.wiring.settings import Settings
from learner.record import history, log, memory, recap
from learner.session import command_line

# Quadratic work would give 100.
MOST_GROWTH = 15


def measure(bench: Bench) -> None:
    path = bench.folder / "input"
    for name, (make, read) in PARSERS.items():
        costs = []
        for scale in (1, 10):
            path.write_text(make(scale))
            costs.append(_cost(read, path))
        (usual_time, usual_memory), (large_time, large_memory) = costs
        bench.report_ratio(f"{name}, time", large_time, usual_time, at_most=MOST_GROWTH)
        bench.report(f"{name}, memory", large_memory / usual_memory, at_most=MOST_GROWTH)


def _cost(read: Callable[[Path], object], path: Path) -> tuple[float, int]:
    """The least CPU milliseconds of five runs, and the peak of allocated bytes."""
    times = []
    for _ in range(5):
        started = time.process_time()
        assert read(path)
        times.append((time.process_time() - started) * 1000)
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def _numbered(line: str, count: int) -> str:
    return "".join(line.replace("NUMBER", str(number + 1)) for number in range(count))


def _edit_settings(path: Path) -> bool:
    settings = Settings(str(path))
    settings.add("permissions", "allow", "Ours")
    settings.remove(("permissions", "allow"), lambda rule, _: rule == "Ours")
    return not settings.changed


def _edit_recap(path: Path) -> str:
    return history.add(recap.place(path.read_text(), record.THEME), [record.ROW])


_ENTRY = "```yaml\nexercise: NUMBER\nsection: 1.1\nslot: exercise-NUMBER\n```\n"
_ROW = "| 2026-01-02 | shop | Code | code | ✅ ok | Note NUMBER |\n"
PARSERS: dict[str, tuple[Callable[[int], str], Callable[[Path], object]]] = {
    "settings.json, 500 rules": (
        lambda n: json.dumps({"permissions": {"allow": ["Bash(ls *)"] * 500 * n}}, indent=2),
        _edit_settings,
    ),
    "Markdown, 2,000 spans on a line": (
        lambda n: "a ``` `# LEARNER-TODO` ``` " * 2000 * n,
        lambda path: not marker.in_bytes(path.read_bytes(), "a.md"),
    ),
    "a Bash call, 100 commands": (
        lambda n: _numbered("cd aNUMBER && sed -i 's/a/b/' NUMBER.py <<E\nx\nE\n", 100 * n),
        lambda path: command_line.named_paths(path.read_text(), "/nowhere"),
    ),
    "memory.md, 200 weak spots": (
        lambda n: _numbered("- [Code][shop] Idea NUMBER — seen: 2026-01-02\n", 200 * n),
        lambda path: memory.add(path.read_text(), [record.SPOT]),
    ),
    "recap.md, 1,000 rows": (lambda n: record.SEEDS[1] + _numbered(_ROW, 1000 * n), _edit_recap),
    "the logs, 1,000 questions": (
        lambda n: _numbered(logs.SEEDS[0].replace('"q"', '"qNUMBER"'), 1000 * n),
        lambda path: logs.cards_of(log.parse(path.read_bytes(), "events.jsonl")),
    ),
    "a manifest, 30 exercises": (
        lambda n: _numbered(_ENTRY, 30 * n),
        lambda path: manifests.load(manifest.OneFile(path.read_bytes())).entries,
    ),
    "a curriculum, 200 steps": (
        lambda n: curriculum.SEEDS[0] * 100 * n,
        lambda path: curricula.parse(path.read_bytes()).links,
    ),
    "a transcript, 2,000 rows": (
        lambda n: (transcript.SEEDS[0] + "\n") * 500 * n,
        lambda path: sum(1 for _ in transcripts.turns(str(path), lambda place: False)),
    ),
}
