"""Starts drills and checks fills in real projects, beside one run of each project's whole suite.

    scripts/bench practice CLONE...

Install each clone's dependencies and build its tests first. Fills are cut in the clone itself, and
restored. The exercises are written to `build/practice/`, for someone to judge.
"""

from __future__ import annotations

import difflib
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import LEARNER, ROOT, Bench
from learner.project import testrun

DRILLS, FILLS, CHECKED_FILLS = 3, 5, 3
SLOW_SUITE_SECONDS = 20
MOST_MEGABYTES = {"hono": 50}
SAMPLES = ROOT / "build/practice"
_LINES_AROUND = 25
# The home is a throwaway one, so the toolchains must be told where their packages are.
_TOOL_HOMES = {
    "CARGO_HOME": ".cargo",
    "RUSTUP_HOME": ".rustup",
    "PYENV_ROOT": ".pyenv",
    "GOPATH": "go",
    "GOCACHE": ".cache/go-build",
}


class Timed(NamedTuple):
    ok: bool
    output: str
    seconds: float
    processor: float

    @property
    def json(self) -> dict[str, Any]:
        return dict(json.loads(self.output))


class Project:
    def __init__(self, bench: Bench, root: Path) -> None:
        self.bench, self.root = bench, root
        homes = {name: str(Path.home() / folder) for name, folder in _TOOL_HOMES.items()}
        self.env = homes | dict(os.environ) | bench.env | {"PATH": os.environ["PATH"]}
        self.samples: list[str] = []

    def run(self, *command: str, **variables: str) -> Timed:
        # An empty cache makes every run a first one.
        cache = tempfile.mkdtemp(dir=self.bench.folder)
        env = self.env | {"XDG_CACHE_HOME": cache} | variables
        started, used = time.perf_counter(), _processor_seconds()
        done = subprocess.run(
            command, cwd=self.root, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
        times = time.perf_counter() - started, _processor_seconds() - used
        return Timed(done.returncode == 0, done.stdout.decode(errors="replace"), *times)

    def suite(self) -> Timed:
        command = testrun.detect(str(self.root)) or "false"
        # Go would answer from its cache of results.
        uncached = f"{self.env.get('GOFLAGS', '')} -count=1"
        run = self.run("sh", "-c", command, CI="1", GOFLAGS=uncached)
        self._say(run, f"{command} {'passes' if run.ok else 'fails'}")
        return run

    def drill(self) -> tuple[Timed, float]:
        """The start, and the megabytes that the drill then takes."""
        run = self.run(LEARNER, "drill", "start", "--json")
        if not run.ok:
            self._say(run, f"no drill: {run.json['error']}")
            return run, 0
        folder = Path(run.json["folder"])
        size = int(self.bench.run("du", "-sk", str(folder.parent)).split()[0]) / 1024
        bug = self.run(LEARNER, "drill", "reveal", "--json").json
        sides = ((top / bug["file"]).read_text().splitlines() for top in (self.root, folder))
        diff = difflib.unified_diff(*sides, "right", "buggy", n=_LINES_AROUND, lineterm="")
        self._keep("Bug", bug, "\n".join(diff), "The tests say:", run.json["output"][:2000])
        self._say(run, f"drill, seed {bug['seed']}: {bug['kind']} in {bug['function']}")
        self.run(LEARNER, "drill", "clean", "--yes")
        return run, size

    def fill(self, *, check: bool) -> Timed | None:
        """The check of a right answer, which is the slowest, since the control follows it."""
        cut = self.run(LEARNER, "fill", "cut", "--json")
        if not cut.ok:
            self._say(cut, f"no fill: {cut.json['error']}")
            return None
        exercise, run = cut.json, None
        path, lines = Path(exercise["path"]), [hole["line"] for hole in exercise["holes"]]
        snapshot = self.bench.claude_dir / "learner/exercises/open" / exercise["id"]
        original = (snapshot / "original").read_bytes()
        try:
            text = path.read_text().splitlines()
            hint = self.run(LEARNER, "fill", "hint", "--json").json["hint"]
            shown = text[max(0, lines[0] - 2 * _LINES_AROUND) : lines[-1] + _LINES_AROUND]
            diff = difflib.unified_diff(text, original.decode().splitlines(), n=0)
            answers = "\n".join(line[1:] for line in list(diff)[2:] if line[0] == "+")
            self._keep("Fill", exercise, "\n".join(shown), f"Hint: {hint}\n\nRemoved:", answers)
            if check:
                path.write_bytes(original)
                run = self.run(LEARNER, "fill", "check", "--json")
                result = run.json.get("tests") or run.json["error"]
                self._say(run, f"fill in {exercise['function']}: {result}")
        finally:
            self.run(LEARNER, "fill", "restore", exercise["id"], "--force")
        return run

    def _keep(self, kind: str, place: dict[str, Any], code: str, said: str, more: str) -> None:
        title = f"{self.root.name}-{len(self.samples) + 1}: {place['function']} in {place['file']}"
        self.samples.append(
            f"## {kind} {title}\n\n````\n{code}\n````\n\n{said}\n\n````\n{more}\n````\n"
        )
        SAMPLES.mkdir(parents=True, exist_ok=True)
        (SAMPLES / f"{self.root.name}.md").write_text("\n".join(self.samples))

    def _say(self, run: Timed, text: str) -> None:
        times = f"{run.seconds:6.1f} s, {run.processor:6.1f} s of processor"
        print(f"  {self.root.name:<16}{times}  {text}", flush=True)


def measure(bench: Bench) -> None:
    if not bench.repositories:
        print("Name some projects, with their tests built: scripts/bench practice CLONE...")
        return
    working, results = 0, []
    for root in bench.repositories:
        project = Project(bench, root)
        suite = project.suite()
        starts, sizes = zip(*(project.drill() for _ in range(DRILLS)), strict=True)
        checks = list(filter(None, (project.fill(check=n < CHECKED_FILLS) for n in range(FILLS))))
        results += [check.json.get("tests") for check in checks]
        working += all(start.ok for start in starts)
        _compare(bench, f"{root.name}: drill start", list(starts), suite, 1)
        _compare(bench, f"{root.name}: fill check", checks, suite, 0.3)
        most = MOST_MEGABYTES.get(root.name)
        bench.report(f"{root.name}: disk for a drill", max(sizes), "MB", at_most=most)
    share = 100 * working / len(bench.repositories)
    bench.report("projects where every drill started", share, "%", at_least=90)
    bench.report("checks that end as unproven", results.count("unproven"), f"of {len(results)}")


def _compare(bench: Bench, label: str, runs: list[Timed], suite: Timed, target: float) -> None:
    if not runs:
        return
    ratios = [run.seconds / suite.seconds for run in runs]
    work = statistics.median(run.processor for run in runs) / suite.processor
    bench.report(
        f"{label} / whole suite",
        statistics.median(ratios),
        at_most=target if suite.seconds > SLOW_SUITE_SECONDS else None,
        detail=f"slowest {max(ratios):.2f}; in processor time {work:.2f}",
    )


def _processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
