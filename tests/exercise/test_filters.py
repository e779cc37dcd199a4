"""Clean filters, LFS and jj: a hook runs none of them, and a hole still does not get past."""

import os
import shutil
import subprocess

import pytest

from tests.exercise.test_commit_gate import HOLE, denial
from tests.support import OUTER_ENV, ROOT
from tests.support.sandbox import snapshot


@pytest.fixture(params=["libgit2", "cli"])
def backend(request, sandbox):
    sandbox.env["LEARNER_GIT_BACKEND"] = request.param


@pytest.fixture
def lfs(sandbox):
    repo = sandbox.repo()
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.sql")
    repo.commit({"data.sql": "select 1;\n", "kept.sql": f"{HOLE}on purpose\n"})
    assert repo.git("show", "HEAD:data.sql").startswith("version https://git-lfs")
    return repo


def as_new_as_the_index(repo, name):
    """Git then has to read the file to tell whether it has changed."""
    status = os.stat(repo / name)
    os.utime(repo / ".git/index", ns=(status.st_atime_ns, status.st_mtime_ns))


def every_hook_that_asks_git(sandbox, repo):
    sandbox.configure(level="C", coach=True, pilot=True)
    sandbox.hook("SessionStart", repo)
    sandbox.hook("UserPromptSubmit", repo, prompt="Review it")
    edit = {"command": "find . -name '*.sql' | xargs sed -i s/a/b/"}
    for event in ("PreToolUse", "PostToolUse"):
        sandbox.hook(event, repo, tool_name="Bash", tool_input=edit, tool_use_id="t1")
    assert "new.sql" in denial(sandbox, repo, "git add -A && git commit -m wip")
    assert "new.sql" in sandbox.hook("Stop", repo)["reason"]
    sandbox.hook("SessionEnd", repo)


@pytest.mark.parametrize(("name", "kind"), [("spy", "clean"), ("a.b=c", "clean"), ("s", "process")])
def test_no_hook_runs_a_filter(sandbox, backend, name, kind):
    repo = sandbox.repo({".gitattributes": f"*.sql filter={name}\n", "data.sql": "select 1;\n"})
    repo.git("config", f"filter.{name}.{kind}", f"touch {sandbox.base}/ran; cat")
    repo.git("config", f"filter.{name}.required", "true")
    repo.write("new.sql", HOLE)
    as_new_as_the_index(repo, "data.sql")
    every_hook_that_asks_git(sandbox, repo)
    assert not (sandbox.base / "ran").exists()


def test_no_hook_lets_lfs_write_into_the_repository(sandbox, backend, lfs):
    lfs.write("new.sql", HOLE)
    as_new_as_the_index(lfs, "data.sql")
    before = snapshot(lfs / ".git")
    every_hook_that_asks_git(sandbox, lfs)
    assert snapshot(lfs / ".git") == before


def test_a_staged_hole_in_an_lfs_file_is_caught(sandbox, backend, lfs):
    lfs.write("data.sql", HOLE)
    lfs.git("add", "data.sql")
    lfs.write("data.sql", "select 2;\n")
    assert "data.sql" in denial(sandbox, lfs, "git commit -m wip")
    checked = sandbox.run("check", "--staged", "--json", cwd=lfs, expect=1)
    assert checked.json["leftovers"] == ["data.sql"]


def test_a_marker_that_is_committed_through_lfs_is_no_leftover(sandbox, backend, lfs):
    shutil.copy(lfs / "kept.sql", lfs / "copy.sql")
    lfs.write("kept.sql", f"{HOLE}edited\n")
    assert sandbox.hook("Stop", lfs) == {}
    lfs.git("add", "-A")
    sandbox.run("check", "--staged", cwd=lfs)


def test_a_hole_that_is_staged_through_a_cipher_is_caught(sandbox, backend):
    repo = sandbox.repo({".gitattributes": "*.sql filter=cipher\n"})
    repo.git("config", "filter.cipher.clean", "base64")
    repo.write("secret.sql", HOLE)
    repo.git("add", "-A")
    assert "secret.sql" in denial(sandbox, repo, "git commit -m wip")


def test_the_hook_for_pre_commit_passes_a_committed_hole_and_base_does_not(sandbox):
    """`pre-commit run --all-files` runs `check --staged`, so the manual names `--base` for CI."""
    repo = sandbox.repo({"a.py": ""})
    repo.git("checkout", "-qb", "work")
    repo.commit({"a.py": HOLE})
    sandbox.run("check", "--staged", cwd=repo)
    assert "a.py" in sandbox.run("check", "--base", "main", cwd=repo, expect=1).out
    for page in (".pre-commit-hooks.yaml", "docs/safety.md"):
        after = (ROOT / page).read_text().partition("--all-files")[2]
        assert "learner check --base" in after[:300]


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("jj commit -m wip", True),
        ("jj ci -m wip new.py", True),
        ("jj describe -m wip && jj new", True),
        ("cd .. && jj --no-pager -R app squash --into @-", True),
        ("jj commit -m wip '~fine.py'", True),
        ("jj commit -m 'new.py' fine.py", False),
        ("jj status; jj diff; jj describe -m commit; jj commit --help", False),
    ],
)
def test_jj_commits_what_is_not_staged(sandbox, command, denied):
    repo = sandbox.repo({"fine.py": ""})
    repo.write("new.py", HOLE)
    assert ("new.py" in (denial(sandbox, repo, command) or "")) == denied


@pytest.mark.full
def test_the_gate_denies_just_what_the_real_jj_would_commit(sandbox):
    jj = shutil.which("jj", path=f"{ROOT}/.tools/bin:{OUTER_ENV['PATH']}")
    repo = sandbox.repo({"fine.py": ""})

    def run(*arguments):
        subprocess.run([jj, *arguments], cwd=repo, env=sandbox.env, check=True, timeout=60)

    run("git", "init", "--colocate")
    repo.write("new.py", HOLE)
    repo.write("fine.py", "x = 1\n")
    for arguments in (["status"], ["commit", "-m", "a", "fine.py"], ["commit", "-m", "b"]):
        denied = denial(sandbox, repo, f"jj {' '.join(arguments)}")
        run(*arguments)
        assert bool(denied) == ("new.py" in repo.git("ls-tree", "HEAD"))
    assert denied
