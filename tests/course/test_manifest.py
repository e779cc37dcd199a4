import pytest

from learner.course import folder, manifest

FIELDS = "exercise: 3\nsection: 1.10\nslot: exercise-03\n"


@pytest.fixture
def planned(course, monkeypatch):
    monkeypatch.chdir(course.repo)

    def planned(block):
        course.repo.write("learn/internals/exercise-plan.md", f"# Plan\n\n```yaml\n{block}\n```\n")
        return folder.locate()

    return planned


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            FIELDS + "status: planned  # a | b",
            FIELDS + "notebook_path: a.ipynb\nstatus: validated  # a | b",
        ),
        (
            FIELDS + 'notebook_path:   # later\nStatus: "Planned"',
            FIELDS + 'notebook_path: a.ipynb   # later\nStatus: "validated"',
        ),
        (
            FIELDS + "notebook_path: null\nstatus: inserted",
            FIELDS + "notebook_path: a.ipynb\nstatus: inserted",
        ),
        (
            "{exercise: 3, section: '1.10', slot: exercise-03, status: planned}",
            "{exercise: 3, section: '1.10', slot: exercise-03, "
            "notebook_path: a.ipynb, status: validated}",
        ),
    ],
)
def test_advancing_changes_only_the_values(planned, before, after):
    course = planned(before)
    assert manifest.load(course).entries[3].step == "1.10:exercise-03"
    manifest.advance(course, {3: "validated"}, {3: "a.ipynb"})
    assert course.read_text(folder.MANIFEST) == f"# Plan\n\n```yaml\n{after}\n```\n"


@pytest.mark.parametrize(
    ("block", "line", "words"),
    [
        (FIELDS + "status: done", 7, "`status` must be one of"),
        (FIELDS + "slot: again", 7, "given twice"),
        (FIELDS + "\tstatus: x", 7, "not valid YAML"),
        ("exercise: 3", 4, "`section` must be"),
        (FIELDS + "a: " + "[" * 5000, 4, "brackets"),
        (FIELDS + "a:\n" + "- " * 2000, 4, "not valid YAML"),
        (FIELDS + "```\n```yaml\n" + FIELDS, 9, "earlier entry"),
    ],
)
def test_an_unsound_entry_is_named_by_its_line(planned, block, line, words):
    [failure] = manifest.read(planned(block)).failures
    assert (failure.line, words in failure.message) == (line, True)


def test_other_yaml_in_the_prose_is_not_an_entry(planned):
    assert manifest.load(planned("name: [an example")).entries == {}
