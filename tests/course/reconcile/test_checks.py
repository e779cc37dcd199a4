import codecs
import json

import pytest

from learner.course import folder
from learner.course import reconcile as checks
from tests.course.building import exercise

CURRICULUM, PLAN = "curriculum.md", "internals/exercise-plan.md"


@pytest.fixture
def found(finished, monkeypatch):
    """The checks that fail, each with its line, run in this process for speed."""
    monkeypatch.chdir(finished.repo)
    return lambda: [(each.check, each.line) for each in checks.reconcile(folder.locate())]


@pytest.mark.parametrize(
    "text",
    [
        "Appending to a list is pending review.",
        "```\npending\n<!-- step:1.1:read-tax -->\n[a](nowhere.md)\n```",
        '```\nTypeError: <Parameter "x"> of <function gross at 0x7f>\n```',
        "Lines of poetry add colour, UV light fades it, and a pip is a seed.",
        "Run `uv pip install rich`, then `uv run pytest`.",
        "`table[key](argument)` and <!-- [a](nowhere.md) --> are not links.",
        "    handlers[name](event)",
        "See [the talk at 10:30](pyproject.toml), [docs](https://example.invalid/a.py#L900).",
        "[here](#s1.1), [there](../src/till), [all](/src/till/__init__.py#L1-L5 'A title')",
        "<!-- step:1.1:checkpoint-why -->\n> **Checkpoint:** Why?",
    ],
)
def test_ordinary_writing_raises_no_alarm(finished, found, text):
    finished.append(CURRICULUM, f"\nMore.\n\n{text}\n")
    assert found() == []


@pytest.mark.parametrize(
    ("text", "check", "offset"),
    [
        ("```sh\ncd notebooks\npip install rich\n```", "manager", 2),
        ("Then python -m pip install it.", "manager", 0),
        ("Use `poetry run pytest`.", "manager", 0),
        ("Or micromamba create one.", "manager", 0),
        ('<parameter name="content">', "fragment", 0),
        ("</" + "antml:invoke>", "fragment", 0),
        ("<function_calls>", "fragment", 0),
        ("[a](src/till/gone.py)", "link", 0),
        ("[a]: src/till/gone.py", "link", 0),
        ("[a](/etc/hostname) ", "link", 0),
        ("[a](../.git/HEAD)", "link", 0),
        ("[a](#s9.9)", "link", 0),
        ("[`__init__.py:4-6`](src/till/__init__.py)", "citation", 0),
        ("[a](src/till/__init__.py#L5-L2)", "citation", 0),
        ("<!-- step:1.1:read-tax -->\n- [ ] Again", "marker", 0),
        ("<!-- step:1.1:alone -->", "marker", 0),
        ("<!-- step:4.2:lost -->\n- [ ] Read", "marker", 0),
        ("<!-- step:1.1:Not_Kebab -->\n- [ ] Read", "marker", 0),
        ("<!-- step:1.1:exercise-09 -->\n- [ ] [It](pyproject.toml)", "marker", 0),
    ],
)
def test_each_fault_is_found_on_its_line(finished, found, text, check, offset):
    first = (finished / CURRICULUM).read_text().count("\n") + 2
    finished.append(CURRICULUM, f"\n{text}\n")
    assert found() == [(check, first + offset)]


@pytest.mark.parametrize("name", ["cheatsheet.md", "notebooks/README.md", "curriculum.html"])
def test_every_file_that_the_learner_reads_is_searched(finished, found, name):
    (finished / name).write_text("Hello\n<function_results>\n")
    assert found() == [("fragment", 2)]


def test_a_notebooks_own_cells_are_searched_but_not_a_learners(finished):
    finished.type_into("scaffold", "%pip install rich", new_cell_above=True)
    assert finished.failures() == []
    finished.scaffold(exercise(setup_code="import os\n%pip install rich"))
    [failure] = [each for each in finished.failures() if each["check"] == "manager"]
    assert failure["message"].startswith("In cell 3 (setup), line 2:")
    assert "%pip install" in finished.notebook().read_text().split("\n")[failure["line"] - 1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them_read_like_clean_ones(finished, found, encoding):
    finished.edit(CURRICULUM, "- [ ]", "* [X]")
    finished.edit(PLAN, "status: inserted", "status: 'Inserted'  # done")
    for path in finished.folder.rglob("*"):
        if path.is_file():
            path.write_bytes(codecs.encode(path.read_text().replace("\n", "\r\n"), encoding))
    assert found() == []
    assert finished.run("status", "--json").json["done"] == 2


@pytest.mark.parametrize(
    "forge",
    [
        lambda report: {"validator_passed": True, "nbconvert_passed": True},
        lambda report: report | {"proof": report["proof"] | {"failures": ["edited"]}},
        lambda report: report | {"proof": True},
        lambda report: [],
    ],
)
def test_a_report_typed_by_hand_is_no_proof(finished, found, forge):
    finished.report_file().write_text(json.dumps(forge(finished.report())))
    assert found() == [("proof", 1)]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:50], lambda text: text.replace('"outputs"', '"results"'), None]
)
def test_a_missing_or_invalid_notebook_fails(finished, found, damage):
    path = finished.notebook()
    path.write_text(damage(path.read_text())) if damage else path.unlink()
    assert ("notebook", 1) in found()


def test_an_empty_course_fails(course):
    course.run("init", "--defaults")
    course.repo.write("learn/curriculum.md", "")
    assert [(each["check"], each["file"]) for each in course.failures()] == [
        ("empty", "learn/curriculum.md"),
        ("empty", "learn/internals/exercise-plan.md"),
    ]


def test_one_pass_reports_everything_with_file_line_and_remedy(course):
    course.build(exercise(1), exercise(2))
    course.edit(PLAN, "slot: exercise-02", "slot: [")
    course.append(CURRICULUM, "\n[a](gone.md)\n")
    failures = course.failures()
    assert {each["check"] for each in failures} == {
        "manifest",
        "status",
        "pending",
        "proof",
        "link",
    }
    assert all(
        each["line"] and each["remedy"] and each["file"][:6] == "learn/" for each in failures
    )
    assert "learn/curriculum.md:10: [pending] " in course.run("reconcile", expect=1).out


def test_a_pass_fingerprints_the_citations_and_a_failure_does_not(finished):
    finished.append(CURRICULUM, "[a](gone.md)")
    finished.run("reconcile", expect=1)
    assert not (finished / "internals/citations.json").exists()
    finished.edit(CURRICULUM, "[a](gone.md)", "")
    finished.run("reconcile")
    assert "src/till/__init__.py" in (finished / "internals/citations.json").read_text()


def test_a_first_read_must_exist(finished, found):
    finished.repo.write("learn/internals/core.txt", "src/till/__init__.py\n\nsrc/till/gone.py\n")
    assert found() == [("core", 3)]
