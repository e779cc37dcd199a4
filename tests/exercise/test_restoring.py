"""`learner fill restore`, and what a kill or a full disk leaves for it."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.cuts import store
from learner.fill import cutting, restoring, uninstalling
from tests.exercise.samples import CART, answer, answered, cut_cart
from tests.exercise.test_merge import cuts
from tests.support import FIXTURES
from tests.support.faults import KILL, each_fault
from tests.support.sandbox import snapshot

EVERY = [pytest.param(7, id="some"), pytest.param(1, id="all", marks=pytest.mark.full)]


def restore(sandbox, repo, *options, **how):
    return sandbox.run("fill", "restore", *options, cwd=repo, **how)


def test_any_file_comes_back_from_disk_with_its_mode(sandbox, monkeypatch):
    repo = sandbox.repo()
    monkeypatch.chdir(repo)

    @settings(max_examples=30)
    @given(cuts(), st.sampled_from([0o644, 0o755, 0o600]))
    def round_trip(made, mode):
        file, data, cut = made
        path = repo.write(file, data)
        path.chmod(mode)
        first, stop = cut.holes[0].original
        exercise = cutting.cut(file, lines=(first + 1, stop))
        assert path.read_bytes() != data
        path.chmod(0o664)
        restoring.restore(store.find(exercise.id))
        assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (data, mode)

    round_trip()


def test_it_needs_no_git_and_saves_the_attempt(sandbox):
    repo = sandbox.repo()
    original = ("# é\n" + CART).replace("\n", "\r\n").rstrip().encode("utf-16")
    path = repo.write(os.fsdecode(b"caf\xe9 cart.py"), original)
    sandbox.run("fill", "cut", path, cwd=repo)
    attempt = answered(path.read_bytes().decode("utf-16"), "a", "b").replace("\r", "").encode()
    path.write_bytes(attempt)
    shutil.rmtree(repo / ".git")
    restore(sandbox, repo, env={"PATH": "/nowhere"})
    assert path.read_bytes() == original
    assert [p.read_bytes() for p in sandbox.data.rglob("attempt-*")] == [attempt]


def test_other_edits_are_kept(sandbox):
    repo, _ = cut_cart(sandbox)
    answer(repo / "cart.py", "True", "0")
    repo.write("cart.py", (repo / "cart.py").read_text() + "\n\nLIMIT = 3\n")
    assert "kept your edits" in restore(sandbox, repo).out
    assert (repo / "cart.py").read_text() == CART + "\n\nLIMIT = 3\n"


@pytest.mark.parametrize("choice", ["restore --force", "done"])
def test_a_conflict_changes_nothing_until_the_person_chooses(sandbox, choice):
    repo, name = cut_cart(sandbox)
    mine = "def total(prices, limit):\n    return sum(p for p in prices if p > limit)\n"
    repo.write("cart.py", mine)
    refusal = restore(sandbox, repo, expect=1).err
    assert f"restore {name} --force" in refusal and f"done {name}" in refusal
    assert (repo / "cart.py").read_text() == mine
    assert "-    return round(result, 2)" in sandbox.run("fill", "diff", cwd=repo).out
    sandbox.run("fill", *choice.split(), cwd=repo)
    assert (repo / "cart.py").read_text() == (mine if choice == "done" else CART)
    assert [path.read_text() for path in sandbox.data.rglob("attempt-*")] == [mine]


def test_a_hole_that_was_copied_elsewhere_is_a_conflict(sandbox):
    repo, _ = cut_cart(sandbox)
    repo.write("cart.py", (repo / "cart.py").read_text() + "\n\nx = LEARNER_HOLE_1\n")
    restore(sandbox, repo, expect=1)


@pytest.mark.parametrize("filled", [False, True])
def test_a_renamed_file_is_found_and_its_twin_left_alone(sandbox, filled):
    repo = sandbox.repo({"cart.py": CART, "twin.py": CART.replace("> limit", ">= limit")})
    sandbox.run("fill", "cut", "cart.py", cwd=repo)
    if filled:
        answer(repo / "cart.py", "a", "b")
    (repo / "shop").mkdir()
    (repo / "cart.py").rename(repo / "shop/basket.py")
    if filled:
        before = snapshot(repo)
        assert "shop/basket.py, twin.py" in restore(sandbox, repo, "--force", expect=1).err
        assert snapshot(repo) == before
    named = ["--file", "shop/basket.py"] if filled else []
    assert "shop/basket.py" in restore(sandbox, repo, *named).out
    assert (repo / "shop/basket.py").read_text() == CART
    assert repo.git("status", "--porcelain") == " D cart.py\n?? shop/\n"


def test_a_moved_repository_is_found(sandbox):
    repo, _ = cut_cart(sandbox)
    moved = repo.root.rename(sandbox.home / "moved")
    restore(sandbox, moved)
    assert (moved / "cart.py").read_text() == CART


def test_a_deleted_file_comes_back_only_when_asked(sandbox):
    repo = sandbox.repo({"shop/cart.py": CART, "twin.py": CART})
    (repo / "shop/cart.py").chmod(0o755)
    sandbox.run("fill", "cut", "shop/cart.py", cwd=repo)
    shutil.rmtree(repo / "shop")
    assert "--recreate" in restore(sandbox, repo, "--force", expect=1).err
    assert not (repo / "shop").exists()
    restore(sandbox, repo, "--recreate")
    assert (repo / "shop/cart.py").read_text() == CART
    assert stat.S_IMODE((repo / "shop/cart.py").stat().st_mode) == 0o755


def test_nothing_is_written_through_a_link_that_leaves_the_repository(sandbox):
    repo, _ = cut_cart(sandbox)
    outside = (repo / "cart.py").rename(sandbox.home / "outside.py")
    (repo / "cart.py").symlink_to(outside)
    assert "leads out" in restore(sandbox, repo, "--force", "--recreate", expect=1).err
    assert "LEARNER-TODO" in outside.read_text()


def test_holes_that_come_back_after_the_end_are_restored_again(sandbox):
    repo, _ = cut_cart(sandbox)
    cut = (repo / "cart.py").read_text()
    restore(sandbox, repo)
    assert "No exercise is open" in restore(sandbox, repo, expect=1).err
    repo.write("cart.py", cut)
    restore(sandbox, repo)
    assert (repo / "cart.py").read_text() == CART
    assert sandbox.failures() == ""


def test_a_session_leaves_another_sessions_live_exercise_alone(sandbox):
    repo, name = cut_cart(sandbox, env={"CLAUDE_CODE_SESSION_ID": "a"})
    other = {"CLAUDE_CODE_SESSION_ID": "b"}
    assert name in restore(sandbox, repo, env=other, expect=1).err
    restore(sandbox, repo, "--all", env=other)
    assert "LEARNER-TODO" in (repo / "cart.py").read_text()
    restore(sandbox, repo, "--all")
    assert (repo / "cart.py").read_text() == CART


def test_all_goes_on_after_a_refusal_and_stays_in_its_repository(sandbox):
    repo, elsewhere = sandbox.repo({"a.py": CART, "b.py": CART}), sandbox.repo({"c.py": CART}, "c")
    for place, file in ((repo, "a.py"), (repo, "b.py"), (elsewhere, "c.py")):
        sandbox.run("fill", "cut", file, cwd=place)
    assert "Several" in restore(sandbox, repo, expect=1).err
    repo.write("b.py", "pass\n")
    result = restore(sandbox, repo, "--all", "--json", expect=1).json
    assert [each["file"] for each in result["restored"]] == ["a.py"] and "b.py" in result["error"]
    assert "LEARNER-TODO" in (elsewhere / "c.py").read_text()


def test_a_broken_record_stops_neither_a_cut_nor_a_restore(sandbox):
    repo, _ = cut_cart(sandbox)
    (sandbox.data / "events.jsonl").unlink()
    (sandbox.data / "events.jsonl").mkdir()
    restore(sandbox, repo)
    sandbox.run("fill", "cut", "cart.py", cwd=repo)
    restore(sandbox, repo)
    assert (repo / "cart.py").read_text() == CART
    assert "record" in sandbox.failures()


@pytest.mark.parametrize("every", EVERY)
def test_a_fault_at_any_step_of_a_cut_loses_nothing(sandbox, every):
    repo = sandbox.repo()
    repo.write("cart.py", CART)
    before = snapshot(repo)
    for run in each_fault(sandbox, "fill", "cut", "cart.py", cwd=repo, every=every):
        if run.fault != KILL and run.result.code:
            assert (repo / "cart.py").read_text() == CART, run
        restore(sandbox, repo, "--all")
        assert snapshot(repo) == before, run


@pytest.mark.parametrize("every", EVERY)
def test_a_fault_at_any_step_of_a_restore_loses_nothing(sandbox, every):
    repo, _ = cut_cart(sandbox)
    attempt = "import os\n" + answered((repo / "cart.py").read_text(), "mine", "too")
    repo.write("cart.py", attempt)
    after = snapshot(repo) | {"cart.py": f"import os\n{CART}".encode()}
    for run in each_fault(sandbox, "fill", "restore", cwd=repo, every=every):
        restore(sandbox, repo, "--all")
        assert snapshot(repo) == after, run
        assert attempt in [path.read_text() for path in sandbox.data.rglob("attempt-*")], run


def install_fixture(sandbox, **changes):
    repo = sandbox.repo()
    folder = sandbox.data / "exercises/open/5e1f00d1"
    shutil.copytree(FIXTURES / "formats/exercise-v1", folder)
    fields = json.loads((folder / "exercise.json").read_text()) | {"root": str(repo.root)}
    (folder / "exercise.json").write_text(json.dumps(fields | changes))
    repo.write("cart.py", answered((folder / "cut").read_text(), "a", "b"))
    return repo, folder


def test_a_snapshot_in_format_1_restores(sandbox):
    repo, folder = install_fixture(sandbox)
    original = (folder / "original").read_bytes()
    assert (
        "limit and price"
        in sandbox.run("fill", "hint", cwd=repo).out + sandbox.run("fill", "hint", cwd=repo).out
    )
    restore(sandbox, repo)
    assert (repo / "cart.py").read_bytes() == original


@pytest.mark.parametrize(("change", "reason"), [({"v": 2}, "format 2"), ({"holes": 1}, "damaged")])
def test_a_snapshot_that_cannot_be_read_is_left_alone_and_rescued(sandbox, change, reason):
    repo, folder = install_fixture(sandbox, **change)
    before = snapshot(folder)
    for options in ([], ["--all"], ["5e1f00d1"]):
        assert reason in restore(sandbox, repo, *options, expect=1).err
    (message,) = uninstalling.restore_everything()
    assert Path(message.rpartition(" ")[2].rstrip(".")).read_bytes() == before["original"]
    assert snapshot(folder) == before


def test_a_purge_restores_first_and_spares_what_it_could_not_put_back(sandbox):
    repo = sandbox.repo({"README": "Shop\n"})
    for file in ("a.py", "b.py"):
        sandbox.run("fill", "cut", repo.write(file, CART), cwd=repo)
    answer(repo / "a.py", "mine")
    repo.write("b.py", "pass\n")
    result = sandbox.run("uninstall", "--purge", "--yes")
    assert not sandbox.data.exists()
    assert ((repo / "a.py").read_text(), (repo / "b.py").read_text()) == (CART, "pass\n")
    saved = list((sandbox.claude_dir / "learner-saved").glob("*/*"))
    assert [path.read_text() for path in saved if path.name == "b.py"] == [CART]
    assert any("mine" in path.read_text() for path in saved if path.name == "attempt-1.py")
    assert all(str(path) in result.out + result.err for path in saved)
