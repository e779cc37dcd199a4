"""The merge of a pull, through a folder so that no network is timed, at two sizes of record."""

from __future__ import annotations

import json
import shutil
import time
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

SMALL, LARGE = 10_000, 100_000
# Ten times the work, and a fifth more for noise.
LINEAR = 12
MEGABYTES = 300
# The share of the answers that the pulling machine holds, and the share that the remote does.
CASES = {"into an empty home": ((0, 0), (0, 1)), "of two long records": ((0, 0.9), (0.1, 1))}


def measure(bench: Bench) -> None:
    for number, (case, shares) in enumerate(CASES.items()):
        works = {
            str(events): _pull(bench, bench.folder / f"sync-{number}-{events}", events, *shares)
            for events in (SMALL, LARGE)
        }
        times = bench.time(works, rounds=3)
        label = f"merge {case}, {LARGE:,} / {SMALL:,} events"
        bench.report_ratio(label, times[str(LARGE)], times[str(SMALL)], at_most=LINEAR)
        peak = bench.peak_megabytes(works[str(LARGE)])
        bench.report(f"merge {case}, {LARGE:,} events, memory", peak, "MB", at_most=MEGABYTES)


def _pull(
    bench: Bench, folder: Path, events: int, ours: tuple[float, float], theirs: tuple[float, float]
) -> Work:
    drive, start, home, other = (folder / name for name in ("drive", "start", "home", "other"))
    drive.mkdir(parents=True)
    here, there = (range(*(int(events / 2 * end) for end in share)) for share in (ours, theirs))
    _write_record(start / "learner", here)
    _write_record(other / "learner", there)
    for step in (["use", str(drive)], ["push", "--yes", "--cards"]):
        bench.run("env", f"CLAUDE_CONFIG_DIR={other}", LEARNER, "sync", *step)

    def rewind() -> None:
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(start, home)

    def merged_all(output: bytes) -> bool:
        changes, new = json.loads(output)["changes"], len(set(there) - set(here))
        return bool((changes["events"], changes["history_rows"]) == (2 * new, new))

    command = [LEARNER, "sync", "pull", str(drive), "--json"]
    env = {"CLAUDE_CONFIG_DIR": str(home)}
    return Work(command, folder, env=env, before=rewind, check=merged_all)


def _write_record(folder: Path, answers: range) -> None:
    """Each answer has two events, two card lines and a row, and one in a hundred a weak spot."""
    folder.mkdir(parents=True)
    events, cards, rows, spots = [], [], [], []
    for number in answers:
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_600_000_000 + number * 3000))
        head = {"v": 1, "id": f"q_20260302T091500Z_{number:08x}", "ts": stamp}
        concept, theme = f"concept {number}", f"Theme {number % 60}"
        anchor = {"file": f"src/module_{number % 500}.py", "line": 12}
        facts = {"repo": "shop", "style": "code", "domain": "Code"}
        asked = {"session": "s", "root": "/srv/shop", "mode": "granular", "level": "C"}
        asked |= {"files": [anchor["file"]], "prompt": f"What if the list is empty, in {concept}?"}
        events.append(head | {"type": "question.asked", **facts, **asked, "anchor": anchor})
        events.append(
            head | {"type": "question.answered", **facts, "verdict": "ok", "theme": theme}
        )
        cards.append(head | {"type": "card.opened", "kind": "quiz", "anchor": anchor})
        cards.append(head | {"type": "card.closed", "concept": concept, "expected": "Zero."})
        rows.append(f"| {stamp[:10]} | shop | Code | code | ✅ ok | {concept} | {theme} |\n")
        if number % 100 == 0:
            spots.append(f"- [Code][shop] {concept} — seen: {stamp[:10]}\n")
    if not answers:
        return
    for name, lines in (("events.jsonl", events), ("cards.jsonl", cards)):
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "memory.md").write_text("".join(spots))
    themes = "".join(f"- Theme {number}\n" for number in range(60))
    header = "| Date | Repo | Domain | Style | Verdict | Note | Theme |\n" + "|---" * 7 + "|\n"
    (folder / "recap.md").write_text(
        f"## Mastered\n### Code\n{themes}## Session history\n{header}{''.join(rows)}"
    )
