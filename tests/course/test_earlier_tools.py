"""A course as the earlier tools left it: no fingerprints, and reports that the model filled in."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.course.building import SOLUTION, VERDICT, curriculum, exercise, manifest

NOTEBOOK = "notebooks/exercise-01-add-the-tax.ipynb"


@pytest.fixture
def earlier(course):
    spec = exercise()
    cells = [new_markdown_cell("# Exercise 1: Add the tax", metadata={"tags": ["role:title"]})] + [
        new_code_cell(spec[f"{role}_code"], metadata={"tags": [f"role:{role}"]})
        for role in ("setup", "scaffold", "validation", "solution")
    ]
    config = {
        "user": {"env_manager": "conda"},
        "repo": {"name": "app", "language": "python", "root": "/somewhere/else/app"},
        "tuning": {"depth": "comprehensive", "mode": "normal"},
    }
    report = {"validator_passed": True, "nbconvert_passed": True, "validator_report": VERDICT}
    files = {
        NOTEBOOK: nbformat.writes(new_notebook(cells=cells)),
        "notebooks/requirements.txt": "jupyter\nmdurl\n-e ../..\n",
        "curriculum.md": curriculum([1]).replace("Exercise 01 — pending", f"[It]({NOTEBOOK})"),
        "internals/.config.json": json.dumps(config),
        "internals/exercise-plan.md": manifest([1]).replace(
            "status: planned", f"notebook_path: {NOTEBOOK}\nstatus: inserted"
        ),
        "internals/validation/exercise-01.validation.json": json.dumps(report),
    }
    for name, text in files.items():
        course.repo.write(f"learn/{name}", text)
    return course


def test_it_opens_and_passes_after_validate(earlier):
    assert earlier.run("status", "--json").json["total"] == 2
    assert [failure["check"] for failure in earlier.failures()] == ["proof"]
    earlier.validate()
    assert earlier.failures() == []
    assert earlier.report()["validator_report"] == VERDICT

    earlier.type_into("scaffold", SOLUTION)
    assert earlier.failures() == []
    earlier.validate("--force")


def test_one_that_was_already_answered_passes_too(earlier):
    earlier.type_into("scaffold", SOLUTION)
    earlier.validate()
    assert earlier.failures() == []


def test_scaffolding_leaves_its_notebooks_alone(earlier):
    before = earlier.notebook().read_bytes()
    assert "left as it is" in earlier.scaffold(exercise()).err
    assert earlier.notebook().read_bytes() == before


def test_its_own_list_of_packages_is_kept(earlier):
    assert "needs conda or mamba or micromamba" in earlier.run("env", expect=1).err
    assert (earlier / "notebooks/requirements.txt").read_text() == "jupyter\nmdurl\n-e ../..\n"
