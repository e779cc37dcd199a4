import json

import pytest

from tests.course.building import SOLUTION, exercise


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
    said = finished.check(1).out
    assert said.startswith("Well done\nExercise 1 passes. Ticked 1.1:exercise-01.\n")
    assert "1 of 2 steps done\nNext: 1.1:read-tax\n" in said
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
    assert said + "Graded as last saved: learn/notebooks/" in finished.check(1, expect=1).out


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


def test_a_wrong_answer_is_told_what_was_expected_and_what_it_printed(finished):
    finished.type_into("scaffold", "def gross(c):\n    print('given', c)\n    return 0")
    said = finished.check(1, expect=1).out
    assert "1 of 2 checks pass.\n  gross(100) == 120\n    expected: 120\n    got:      0\n" in said
    assert said.endswith("It printed:\n  given 100\n")


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("return {100: 120, 0: 0}[c]", False),
        ("return 120 if c == 100 else 0", False),
        # The task leaves rounding open.
        ("return c * 1.2", True),
        ("return -(-c * 6 // 5)", True),
    ],
)
def test_a_table_of_the_visible_cases_is_no_answer(finished, body, passes):
    finished.type_into("scaffold", f"def gross(c):\n    {body}")
    result = finished.check(1, "--json", expect=None).json
    assert result["ok"] == passes
    assert passes or (result["checks"][0]["check"], result["checks"][0]["expected"]) == (
        "gross(101)",
        "121",
    )


def test_checks_that_no_cell_shows_are_run_too(course):
    course.build(exercise(unseen_code="assert gross(7) == 8, 'Tax is rounded down'")).validate()
    assert "gross(7)" not in course.run("student", 1, "--brief").out
    course.type_into("scaffold", "def gross(c):\n    return c * 1.2")
    said = course.check(1, expect=1).out
    assert "does not show raises AssertionError: Tax is rounded down" in said and "2 of 3" in said


def test_a_right_answer_that_the_code_has_left_behind_blames_the_course(finished):
    finished.type_into("scaffold", SOLUTION)
    source = finished.repo / "src/till/__init__.py"
    source.write_text(source.read_text().replace("def tax", "def levy"))
    assert "stale: src/till/__init__.py has changed" in finished.failures()[0]["message"]
    assert "The course is at fault, not your answer" in finished.check(1, expect=1).err
    assert not (finished.sandbox.data / "events.jsonl").exists()
