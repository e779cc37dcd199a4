"""The report and the exports as the record grows tenfold, and `status` beside a large ledger."""

from __future__ import annotations

import json
import time
from pathlib import Path

from benchmarks.harness import IMPORT_CLICK, LEARNER, Bench, Work
from learner.authorship import lines
from learner.record import anchors

SIZES = (10_000, 100_000)
EVENTS_PER_FILE = 100
FUNCTIONS = 10
FORMATS = ("md", "csv", "json", "anki", "notion")


def measure(bench: Bench) -> None:
    small, large = (_works(bench, events) for events in SIZES)
    empty = Work([LEARNER, "status"], large["status"].cwd)
    for name in ("report", *(f"export {name}" for name in FORMATS)):
        times = bench.time({"small": small[name], "large": large[name]}, rounds=1)
        label = f"{name}, {SIZES[1]:,} / {SIZES[0]:,} events"
        bench.report_ratio(label, times["large"], times["small"], at_most=12)
        bench.report(f"{name}, peak memory", bench.peak_megabytes(large[name]), "MB", at_most=300)

    def edit() -> None:
        with (empty.cwd / "module_0.py").open("a") as file:
            file.write("\n")

    warm, click = large["status"], Work(IMPORT_CLICK, empty.cwd)
    times = bench.time({"click": click, "empty": empty, "warm": warm})
    label = f"status, ledger of {SIZES[1] // EVENTS_PER_FILE:,} files"
    bench.report_ratio(f"{label} / import click", times["warm"], times["click"], at_most=1.5)
    bench.report_ratio(f"{label} / no record", times["warm"], times["empty"], at_most=2)
    times = bench.time({"empty": empty, "edited": Work(**vars(warm) | {"before": edit})}, rounds=7)
    label = "status, first after an edit / no record"
    bench.report_ratio(label, times["edited"], times["empty"], at_most=2)


def _works(bench: Bench, events: int) -> dict[str, Work]:
    repo, folder = bench.home / f"report-{events}", bench.folder / f"report-{events}"
    bench.run("git", "init", "-q", str(repo))
    _write_history(repo, folder / "learner", events)

    def work(*arguments: str, says: bytes = b"Wrote") -> Work:
        env = {"CLAUDE_CONFIG_DIR": str(folder)}
        return Work([LEARNER, *arguments], repo, env=env, check=lambda out: says in out)

    out = str(folder / "out")
    return {
        "report": work("report", says=b"Most worth a question"),
        "status": work("status", says=b"% of the AI's"),
        **{f"export {name}": work("export", "--format", name, "-o", out) for name in FORMATS},
    }


def _write_history(repo: Path, data: Path, events: int) -> None:
    """Claude wrote every file, of 100 lines each, and every function was asked about five times."""
    ledger, places, logged, cards, rows = [], [], [], [], []
    for number in range(events // EVENTS_PER_FILE):
        file, text = f"module_{number}.py", ""
        for name in (f"total_{number}_{n}" for n in range(FUNCTIONS)):
            code = f"def {name}(x):\n" + "".join(f"    {name}_{n} = x\n" for n in range(9))
            mark = anchors.fingerprint(code.encode())
            places.append({"file": file, "line": 1, "function": name, "fingerprint": mark})
            text += code
        (repo / file).write_text(text)
        added = [lines.fingerprint(line.replace(" ", "").encode()) for line in text.splitlines()]
        ledger.append({"v": 1, "file": file, "added": added, "removed": []})
    for number in range(events // 2):
        moment = time.gmtime(time.time() - (events // 2 - number) * 3000)
        head = {"v": 1, "id": f"q_{number}", "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)}
        anchor, theme = places[number % len(places)], f"Theme {number % 60}"
        verdict = "ok" if number % 3 else "revisit"
        asked = {"repo": repo.name, "root": str(repo), "style": "code", "domain": "Code"}
        asked |= {"files": [anchor["file"]], "prompt": f"What if the list is empty, case {number}?"}
        closed = {"concept": f"the sum in {anchor['function']}", "expected": "It returns zero."}
        logged.append(head | {"type": "question.asked", **asked})
        logged.append(head | {"type": "question.answered", "verdict": verdict, "theme": theme})
        cards.append(head | {"type": "card.opened", "kind": "quiz", "anchor": anchor})
        cards.append(head | {"type": "card.closed", **closed})
        rows.append(f"| {head['ts'][:10]} | {repo.name} | Code | code | {verdict} | | {theme} |\n")
    (data / "ledger").mkdir(parents=True)
    ledger_name = f"ledger/{lines.fingerprint(bytes(repo.resolve()))}.jsonl"
    for name, entries in (("events.jsonl", logged), ("cards.jsonl", cards), (ledger_name, ledger)):
        (data / name).write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    (data / "recap.md").write_text("## Session history\n" + "".join(rows))
