import json

import pytest

from tests.course.drift.conftest import (
    CURRICULUM,
    FILES,
    HEAD,
    LEND,
    LOANS,
    PLAN,
    TAIL,
    drift,
    first,
)
from tests.support import FIXTURES
from tests.support.sandbox import Repo, snapshot

CASES = {
    "untouched": ({}, "unchanged", "shelf/loans.py", [5, 9]),
    "other lines edited": (
        {"shelf/loans.py": LOANS.replace("+= 1", "+= 2")},
        "unchanged",
        "shelf/loans.py",
        [5, 9],
    ),
    "saved on Windows": (
        {"shelf/loans.py": "\ufeff" + LOANS.replace("\n", " \r\n")},
        "unchanged",
        "shelf/loans.py",
        [5, 9],
    ),
    "pushed down": (
        {"shelf/loans.py": "import os\n\n" + LOANS},
        "moved",
        "shelf/loans.py",
        [7, 11],
    ),
    "renamed": (
        {"shelf/loans.py": None, "desk/lending.py": "#\n" + LOANS},
        "moved",
        "desk/lending.py",
        [6, 10],
    ),
    "taken to another file": (
        {"shelf/loans.py": HEAD + TAIL, "shelf/out.py": LEND},
        "moved",
        "shelf/out.py",
        [1, 5],
    ),
    "edited": (
        {"shelf/loans.py": LOANS.replace("== 0", "<= 0")},
        "changed",
        "shelf/loans.py",
        [5, 9],
    ),
    "indented otherwise": (
        {"shelf/loans.py": LOANS.replace("    shelf[title] -=", "        shelf[title] -=")},
        "changed",
        "shelf/loans.py",
        [5, 9],
    ),
    "rewritten": (
        {"shelf/loans.py": HEAD + "def borrow(book):\n    book.take()\n" + TAIL},
        "changed",
        "shelf/loans.py",
        [5, 6],
    ),
    "renamed and edited": (
        {"shelf/loans.py": None, "shelf/out.py": LOANS.replace("== 0", "< 1")},
        "changed",
        "shelf/out.py",
        [5, 9],
    ),
    "removed": ({"shelf/loans.py": HEAD + TAIL.lstrip()}, "gone", None, None),
    "its file deleted": ({"shelf/loans.py": None}, "gone", None, None),
}


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_change_gets_its_status(sandbox, repo, case):
    changes, *expected = CASES[case]
    for name, content in changes.items():
        (repo / name).unlink() if content is None else repo.write(name, content)
    before = snapshot(repo)
    found = drift(sandbox, repo)
    assert first(found) == tuple(expected)
    assert found["ok"] == (expected[0] == "unchanged")
    assert found["unverified"] == 0
    assert snapshot(repo) == before


def test_a_link_to_a_whole_file_drifts_only_with_the_file(sandbox, repo):
    repo.write("shelf/fees.py", FILES["shelf/fees.py"] + "LIMIT = 9\n")
    assert drift(sandbox, repo)["ok"]
    (repo / "shelf/fees.py").rename(repo / "shelf/late fees (new).py")
    assert drift(sandbox, repo, "--fix")["fixed"] == 1
    assert "(../shelf/late%20fees%20%28new%29.py)" in (repo / "learn/curriculum.md").read_text()
    assert drift(sandbox, repo)["ok"]
    (repo / "shelf/late fees (new).py").unlink()
    assert drift(sandbox, repo)["steps"] == ["1.3:read-fees"]


def test_fix_changes_only_paths_and_numbers_in_every_way_of_writing_them(sandbox):
    def course(folder, name, a, b):
        return (
            f"\ufeff<!-- step:1:a -->\r\n* [X] [{name}:{a}-{b}]({folder}/{name}) and 5-9 stay\r\n"
            f"[`{folder}/{name}:{a}`](../{folder}/{name}#L{a})\r\n"
            f"[lend](/{folder}/{name}#L{a}-L{b}) [{name}:{a}–{b}]"
            f"(<{folder}/{name}:{a}-{b}> 't')\r\n"
            "```\r\n[loans.py:5-9](shelf/loans.py)\r\n```\r\n"
        )

    old, names = course("shelf", "loans.py", 5, 9), ("learn/curriculum.md", "learn/cheatsheet.md")
    repo = sandbox.repo(FILES | dict.fromkeys(names, old))
    sandbox.run("course", "html", cwd=repo)
    (repo / "shelf/loans.py").unlink()
    repo.commit({"desk/lending.py": "import os\n" * 5 + LOANS})
    assert "--fix" in sandbox.run("course", "drift", cwd=repo, expect=1).out
    assert "8 fixed" in sandbox.run("course", "drift", "--fix", cwd=repo).out
    for name in names:
        assert (repo / name).read_bytes().decode() == course("desk", "lending.py", 10, 14)
    assert "lending.py:10-14" in (repo / "learn/curriculum.html").read_text()
    assert drift(sandbox, repo)["counts"]["unchanged"] == 8


def test_what_cannot_be_fixed_names_its_steps_and_exercises_until_accepted(sandbox, repo):
    repo.write("learn/internals/exercise-plan.md", PLAN)
    repo.write("learn/notebooks/exercise-03.ipynb", '{"source": "See shelf/loans.py"}')
    repo.write("shelf/loans.py", LOANS.replace("== 0", "<= 0"))
    (repo / "shelf/fees.py").rename(repo / "shelf/fines.py")
    found = drift(sandbox, repo, "--fix")
    assert (found["ok"], found["fixed"], found["steps"]) == (False, 1, ["1.2:read-loans"])
    assert [exercise["exercise"] for exercise in found["exercises"]] == [1, 3]
    said = sandbox.run("course", "drift", cwd=repo, expect=1).out
    assert "Steps to revise: 1.2:read-loans" in said and "1, Lend (1.2:exercise-01)" in said

    assert (
        "1.2:typo" in sandbox.run("course", "drift", "--accept", "1.2:typo", cwd=repo, expect=1).err
    )
    assert not drift(sandbox, repo, "--accept", "1.3")["ok"]
    assert drift(sandbox, repo, "--accept", "1.2:read-loans")["ok"]
    assert drift(sandbox, repo)["ok"]


def test_accepting_renumbers_a_moved_citation(sandbox, committed):
    committed.write("shelf/loans.py", "import os\n" + LOANS)
    found = drift(sandbox, committed, "--accept", "1.2")
    assert first(found) == ("unchanged", "shelf/loans.py", [6, 10])


def test_ticking_renaming_and_rebuilding_forgive_no_drift(sandbox, committed):
    committed.commit({"shelf/loans.py": LOANS.replace("== 0", "<= 0")})
    committed.commit({"learn/curriculum.md": CURRICULUM.replace("[x]", "[ ]")})
    committed.commit({"learn/curriculum.md": CURRICULUM.replace("read-loans", "read-lend")})
    committed.git("mv", "learn", "tour")
    committed.commit()
    options = ("--learn-dir", "tour")
    assert first(drift(sandbox, committed, *options))[0] == "changed"
    assert (
        sandbox.run("course", "html", "--json", *options, cwd=committed).json["fingerprinted"] == 2
    )
    citation = drift(sandbox, committed, *options)["citations"][0]
    assert (citation["status"], citation["baseline"]) == ("changed", "fingerprint")


def test_each_citation_dates_from_its_own_commit(sandbox, committed):
    later = "\n<!-- step:1.3:again -->\n- [ ] [loans.py:5-9](shelf/loans.py)\n"
    committed.git("checkout", "-q", "-b", "side")
    committed.commit({"shelf/loans.py": LOANS.replace("== 0", "<= 0")})
    committed.commit({"learn/curriculum.md": CURRICULUM + later})
    committed.git("checkout", "-q", "main")
    committed.commit({"learn/curriculum.md": CURRICULUM.replace("# Learn", "# Study")})
    committed.git("merge", "-q", "side", "-m", "Merge")
    assert drift(sandbox, committed)["steps"] == ["1.2:read-loans"]


def test_a_shallow_clone_needs_the_fingerprints(sandbox, committed):
    def clone(name):
        committed.git("clone", "-q", "--depth=1", committed.root.as_uri(), sandbox.home / name)
        return Repo(sandbox.home / name, sandbox.env)

    committed.git("mv", "shelf/loans.py", "shelf/lending.py")
    committed.commit({"learn/cheatsheet.md": "[fees.py:1](shelf/fees.py)"})
    assert (
        "1 citation had nothing to be compared with"
        in sandbox.run("course", "drift", cwd=clone("bare"), expect=1).err
    )
    sandbox.run("course", "html", cwd=committed)
    committed.commit()
    assert first(drift(sandbox, clone("ci"))) == ("moved", "shelf/lending.py", [5, 9])


def test_a_twin_elsewhere_does_not_stand_in_for_code_that_went(sandbox):
    repo = sandbox.repo(FILES | {"shelf/twin.py": LOANS})
    (repo / "shelf/loans.py").unlink()
    assert first(drift(sandbox, repo))[0] == "gone"


def test_lines_that_never_existed_are_gone(sandbox):
    repo = sandbox.repo(FILES | {"learn/curriculum.md": "[a.py:90-99](shelf/loans.py) [b](no.py)"})
    assert drift(sandbox, repo, "--fix")["counts"]["gone"] == 2


def test_the_stored_fingerprints_are_the_first_format_and_hold_no_source(sandbox):
    repo = sandbox.repo()
    for name, content in FILES.items():
        repo.write(name, content)
    sandbox.run("course", "html", cwd=repo)
    stored = (repo / "learn/internals/citations.json").read_text()
    assert stored == (FIXTURES / "formats/citations-v1/citations.json").read_text()
    assert "LookupError" not in stored


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"version": 2}, "is in format 2"),
        ({"version": 1, "citations": [{"step": 1}]}, "not a fingerprint"),
        ({"version": 1, "citations": 7}, "not a fingerprint"),
    ],
)
def test_fingerprints_that_cannot_be_read_are_left_alone(sandbox, committed, stored, message):
    committed.write("learn/internals/citations.json", json.dumps(stored))
    before = snapshot(committed)
    for command in (["drift", "--fix"], ["html"]):
        assert message in sandbox.run("course", *command, cwd=committed, expect=1).err
    assert snapshot(committed) == before
