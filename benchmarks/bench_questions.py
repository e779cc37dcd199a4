"""A Stop that asks a question, and `ready` on a large branch."""

from __future__ import annotations

import itertools
import json
import os
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

# Another build to compare the Stop with, such as an earlier release.
OTHER = os.environ.get("LEARNER_BENCH_OTHER")
_LIMITS = itertools.count(10)


def module(name: str, limit: int) -> str:
    return "".join(
        f'def {name}_{n}(items, rate):\n    """Sum the items."""\n    total = 0\n'
        f"    for item in items:\n        if item.price > {limit if n < 2 else 9}:\n"
        f'            total += item.price * rate  # with tax\n    return f"{{total}} in all"\n\n\n'
        for n in range(25)
    )


def measure(bench: Bench) -> None:
    repo = bench.folder / "shop"
    bench.run("git", "init", "-qb", "main", str(repo))
    for limit, branch in ((1, "main"), (2, "work")):
        bench.run("git", "checkout", "-qB", branch, cwd=repo)
        for number in range(200):
            (repo / f"m{number}.py").write_text(module(f"f{number}", limit))
        bench.run("git", "add", "-A", cwd=repo)
        bench.run("git", "commit", "-qm", branch, cwd=repo)
    bench.run(LEARNER, "config", "level=C", "questionGapMinutes=0", "dailyQuestions=1000")
    works = {
        "ready": Work([LEARNER, "ready"], repo, exit_codes=(1,), check=lambda out: b"400" in out),
        "brief": Work([LEARNER, "quiz", "brief", "--base", "main"], repo),
    }
    times = bench.time(works, rounds=3)
    bench.report_ratio("ready ÷ quiz brief, 200 files", times["ready"], times["brief"], at_most=3)

    works = {"asks": _asking(bench, repo, LEARNER), "silent": _stop(repo, LEARNER, "idle")}
    works["unprepared"] = _asking(bench, repo, LEARNER, in_time=False)
    times = bench.time(works | ({"other": _asking(bench, repo, OTHER)} if OTHER else {}))
    bench.report_ratio("a Stop that asks ÷ one that does not", times["asks"], times["silent"])
    bench.report_ratio("  if it must weigh the edits itself", times["unprepared"], times["silent"])
    if OTHER:
        bench.report_ratio(
            "a Stop that asks ÷ the other build's", times["asks"], times["other"], at_most=2
        )


def _stop(repo: Path, learner: str, session: str) -> Work:
    payload = {"session_id": session, "cwd": str(repo)}
    # Two builds must not take each other's files for their own.
    own = {"XDG_CACHE_HOME": f"{repo.parent}/cache-{learner == LEARNER}"}
    return Work([learner, "hook", "Stop"], repo, json.dumps(payload).encode(), own)


def _asking(bench: Bench, repo: Path, learner: str, *, in_time: bool = True) -> Work:
    """A Stop after three files of 225 lines were edited.

    `in_time`, their hooks have ended in the background, as they do while an agent writes its reply.
    """
    stop = _stop(repo, learner, f"asks-{learner == LEARNER}-{in_time}")
    how = {"LEARNER_IN_BACKGROUND": "1"} if in_time else {}

    def edit() -> None:
        limit = next(_LIMITS)
        for number in range(3):
            path, content = repo / f"m{number}.py", module(f"f{number}", limit)
            response = {"content": content, "originalFile": path.read_text()}
            path.write_text(content)
            call = {"tool_name": "Write", "tool_input": {"file_path": str(path)}}
            payload = json.loads(stop.stdin) | call | {"tool_response": response}
            hook = [learner, "hook", "PostToolUse"]
            bench.perform(Work(hook, repo, json.dumps(payload).encode(), {**stop.env, **how}))

    bench.perform(replace(stop, command=[learner, "hook", "SessionStart"]))
    stop.before, stop.check = edit, lambda out: b"a question on" in out
    return stop
