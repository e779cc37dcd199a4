"""Proving a course against nbconvert merely running it, and how reconcile grows."""

import json
import shutil
from pathlib import Path

from benchmarks.harness import LEARNER, ROOT, Bench, Work

PYTHON = str(ROOT / ".venv/bin/python")
EXAMPLE = ROOT / "examples/shelf"
VALIDATE = [LEARNER, "course", "validate", "--python", PYTHON]


def measure(bench: Bench) -> None:
    repos = {size: build(bench, size) for size in (10, 50, 100)}
    notebooks = sorted(map(str, repos[10].glob("learn/notebooks/*.ipynb")))
    # One command for all ten is nbconvert at its quickest: it starts Python only once.
    nbconvert = [str(ROOT / ".venv/bin/jupyter"), "nbconvert", "--execute", "--allow-errors"]
    nbconvert += ["--to", "notebook", "--output-dir", str(bench.folder / "executed"), *notebooks]
    path = {"PYTHONPATH": str(repos[10] / "src"), "PATH": f"{ROOT}/.venv/bin:{bench.env['PATH']}"}
    times = bench.time(
        {
            "nbconvert": Work(nbconvert, repos[10], env=path),
            "prove": Work(
                [*VALIDATE, "--force"], repos[10], check=lambda out: out.count(b"proven  ") == 10
            ),
            "again": Work(VALIDATE, repos[10], check=lambda out: out.count(b"unchanged") == 10),
        },
        rounds=3,
    )
    bench.report_ratio(
        "prove 10 notebooks / nbconvert runs them once",
        times["prove"],
        times["nbconvert"],
        at_most=1,
    )
    bench.report_ratio(
        "revalidate unchanged / nbconvert", times["again"], times["nbconvert"], at_most=0.1
    )
    bench.report_ratio("revalidate unchanged / proving them", times["again"], times["prove"])

    reconcile = [LEARNER, "course", "reconcile"]
    times = bench.time(
        {str(size): Work(reconcile, repo) for size, repo in repos.items()}, rounds=21
    )
    bench.report_ratio("reconcile 100 exercises / 10", times["100"], times["10"], at_most=10)
    # Start-up hides a curve in the ratio above, and cancels out of this one.
    late, early = (times["100"] - times["50"]) / 50, (times["50"] - times["10"]) / 40
    bench.report_ratio("reconcile, one more exercise: 50-100 / 10-50", late, early, at_most=1.5)


def build(bench: Bench, size: int) -> Path:
    """A finished course on the example project, with its three exercises over and over."""
    repo = bench.home / f"course-{size}"
    shutil.copytree(EXAMPLE, repo, ignore=shutil.ignore_patterns("learn"))
    bench.run("git", "init", "-q", cwd=repo)
    bench.run(LEARNER, "course", "init", "--env-manager", "uv", "--depth", "light", cwd=repo)
    models = json.loads((EXAMPLE / "learn/internals/exercises.json").read_text())["exercises"]
    numbers = range(1, size + 1)
    specs = [models[number % len(models)] | {"number": number} for number in numbers]
    (repo / "specs.json").write_text(json.dumps({"exercises": specs}))
    (repo / "learn/curriculum.md").write_text(
        "".join(
            f"### Section 1.{n}: Loans\n\n<!-- step:1.{n}:read -->\n"
            f"- [ ] Read [loans.py:25-34](src/shelf/loans.py)\n\n"
            f"<!-- step:1.{n}:exercise-{n} -->\n- [ ] Exercise {n} — pending\n\n"
            for n in numbers
        )
    )
    (repo / "learn/internals/exercise-plan.md").write_text(
        "".join(
            f'## Exercise {n}\n\n```yaml\nexercise: {n}\nsection: "1.{n}"\ntype: use\n'
            f"emission: notebook\nslot: exercise-{n}\nstatus: planned\n```\n\n"
            for n in numbers
        )
    )
    bench.run(LEARNER, "course", "scaffold", "specs.json", cwd=repo)
    bench.run(*VALIDATE, cwd=repo)
    bench.run(LEARNER, "course", "insert", cwd=repo)
    return repo
