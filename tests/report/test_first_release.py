"""A ledger and a record that release 1.0.0 wrote, with two projects named `shop` and a worktree."""

import json
import sqlite3
import zipfile

import pytest

from learner.authorship import lines
from tests.report.history import function
from tests.support import FIXTURES

STORED = FIXTURES / "formats/authorship-1.0"
ON_MAIN = {"total": ("shown", 8), "count": ("never_asked", 4), "levy": ("missed", 6)}


@pytest.fixture
def earlier(history):
    """Rebuilds the repositories that it was written in. Returns the files that it stored."""
    sandbox, repo = history.sandbox, history.repo
    cart = function("mine", 5) + function("total", 8) + function("count", 4)
    repo.commit({"cart.py": cart, "tax.py": function("levy", 6)})
    repo.git("worktree", "add", "-qb", "feature", sandbox.home / "feature")
    repo.write("../feature/refund.py", function("refund", 7))
    repo.git("-C", "../feature", "add", "-A")
    repo.git("-C", "../feature", "commit", "-qm", "Work")
    sandbox.repo({"cart.py": function("total", 8)}, name="work/shop")
    names = {name: name for name in ("events.jsonl", "cards.jsonl", "memory.md", "recap.md")}
    names["ledger.jsonl"] = f"ledger/{lines.fingerprint(bytes(repo.root))}.jsonl"
    (sandbox.data / "ledger").mkdir(parents=True)
    stored = {
        sandbox.data / target: (STORED / name).read_text().replace("/home/dev", str(sandbox.home))
        for name, target in names.items()
    }
    for path, text in stored.items():
        path.write_text(text)
    history.go_to(1)
    return stored


def test_it_opens_whole_and_is_then_followed_like_any_other(history, earlier):
    assert history.states() == ON_MAIN
    history.repo.git("merge", "-q", "feature")
    everything = ON_MAIN | {"refund": ("shown", 7)}
    assert history.states() == everything
    history.repo.git("worktree", "remove", "../feature")
    history.repo.git("mv", "cart.py", "basket.py")
    history.repo.root = history.repo.root.rename(history.sandbox.home / "moved")
    assert history.states() == everything
    assert {path: path.read_text() for path in earlier} == earlier


def test_a_file_that_was_renamed_before_the_upgrade_is_found(history, earlier):
    history.repo.git("mv", "tax.py", "duty.py")
    assert history.states() == ON_MAIN


def test_anki_notes_keep_their_ids_and_the_namesake_gets_its_own(history, earlier):
    deck = history.sandbox.base / "deck.apkg"
    history.run("export", "-o", deck)
    with zipfile.ZipFile(deck) as package:
        collection = package.extract("collection.anki2", history.sandbox.base)
    ids = {guid for (guid,) in sqlite3.connect(collection).execute("SELECT guid FROM notes")}
    assert ids > set(json.loads((STORED / "anki-ids.json").read_text())) and len(ids) == 4
