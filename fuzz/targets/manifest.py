"""The manifest: moving an exercise forward changes its status and notebook, and nothing else."""

from dataclasses import replace

from learner.course import manifest
from learner.errors import LearnerError

SEEDS = (
    '## Exercise 1: A\n```yaml\nexercise: 1\nsection: "1.10"\nslot: a\nstatus: planned # b\n```\n',
    "- x\r\n  ```yml\r\n  {exercise: 02, section: 2, slot: b, notebook_path: , status: ''}\r\n",
    "```yaml\nexercise: 3\nsection: 1\nslot: c\nnotebook_path: ~\nstatus:\nuses: [a]\n```",
)
WORDS = (
    *("status: ", "notebook_path: ", "planned", "emission: inline\n", "```yaml\n", "\n  "),
    *("&a ", "*a", "!!str ", "|\n ", ">-\n ", "? ", "null", "'", "\r", "\x85", "\ufeff"),
)
NOTEBOOK = "notebooks/a b.ipynb"


class OneFile:
    """As much of a course as the manifest uses."""

    def __init__(self, data):
        self.data = data

    def read(self, name):
        return self.data

    def write(self, name, data):
        self.data = data

    def shown(self, name):
        return name


def check(data):
    course = OneFile(data)
    before = manifest.read(course).entries
    try:
        manifest.advance(course, dict.fromkeys(before, "inserted"), dict.fromkeys(before, NOTEBOOK))
    except LearnerError:
        assert course.data == data
        return
    after = manifest.load(course).entries
    assert after.keys() == before.keys()
    for number, old in before.items():
        path, new = old.notebook_path or NOTEBOOK, after[number]
        assert new == replace(old, status="inserted", notebook_path=path, values=new.values)
        for key in old.values.keys() - {"status", "notebook_path"}:
            assert new.values[key].text == old.values[key].text
