"""The Stop hook, against the three git commands that its rule describes and `git status`."""

from __future__ import annotations

import os
import random
import shutil
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import hooks
from benchmarks.harness import Bench, Work

BASELINE = (
    'git grep --untracked -lF -e "// LEARNER-TODO"; git grep -lF -e "// LEARNER-TODO" HEAD; '
    "git ls-tree -r HEAD"
)
MOST_MEGABYTES = 60
_WORDS = [f"{stem}{number}" for stem in ("total", "item", "row", "price") for number in range(500)]


def measure(bench: Bench) -> None:
    hooks.install(bench)
    small = make_tree(bench, "small", 300, 4000)
    compare(bench, "300 files", small, rounds=61)
    large = make_tree(bench, "large", 10_000, 13_000)
    compare(bench, "10,000 files, 130 MB", large, of_status=1.45, rounds=31)
    compare(bench, "30,000 small files", make_tree(bench, "many", 30_000, 300))

    write_files(small / "new", 5000, 1000)
    compare(bench, "5,000 untracked files", small, first_faster=1, rounds=31)
    bench.run("git", "clean", "-fdq", cwd=small)
    megabyte = source(random.Random(0), 2**20)
    with open(small / "dump.sql", "wb") as dump:
        dump.writelines(megabyte for _ in range(1024))
    compare(bench, "one untracked file of 1 GB", small, rounds=5)
    hooks.assert_no_failures(bench)


def compare(
    bench: Bench,
    label: str,
    tree: Path,
    first_faster: float | None = None,
    of_status: float | None = None,
    rounds: int = 15,
) -> None:
    os.sync()
    time.sleep(2.1)
    stop = hooks.hook(bench, "Stop", tree, background_tasks=[])
    stop.before = lambda: change_a_file(tree)
    # The first Stop in a repository has no survey to build on.
    cache = bench.folder / "cache-of-first"
    first = hooks.hook(bench, "Stop", tree, background_tasks=[])
    first.env = {**first.env, "XDG_CACHE_HOME": str(cache)}
    first.before = lambda: shutil.rmtree(cache / "learner/surveys", ignore_errors=True)
    git = {
        "baseline": Work(["/bin/sh", "-c", BASELINE], tree),
        "status": Work(["git", "status", "--porcelain"], tree),
    }
    times = bench.time({"stop": stop, "first": first, **git}, rounds)
    print(label)
    report_speed(bench, "Stop", times["baseline"], times["stop"])
    bench.report_ratio("  Stop ÷ git status", times["stop"], times["status"], at_most=of_status)
    report_speed(
        bench, "the repository's first Stop", times["baseline"], times["first"], first_faster
    )

    committed = replace(stop, before=lambda: commit(bench, tree))
    times = bench.time({"stop": committed, "baseline": git["baseline"]}, rounds)
    report_speed(bench, "Stop after a commit", times["baseline"], times["stop"])
    most = max(map(bench.peak_megabytes, (first, stop, committed)))
    bench.report("  memory", most, "MB", at_most=MOST_MEGABYTES)

    hole = tree / "hole.js"
    hole.write_text("// LEARNER-TODO\n")
    bench.perform(hooks.hook(bench, "Stop", tree, check=lambda output: b"hole.js" in output))
    hole.unlink()
    shutil.rmtree(bench.claude_dir / "learner/sessions")


def report_speed(
    bench: Bench, title: str, baseline: float, ours: float, faster: float | None = None
) -> None:
    detail = f"{baseline:.1f} / {ours:.1f} ms"
    bench.report(f"  baseline ÷ {title}", baseline / ours, at_least=faster, detail=detail)


def commit(bench: Bench, tree: Path) -> None:
    change_a_file(tree)
    bench.run("git", "-c", "gc.auto=0", "commit", "-qm", "Again", "d0/e0/f0.js", cwd=tree)
    change_a_file(tree)


def change_a_file(tree: Path) -> None:
    with open(tree / "d0/e0/f0.js", "ab") as file:
        file.write(b"again()\n")


def make_tree(bench: Bench, name: str, count: int, size: int) -> Path:
    """A packed repository with five files changed."""
    tree = bench.home / name
    written = write_files(tree, count, size)
    # Git reads any file that is as new as its index, which a real checkout soon grows out of.
    time.sleep(1.1)
    bench.run("git", "init", "-q", cwd=tree)
    bench.run("git", "-c", "core.bigFileThreshold=1", "add", "-A", cwd=tree)
    bench.run("git", "-c", "gc.auto=0", "commit", "-qm", "Start", cwd=tree)
    for path in written[:: count // 5]:
        path.write_bytes(path.read_bytes() + b"changed()\n")
    return tree


def write_files(folder: Path, count: int, size: int) -> list[Path]:
    chooser = random.Random(count)
    text = source(chooser, 4 * 2**20)
    paths = [folder / f"d{n // 400}/e{n // 20 % 20}/f{n}.js" for n in range(count)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        start = chooser.randrange(len(text) - size)
        path.write_bytes(text[start : start + size])
    return paths


def source(chooser: random.Random, size: int) -> bytes:
    line = "    const {} = {}({}, {}); // {}\n"
    lines = (line.format(*chooser.choices(_WORDS, k=5)) for _ in range(size // 40))
    return "".join(lines).encode()[:size]
