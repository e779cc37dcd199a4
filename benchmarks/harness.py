"""Times whole processes in turn, so that a busy moment slows all of them alike."""

from __future__ import annotations

import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEARNER = str(ROOT / "dist/learner")
# The same interpreter that is frozen into the executable, with the same version of click.
BARE_PYTHON = [str(ROOT / ".venv/bin/python"), "-I", "-S", "-c", "pass"]
IMPORT_CLICK = [str(ROOT / ".venv/bin/python"), "-c", "import click"]


@dataclass
class Work:
    """One process to time. `before` runs untimed, and `check` sees the output of every run."""

    command: Sequence[str]
    cwd: Path
    stdin: bytes = b""
    env: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] = lambda: None
    check: Callable[[bytes], bool] = lambda output: True
    exit_codes: tuple[int, ...] = (0,)


class Bench:
    """A throwaway home, a stopwatch and the table of results."""

    def __init__(self, folder: Path, repositories: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.repositories = repositories
        self.home = folder / "home"
        self.claude_dir = self.home / ".claude"
        self.claude_dir.mkdir(parents=True)
        self.missed: list[str] = []
        self.env = {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.claude_dir),
            "PATH": f"{ROOT / 'dist'}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "bench",
            "GIT_AUTHOR_EMAIL": "bench@example.invalid",
            "GIT_COMMITTER_NAME": "bench",
            "GIT_COMMITTER_EMAIL": "bench@example.invalid",
        }

    def run(self, *command: str, cwd: Path | None = None, stdin: bytes = b"") -> bytes:
        """Run a step of the set-up, untimed."""
        return self.perform(Work(command, cwd or self.home, stdin))

    def perform(self, work: Work) -> bytes:
        return self._once(work)[1]

    def time(self, works: Mapping[str, Work], rounds: int = 21) -> dict[str, float]:
        """The median milliseconds of each work, after one round that warms the caches."""
        samples: dict[str, list[float]] = {name: [] for name in works}
        order = list(works)
        shuffler = random.Random(0)
        for _ in range(rounds + 1):
            shuffler.shuffle(order)
            for name in order:
                samples[name].append(self._once(works[name])[0])
        return {name: statistics.median(times[1:]) for name, times in samples.items()}

    def peak_megabytes(self, work: Work) -> float:
        """The most memory that the work, or any one process that it started, held."""
        # A child of this large process would start with its peak, so a small one stands between.
        report = self.folder / "peak"
        measured = ["/usr/bin/time", "-q", "-f", "%M", "-o", str(report), *work.command]
        self._once(Work(**{**vars(work), "command": measured}))
        return int(report.read_text().split()[-1]) / 1024

    def report(
        self,
        label: str,
        value: float,
        unit: str = "×",
        *,
        at_most: float | None = None,
        at_least: float | None = None,
        detail: str = "",
    ) -> None:
        verdict = ""
        if at_most is not None or at_least is not None:
            met = value <= at_most if at_most is not None else value >= (at_least or 0)
            target = f"≤ {at_most:g}" if at_most is not None else f"≥ {at_least:g}"
            verdict = f"{'met' if met else 'MISSED'} ({target})"
            if not met:
                self.missed.append(label)
        print(f"{label:<58}{value:>8.2f} {unit:<3}{verdict:<16}{detail}", flush=True)

    def report_ratio(
        self, label: str, ours: float, theirs: float, *, at_most: float | None = None
    ) -> None:
        self.report(label, ours / theirs, at_most=at_most, detail=f"{ours:.1f} / {theirs:.1f} ms")

    def _once(self, work: Work) -> tuple[float, bytes]:
        work.before()
        started = time.perf_counter()
        # No timeout: waiting with one polls, and the sleeps would be counted.
        done = subprocess.run(
            work.command,
            cwd=work.cwd,
            env={**self.env, **work.env},
            input=work.stdin,
            capture_output=True,
        )
        elapsed = (time.perf_counter() - started) * 1000
        if done.returncode not in work.exit_codes or not work.check(done.stdout):
            said = os.fsdecode((done.stdout + done.stderr)[-2000:])
            raise RuntimeError(f"{work.command} did not do its work ({done.returncode}): {said}")
        return elapsed, done.stdout
