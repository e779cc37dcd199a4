import shutil
import sys

from tests.support import ROOT
from tests.support.sandbox import snapshot


def test_the_example_course_is_whole_and_proves_the_same_again(sandbox):
    repo = sandbox.repo()
    example = repo / "examples/shelf"
    shutil.copytree(ROOT / "examples/shelf", example, ignore=shutil.ignore_patterns(".venv"))
    before = snapshot(example)
    for command in (
        ["scaffold", "learn/internals/exercises.json"],
        ["validate", "--force", "--python", sys.executable],
        ["reconcile"],
        ["drift"],
    ):
        sandbox.run("course", *command, cwd=example)
    assert snapshot(example) == before


def test_the_example_in_the_real_code_is_whole_and_proves_the_same_again(sandbox):
    repo = sandbox.repo()
    example = shutil.copytree(ROOT / "examples/tally", repo / "examples/tally")
    before = snapshot(example)
    for command in (
        ["scaffold", "learn/internals/exercises.json"],
        ["validate", "--force"],
        ["reconcile"],
        ["drift"],
    ):
        sandbox.run("course", *command, cwd=example)
    assert snapshot(example) == before
