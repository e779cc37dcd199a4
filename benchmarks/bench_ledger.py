"""`report` after a year of heavy use, against a fresh ledger of the same tree.

The year is as many edits as made a ledger of 32 MB in release 1.0, and is tried in each format.
"""

from __future__ import annotations

import json
import random
import shutil
import time
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work
from learner.authorship import ledger, lines

FILES, FUNCTIONS, ROWS = 400, 10, 24
EDITS = 40_000
YEAR = 365 * 86400
OUTLINES = "format 2 with outlines"


def measure(bench: Bench) -> None:
    repo = bench.home / "shop"
    bench.run("git", "init", "-q", str(repo))
    chance = random.Random(0)
    places = [(file, function) for file in range(FILES) for function in range(FUNCTIONS)]
    edits = places + chance.choices(places, k=EDITS - len(places))
    texts: dict[tuple[int, int], str] = {}
    year = []
    for number, place in enumerate(edits):
        before, texts[place] = texts.get(place, ""), _function(place, number)
        year.append((f"module_{place[0]}.py", before, texts[place]))
    tree = {
        f"module_{file}.py": "".join(texts[file, function] for function in range(FUNCTIONS))
        for file in range(FILES)
    }
    for name, text in tree.items():
        (repo / name).write_text(text)
    fresh = _report(bench, repo, "fresh", [(name, "", text) for name, text in tree.items()])
    for name in (OUTLINES, "format 2", "format 1"):
        heavy = _report(bench, repo, name, year)
        peak = bench.peak_megabytes(heavy)
        bench.report(f"first report on a year in {name}, peak memory", peak, "MB", at_most=150)
        _compare(bench, name, {"fresh": fresh, "heavy": heavy})


def _compare(bench: Bench, name: str, works: dict[str, Work]) -> None:
    def edit() -> None:
        for file in range(10):
            (works["fresh"].cwd / f"module_{file}.py").touch()

    def timed(label: str, before: object, rounds: int, at_most: float | None) -> None:
        ready = {key: Work(**vars(work) | {"before": before}) for key, work in works.items()}
        times = bench.time(ready, rounds)
        bench.report_ratio(f"{label} / fresh", times["heavy"], times["fresh"], at_most=at_most)

    def edit_all() -> None:
        for path in works["fresh"].cwd.glob("*.py"):
            with path.open("a") as file:
                file.write(f"checked_at = {time.time_ns()}\n")
        shutil.rmtree(bench.home / ".cache/learner/shares", ignore_errors=True)

    timed(f"report on a year in {name}, ten files changed", edit, 5, 2)
    timed("the same, all files changed", edit_all, 3, 2)


def _function(place: tuple[int, int], version: int) -> str:
    name = "step_{}_{}".format(*place)
    body = "".join(f"    {name}_{n} = value * {version} + {n}\n" for n in range(ROWS))
    return f"def {name}(value):\n{body}\n\n"


def _report(bench: Bench, repo: Path, name: str, edits: list[tuple[str, str, str]]) -> Work:
    """A record of its own, whose ledger has these edits."""
    data = bench.folder / name / "learner"
    (data / "ledger").mkdir(parents=True)
    work = Work([LEARNER, "report", "--json"], repo, env={"CLAUDE_CONFIG_DIR": str(data.parent)})
    bench.perform(work)
    stem = json.loads((data / "projects.json").read_text())["projects"][0]["id"]
    if name == "format 1":
        stem = lines.fingerprint(bytes(repo.resolve()))
    is_whole, whole = name in ("fresh", OUTLINES), dict[str, str]()
    with (data / f"ledger/{stem}.jsonl").open("w") as out:
        for number, (file, before, after) in enumerate(edits):
            if is_whole:
                old = whole.get(file, "")
                whole[file] = old.replace(before, after) if before else old + after
                before, after = old, whole[file]
            at = time.time() - YEAR * (1 - number / len(edits))
            if name == "format 1" and (change := lines.change(before, after)):
                sides = {"added": change.added, "removed": change.removed}
                entry = {side: list(map(lines.fingerprint, rows)) for side, rows in sides.items()}
                fields = {"v": 1, "ts": "2026-03-02T09:15:00Z", "file": file, **entry}
            else:
                evidence = ledger.Evidence(agent="claude", source=ledger.EDIT, at=at)
                fields = ledger.entry_for(file, before, after, evidence, whole=is_whole)
            out.write(json.dumps(fields, separators=(",", ":")) + "\n")
        bench.report(f"ledger, {name}", out.tell() / 1e6, "MB")
    work.check = lambda printed: json.loads(printed)["lines"] == FILES * FUNCTIONS * (ROWS + 1)
    return work
