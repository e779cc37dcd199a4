"""What `coach review` counts as the developer's work, and what it tells the model."""

import os
import shutil
import subprocess

import pytest

from learner.coach import imports
from learner.coach.review import tier_of
from learner.git.repository import require
from tests.coach.conftest import code, in_session
from tests.support import OUTER_ENV, ROOT
from tests.support.sandbox import snapshot
from tests.support.terminal import Terminal


@pytest.mark.parametrize("backend", ["libgit2", "cli"])
def test_work_is_measured_from_head_and_then_from_the_last_review(sandbox, repo, review, backend):
    sandbox.env["LEARNER_GIT_BACKEND"] = backend
    repo.write("src/app.py", code(501))
    before = snapshot(repo)
    first = review()
    assert (first["lines"], first["tier"], first["cycle"]) == (1, "small", 1)
    assert first["diff"].endswith(" 500  v499 = 499\n 501 +v500 = 500")
    assert snapshot(repo) == before
    assert review()["files"] == []
    repo.commit({"src/app.py": code(503)})
    repo.write("café b.py", code(3, "n"))
    second = review()
    assert (second["files"], second["lines"], second["cycle"]) == (
        ["café b.py", "src/app.py"],
        5,
        2,
    )


def test_a_repository_with_no_commit_is_reviewed(sandbox):
    repo = sandbox.repo(name="new")
    repo.write("a.py", code(3))
    assert sandbox.run("coach", "review", "--json", cwd=repo).json["lines"] == 3
    repo.commit({"a.py": code(5)})
    assert sandbox.run("coach", "review", "--json", cwd=repo).json["lines"] == 2


def test_layout_renames_secrets_and_binaries_are_no_work(repo, review):
    repo.git("mv", "src/app.py", "src/main.py")
    repo.write("src/main.py", code(500).replace(" = ", "=").replace("\n", "\r\n"))
    repo.write(".env", "KEY=1\n")
    repo.write("logo.png", b"\x89PNG\0\0")
    (repo / "link.py").symlink_to("/etc/passwd")
    assert review()["files"] == []


def test_merged_code_is_not_the_developers_but_their_commit_is(repo, review):
    repo.git("checkout", "-qb", "theirs")
    repo.commit({"theirs.py": code(200, "t")})
    repo.git("checkout", "-q", "main")
    repo.commit({"mine.py": code(4, "m")})
    repo.git("merge", "-q", "--no-edit", "theirs")
    seen = review()
    assert (seen["files"], seen["lines"]) == (["mine.py"], 4)


def test_a_person_who_runs_it_by_mistake_keeps_their_review(sandbox, repo, review):
    repo.write("src/new.py", code(12))
    with Terminal([sandbox.executable, "coach", "review"], repo, sandbox.env) as terminal:
        terminal.wait_for("`/learner coach review`")
        terminal.enter("n")
        terminal.wait_for("[exit 1]")
    assert review()["files"] == ["src/new.py"]


def test_a_stash_is_no_work(repo, review):
    repo.write("src/app.py", code(530))
    review()
    for action in ("push", "pop"):
        repo.git("stash", action)
        assert review()["files"] == []


def test_claudes_lines_from_any_session_are_left_out(sandbox, repo, review):
    sandbox.claude_writes(repo, "t.py", code(30, "t"), session="other")
    repo.write("t.py", code(32, "t"))
    assert review()["lines"] == 2
    sandbox.claude_writes(repo, "t.py", code(10, "t"))
    assert review()["files"] == []


def test_the_holes_of_an_exercise_are_no_work(sandbox, repo, review):
    repo.commit({"f.py": "def f(a):\n    b = a * 2 + 1\n    return b + a * 3\n"})
    review()
    sandbox.run("fill", "cut", "f.py", cwd=repo)
    assert review()["files"] == []


def test_a_base_covers_the_branch_and_pilot_counts_each_line_once(sandbox, repo, review):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": code(7, "a")})
    review(env=in_session("s1"))
    assert not (sandbox.data / "pilot-devlines").exists()
    sandbox.configure(pilotEnabled=True)
    repo.write("a.py", code(9, "a"))
    assert review("--base", "main", env=in_session("s1"))["lines"] == 9
    assert (sandbox.data / "pilot-devlines").read_text() == "s1 2\n"
    assert "names no commit" in sandbox.run("coach", "review", "--base=x", cwd=repo, expect=1).err


def test_the_text_has_the_guide_the_size_and_the_uncovered_libraries(sandbox, repo):
    (sandbox.data / "libs.md").write_text("| HTTPX | 2026-03-03 | timeouts | ⚠️ revisit |\n")
    repo.write("src/net.py", "import os, httpx\nimport app\nfrom attrs import define\n" + code(40))
    text = sandbox.run("coach", "review", cwd=repo).out
    assert "learner coach record finding" in text
    assert "Size: medium (files: 1, lines: 43). Findings: 0 to 3." in text
    assert "not yet covered:\n- attrs\nAngles already covered:\n- HTTPX: timeouts (revisit)" in text


def test_a_huge_change_fits_what_the_client_shows(sandbox, repo):
    for number in range(100):
        repo.write(f"big{number}.py", code(300, f"b{number}_"))
    repo.write("src/app.py", code(20_000, "other"))
    text = sandbox.run("coach", "review", cwd=repo).out
    assert len(text) < 30_000
    assert "and 41 files with smaller changes" in text


@pytest.mark.parametrize(
    ("lines", "files", "tier"),
    [
        *((39, 1, "small"), (40, 1, "medium"), (1, 2, "medium")),
        *((120, 3, "medium"), (121, 1, "large"), (4, 4, "large")),
    ],
)
def test_the_higher_tier_wins(lines, files, tier):
    assert tier_of(lines, files) == tier


def test_imports_name_only_outside_libraries(sandbox):
    repo = sandbox.repo({"go.mod": "module example.com/me/shop\n", "src/cart.rs": ""})
    sources = {
        "a.ts": "import z from 'zod/v4'\nimport './b'\nrequire('node:fs')\n} from \"@a/b/c\"",
        "a.go": 'import (\n"fmt"\nc "example.com/x/chi/v5"\n"example.com/me/shop/db"\n)',
        "a.rs": "use std::io;\nuse serde::Serialize;\nuse cart::Cart;",
        "A.kt": "package com.shop.a\nimport com.shop.b.B\nimport java.io.File\nimport okio.Path",
        "a.rb": "require 'json'\nrequire 'faraday'",
        "a.cs": "using System.IO;\nusing Dapper;",
        "a.c": "#include <sys/stat.h>\n#include <curl/curl.h>",
        "a.txt": "import this",
    }
    found = [imports.libraries_in(require(str(repo.root)), *pair) for pair in sources.items()]
    assert found == [
        *(["zod", "@a/b"], ["example.com/x/chi"], ["serde"], ["okio"]),
        *(["faraday"], ["Dapper"], ["curl"], []),
    ]


@pytest.mark.parametrize("is_fetched", [True, False])
def test_a_file_in_lfs_is_never_compared_with_its_pointer(sandbox, repo, review, is_fetched):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "big.py")
    repo.commit({"big.py": code(200, "big")})
    review()
    if not is_fetched:
        shutil.rmtree(repo / ".git/lfs/objects")
    os.utime(repo / "big.py", (1, 1))
    assert review()["lines"] == 0
    repo.write("big.py", code(203, "big"))
    assert review()["lines"] == (3 if is_fetched else 0)


def test_a_move_that_jj_logs_is_judged_by_its_commit(sandbox, repo, review):
    def move_as_jj(name, email):
        repo.write(name, code(12, name[0]))
        repo.git("add", name)
        tree = repo.git("write-tree").strip()
        repo.env = sandbox.env | {"GIT_COMMITTER_EMAIL": email}
        commit = repo.git("commit-tree", tree, "-p", "HEAD", "-m", name).strip()
        repo.env = sandbox.env
        repo.git("update-ref", "--no-deref", "-m", "export from jj", "HEAD", commit)

    move_as_jj("theirs.py", "other@example.invalid")
    move_as_jj("mine.py", sandbox.env["GIT_COMMITTER_EMAIL"])
    assert review()["files"] == ["mine.py"]


@pytest.mark.full
def test_with_the_real_jj_the_review_is_of_the_persons_lines(sandbox, repo, review):
    program = shutil.which("jj", path=f"{ROOT}/.tools/bin:{OUTER_ENV['PATH']}")
    env = sandbox.env | {"JJ_USER": "me", "JJ_EMAIL": "me@example.invalid"}

    def jj(*arguments):
        subprocess.run([program, *arguments], cwd=repo, env=env, check=True, timeout=60)

    repo.git("switch", "-qc", "theirs")
    repo.commit({"theirs.py": code(30, "t")})
    repo.git("switch", "-q", "main")
    jj("git", "init", "--colocate")
    review()
    repo.write("mine.py", code(12, "m"))
    jj("commit", "-m", "Mine")
    assert review()["lines"] == 12
    repo.write("mine.py", code(15, "m"))
    jj("squash")
    jj("rebase", "-d", "theirs")
    assert (repo / "theirs.py").exists() and review()["lines"] == 3
    jj("new", "main")
    assert review()["lines"] == 0
