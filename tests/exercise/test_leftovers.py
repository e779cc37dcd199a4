"""`learner check` in every kind of repository."""

import os
import shutil
import subprocess

import pytest

from tests.support.sandbox import Repo, snapshot

HOLE = "def f():\n    # LEARNER-TODO: return it\n"


@pytest.fixture(params=["libgit2", "cli"])
def backend(request, sandbox):
    sandbox.env["LEARNER_GIT_BACKEND"] = request.param


@pytest.fixture
def check(sandbox):
    def run(cwd, *flags):
        result = sandbox.run("check", "--json", *flags, cwd=cwd, expect=None)
        assert result.code == bool(result.json["leftovers"])
        return result.json["leftovers"]

    return run


@pytest.mark.usefixtures("backend")
class TestOnBothBackends:
    def test_changed_and_untracked_files_count_from_a_subfolder(self, sandbox, check):
        repo = sandbox.repo({"a.py": "", "pkg/b.py": "", ".gitignore": "local/\n"})
        for name in ("a.py", "new/c.py", "local/ignored.py"):
            repo.write(name, HOLE)
        assert check(repo / "pkg") == ["a.py", "new/c.py"]

    def test_a_committed_marker_is_content_even_when_moved(self, sandbox, check):
        repo = sandbox.repo({"a.py": HOLE, "b.py": HOLE + "b", "c.py": HOLE + "c"})
        repo.write("a.py", HOLE + "more\n")
        repo.git("mv", "b.py", "café.py")
        (repo / "c.py").unlink()
        repo.write("moved and cut.py", HOLE + "c" + HOLE)
        assert check(repo) == ["moved and cut.py"]

    @pytest.mark.parametrize("left_behind", [None, "gitdir: ../gone\n"])
    def test_a_submodules_folder_counts_once_it_is_no_repository(self, sandbox, check, left_behind):
        repo = sandbox.repo({".gitignore": "*.log\n"})
        sandbox.repo({"l.js": "1\n"}, name="app/li*b")
        repo.commit()
        for name in ("li*b/src/a.py", "li*b/ignored.log"):
            repo.write(name, HOLE)
        assert check(repo) == []
        shutil.rmtree(repo / "li*b/.git")
        if left_behind:
            repo.write("li*b/.git", left_behind)
        assert check(repo) == ["li*b/src/a.py"]

    def test_with_no_commits_every_marker_counts(self, sandbox, check):
        repo = sandbox.repo()
        repo.write("staged.py", HOLE)
        repo.git("add", "-A")
        repo.write("new.py", HOLE)
        assert check(repo) == ["new.py", "staged.py"]
        assert check(repo, "--staged") == ["staged.py"]

    def test_a_linked_worktree_has_its_own_verdict(self, sandbox, check):
        repo = sandbox.repo({"a.py": ""})
        repo.git("worktree", "add", "-q", "../other")
        (sandbox.home / "other/a.py").write_text(HOLE)
        assert (check(repo), check(sandbox.home / "other")) == ([], ["a.py"])

    @pytest.mark.parametrize("attributes", ["* text eol=crlf\n", ""])
    def test_a_file_moved_under_crlf_conversion_is_committed(self, sandbox, check, attributes):
        repo = sandbox.repo({"a.py": HOLE, ".gitattributes": attributes})
        repo.git("config", "core.autocrlf", "true")
        (repo / "a.py").unlink()
        repo.git("checkout", "a.py")
        assert b"\r\n" in (repo / "a.py").read_bytes()
        (repo / "a.py").rename(repo / "b.py")
        repo.write("c.py", (HOLE * 2).replace("\n", "\r\n"))
        assert check(repo) == ["c.py"]

    def test_a_file_moved_under_a_working_tree_encoding_is_committed(self, sandbox, check):
        attributes = "*.ps1 working-tree-encoding=UTF-16\n"
        repo = sandbox.repo({"a.ps1": HOLE.encode("utf-16"), ".gitattributes": attributes})
        (repo / "a.ps1").rename(repo / "b.ps1")
        assert check(repo) == []

    @pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
    @pytest.mark.parametrize("version", ["2", "4"])
    def test_a_file_that_status_takes_on_trust_is_read(self, sandbox, check, flag, version):
        repo = sandbox.repo({"src/alpha.py": "", "src/also.py": "", "z.py": ""})
        repo.git("update-index", "--index-version", version)
        repo.git("update-index", flag, "src/also.py")
        repo.write("src/also.py", HOLE)
        assert check(repo) == ["src/also.py"]

    def test_nothing_is_written_and_the_index_lock_is_no_obstacle(self, sandbox, check):
        repo = sandbox.repo({"a.py": "", "touched.py": "x"})
        os.utime(repo / "touched.py", (1, 1))
        repo.write("a.py", HOLE)
        for _ in ("unlocked", "locked"):
            before = snapshot(repo)
            assert check(repo) == ["a.py"]
            assert snapshot(repo) == before
            repo.write(".git/index.lock", "")

    def test_no_link_is_followed_and_no_pipe_waited_on(self, sandbox, check):
        repo = sandbox.repo({"dir/a.py": "", "was-a-file.py": ""})
        outside = sandbox.home / "outside"
        outside.mkdir()
        (outside / "a.py").write_text(HOLE)
        (repo / "link.py").symlink_to(outside / "a.py")
        (repo / "dir/a.py").unlink()
        (repo / "dir").rmdir()
        (repo / "dir").symlink_to(outside)
        (repo / "was-a-file.py").unlink()
        os.mkfifo(repo / "was-a-file.py")
        os.mkfifo(repo / "pipe")
        assert check(repo) == []

    def test_staged_sees_the_index_and_not_the_tree(self, sandbox, check):
        repo = sandbox.repo({"a.py": "", "b.py": "", "old.py": HOLE + "old"})
        repo.write("a.py", HOLE)
        repo.git("add", "a.py")
        repo.git("mv", "old.py", "moved.py")
        repo.write("a.py", "mended")
        repo.write("b.py", HOLE)
        assert (check(repo, "--staged"), check(repo)) == (["a.py"], ["b.py"])

    def test_base_sees_what_the_branch_added(self, sandbox, check):
        repo = sandbox.repo({"old.py": HOLE + "old"})
        repo.git("checkout", "-qb", "feature")
        repo.commit({"new.py": HOLE, "old.py": HOLE + "changed"})
        repo.git("checkout", "-q", "main")
        repo.commit({"later.py": HOLE + "later"})
        repo.git("checkout", "-q", "feature")
        assert (check(repo, "--base", "main"), check(repo)) == (["new.py"], [])

    @pytest.mark.parametrize("base", ["nope", "--output=x", ""])
    def test_an_unknown_base_is_refused(self, sandbox, base):
        repo = sandbox.repo({"a.py": ""})
        assert "names no commit" in sandbox.run("check", f"--base={base}", cwd=repo, expect=1).err


def sha256(sandbox, files):
    return sandbox.repo(files, init=["--object-format=sha256"])


def split_index(sandbox, files):
    repo = sandbox.repo(files)
    repo.git("update-index", "--split-index")
    return repo


def sparse(sandbox, files, *flags):
    repo = sandbox.repo(files)
    repo.git("sparse-checkout", "set", "--cone", *flags, "src")
    return repo


def sparse_index(sandbox, files):
    return sparse(sandbox, files, "--sparse-index")


def partial_clone(sandbox, files):
    origin = sandbox.repo(files, name="origin")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{origin.root}", "../app")
    repo = Repo(sandbox.home / "app", sandbox.env)
    repo.git("sparse-checkout", "set", "src")
    return repo


def large(sandbox, files):
    return sandbox.repo(files | {f"many/{n}.txt": "" for n in range(2100)})


@pytest.mark.parametrize("make", [sha256, split_index, sparse, sparse_index, partial_clone, large])
def test_every_kind_of_repository_gives_the_same_verdict(sandbox, check, make):
    repo = make(sandbox, {"src/a.py": "", "src/old.py": HOLE + "old", "far/b.py": HOLE + "far"})
    repo.write("src/a.py", HOLE)
    repo.git("add", "src/a.py")
    repo.write("src/new.py", HOLE + "new")
    (repo / "src/old.py").rename(repo / "src/moved.py")
    repo.write("src/copy.py", HOLE + "far")
    before = snapshot(repo)
    assert check(repo) == ["src/a.py", "src/new.py"]
    assert check(repo, "--staged") == ["src/a.py"]
    assert "src/a.py, src/new.py" in sandbox.hook("Stop", repo)["reason"]
    assert snapshot(repo) == before


def test_a_large_repository_needs_no_git_either(sandbox):
    repo = large(sandbox, {})
    repo.write("a.py", HOLE)
    assert "a.py" in sandbox.hook("Stop", repo, env={"PATH": "/nonexistent"})["reason"]


@pytest.mark.parametrize("how", [["-a"], ["a.py"]])
def test_staged_works_as_a_pre_commit_hook(sandbox, how):
    repo = sandbox.repo({"a.py": ""})
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexec learner check --staged\n").chmod(0o755)
    repo.write("a.py", HOLE)
    commit = ["git", "commit", "-m", "wip", *how]
    refused = subprocess.run(commit, cwd=repo, env=sandbox.env, capture_output=True, text=True)
    assert refused.returncode == 1
    assert "a.py: a hole is left" in refused.stderr


def test_outside_a_repository_check_says_so(sandbox):
    assert "not inside a git repository" in sandbox.run("check", expect=1).err
