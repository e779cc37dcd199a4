import json
import re

import nbformat
import pytest

from tests.course.building import SOLUTION, exercise
from tests.support.sandbox import snapshot


def test_a_notebook_is_valid_and_has_every_role_in_order(course):
    title = "Tax, (gross) & café/../x"
    course.build(
        exercise(title=title, hints=["Add."], stretch_goal="More.", solution_explanation="So.")
    )
    assert course.notebook().name == "exercise-01-tax-gross-cafex.ipynb"
    notebook = nbformat.read(course.notebook(), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert [cell.metadata.tags[0].removeprefix("role:") for cell in notebook.cells] == [
        *("title", "setup-header", "setup", "guided-md", "guided-code", "your-turn", "scaffold"),
        *("validation-header", "validation", "stretch-header", "stretch", "solution-header"),
        *("solution", "solution-explanation"),
    ]
    assert [cell.metadata.jupyter.source_hidden for cell in notebook.cells[-2:]] == [True, True]
    # JupyterLab shows the first line of a folded cell.
    shown = [cell.source.splitlines()[0] for cell in notebook.cells[-2:]]
    assert shown == ["# One solution", "Why it works:"]
    assert "(../curriculum.md#s1.1)" in notebook.cells[0].source
    assert "about 20 minutes" in notebook.cells[0].source
    assert "<details><summary>Hint 1</summary>" in notebook.cells[5].source
    assert (
        f"notebook_path: notebooks/{course.notebook().name}\nstatus: scaffolded   # moves"
        in (course / "internals/exercise-plan.md").read_text()
    )


def test_scaffolding_again_keeps_a_learners_work_and_takes_the_authors_changes(course):
    course.build(exercise())
    course.type_into("scaffold", SOLUTION)
    course.type_into("guided-code", "tax(7)")
    course.type_into("validation", "my_notes = 1", new_cell_above=True)
    answered = snapshot(course.folder)
    course.scaffold(exercise())
    assert snapshot(course.folder) == answered

    course.scaffold(
        exercise(title="Renamed", scaffold_code="...", validation_code="assert gross(5)")
    )
    notebook = nbformat.read(course.notebook(), as_version=4)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[1:5] == ["tax(7)", SOLUTION, "my_notes = 1", "assert gross(5)"]
    assert notebook.metadata.learner.scaffold == "..."


@pytest.mark.parametrize("renumbered", [True, False])
def test_cells_are_known_by_their_tags_once_their_ids_are_gone(course, renumbered):
    course.build(exercise())
    course.type_into("scaffold", SOLUTION)
    course.type_into("validation", "my_notes = 1", new_cell_above=True)
    content = json.loads(course.notebook().read_text())
    for index, cell in enumerate(content["cells"]):
        del cell["id"]
        cell |= {"id": str(index)} if renumbered else {}
    course.notebook().write_text(json.dumps(content))

    course.scaffold(exercise(validation_code="assert gross(5)"))
    notebook = nbformat.read(course.notebook(), as_version=4)
    nbformat.validate(notebook)
    assert len(notebook.cells) == len(content["cells"])
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code[2:5] == [SOLUTION, "my_notes = 1", "assert gross(5)"]


def test_several_specs_are_scaffolded_together(course):
    course.plan(exercise(1), exercise(2))
    one, two = (
        course.repo.write(f"{n}.json", json.dumps({"exercises": [exercise(n)]})) for n in (1, 2)
    )
    assert "an earlier exercise has number 1" in course.run("scaffold", one, one, expect=1).err
    assert (
        list(course.run("scaffold", one, two, "--json").json["files"].values()) == ["written"] * 2
    )


def test_an_unanswered_scaffold_follows_the_spec(course):
    course.build(exercise(1), exercise(2))
    course.scaffold(exercise(scaffold_code=["a = 1", "b = 2"], guided_cells=[]))
    assert course.cell("scaffold")["source"] == ["a = 1\n", "b = 2"]
    assert "guided" not in course.notebook().read_text()
    assert (course / "notebooks/README.md").read_text().count(".ipynb") == 2


def test_a_bad_spec_lists_every_problem_and_writes_nothing(course):
    course.plan(exercise())
    before = snapshot(course.folder)
    specs = [
        exercise(1, exercise_type="guess", dependencies=["--index-url x", "a @ file:///b", "a\nb"]),
        {"number": True, "titel": "x", "guided_cells": [3]},
        exercise(1),
    ]
    error = course.scaffold(*specs, expect=1).err
    assert error.count("is not a package name") == 3
    for words in (
        *("`exercise_type` must be", "`goal` is required", "`number` must be", "mean `title`?"),
        *("`guided_cells` must be", "exercises[2]: an earlier exercise has number 1"),
    ):
        assert words in error
    assert snapshot(course.folder) == before


@pytest.mark.parametrize(("title", "code"), [("Split\0", "U+0000"), ("\x1b[31mSplit", "U+001B")])
def test_a_control_character_never_reaches_the_course(course, title, code):
    course.plan(exercise())
    error = course.scaffold(exercise(title=title), expect=1).err
    assert f"`title` holds the control character {code}" in error


def test_an_exercise_that_the_manifest_lacks_is_traced_to_that_file(course):
    course.plan()
    for command in (["validate"], ["start", "1"]):
        assert "learn/internals/exercise-plan.md" in course.run(*command, expect=1).err


@pytest.mark.parametrize("path", ["../../out.ipynb", "../a.ipynb", "curriculum.md", "away/a.ipynb"])
def test_a_hostile_manifest_cannot_aim_a_write(course, sandbox, path):
    course.plan(exercise())
    (course / "away").symlink_to(sandbox.home)
    course.edit("internals/exercise-plan.md", "status:", f"notebook_path: {path}\nstatus:")
    before = snapshot(sandbox.home)
    course.scaffold(exercise(), expect=1)
    assert snapshot(sandbox.home) == before


def test_a_newer_record_is_refused(finished):
    finished.edit("internals/scaffold.json", '"version": 1', '"version": 2')
    assert "is in format 2" in finished.scaffold(exercise(), expect=1).err


def test_the_first_record_format_opens(finished):
    finished.scaffold(exercise(2))
    assert (finished / "notebooks/README.md").read_text().count(".ipynb") == 2


def test_an_inline_exercise_shows_a_time_only_if_it_was_given_one(course):
    course.plan(exercise())
    course.edit("internals/exercise-plan.md", "emission: notebook", "emission: inline")
    for given, shown in (({}, ""), ({"estimated_minutes": 3}, "about 3 minutes")):
        course.scaffold(exercise(**given))
        written = "".join(path.read_text() for path in course.folder.rglob("*.md"))
        assert "".join(re.findall(r"about \d+ minutes", written)) == shown
