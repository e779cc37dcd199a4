from tests.course.building import Course, curriculum, exercise, manifest
from tests.support.sandbox import snapshot

PLAN = "internals/exercise-plan.md"
LINK = "[Exercise 01 — Add the tax](notebooks/exercise-01-add-the-tax.ipynb)"


def test_insert_changes_one_line_and_one_word(finished):
    text = "\ufeff" + curriculum([1]).replace("- [ ] Ex", "*  [X] Ex") + "  A note, pending.  "
    text = text.replace("\n", "\r\n").encode() + b"\xff"
    (finished / "curriculum.md").write_bytes(text)
    plan = (finished / PLAN).read_bytes().replace(b"\n", b"\r\n")
    (finished / PLAN).write_bytes(plan.replace(b"inserted", b"validated"))

    assert finished.run("insert", "--json").json["inserted"] == [1]

    expected = text.replace("Exercise 01 — pending".encode(), LINK.encode())
    assert (finished / "curriculum.md").read_bytes() == expected
    assert (finished / PLAN).read_bytes() == plan
    before = snapshot(finished.folder)
    assert finished.run("insert", "--json").json["inserted"] == []
    assert snapshot(finished.folder) == before


def test_a_status_typed_by_hand_inserts_nothing(course):
    course.build(exercise())
    course.edit(PLAN, "scaffolded", "validated")
    assert "proof of exercise 1 is missing" in course.run("insert", expect=1).err
    assert (course / "curriculum.md").read_text() == curriculum([1])


def test_a_line_that_is_not_pending_is_never_replaced(finished):
    finished.edit("curriculum.md", LINK, "My own words")
    assert "no pending line follows" in finished.run("insert", expect=1).err
    assert "My own words" in (finished / "curriculum.md").read_text()


def test_a_reading_course_goes_from_init_to_reconcile(sandbox):
    course = Course(sandbox, sandbox.repo({"src/main.rs": "fn main() {}\n"}))
    course.run("init", "--reading", "--depth", "light")
    text = curriculum([1]).replace("[__init__.py:4-5](src/till/__init__.py)", "on")
    course.repo.write("learn/curriculum.md", text)
    spec = {"number": 1, "title": "[Still] pending", "goal": "Read.", "exercise_type": "compare"}
    spec |= {"scaffold_code": "// ```\nfn a() {}", "solution_explanation": "Both."}
    course.repo.write(f"learn/{PLAN}", manifest([1]))
    assert "but the project is not Python" in course.scaffold(spec, expect=1).err
    course.repo.write(f"learn/{PLAN}", manifest([1], "inline"))

    course.scaffold(spec)
    course.run("validate")
    course.run("insert")

    assert course.failures() == []
    assert not (course / "notebooks").exists()
    written = (course / "curriculum.md").read_text()
    assert written.startswith(text.partition("Exercise 01")[0] + r"**Exercise 01 — \[Still\]")
    assert "\n  ````rust\n  // ```\n  fn a() {}\n  ````\n" in written
    assert "`learner course tick 1.1:exercise-01`" in course.run("check", 1, expect=1).err
