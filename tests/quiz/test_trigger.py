"""When a Stop asks a question, and when it keeps quiet."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import FIXTURES

CURRENT = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}


class Day:
    """One session in one repository, with a clock that the test moves."""

    def __init__(self, sandbox, repo, session="s1"):
        self.sandbox, self.repo, self.session = sandbox, repo, session
        self.minutes = self.edits = 0

    @property
    def env(self):
        day, minute = divmod(9 * 60 + self.minutes, 24 * 60)
        now = f"2026-03-{2 + day:02}T{minute // 60:02}:{minute % 60:02}:00Z"
        return CURRENT | {"LEARNER_NOW": now, "CLAUDE_CODE_SESSION_ID": self.session}

    def write(self, name, content=None):
        self.edits += 1
        content = f"def f():\n    return {self.edits}\n" if content is None else content
        self.sandbox.claude_writes(self.repo, name, content, self.session, self.env)

    def stop(self, env=None, **fields):
        reply = self.sandbox.hook("Stop", self.repo, self.session, self.env | (env or {}), **fields)
        self.notice = reply.get("systemMessage")
        return reply.get("hookSpecificOutput", {}).get("additionalContext") or reply.get("reason")

    def turn(self, name="a.py", after=20):
        self.minutes += after
        self.write(name)
        return self.stop()

    def run(self, *arguments):
        return self.sandbox.run(*arguments, cwd=self.repo, env=self.env)

    def ask(self):
        flags = ["--style", "code", "--domain", "Code", "--file", "a.py", "--prompt", "Why?"]
        question = self.run("quiz", "ask", *flags, "--json").json["id"]
        assert self.stop(stop_hook_active=True, last_assistant_message="Why?") is None
        return question

    def event_types(self):
        rows = (self.sandbox.data / "events.jsonl").read_text().splitlines()
        return [json.loads(row)["type"].removeprefix("question.") for row in rows]


@pytest.fixture
def day(sandbox):
    sandbox.configure(level="J")
    return Day(sandbox, sandbox.repo({"a.py": "x = 1\n"}))


def test_an_edit_is_asked_about_once(day):
    day.write("my file.py")
    assert day.stop(stop_hook_active=True) is None
    assert "'my file.py' (level J, granular)" in day.stop()
    day.minutes += 60
    assert day.stop() is None


def test_a_current_client_gets_context_and_an_old_one_a_block(sandbox, day):
    sandbox.configure(questionGapMinutes=0)
    day.write("a.py")
    assert list(sandbox.hook("Stop", day.repo, env=CURRENT)) == ["hookSpecificOutput"]
    day.write("a.py")
    assert sandbox.hook("Stop", day.repo)["decision"] == "block"


@pytest.mark.parametrize(
    "env",
    [
        {"CLAUDE_CODE_SESSION_ATTENDED": "0"},
        {"CLAUDE_CODE_SESSION_ATTENDED": "", "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"},
    ],
)
def test_an_unattended_run_is_asked_only_if_the_setting_says_so(sandbox, day, env):
    day.write("a.py")
    assert day.stop(env) is None
    sandbox.configure(unattended=True)
    assert day.stop(env)


@pytest.mark.parametrize("settings", [{"level": None}, {"enabled": "false"}, {"dailyQuestions": 0}])
def test_settings_that_silence_it(sandbox, day, settings):
    sandbox.configure(**settings)
    assert day.turn() is None


@pytest.mark.parametrize(
    ("frequency", "numbers"), [("often", [2, 4]), ("normal", [4]), ("off", [])]
)
def test_synthesis_comes_at_its_cadence_and_covers_the_session(sandbox, day, frequency, numbers):
    sandbox.configure(synthesisFrequency=frequency)
    for number in range(1, 5):
        question = day.turn(f"f{number}.py")
        assert ("synthesis" in question) == (number in numbers)
        assert ("f1.py" in question) == (number == 1 or number in numbers)


def test_the_guardrail_goes_first_and_the_edits_wait(day):
    day.write("a.py", "# LEARNER-TODO\n")
    assert "holes" in day.stop()
    day.write("a.py")
    assert "a question on a.py" in day.stop()


def test_trivia_is_not_asked_about(day):
    day.write("a.py", "x  =  1\r\n\r\n")
    assert day.stop() is None
    day.write("a.py", "x = 2\n")
    day.write("a.py", "x = 1\n")
    assert day.stop() is None
    day.write("gone.py")
    (day.repo / "gone.py").unlink()
    day.write("a.py", "x = 3\n")
    day.repo.git("checkout", "a.py")
    day.repo.write("learn/internals/.config.json", "{}")
    day.write("learn/curriculum.md")
    day.write(".env", "KEY=1\n")
    assert day.stop() is None


def test_removing_code_is_asked_about(day):
    day.repo.commit({"a.py": "check()\nrun()\n"})
    day.write("a.py", "run()\n")
    assert "a.py" in day.stop()


@pytest.mark.parametrize(
    ("message", "asks"),
    [
        ("Shall I add tests?", False),
        ("Done.\n\n**Which one do you want?** Tell me.", False),
        ("Which one?\n\n1. Keep it\n2. Drop it", False),
        ("どちらにしますか？", False),
        ("Why? Because it was slow.\n\nIt is fixed now.", True),
        ("I used `a ? b : c` and `empty?`.", True),
    ],
)
def test_it_does_not_talk_over_claudes_own_question(day, message, asks):
    day.write("a.py")
    assert bool(day.stop(last_assistant_message=message)) is asks


def test_held_back_edits_join_the_next_question(day):
    assert day.turn("first.py")
    assert day.turn("held.py", after=14) is None
    assert "later.py, held.py (" in day.turn("later.py", after=1)


def test_held_back_edits_outlive_their_session_but_start_no_question(sandbox, day):
    day.turn("first.py")
    day.turn("held.py", after=1)
    sandbox.hook("SessionEnd", day.repo)
    day.session, day.minutes = "s2", 100
    assert day.stop() is None
    assert "held.py" in day.turn("later.py")


def test_the_daily_cap_holds_across_sessions_until_the_next_day(sandbox, day):
    sandbox.configure(dailyQuestions=2)
    assert day.turn()
    day.session = "s2"
    assert day.turn()
    assert day.turn() is None
    assert day.turn(after=24 * 60)


def test_moving_on_twice_pauses_for_two_hours_but_not_the_guardrail(day):
    day.turn()
    day.ask()
    assert day.turn()
    day.ask()
    assert day.turn() is None
    assert "two hours" in day.notice
    assert day.event_types() == ["asked", "skipped", "asked", "skipped"]
    day.repo.write("hole.py", "# LEARNER-TODO\n")
    assert "holes" in day.stop()
    (day.repo / "hole.py").unlink()
    assert day.turn(after=119) is None
    assert day.turn(after=2)


def test_an_answer_between_two_skips_keeps_questions_coming(day):
    for verb in (["skip"], ["answer", "--verdict", "ok"], ["skip"]):
        assert day.turn()
        day.run("quiz", *verb, day.ask())
    assert day.turn()


def test_a_hint_or_a_subagents_return_is_not_moving_on(day):
    day.turn()
    day.ask()
    running = [{"id": "a1", "type": "shell", "status": "running"}]
    day.stop(last_assistant_message="Look at line 2. What is left?", background_tasks=running)
    day.stop(last_assistant_message="The build has finished.")
    assert day.event_types() == ["asked"]
    day.stop(last_assistant_message="It is in the README.")
    assert day.event_types() == ["asked", "skipped"]


def test_snooze_pauses_and_zero_ends_it(sandbox, day):
    assert day.run("snooze", "1h30m", "--json").json == {"paused_until": "2026-03-02T10:30:00Z"}
    assert day.turn(after=80) is None
    day.run("snooze", "0")
    assert day.stop()
    assert "30m, 2h" in sandbox.run("snooze", "soon", expect=2).err


def test_a_session_that_ends_abandons_its_question_and_leaves_no_state(sandbox, day):
    day.turn()
    day.ask()
    sandbox.hook("SessionEnd", day.repo)
    assert day.event_types() == ["asked", "abandoned"]
    assert not list((sandbox.data / "sessions").iterdir())


def test_the_first_pacing_format_still_opens(sandbox, day):
    shutil.copytree(FIXTURES / "formats/pacing-v1", sandbox.data)
    assert day.turn(after=119) is None
    assert day.turn(after=2)


def test_no_question_interrupts_an_exercise(day):
    day.write("a.py", "def f(x):\n    if x > 1:\n        return x * 2\n    return x + 1\n")
    day.write("b.py")
    day.run("fill", "cut", "a.py")
    assert day.stop() is None
    day.run("fill", "restore")
    assert "a.py, b.py" in day.stop()


def test_sixteen_sessions_that_end_at_once_lose_no_held_edit(sandbox):
    sandbox.configure(level="C")
    repo = sandbox.repo({"README.md": "An app.\n"}, name="busy")
    names = [f"m{number}" for number in range(16)]
    for name in names:
        sandbox.claude_writes(repo, f"{name}.py", f"def {name}(x):\n    return x + 1\n", name)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda name: sandbox.hook("SessionEnd", repo, name), names))
    (held,) = sandbox.data.glob("sessions/held-*")
    assert [name for name in names if f"/{name}.py" not in held.read_text()] == []
