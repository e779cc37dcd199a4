"""A file system that ignores letter case and Unicode form, played by one that does not."""

import os
import unicodedata

from learner.git.repository import require


def fold(name):
    return unicodedata.normalize("NFD", name).casefold()


def test_a_path_is_spelt_as_it_is_stored(sandbox, monkeypatch):
    repo = sandbox.repo({"Src/café.py": ""})
    stored = {fold(str(path)) for path in repo.root.rglob("*")}
    monkeypatch.setattr(
        os.path, "lexists", lambda path: fold(path) in stored or os.path.exists(path)
    )
    repository = require(str(repo.root))
    assert repository.relative(str(repo / "src/CAFE\u0301.PY")) == "Src/café.py"
    assert repository.relative(str(repo / "SRC/New.py")) == "Src/New.py"


def test_elsewhere_two_spellings_are_two_files(sandbox):
    repo = sandbox.repo({"a.py": ""})
    assert require(str(repo.root)).relative(str(repo / "A.py")) == "A.py"
