import shutil

import pytest

from tests.support import FIXTURES

HEAD = '"""Lending books."""\nimport datetime\n\n\n'
LEND = """def lend(shelf, title):
    if shelf[title] == 0:
        raise LookupError(title)
    shelf[title] -= 1
    return datetime.date.today()
"""
TAIL = """

def give_back(shelf, title):
    shelf[title] += 1
    return None


def count(shelf):
    return sum(shelf.values())
"""
LOANS = HEAD + LEND + TAIL
CURRICULUM = """# Learn Shelf

### Section 1.2: Lending

<!-- step:1.2:read-loans -->
- [x] Read [loans.py:5-9](shelf/loans.py), then the [notebook](notebooks/exercise-01.ipynb).

### Section 1.3: Fees

<!-- step:1.3:read-fees -->
- [ ] Read [the fees](../shelf/fees.py).
"""
PLAN = "".join(
    f'## Exercise {n}: {title}\n```yaml\nexercise: {n}\nsection: "{section}"\n'
    f"slot: exercise-0{n}\nnotebook_path: notebooks/exercise-0{n}.ipynb\n```\n"
    for n, title, section in [(1, "Lend", "1.2"), (2, "Fees", "1.3"), (3, "Both", "1.3")]
)
FILES = {
    "shelf/loans.py": LOANS,
    "shelf/fees.py": "RATE = 2\n\ndef fee(days):\n    return RATE * days\n",
    "learn/curriculum.md": CURRICULUM,
}


@pytest.fixture(params=["commit", "fingerprint"])
def repo(request, sandbox):
    """A course whose citations are dated by their commit, or by fingerprints alone."""
    if request.param == "commit":
        return sandbox.repo(FILES)
    repo = sandbox.repo()
    for name, content in FILES.items():
        repo.write(name, content)
    shutil.copytree(FIXTURES / "formats/citations-v1", repo / "learn/internals")
    return repo


@pytest.fixture
def committed(sandbox):
    return sandbox.repo(FILES)


def drift(sandbox, repo, *options):
    result = sandbox.run("course", "drift", "--json", *options, cwd=repo, expect=None)
    assert result.code == (0 if result.json["ok"] else 1)
    return result.json


def first(found):
    citation = found["citations"][0]
    now = citation["now"] or {}
    return citation["status"], now.get("file"), now.get("lines")
