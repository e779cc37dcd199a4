"""The Stop hook's answer to a marker that was left with no snapshot."""

import json
import os
import subprocess

import pytest

HOLE = "// LEARNER-TODO: add them up\n"


@pytest.fixture
def repo(sandbox):
    repo = sandbox.repo({"cart.js": "total()\n"})
    repo.write("cart.js", HOLE)
    return repo


def blocks(sandbox, repo, times, **fields):
    return [sandbox.hook("Stop", repo, **fields).get("decision") == "block" for _ in range(times)]


def test_it_blocks_twice_and_a_clean_tree_renews_the_budget(sandbox, repo):
    assert blocks(sandbox, repo, 4, stop_hook_active=True) == [True, True, False, False]
    repo.write("cart.js", "total()\n")
    assert sandbox.hook("Stop", repo) == {}
    repo.write("cart.js", HOLE)
    assert blocks(sandbox, repo, 3) == [True, True, False]


def test_each_session_and_each_new_hole_is_told(sandbox, repo):
    blocks(sandbox, repo, 2)
    assert blocks(sandbox, repo, 1, session="other") == [True]
    repo.write("second.js", HOLE + "2")
    assert blocks(sandbox, repo, 3) == [True, True, False]


def test_it_names_twenty_files_and_counts_the_rest(sandbox, repo):
    for number in range(23):
        repo.write(f"f{number:02}.js", HOLE)
    repo.write("a file.js", HOLE)
    reason = sandbox.hook("Stop", repo)["reason"]
    assert "in 'a file.js', cart.js, f00.js" in reason
    assert "f17.js and 5 more." in reason


@pytest.mark.parametrize("config", ['{"enabled": false}', '{"level": "Z"}', '{"enabled": false,}'])
def test_it_fires_with_the_quiz_off(sandbox, repo, config):
    (sandbox.claude_dir / "learner.json").write_text(config)
    assert blocks(sandbox, repo, 1, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == [True]


def test_it_is_silent_with_no_session_no_repository_or_a_disabled_one(sandbox, repo):
    assert sandbox.hook("Stop", repo, session="") == {}
    assert sandbox.hook("Stop", sandbox.home) == {}
    sandbox.configure(disabledPaths=["~/app/"])
    assert sandbox.hook("Stop", repo) == {}
    assert not sandbox.data.exists()


def test_the_repository_is_the_payloads_and_not_the_processes(sandbox, repo):
    payload = json.dumps({"session_id": "../../s", "cwd": str(repo.root)})
    assert sandbox.run("hook", "stop", stdin=payload).json["decision"] == "block"
    assert [path.name for path in sandbox.claude_dir.iterdir()] == ["learner"]


def test_with_nowhere_to_count_it_still_lets_go(sandbox, repo):
    sandbox.data.mkdir()
    (sandbox.data / "sessions").write_text("in the way")
    assert blocks(sandbox, repo, 1) == [True]
    assert blocks(sandbox, repo, 1, stop_hook_active=True) == [False]


@pytest.mark.parametrize("backend", ["libgit2", "cli"])
def test_a_check_that_cannot_finish_says_so(sandbox, repo, backend):
    # Both libgit2 and git wait for ever on a pipe where they expect a file.
    (repo / ".git/HEAD").unlink()
    os.mkfifo(repo / ".git/HEAD")
    os.mkfifo(repo / ".git/objects/info/alternates")
    env = {"LEARNER_STOP_SECONDS": "0.5", "LEARNER_GIT_BACKEND": backend}
    payload = json.dumps({"session_id": "s", "cwd": str(repo.root)})
    reply = sandbox.run("hook", "Stop", stdin=payload, env=env).json
    assert "could not look for exercise holes" in reply["systemMessage"]


def test_a_hole_at_the_end_of_a_large_file_is_found_in_little_memory(sandbox, repo):
    with open(repo / "big.sql", "wb") as big:
        big.seek(300 * 1024 * 1024 - 5)
        big.write(b"\n-- LEARNER-TODO\n")
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", sandbox.executable, "check", "--json"],
        cwd=repo,
        env=sandbox.env,
        capture_output=True,
    )
    assert json.loads(done.stdout)["leftovers"] == ["big.sql", "cart.js"]
    assert int(done.stderr.split()[-1]) < 60 * 1024


def test_an_ordinary_stop_goes_through_orjson_and_pygit2_and_starts_no_git(sandbox, repo):
    repo.write("cart.js", "total(1)\n")
    trace = sandbox.base / "trace"
    subprocess.run(
        [
            "strace",
            "-f",
            "-o",
            trace,
            "-e",
            "trace=openat,execve",
            sandbox.executable,
            "hook",
            "Stop",
        ],
        input=json.dumps({"session_id": "s", "cwd": str(repo.root)}).encode(),
        env=sandbox.env,
        check=True,
    )
    calls = trace.read_text()
    assert "/orjson.cpython" in calls
    assert "/_pygit2.cpython" in calls
    assert "cart.js" in calls
    assert calls.count("execve(") == 1
