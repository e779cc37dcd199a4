"""Learner writes to a file, closes an exercise and drops an original only on proof."""

import fcntl
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.exercise.samples import CART, CART_TEST, RIGHT, answer, cut_cart
from tests.exercise.test_lifecycle import IN_SESSION, announced, later
from tests.exercise.test_working import fill, outcomes
from tests.support import FIXTURES, ROOT
from tests.support.sandbox import Repo, snapshot

TWIN = CART.replace("> limit", ">= limit")
OLDER = CART.replace("round(result, 2)", "result")
HOUR = {"minutes": 60}


def cut_now(sandbox, repo, file="cart.py", env=None):
    return fill(sandbox, repo, "cut", file, "--function", "total", "--json", env=env).json["id"]


def cut_by_1_0_0(sandbox, repo, file="cart.py", env=None):
    """The same cut of CART as that release left it, with no id in its markers."""
    folder = sandbox.data / "exercises/open/5e1f00d1"
    shutil.copytree(FIXTURES / "formats/exercise-v1", folder, copy_function=shutil.copyfile)
    assert (repo / file).read_bytes() == (folder / "original").read_bytes()
    owner = (env or {}).get("CLAUDE_CODE_SESSION_ID")
    now = os.stat(folder).st_mtime
    place = {"root": str(repo.root), "file": file, "owner": owner, "active_at": now, "cut_at": now}
    manifest = folder / "exercise.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | place))
    repo.write(file, (folder / "cut").read_bytes())
    return folder.name


@pytest.fixture(params=[cut_now, cut_by_1_0_0])
def cut(request):
    return request.param


def stop(sandbox, repo, session="s9", **wait):
    return sandbox.hook("Stop", repo, session, later(**wait or HOUR)).get("reason", "")


def obey(sandbox, repo, reason):
    command = re.search(r"`learner (fill restore \w+)`", reason)[1]
    return sandbox.run(*command.split(), cwd=repo, env={"CLAUDE_CODE_SESSION_ID": "s9"})


def open_ones(sandbox, repo):
    return [e["id"] for e in fill(sandbox, repo, "list", "--json").json["exercises"]]


def originals(sandbox):
    return [path.read_text() for path in sandbox.data.rglob("original")]


def months_pass(sandbox, repo):
    for days in (2, 33, 64):
        announced(sandbox, repo, env=later(days=days))


def test_a_twin_is_not_taken_for_a_stashed_file(sandbox, cut):
    repo = sandbox.repo({"v1.py": TWIN})
    repo.write("v1.py", TWIN + "# edited\n")
    repo.write("v2.py", CART)
    cut(sandbox, repo, "v2.py")
    repo.git("stash", "-u")
    assert stop(sandbox, repo, minutes=120) == ""
    refusal = fill(sandbox, repo, "restore", "--force", expect=1).err
    assert "stash@{0}" in refusal and "look like it: v1.py" in refusal
    repo.git("stash", "pop")
    fill(sandbox, repo, "restore")
    assert [(repo / n).read_text() for n in ("v1.py", "v2.py")] == [TWIN + "# edited\n", CART]


@pytest.mark.parametrize("on_main", [OLDER, OLDER + "LIMIT = 1\n", CART.replace("2)", "3)"), CART])
def test_holes_on_another_branch_stay_open_and_block_there(sandbox, cut, on_main):
    repo = sandbox.repo({"cart.py": OLDER})
    repo.git("switch", "-c", "topic")
    repo.write("cart.py", CART)
    name = cut(sandbox, repo)
    repo.commit()
    repo.git("switch", "main")
    repo.commit({"cart.py": on_main})
    said = sandbox.hook("SessionStart", repo, env=later(days=2), source="startup")
    assert "branch topic" in said["systemMessage"]
    assert not announced(sandbox, repo, env=later(days=3))
    months_pass(sandbox, repo)
    if on_main != CART:
        assert "branch topic" in fill(sandbox, repo, "restore", expect=1).err
    sandbox.run("uninstall", cwd=repo)
    assert (open_ones(sandbox, repo), repo.git("status", "--porcelain")) == ([name], "")
    repo.git("switch", "topic")
    obey(sandbox, repo, stop(sandbox, repo, days=65))
    assert (repo / "cart.py").read_text() == CART


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("then", ["", "LIMIT = 1\n"])
def test_what_git_hands_back_is_no_answer(sandbox, staged, then):
    repo = sandbox.repo({"cart.py": TWIN if staged else OLDER})
    repo.write("cart.py", OLDER)
    repo.git("add", "-u")
    repo.write("cart.py", CART)
    name = cut_now(sandbox, repo)
    repo.git("checkout", "cart.py")
    repo.commit({"cart.py": OLDER + then})
    months_pass(sandbox, repo)
    assert open_ones(sandbox, repo) == [name]
    assert "--force" in fill(sandbox, repo, "restore", expect=1).err
    fill(sandbox, repo, "restore", "cart.py")
    assert (repo / "cart.py").read_text() == CART + then
    assert outcomes(sandbox) == ["question.skipped"]


def test_a_checkout_that_dropped_other_uncommitted_work_is_not_called_restored(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    repo.write("cart.py", CART + "LIMIT = 1\n")
    cut_now(sandbox, repo)
    repo.git("checkout", "cart.py")
    months_pass(sandbox, repo)
    assert "--force" in fill(sandbox, repo, "restore", expect=1).err
    fill(sandbox, repo, "restore", "--force")
    assert (repo / "cart.py").read_text() == CART + "LIMIT = 1\n"


def test_a_second_cut_on_main_leaves_the_branchs_exercise_open(sandbox, cut):
    repo = sandbox.repo({"cart.py": TWIN})
    repo.git("switch", "-c", "topic")
    repo.write("cart.py", CART)
    first = cut(sandbox, repo)
    repo.commit()
    repo.git("switch", "main")
    second = cut_now(sandbox, repo)
    assert open_ones(sandbox, repo) == [first, second]
    assert second in fill(sandbox, repo, "restore", first, "--force", expect=1).err
    repo.git("stash")
    repo.git("switch", "topic")
    reason = stop(sandbox, repo)
    assert second not in reason
    obey(sandbox, repo, reason)
    assert (repo / "cart.py").read_text() == CART


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("file", ["cart.py", "basket.py"])
def test_a_moved_repository_is_told_the_restore_command(sandbox, cut, committed, file):
    repo = sandbox.repo({"README": "Shop\n"})
    repo.write("cart.py", CART)
    cut(sandbox, repo)
    (repo / "cart.py").rename(repo / file)
    if committed:
        repo.commit()
    moved = Repo(repo.root.rename(sandbox.home / "moved"), repo.env)
    reason = stop(sandbox, moved)
    assert "no snapshot" not in reason
    obey(sandbox, moved, reason)
    assert (moved / file).read_text() == CART


def test_holes_in_another_worktree_are_restored_there_and_nowhere_else(sandbox):
    repo, name = cut_cart(sandbox)
    repo.commit()
    repo.git("worktree", "add", "../second")
    second = Repo(sandbox.home / "second", repo.env)
    obey(sandbox, second, stop(sandbox, second))
    assert (second / "cart.py").read_text() == CART
    assert "LEARNER-TODO" in (repo / "cart.py").read_text() and open_ones(sandbox, repo) == [name]


@pytest.mark.parametrize("days", [0, 64])
def test_holes_that_an_editor_saves_after_the_restore_name_the_command(sandbox, cut, days):
    repo = sandbox.repo({"README": "Shop\n"})
    repo.write("cart.py", CART)
    cut(sandbox, repo, env=IN_SESSION)
    buffer = (repo / "cart.py").read_text()
    sandbox.hook("SessionEnd", repo, "s1")
    assert (repo / "cart.py").read_text() == CART
    repo.write("cart.py", buffer.replace("LEARNER_HOLE_1", "mine"))
    assert announced(sandbox, repo, env=later(days=days))
    assert "already cut" in fill(sandbox, repo, "cut", "cart.py", expect=1).err
    reason = stop(sandbox, repo, days=days)
    assert "no snapshot" not in reason
    obey(sandbox, repo, reason)
    assert (repo / "cart.py").read_text() == CART


def test_markers_that_were_deleted_and_come_back_block_afresh(sandbox):
    repo, name = cut_cart(sandbox)
    whole = (repo / "cart.py").read_text()
    for text in (re.sub(r".*# LEARNER.*\n", "", whole), whole):
        repo.write("cart.py", text)
        told = [f"restore {name}" in stop(sandbox, repo) for _ in range(3)]
        assert told == [True, True, False]


def test_a_resume_abandons_the_cut_of_a_session_that_began_before_the_install(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    name = cut_now(sandbox, repo, env=IN_SESSION)
    sandbox.hook("SessionStart", repo, "s1", source="compact")
    assert stop(sandbox, repo, minutes=1) == ""
    sandbox.hook("SessionStart", repo, "s1", source="resume")
    assert f"restore {name}" in stop(sandbox, repo, minutes=1)


def test_staged_holes_under_a_new_name_are_told_the_restore_command(sandbox):
    repo, name = cut_cart(sandbox)
    (repo / "cart.py").rename(repo / "basket.py")
    repo.git("add", "-A")
    commit = {"tool_name": "Bash", "tool_input": {"command": "git commit -m Work"}}
    assert f"restore {name}" in str(sandbox.hook("PreToolUse", repo, **commit))
    assert f"restore {name}" in sandbox.run("check", "--staged", cwd=repo, expect=1).out


def test_edited_holes_with_no_id_under_a_new_name_are_only_suggested(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    name = cut_by_1_0_0(sandbox, repo)
    repo.write("basket.py", (repo / "cart.py").read_text().replace("LEARNER_HOLE_1", "mine"))
    (repo / "cart.py").unlink()
    before = snapshot(repo)
    reason = stop(sandbox, repo)
    assert f"restore {name} --file FILE" in reason
    assert "no snapshot" not in reason and "write the missing code" not in reason
    assert "look like it: basket.py" in fill(sandbox, repo, "restore", expect=1).err
    assert snapshot(repo) == before
    fill(sandbox, repo, "restore", "--file", "basket.py")
    assert (repo / "basket.py").read_text() == CART


def test_a_filled_file_under_a_new_name_is_checked_once_it_is_named(sandbox):
    repo, _ = cut_cart(sandbox)
    answer(repo / "cart.py", *RIGHT)
    (repo / "cart.py").rename(repo / "basket.py")
    repo.write("test_cart.py", CART_TEST.replace("from cart", "from basket"))
    assert "keep" in fill(sandbox, repo, "check", expect=1).err
    fill(sandbox, repo, "keep", "--file", "basket.py")
    assert fill(sandbox, repo, "check", "--json").json["verdict"] == "ok"


@pytest.mark.parametrize("name", ["README", ".git/cart.py", "../cart.py", "missing.py"])
def test_only_a_file_that_could_be_the_exercises_can_be_named(sandbox, name):
    repo, _ = cut_cart(sandbox)
    for place in (".git/cart.py", "../cart.py"):
        repo.write(place, CART)
    before = snapshot(repo)
    fill(sandbox, repo, "restore", "--file", name, "--force", "--recreate", expect=1)
    assert snapshot(repo) == before


def test_a_note_that_quotes_a_marker_is_never_replaced(sandbox):
    repo, name = cut_cart(sandbox)
    note = repo.write("notes.txt", f"To do:\n# LEARNER-TODO: write the condition [{name}]\n")
    repo.git("stash", "-u", "--", "cart.py")
    before = note.read_text()
    stop(sandbox, repo)
    fill(sandbox, repo, "restore", "--force", expect=1)
    sandbox.run("uninstall", cwd=repo)
    assert note.read_text() == before


def test_an_import_that_a_linter_dropped_is_named(sandbox):
    source = "import math\nimport os\n\n\ndef area(r):\n    os.sync()\n    return math.pi * r\n"
    repo = sandbox.repo({"area.py": source})
    fill(sandbox, repo, "cut", "area.py", "--lines", "7")
    linter = [ROOT / ".venv/bin/ruff", "check", "--isolated", "--no-cache", "--fix", "area.py"]
    subprocess.run(linter, cwd=repo, capture_output=True)
    assert "math" not in (repo / "area.py").read_text()
    said = fill(sandbox, repo, "restore").out
    assert "import math" in said and "import os" not in said


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_stop_in_a_submodule_sees_the_holes_around_it(sandbox, by_hand):
    repo, library = sandbox.repo({"cart.py": CART}), sandbox.repo({"a.py": "pass\n"}, "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library, "libs/one")
    if by_hand:
        repo.write("cart.py", "# LEARNER-TODO: all of it\n")
    else:
        cut_now(sandbox, repo)
    assert "open in ../../cart.py." in stop(sandbox, repo / "libs/one")


def test_a_stop_in_another_repository_sees_the_sessions_own_holes(sandbox):
    _, name = cut_cart(sandbox, env=IN_SESSION)
    other = sandbox.repo(name="other")
    assert stop(sandbox, other, "s2") == ""
    assert name in stop(sandbox, other, "s1")


def test_markers_block_although_the_search_for_a_renamed_file_overruns(sandbox):
    repo, _ = cut_cart(sandbox)
    (repo / "cart.py").rename(repo / "basket.py")
    repo.write("other.py", "# LEARNER-TODO: by hand\n")
    env = later(**HOUR) | {"LEARNER_STOP_SECONDS": "5"}
    with open(sandbox.data / "exercises/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        reply = sandbox.hook("Stop", repo, env=env)
    assert "could not look" in reply["systemMessage"]
    assert "open in basket.py, other.py." in reply["reason"]


def test_activity_dated_in_the_future_counts_as_abandoned(sandbox):
    repo, name = cut_cart(sandbox, env=later(days=365))
    assert name in stop(sandbox, repo, minutes=0)


@pytest.mark.parametrize("answers", [RIGHT, ("limit < price", "result")])
@pytest.mark.parametrize("then", ["a day", "uninstall", "fill restore --all"])
def test_an_answer_that_was_committed_closes_and_is_never_reverted(sandbox, cut, answers, then):
    repo = sandbox.repo({"cart.py": CART})
    name = cut(sandbox, repo)
    # With no record of what git held at the cut, the dates of the commits have to tell.
    repo.env = repo.env | {"GIT_COMMITTER_DATE": later(minutes=5)["LEARNER_NOW"]}
    answer(repo / "cart.py", *answers)
    repo.commit({"cart.py": (repo / "cart.py").read_text() + "\n\ndef more():\n    pass\n"})
    if then == "a day":
        assert not announced(sandbox, repo, env=later(days=2))
    else:
        sandbox.run(*then.split(), cwd=repo)
    assert name not in open_ones(sandbox, repo)
    sandbox.run("uninstall", "--purge", "--yes", cwd=repo)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("committed", [False, True])
def test_an_original_that_exists_nowhere_else_never_expires(sandbox, committed):
    repo = sandbox.repo({"cart.py": CART if committed else OLDER})
    repo.write("cart.py", CART)
    cut_now(sandbox, repo)
    answer(repo / "cart.py", "mine", "too")
    fill(sandbox, repo, "done")
    months_pass(sandbox, repo)
    assert originals(sandbox) == ([] if committed else [CART])
    sandbox.run("uninstall", "--purge", "--yes", cwd=repo)
    saved = [path.read_text() for path in sandbox.claude_dir.glob("learner-saved/*/*")]
    assert saved == ([] if committed else [CART])


def test_a_snapshot_outlives_the_holes_in_a_stash(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    cut_now(sandbox, repo)
    repo.git("stash")
    fill(sandbox, repo, "restore")
    months_pass(sandbox, repo)
    repo.git("stash", "pop")
    obey(sandbox, repo, stop(sandbox, repo, days=65))
    assert (repo / "cart.py").read_text() == CART


@pytest.mark.parametrize("committed", [False, True])
def test_a_live_exercise_excuses_only_its_own_holes(sandbox, cut, committed):
    repo = sandbox.repo({"cart.py": CART})
    cut(sandbox, repo)
    if committed:
        repo.commit()
    reworded = (repo / "cart.py").read_text().replace("write the condition", "in my words")
    repo.write("cart.py", reworded)
    assert stop(sandbox, repo, minutes=0) == ""
    repo.write("cart.py", reworded + "# LEARNER-TODO: by hand\n")
    reason = stop(sandbox, repo, minutes=0)
    assert "open in cart.py." in reason and not re.search(r"fill restore \w", reason)
    assert sandbox.run("check", "--json", cwd=repo, expect=1).json["leftovers"] == ["cart.py"]


def test_a_live_exercise_does_not_excuse_an_older_ones_holes_in_the_same_places(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    cut_by_1_0_0(sandbox, repo)
    holes = (repo / "cart.py").read_text() + "# Stashed.\n"
    repo.write("cart.py", CART)
    moved = Repo(repo.root.rename(sandbox.home / "moved"), sandbox.env)
    cut_now(sandbox, moved)
    moved.write("cart.py", holes)
    assert "holes are still open in cart.py" in stop(sandbox, moved, minutes=1)


@pytest.mark.parametrize("encodings", [("latin-1", "utf-8"), ("utf-8", "latin-1")])
def test_a_file_saved_in_another_encoding_is_never_mixed(sandbox, encodings):
    text = "# Café\n" + CART.replace("price > limit", 'price > len("é")')
    repo = sandbox.repo({"cart.py": text.encode(encodings[0])})
    cut_now(sandbox, repo)
    repo.write("cart.py", (repo / "cart.py").read_text(encodings[0]).encode(encodings[1]))
    refusal = fill(sandbox, repo, "restore", expect=1).err
    assert "another encoding" in refusal and "--force" in refusal
    fill(sandbox, repo, "restore", "--force")
    assert (repo / "cart.py").read_bytes() == text.encode(encodings[0])


def test_a_hard_link_is_never_broken(sandbox):
    repo, link = sandbox.repo({"cart.py": CART}), sandbox.home / "link.py"
    os.link(repo / "cart.py", link)
    assert "--copy" in fill(sandbox, repo, "cut", "cart.py", expect=1).err
    fill(sandbox, repo, "cut", "cart.py", "--copy")
    link.unlink()
    name = cut_now(sandbox, repo)
    os.link(repo / "cart.py", link)
    fill(sandbox, repo, "restore", name)
    assert link.samefile(repo / "cart.py") and link.read_text() == CART


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python has these calls on Linux only")
def test_extended_attributes_survive_a_cut_and_a_restore(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    os.setxattr(repo / "cart.py", "user.origin", b"shop")
    for command in (("cut", "cart.py"), ("restore",)):
        fill(sandbox, repo, *command)
        assert os.getxattr(repo / "cart.py", "user.origin") == b"shop"
