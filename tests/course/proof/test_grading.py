from tests.course.building import SOLUTION


def test_only_the_learners_own_right_answer_ticks_the_step(finished):
    before = (finished / "curriculum.md").read_text()
    assert "(validation) raises NotImplementedError" in finished.check(1, expect=1).out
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


def test_weakened_checks_grade_nothing(finished):
    finished.type_into("validation", "pass")
    assert "not the ones that were proven" in finished.check(1, expect=1).err


def test_an_unknown_number_is_refused(finished):
    assert "no notebook for exercise 7.\nIt has 1." in finished.check(7, expect=1).err
