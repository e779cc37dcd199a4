import json

import pytest

from tests.course.building import SOLUTION


def test_only_the_learners_own_right_answer_ticks_the_step(finished):
    before = (finished / "curriculum.md").read_text()
    untouched = finished.check(1, expect=1).out
    assert "(validation) raises NotImplementedError" in untouched
    assert "There is no answer in learn/notebooks/exercise-01" in untouched
    attempt = finished.repo.write("attempt.py", SOLUTION)
    assert finished.check(1, "--answer", attempt, "--json").json["ticked"] is None
    assert (finished / "curriculum.md").read_text() == before

    finished.type_into("scaffold", "def gross(cents):\n    return helper(cents)")
    finished.type_into("scaffold", "helper = lambda c: c + tax(c)", new_cell_above=True)
    finished.type_into("scaffold", "an_experiment_that_fails", new_cell_above=True)
    notebook = finished.notebook().read_bytes()
    assert finished.check(1).out == "Well done\nExercise 1 passes. Ticked 1.1:exercise-01.\n"
    assert (finished / "curriculum.md").read_text() == before.replace("[ ] [Exer", "[x] [Exer")
    assert finished.notebook().read_bytes() == notebook


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("def gross(c):\n    return c +", "raises SyntaxError: invalid syntax (line 2)\n"),
        ("def gross(c):\n    return 120", "AssertionError, at `assert gross(0) == 0`\n"),
    ],
)
def test_a_wrong_answer_is_told_its_line(finished, answer, said):
    finished.type_into("scaffold", answer)
    assert said + "That is learn/notebooks/" in finished.check(1, expect=1).out


def test_a_notebook_that_grades_itself_is_run_once(finished, sandbox):
    command = f"{sandbox.executable} course check 1 --python {{sys.executable}}"
    finished.type_into("scaffold", SOLUTION)
    finished.type_into("validation", f"import sys\n!{command}", new_cell_above=True)
    assert finished.check(1, "--json").json["ticked"] == "1.1:exercise-01"


def test_an_exercise_goes_by_its_step_or_its_notebook_too(finished):
    for name in ("01", "exercise-01", "1.1:exercise-01", finished.notebook()):
        assert "# Exercise 01" in finished.run("student", name, "--brief").out
    assert "names no exercise" in finished.check("1.1:read-tax", expect=2).err


def test_a_cell_that_jupyter_copied_with_its_tags_is_the_learners(finished):
    finished.type_into("scaffold", SOLUTION)
    content = json.loads(finished.notebook().read_text())
    for role in ("guided-code", "validation"):
        cell = finished.cell(role)
        copy = cell | {"id": f"copy-of-{role}", "source": "an_experiment_that_fails"}
        content["cells"].insert(content["cells"].index(cell) + 1, copy)
    finished.notebook().write_text(json.dumps(content))
    assert finished.failures() == []
    assert finished.check(1, "--json").json["ticked"] == "1.1:exercise-01"


def test_weakened_checks_grade_nothing(finished):
    finished.type_into("validation", "pass")
    assert "not the ones that were proven" in finished.check(1, expect=1).err


def test_an_unknown_number_is_refused(finished):
    assert "no notebook for exercise 7.\nIt has 1." in finished.check(7, expect=1).err
