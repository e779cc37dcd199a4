"""Proving ten exercises in the real code, against one run of the project's whole suite.

`scripts/bench real_code CLONE...` measures those projects, whose dependencies must be installed.
Each run is long, so it is made once, and processor time is reported beside the clock's.
"""

import json
import os
import shutil
import time
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work
from learner.project import testrun

COUNT, MODULES = 10, 40
FOLDER = "learn-bench"
SOURCE = """def rest_{n}(paid, price):
    if paid < price:
        return 0
    change = paid - price
    return change + {n}
"""
TESTS = """import time, unittest
from shop.cart_{n} import rest_{n}

class T(unittest.TestCase):
    def test_rest(self):
        until = time.process_time() + 0.55
        while time.process_time() < until:
            pass
        self.assertEqual([rest_{n}(10, 3), rest_{n}(1, 3), rest_{n}(3, 3)], [7 + {n}, 0, {n}])
"""


def measure(bench: Bench) -> None:
    # So that the suite and Learner find the same toolchains.
    bench.env["PATH"] = os.environ["PATH"]
    for repo in bench.repositories or [generated(bench)]:
        (repo / FOLDER).mkdir()
        try:
            compare(bench, repo)
        finally:
            shutil.rmtree(repo / FOLDER)


def compare(bench: Bench, repo: Path) -> None:
    def course(*words: str) -> list[str]:
        return [LEARNER, "course", *words, "--learn-dir", FOLDER]

    bench.run(*course("init", "--defaults"), cwd=repo)
    suggest = course("suggest", "--json", "--count", str(COUNT), "--seconds", "3600")
    found = json.loads(bench.run(*suggest, cwd=repo))["exercises"]
    assert len(found) == COUNT, found
    words = {"title": "T", "goal": "G", "exercise_type": "create", "task_description": "D"}
    specs = [words | each | {"number": number} for number, each in enumerate(found, 1)]
    (repo / FOLDER / "specs.json").write_text(json.dumps({"exercises": specs}))
    (repo / FOLDER / "internals/exercise-plan.md").write_text(
        "".join(
            f'## Exercise {n}\n\n```yaml\nexercise: {n}\nsection: "1.1"\ntype: create\n'
            f"emission: project\nslot: exercise-{n}\nstatus: planned\n```\n\n"
            for n in range(1, COUNT + 1)
        )
    )
    bench.run(*course("scaffold", f"{FOLDER}/specs.json"), cwd=repo)
    whole = testrun.detect(str(repo)) or ""
    print(f"{repo.name}: {whole}")
    suite = timed(bench, Work(["sh", "-c", whole], repo, env={"CI": "1"}, exit_codes=(0, 1)))
    validate = course("validate")
    prove = timed(bench, Work(validate, repo, check=lambda out: out.count(b"proven  ") == COUNT))
    again = timed(bench, Work(validate, repo, check=lambda out: out.count(b"unchanged") == COUNT))
    for clock in suite:
        label = f"{repo.name}, {clock}:"
        bench.report_ratio(f"{label} prove 10 / the suite", prove[clock], suite[clock], at_most=3)
        bench.report_ratio(f"{label} again / proving", again[clock], prove[clock], at_most=0.1)


def timed(bench: Bench, work: Work) -> dict[str, float]:
    def now() -> dict[str, float]:
        spent = os.times()
        return {"clock": time.monotonic(), "processor": spent.children_user + spent.children_system}

    before = now()
    bench.perform(work)
    return {clock: 1000 * (after - before[clock]) for clock, after in now().items()}


def generated(bench: Bench) -> Path:
    repo = bench.home / "generated"
    for folder, name, text in (("shop", "cart", SOURCE), ("tests", "test_cart", TESTS)):
        (repo / folder).mkdir(parents=True)
        (repo / folder / "__init__.py").touch()
        for n in range(1, MODULES + 1):
            (repo / folder / f"{name}_{n}.py").write_text(text.format(n=n))
    for command in ("init -q", "add .", "commit -qm Start"):
        bench.run("git", *command.split(), cwd=repo)
    return repo
