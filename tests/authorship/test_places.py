"""Lines that look alike are told apart by where they stand."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.authorship import ledger, share
from learner.authorship.outlines import Trail
from learner.config import layers
from learner.git.repository import require
from learner.syntax import alignment, difference
from learner.syntax.tracing import Text
from tests.authorship.test_edits import APP
from tests.support import FIXTURES

BODY = (
    "    client = make_client(timeout=5)\n    client.send(request)\n    assert client.is_idle()\n"
)
CALL = "def send(request, timeout):\n    return transport.handle(request, timeout)\n"


def case(name):
    return f"def test_{name}():\n{BODY}\n\n"


def numbers(repo):
    home = require(str(repo.root))
    return {file: sorted(own) for file, own in share.agents_lines(home, layers.load(home)).items()}


def rows(keys):
    return alignment.Rows(keys, bytes(len(keys)))


def kept(old, new):
    """What is left of each, without the hunks."""
    old, new = list(old), list(new)
    for gone, come in reversed(alignment.hunks(rows(old), rows(new))):
        del old[gone.start : gone.stop], new[come.start : come.stop]
    return old, new


@given(*[st.lists(st.integers(0, 4), max_size=30)] * 2)
def test_what_the_hunks_leave_is_the_same_on_both_sides(old, new):
    ours, theirs = kept(old, new)
    assert ours == theirs
    assert bool(ours) == bool(set(old) & set(new))


def test_a_long_file_with_every_other_row_changed_keeps_the_rest():
    old = list(range(20_000))
    assert kept(old, [-n if n % 2 else n for n in old])[0] == old[::2]


def test_rows_that_are_all_common_are_still_aligned():
    old = random.Random(0).choices(range(3), k=6000)
    assert len(kept(old, [9, *old[:3000], 9, *old[3000:], 9])[0]) == len(old)


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        (case("a") + case("c"), case("a") + case("b") + case("c"), {7, 8, 9, 10}),
        ("if (a) {\n  f()\n}\n", "if (a) {\n  f()\n}\nif (b) {\n  f()\n}\n", {4, 5, 6}),
        ("x = [\n  first\n]\n", "x = [\n  first,\n  second\n]\n", {3}),
        (CALL, CALL.replace("(request, timeout)", "(\n  request,\n  timeout,\n)"), set()),
        (CALL, CALL.replace("(request, timeout)\n", "(\nrequest,\ntimeout\n)\nlog()\n"), {6}),
        (
            CALL,
            CALL.replace("(request, timeout)\n", "(\nrequest,\nretry,\ntimeout\n)\n"),
            {2, 3, 4, 5, 6},
        ),
        ("x = [\n  first,\n  second,\n  third,\n]\n", "x = [first, third]\n", {1}),
        (CALL + case("a"), case("a") + CALL, set()),
    ],
)
def test_an_edit_writes_whole_lines_and_nothing_that_it_only_moves_or_wraps(before, after, new):
    assert difference.between(Text(before), Text(after))[0] == new


def test_a_persons_copy_stays_theirs_when_the_original_has_lost_its_name(sandbox):
    repo = sandbox.repo({"t.py": CALL})
    sandbox.claude_writes(repo, "t.py", f"{CALL}\n\n{case('a')}")
    repo.write("t.py", f"{case('mine')}{CALL}\n\n{case('renamed')}")
    assert numbers(repo) == {"t.py": [12, 13, 14]}


def test_one_added_line_outlasts_a_change_of_all_its_neighbours(sandbox):
    text = "".join(map(case, "abc"))
    repo = sandbox.repo({"t.py": text})
    added = case("b").replace(
        "    client.send", "    client.send(request)\n    pass\n    client.send"
    )
    sandbox.claude_writes(repo, "t.py", text := text.replace(case("b"), added))
    repo.write("t.py", text.replace("request", "message").replace("timeout=5", "timeout=9"))
    assert [text.split("\n")[n - 1] for n in numbers(repo)["t.py"]] == ["    pass"]


def test_the_same_change_in_two_files_is_no_move_between_them(sandbox):
    head = "def serialize(self, benchmark_results: list[BenchmarkResult], unit_of_time: Unit | None"
    repo = sandbox.repo({name: f"{head}):\n    return {name}\n" for name in ("a.py", "b.py")})
    wrapped = head.replace("(", "(\n    ").replace(", ", ",\n    ") + ",\n    order,\n):\n"
    for name in ("a.py", "b.py"):
        sandbox.claude_writes(repo, name, f"{wrapped}    return {name}\n")
    assert numbers(repo) == {"a.py": [1, 2, 3, 4, 5, 6], "b.py": [1, 2, 3, 4, 5, 6]}


@pytest.mark.parametrize("pause", [1, 100])
@pytest.mark.parametrize("is_agents", [True, False])
def test_code_that_an_agent_moves_at_once_stays_its_authors(sandbox, pause, is_agents):
    """Its own a.py is renamed to b.py; or it brings the person's code from b.py to a.py."""
    repo, code = sandbox.repo({"README.md": ""}), case("a")
    edits = [(0, "a.py", "", code), (10, "b.py", code, "")]
    edits += [] if is_agents else [(10.5, "a.py", code, "")]
    for at, *texts in [*edits, (10 + pause, "c.py", "", code)]:
        evidence = ledger.Evidence(agent="claude", source=ledger.EDIT, at=1000 + at, saved=1)
        ledger.append(require(str(repo.root)), [ledger.entry_for(*texts, evidence)])
    repo.write("c.py", code)
    assert numbers(repo) == ({"c.py": [1, 2, 3, 4]} if is_agents else {})


def test_twins_that_are_both_renamed_keep_their_authors(sandbox):
    text = "".join(map(case, "abc")) + CALL
    repo = sandbox.repo({"esm.py": f"from modules.esm import make_client, transport\n{text}"})
    sandbox.claude_writes(repo, "cjs.py", f"from modules.cjs import make_client, transport\n{text}")
    repo.commit()
    for old, new in (("esm.py", "mine.py"), ("cjs.py", "claudes.py")):
        repo.write(new, (repo / old).read_text())
        (repo / old).unlink()
    assert {file: len(own) for file, own in numbers(repo).items()} == {"claudes.py": 15}
    (repo / "claudes.py").unlink()
    assert numbers(repo) == {}


def test_a_stored_outline_still_fits_its_text():
    entry = json.loads((FIXTURES / "formats/ledger-v2-outlines/ledger.jsonl").read_bytes())
    assert Trail().after(entry, 1).since_in(Text(f"import rows\n{APP}")) == [0, -1, 1, -1, -1]


@pytest.mark.parametrize(
    "damage",
    [
        {"outline": 7},
        {"outline": "AA=="},
        {"outline": "é"},
        {"outline": ""},
        {"wrote": [[0, 2]]},
        {"wrote": [[1, 10**12]]},
        {"wrote": [[1.5, 2]]},
        {"wrote": "all"},
    ],
)
def test_an_edit_with_a_damaged_outline_is_still_found_by_its_runs(sandbox, damage):
    repo = sandbox.repo({"t.py": CALL})
    evidence = ledger.Evidence(agent="claude", source=ledger.EDIT, at=1)
    entry = ledger.entry_for("t.py", "", CALL, evidence)
    ledger.append(require(str(repo.root)), [json.loads(json.dumps(entry | damage))])
    assert numbers(repo) == {"t.py": [1, 2]}
