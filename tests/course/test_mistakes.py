"""Failed exercises and missed checkpoints come back."""

import pytest

from tests.course.building import SOLUTION
from tests.support.terminal import Terminal

LATER = {"LEARNER_NOW": "2099-01-01T00:00:00Z"}
STEP = "1.1:checkpoint-round"
CHECKPOINT = f"""
<!-- step:{STEP} -->
> **Checkpoint:** Which way does `tax` round?
> <details><summary>Hint</summary>Two slashes.</details>
> <details><summary>Answer</summary>
> Downwards.
> </details>
"""


@pytest.fixture
def course_with_checkpoint(finished):
    finished.append("curriculum.md", CHECKPOINT)
    return finished


def advice(course):
    return course.run("next", "--json").json


def due(course):
    return course.sandbox.run("review", "--list", cwd=course.repo, env=LATER).out


def test_a_failed_exercise_goes_on_record_once_and_steers_until_it_passes(finished):
    events = finished.sandbox.data / "events.jsonl"
    finished.check(1, expect=1)
    assert not events.exists()
    finished.type_into("scaffold", "def gross(c):\n    return 0")
    for _ in range(2):
        finished.check(1, expect=1)
    assert events.read_text().count("question.answered") == 1
    assert advice(finished)["action"] == "revisit"
    assert "`learner course check 1`" in advice(finished)["message"]
    finished.type_into("scaffold", SOLUTION)
    finished.check(1)
    assert advice(finished)["action"] == "continue"
    assert "Add the tax" in due(finished)


def test_a_missed_checkpoint_comes_back(course_with_checkpoint, sandbox):
    course = course_with_checkpoint
    assert STEP in course.run("status", "--steps").out
    assert course.run("checkpoint", STEP).out == "Which way does `tax` round?\n"
    command = [sandbox.executable, "course", "checkpoint", STEP]
    with Terminal(command, course.repo.root, sandbox.env) as terminal:
        assert "Downwards" not in terminal.wait_for("Your answer")
        terminal.enter("Up")
        assert "Downwards" in terminal.wait_for("Did you have it?")
        terminal.enter("n")
        terminal.wait_for("come back")
    assert "Which way does `tax` round?" in due(course)
    assert f"`learner course checkpoint {STEP}`" in advice(course)["message"]
    assert "Downwards" in course.run("checkpoint", STEP, "--verdict", "ok").out
    assert advice(course)["action"] == "start"
    assert "is no checkpoint" in course.run("checkpoint", "1.1:read-tax", expect=1).err


def test_a_checkpoint_is_named_on_the_way_and_a_failing_exercise_comes_before_it(finished):
    slot = "<!-- step:1.1:exercise-01 -->"
    finished.edit("curriculum.md", slot, f"{CHECKPOINT}\n{slot}")
    assert STEP not in finished.run("status").out
    assert f"checkpoint {STEP}" in finished.run("tick", "1.1:read-tax").out
    finished.run("checkpoint", STEP, "--verdict", "revisit")
    finished.type_into("scaffold", "def gross(c):\n    return 0")
    finished.check(1, expect=1)
    assert advice(finished)["message"].startswith("Exercise 1 does not pass yet.")


def test_a_miss_in_a_quiz_on_a_section_steers_too(finished, sandbox):
    ask = ["--kind", "course", "--style", "code", "--domain", "Code", "--prompt", "Why?"]
    question = sandbox.run("quiz", "ask", *ask, cwd=finished.repo).out.strip()
    told = ["--verdict", "revisit", "--concept", "Rounding", "--theme", "Tax"]
    sandbox.run("quiz", "answer", question, *told)
    assert "“Rounding” Reread Section 1.1" in advice(finished)["message"]


def test_a_disabled_repository_is_graded_but_leaves_no_record(finished, sandbox):
    sandbox.configure(disabledPaths=[str(finished.repo.root)])
    finished.type_into("scaffold", "def gross(c):\n    return 0")
    assert "Not yet" in finished.check(1, expect=1).out
    assert not (sandbox.data / "events.jsonl").exists()
