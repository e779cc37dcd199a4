import json

from tests.course.building import SOLUTION, VERDICT, exercise


def test_a_comprehensive_course_waits_for_a_passing_student(finished):
    finished.run("init", "--depth", "comprehensive")
    assert "waits for `learner course student 1`" in finished.run("validate").out
    assert "has not tried exercise 1" in finished.failures()[0]["message"]

    stuck = VERDICT | {"could_complete_without_solution": False}
    assert "failed exercise 1" in finished.run("student", 1, stdin=json.dumps(stuck), expect=1).err
    assert finished.report()["validator_passed"] is False

    finished.run("student", 1, finished.repo.write("verdict.json", "\ufeff" + json.dumps(VERDICT)))
    assert finished.report()["validator_report"] == VERDICT | {"exercise": "Add the tax"}
    assert finished.failures() == []

    finished.scaffold(exercise(task_description="Write it."))
    assert "is stale" in finished.run("student", 1, stdin=json.dumps(VERDICT), expect=1).err
    finished.validate()
    assert finished.report()["validator_passed"] is None


def test_a_verdict_cannot_override_a_failed_proof(course):
    course.build(exercise(validation_code="pass")).validate(expect=1)
    assert (
        "proof of exercise 1 failed"
        in course.run("student", 1, stdin=json.dumps(VERDICT), expect=1).err
    )
    assert course.report()["validator_passed"] is False
    assert "proof of exercise 1 failed" in course.run("insert", expect=1).err
    assert "pending" in (course / "curriculum.md").read_text()


def test_a_malformed_verdict_is_refused_in_one_pass(finished):
    verdict = json.dumps(VERDICT | {"setup_runs": "yes", "ambiguities": 3})
    error = finished.run("student", 1, stdin=verdict, expect=1).err
    assert "`setup_runs` must be true or false" in error
    assert "`ambiguities` must be a list" in error
    assert "not a JSON object" in finished.run("student", 1, stdin="true", expect=1).err


def test_the_brief_holds_no_answer(finished):
    finished.type_into("scaffold", SOLUTION)
    brief = finished.run("student", 1, "--brief").out
    assert "raise NotImplementedError" in brief
    assert "cents + tax" not in brief
