"""One course, many people."""

import json
import shutil

import pytest

from tests.course.building import SOLUTION, Course, exercise
from tests.support import FIXTURES
from tests.support.faults import KILL, each_fault
from tests.support.sandbox import Repo, snapshot

NOTEBOOK = "exercise-01-add-the-tax.ipynb"
ANSWER = SOLUTION + "  # my own words"


class Own(Course):
    def notebook(self, number=1):
        return self / f"my-notebooks/{NOTEBOOK}"


@pytest.fixture
def worked(finished):
    """Its author has been through it."""
    finished.run("init", "--notes", "I fear my manager")
    finished.append("curriculum.md", f"\nSee [it]({finished.repo.root}/pyproject.toml).\n")
    finished.type_into("scaffold", ANSWER)
    finished.type_into("scaffold", "# a private note", new_cell_above=True)
    finished.run("tick", "1.1:read-tax")
    finished.run("tick", "1.1:exercise-01")
    return finished


def clone_of(course):
    course.repo.commit()
    course.repo.git("clone", "-q", ".", "../theirs")
    return Own(course.sandbox, Repo(course.sandbox.home / "theirs", course.sandbox.env))


def done(course):
    return course.run("status", "--json").json["done"]


def test_a_teammate_starts_at_zero_and_never_dirties_the_tree(worked):
    worked.run("html")
    assert "--yes" in worked.run("share", expect=1).err and not worked.repo.git(
        "ls-files", "-io", "--exclude=my-*"
    )
    assert worked.run("share", "--yes", "--json").json["answers"] == [1]
    assert worked.failures() == []
    theirs = clone_of(worked)
    committed = b"".join(snapshot(theirs.folder).values()).decode()
    for private in ("my own words", "private note", "my manager", "[x]", str(worked.sandbox.home)):
        assert private not in committed
    assert (done(worked), done(theirs)) == (2, 0)
    assert worked.check(1, "--json").json["ok"]

    assert theirs.run("start", 1, "--json").json["folder"] == str(theirs / "my-notebooks")
    theirs.type_into("scaffold", SOLUTION)
    assert theirs.check(1, "--json").json["ticked"] == "1.1:exercise-01"
    theirs.run("init", "--notes", "Two evenings", "--domain-familiarity", "none")
    for command in ("html", "next", "drift", "reconcile", "validate"):
        theirs.run(command)
    assert done(theirs) == 1
    assert (
        theirs.repo.git("status", "--porcelain") == worked.repo.git("status", "--porcelain") == ""
    )


def test_the_authors_later_changes_reach_a_copy_and_carry_no_tick(worked):
    worked.run("share", "--yes")
    worked.scaffold(exercise(task_description="Write `gross`, in cents."))
    worked.repo.write(
        "src/till/__init__.py", "\n" + (worked.repo / "src/till/__init__.py").read_text()
    )
    worked.validate()
    worked.run("insert")
    assert worked.check(1, "--json").json["ok"]
    own = (worked / f"my-notebooks/{NOTEBOOK}").read_text()
    assert "in cents" in own and "my own words" in own and "private note" in own
    assert "[x]" not in (worked / "curriculum.md").read_text()


def test_work_in_the_shared_files_is_noticed_and_moved(finished):
    finished.run("share", "--yes")
    finished.run("reconcile")
    theirs = clone_of(finished)
    Course(theirs.sandbox, theirs.repo).type_into("scaffold", ANSWER)
    theirs.edit("curriculum.md", "[ ] Read", "[x] Read")
    assert [failure["check"] for failure in theirs.failures()] == ["shared", "shared"]
    assert "`learner course share` moves it" in theirs.check(1, expect=1).err
    theirs.run("share", "--yes")
    assert theirs.check(1, "--json").json["ok"] and done(theirs) == 2
    assert theirs.repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("shared", [False, True])
def test_a_reset_saves_what_it_replaces(worked, shared):
    if shared:
        worked.run("share", "--yes")
    worked.run("reset", expect=1)
    saved = worked.repo / worked.run("reset", 1, "--yes", "--json").json["saved"]
    assert "my own words" in (saved / NOTEBOOK).read_text()
    assert (saved / "curriculum.md").read_text().count("[x]") == 2
    assert done(worked) == 1 and "There is no answer" in worked.check(1, expect=1).out
    worked.run("reset", "--yes")
    assert done(worked) == 0 and worked.failures() == []
    assert worked.run("reset", "--yes", "--json").json["saved"] is None
    assert "my-" not in worked.repo.git("status", "--porcelain", "-uall")


@pytest.mark.full
def test_a_killed_share_loses_nothing(worked, sandbox):
    before = shutil.copytree(worked.folder, sandbox.base / "before")
    for run in each_fault(
        sandbox, "course", "share", "--yes", cwd=worked.repo, faults=[KILL], every=3
    ):
        worked.run("share", "--yes")
        assert done(worked) == 2, run
        assert "my own words" in (worked / f"my-notebooks/{NOTEBOOK}").read_text(), run
        assert "my manager" in (worked / "my-progress.json").read_text(), run
        shutil.rmtree(worked.folder)
        shutil.copytree(before, worked.folder)


def test_the_first_format_of_a_persons_progress_opens(finished):
    finished.run("share", "--yes")
    shutil.copytree(FIXTURES / "formats/course-progress-v1", finished.folder, dirs_exist_ok=True)
    assert finished.run("status", "--json").json["next"] == "1.1:exercise-01"
    for text, said in (('{"v": 2}', "is in format 2"), ('{"id": "../.."}', "not as Learner wrote")):
        (finished / "my-progress.json").write_text(text)
        assert said in finished.run("tick", "1.1:read-tax", expect=1).err
        assert json.loads((finished / "my-progress.json").read_text()) == json.loads(text)
