"""The commit gate in a very large repository with one hole, against `git status`."""

from __future__ import annotations

from benchmarks import hooks
from benchmarks.bench_stop import make_tree
from benchmarks.harness import Bench, Work

FILES = 200_000
COMMANDS = ("git commit -am Work", "git add -A && git commit -m Work", "git commit -m Work")


def measure(bench: Bench) -> None:
    hooks.install(bench)
    tree = make_tree(bench, "huge", FILES, 60)
    (tree / "d0/e0/f1.js").write_text("// LEARNER-TODO\n")
    status = Work(["git", "status", "--porcelain"], tree)
    for state, commands in (("unstaged", COMMANDS[:2]), ("staged", COMMANDS)):
        gates = {
            command: hooks.hook(
                bench,
                "PreToolUse",
                tree,
                check=lambda output: b"deny" in output and b"d0/e0/f1.js" in output,
                tool_name="Bash",
                tool_input={"command": command},
            )
            for command in commands
        }
        times = bench.time({**gates, "status": status}, rounds=7)
        print(f"{FILES:,} files, the hole {state}")
        for command in commands:
            label = f"  {command} ÷ git status"
            bench.report_ratio(label, times[command], times["status"], at_most=2)
        bench.run("git", "add", "d0/e0/f1.js", cwd=tree)
    hooks.assert_no_failures(bench)
