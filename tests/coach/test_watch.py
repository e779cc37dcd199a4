"""When the watcher speaks, and when it ends."""

import subprocess
import time
from contextlib import contextmanager

import pytest

from learner.coach.watch import Cadence
from learner.config.layers import Config
from tests.coach.conftest import code, in_session


def due_at(sizes, reviewed_at=-1000, **settings):
    """The seconds at which a review is announced, given the lines seen at each 30 s look."""
    config, cadence = Config(), Cadence(0)
    vars(config).update(settings)
    looks = ((30 * n, lines) for n, lines in enumerate(sizes))
    return [
        now for now, lines in looks if cadence.look(config, now, str(lines), lines, reviewed_at)
    ]


def test_a_review_needs_a_size_and_a_pause_and_is_announced_once():
    assert due_at([9] * 50) == []
    assert due_at([10, 11, 12] + [12] * 50) == [90]
    assert due_at([10] * 9, coachQuietPolls=3) == [90]


def test_a_review_waits_for_the_cooldown():
    assert due_at([10] * 9, reviewed_at=0) == [180]
    assert due_at([10, 10] + [20] * 9) == [30, 210]
    assert due_at([10] * 9, reviewed_at=9999) == [30]


def test_with_no_pause_the_longest_wait_decides():
    assert due_at(range(10, 50)) == [900]
    assert due_at(range(10, 99), coachMaxWaitMinutes=0) == []


@pytest.mark.parametrize(("lines", "idle"), [(3, True), (10, False)])
def test_the_watcher_idles_only_with_no_review_waiting(lines, idle):
    config, cadence = Config(), Cadence(0)
    config.coachCooldownMinutes = 60
    cadence.look(config, 100, "same", lines, 0)
    assert not cadence.is_idle(config, 2799)
    cadence.look(config, 2800, "same", lines, 0)
    assert cadence.is_idle(config, 2800) == idle


@contextmanager
def running(command, **how):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as child:
        try:
            yield child
        finally:
            child.kill()


@contextmanager
def watching(sandbox, repo, *options, launcher=()):
    command = [*launcher, sandbox.executable, "coach", "watch", *options]
    with running(command, cwd=repo, env=sandbox.env | in_session("s1")) as watcher:
        deadline = time.monotonic() + 60
        while not sandbox.run("coach", "--json", cwd=repo).json["coach"]["watching"]:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        yield watcher


def test_the_watcher_announces_a_paused_change(sandbox, repo, review):
    sandbox.configure(coachPollSeconds=5)
    repo.write("src/app.py", code(512))
    said = sandbox.run("coach", "watch", "--once", cwd=repo).out
    assert said == (
        "🧑‍🏫 Coach (level: J, cycle: 1, files: 1, lines: 12) — src/app.py. "
        "Run `learner coach review` and follow it.\n"
    )
    assert review()["lines"] == 12


@pytest.mark.parametrize("ending", ["killed", "SessionEnd", "off", "replaced"])
def test_the_watcher_ends_in_silence_when_it_is_no_longer_wanted(sandbox, repo, ending):
    with running(["sleep", "600"]) as client:
        sandbox.hook("SessionStart", repo, env={"CLAUDE_PID": str(client.pid)})
        with watching(sandbox, repo) as watcher:
            assert watcher.poll() is None
            if ending == "killed":
                client.kill()
            elif ending == "SessionEnd":
                sandbox.hook("SessionEnd", repo)
            elif ending == "off":
                sandbox.run("coach", "off", cwd=repo)
            else:
                with watching(sandbox, repo):
                    watcher.wait(20)
            assert (watcher.wait(20), watcher.stdout.read()) == (0, "")


def test_a_watcher_with_no_known_session_ends_with_its_client(sandbox, repo):
    with running(["sleep", "600"]) as client:
        sandbox.env["CLAUDE_PID"] = str(client.pid)
        with watching(sandbox, repo) as watcher:
            client.kill()
            assert watcher.wait(20) == 0


@pytest.mark.full
def test_an_idle_watcher_says_so_and_ends(sandbox, repo):
    sandbox.configure(coachPollSeconds=5, coachIdleMinutes=1)
    assert "the watcher has stopped" in sandbox.run("coach", "watch", cwd=repo).out


def test_the_watcher_refuses_while_the_coach_is_off(sandbox, repo):
    sandbox.run("coach", "off", cwd=repo)
    assert "learner coach on" in sandbox.run("coach", "watch", cwd=repo, expect=1).err


def test_a_session_is_asked_to_watch_and_warned_once(sandbox, repo):
    def told(**fields):
        return sandbox.hook("SessionStart", repo, **fields)["hookSpecificOutput"][
            "additionalContext"
        ]

    def warned():
        return "systemMessage" in sandbox.hook("UserPromptSubmit", repo, prompt="Hello")

    assert "coach watch" in told(source="startup")
    assert "coach watch" not in told(source="compact")
    assert "coach watch" not in told(env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    with watching(sandbox, repo):
        assert "coach watch" not in told(source="resume")
        assert [warned(), warned()] == [False, False]
    assert [warned(), warned()] == [True, False]
