"""An exercise from one session to the next."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager

from learner import clock
from tests.exercise.samples import CART, RIGHT, answer, cut_cart
from tests.support.claude_code import Run
from tests.support.model import bash, text_of, tool

IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


def later(*, minutes=0, days=0):
    return {"LEARNER_NOW": clock.stamp(time.time() + minutes * 60 + days * 86400)}


def state(sandbox, repo, env=None):
    (exercise,) = sandbox.run("fill", "list", "--json", cwd=repo, env=env).json["exercises"]
    return exercise["state"]


def announced(sandbox, repo, session="s2", env=None):
    reply = sandbox.hook("SessionStart", repo, session, env, source="startup")
    return "learner fill restore" in reply.get("systemMessage", "")


@contextmanager
def one_turn_and_waiting(claude, prompt, cwd):
    """A client that has finished a turn and, its input still open, waits for the next prompt."""
    streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
    command = [*claude.program, "-p", *streams, "--include-hook-events"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*command, "--permission-mode", "acceptEdits"], cwd=cwd, env=claude.env, **pipes
    ) as client:
        watchdog = threading.Timer(180, client.kill)
        watchdog.start()
        try:
            message = {"type": "user", "message": {"role": "user", "content": prompt}}
            print(json.dumps(message), file=client.stdin, flush=True)
            rows = []
            while not rows or rows[-1]["type"] != "result":
                rows.append(json.loads(client.stdout.readline()))
            yield client, Run(rows)
        finally:
            watchdog.cancel()
            client.kill()


def test_an_exercise_is_live_for_30_minutes_after_any_activity(sandbox):
    repo, _ = cut_cart(sandbox, env=later(minutes=-31))
    assert state(sandbox, repo) == "abandoned"
    answer(repo / "cart.py", "mine")
    assert state(sandbox, repo) == "live"
    for hours, command in enumerate(("keep", "hint", "check"), 1):
        assert state(sandbox, repo, later(minutes=60 * hours)) == "abandoned"
        sandbox.run("fill", command, cwd=repo, env=later(minutes=60 * hours), expect=None)
        assert state(sandbox, repo, later(minutes=60 * hours + 29)) == "live"


def test_the_end_of_a_session_restores_its_own_untouched_exercise(sandbox):
    repo, _ = cut_cart(sandbox, env=IN_SESSION)
    assert not announced(sandbox, repo)
    sandbox.hook("SessionEnd", repo, "s2")
    assert state(sandbox, repo) == "live"
    sandbox.hook("SessionEnd", repo, "s1")
    assert (repo / "cart.py").read_text() == CART


def test_an_attempt_outlives_its_session_and_the_next_can_take_it_over(sandbox):
    repo, _ = cut_cart(sandbox, env=IN_SESSION)
    answer(repo / "cart.py", "mine")
    sandbox.hook("SessionEnd", repo, "s1")
    assert "if mine:" in (repo / "cart.py").read_text()
    assert announced(sandbox, repo)
    assert not announced(sandbox, sandbox.repo(name="other"))
    sandbox.run("fill", "keep", cwd=repo, env={"CLAUDE_CODE_SESSION_ID": "s2"})
    assert state(sandbox, repo) == "live"


def test_a_disabled_repository_hears_nothing_but_can_be_restored(sandbox):
    repo, _ = cut_cart(sandbox, env=later(minutes=-31))
    sandbox.configure(disabledPaths=[str(repo.root)])
    assert not announced(sandbox, repo)
    sandbox.run("fill", "restore", cwd=repo)
    assert (repo / "cart.py").read_text() == CART
    assert sandbox.failures() == ""


def test_a_finished_snapshot_is_kept_for_30_days_and_an_open_one_for_ever(sandbox):
    repo, _ = cut_cart(sandbox)
    sandbox.run("fill", "restore", cwd=repo)
    sandbox.run("fill", "cut", "cart.py", cwd=repo)
    for days, kept in ((29, 2), (31, 1), (900, 1)):
        assert announced(sandbox, repo, env=later(days=days))
        assert len(list(sandbox.data.rglob("original"))) == kept


def test_a_filled_exercise_closes_after_a_day_unless_its_code_has_gone(sandbox):
    repo, _ = cut_cart(sandbox)
    cut = (repo / "cart.py").read_text()
    repo.write("cart.py", "import logging\n")
    assert announced(sandbox, repo, env=later(days=2))
    answer(repo.write("cart.py", cut), "mine", "too")
    assert announced(sandbox, repo, env=later(minutes=60))
    assert not announced(sandbox, repo, env=later(days=2))
    assert "if mine:" in (repo / "cart.py").read_text()
    assert sandbox.run("fill", "list", "--json", cwd=repo).json["exercises"] == []


def test_claude_code_cuts_stops_is_killed_and_the_next_start_offers_the_restore(
    sandbox, claude, model
):
    sandbox.run("install", "--level", "C", "--yes")
    repo = sandbox.repo({"README": "Shop\n"})
    repo.write("cart.py", CART)
    reference = sandbox.claude_dir / "skills/learner/references/fill.md"
    model.script(
        tool("Read", file_path=str(reference)),
        bash("learner fill cut cart.py --function total"),
        "Fill in the two holes.",
    )
    with one_turn_and_waiting(claude, "/learner fill cart.py", repo) as (client, run):
        assert run.denials == []
        assert run.replies("Stop") == [{}]
        assert len(model.requests) == 3
        assert state(sandbox, repo) == "live"
        client.kill()
    assert "LEARNER_HOLE_1" in (repo / "cart.py").read_text()
    assert not any(code in text_of(model.requests) for code in RIGHT)

    (exercise,) = sandbox.run("fill", "list", "--json", cwd=repo).json["exercises"]
    command = f"learner fill restore {exercise['id']}"
    model.script(bash(command), "It is back.")
    run = claude.run("Yes, put it back.", repo)
    assert command in run.replies("SessionStart")[0]["systemMessage"]
    assert command in text_of(model.requests[3])
    assert (run.denials, run.replies("Stop")) == ([], [{}])
    assert (repo / "cart.py").read_text() == CART
    assert sandbox.failures() == ""


def test_claude_code_restores_an_untouched_exercise_as_it_exits(sandbox, claude, model):
    sandbox.run("install", "--level", "C", "--yes")
    repo = sandbox.repo({"cart.py": CART})
    model.script(bash("learner fill cut cart.py"), "Fill in the holes.")
    claude.run("Give me an exercise.", repo)
    assert "Cut 2 holes" in model.heard()[1]
    assert (repo / "cart.py").read_text() == CART
