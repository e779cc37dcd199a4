"""What the watcher costs while nothing changes, and the hooks with the coach on against off."""

from __future__ import annotations

import json
import os
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import hooks
from benchmarks.bench_hooks import turn_of
from benchmarks.bench_stop import make_tree
from benchmarks.harness import LEARNER, Bench

ROUNDS = 41
WATCH_SECONDS = 65


def measure(bench: Bench) -> None:
    hooks.install(bench)
    compare_hooks(bench)
    tree = make_tree(bench, "large", 10_000, 1000)
    bench.run(LEARNER, "coach", "on", cwd=tree)
    bench.report("watcher, 10,000 files, share of a core", watch(bench, tree), "%", at_most=1)
    hooks.assert_no_failures(bench)


def compare_hooks(bench: Bench) -> None:
    plain, coached = (make_tree(bench, name, 300, 4000) for name in ("plain", "coached"))
    for tree, switch in ((plain, "off"), (coached, "on")):
        bench.run(LEARNER, "coach", switch, cwd=tree)
    off = turn_of(bench, plain)
    on = {
        name: replace(work, cwd=coached, stdin=work.stdin.replace(b"/plain", b"/coached"))
        for name, work in off.items()
    }
    for work in on.values():
        work.env = {**work.env, "CLAUDE_PROJECT_DIR": str(coached)}
    on["SessionStart"].check = lambda said: b"coach is on" in said
    for name in ("PreToolUse, Edit", "PreToolUse, Edit, checked"):
        on[name].check = lambda said: b"deny" in said
    # Both sides share a session, so from here on a prompt starts Learner on both.
    bench.perform(on["Stop"])
    # With a watcher running, every prompt checks on it.
    with subprocess.Popen([LEARNER, "coach", "watch"], cwd=coached, env=bench.env) as watcher:
        try:
            while not _is_watched(bench, coached):
                time.sleep(0.1)
            times = bench.time(off | {f"{name}, on": work for name, work in on.items()}, ROUNDS)
        finally:
            watcher.kill()
    for name in off:
        bench.report_ratio(
            f"{name}, coach on ÷ off", times[f"{name}, on"], times[name], at_most=1.25
        )


def watch(bench: Bench, tree: Path) -> float:
    """The CPU time of a whole run, with its start and its git commands, as a percentage."""
    command = [LEARNER, "coach", "watch"]
    with subprocess.Popen(command, cwd=tree, env=bench.env, stdout=subprocess.DEVNULL) as watcher:
        time.sleep(WATCH_SECONDS)
        watcher.terminate()
        _, status, usage = os.wait4(watcher.pid, 0)
    if not os.WIFSIGNALED(status):
        raise RuntimeError("The watcher ended early.")
    return 100 * (usage.ru_utime + usage.ru_stime) / WATCH_SECONDS


def _is_watched(bench: Bench, tree: Path) -> bool:
    return bool(json.loads(bench.run(LEARNER, "coach", "--json", cwd=tree))["coach"]["watching"])
