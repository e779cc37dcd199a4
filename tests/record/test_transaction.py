import json
import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from learner.record import open_questions
from learner.record.transaction import transaction
from learner.session.state import Session
from tests.support.faults import KILL, each_fault

MISS = ("--verdict", "revisit", "--concept", "floats", "--theme", "Precision")
SAMPLES = [11, pytest.param(1, marks=pytest.mark.full)]


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


def traces(record):
    """How often each file tells of the miss."""
    return {
        record.text("events.jsonl").count('"theme":"Precision"}\n'),
        record.text("cards.jsonl").count('"concept":"floats","judge":"model"}\n'),
        record.text("memory.md").count("floats"),
        record.text("recap.md").count("- Precision"),
        len(record.rows()),
    }


def test_sixteen_processes_asking_and_answering_at_once_lose_nothing(record):
    asked = at_once(lambda _: record.ask(session="s1"), range(16))
    assert set(open_questions.ids(Session("s1"))) == set(asked)
    at_once(lambda each: record.answer(each, "revisit", concept=each, theme=each), asked)
    status = record.status()
    assert {spot["concept"] for spot in status["weak_spots"]} == set(asked)
    assert {theme["name"] for theme in status["themes"]} == set(asked)
    assert (status["answered"], len(record.rows()), len(record.events())) == (16, 16, 32)
    assert open_questions.ids(Session("s1")) == []


def test_of_sixteen_answers_to_one_question_one_counts(record):
    question = record.ask()
    codes = at_once(
        lambda _: record.run("quiz", "answer", question, *MISS, expect=None).code, range(16)
    )
    assert sorted(codes) == [0] + [1] * 15
    assert traces(record) == {1}


@pytest.mark.parametrize("every", SAMPLES)
def test_after_any_fault_an_answer_is_whole_or_absent(record, sandbox, every):
    record.write("memory.md", "My notes.\n")
    question = record.ask(session="s1")
    seen = set()
    command = ("quiz", "answer", question, *MISS)
    for run in each_fault(sandbox, *command, cwd=record.repo, env=record.env, every=every):
        answered = record.status()["answered"]
        assert traces(record) == {answered}, run
        assert len(open_questions.ids(Session("s1"))) == 1 - answered, run
        assert answered or run.result.code != 0, run
        record.run(*command, expect=answered)
        assert traces(record) == {1} and "My notes." in record.text("memory.md"), run
        seen.add(answered)
    assert seen == {0, 1}


@pytest.mark.parametrize("every", SAMPLES)
def test_a_question_that_a_fault_interrupted_is_abandoned_or_absent(record, sandbox, every):
    command = ("quiz", "ask", "--style", "code", "--domain", "Code", "--prompt", "Why?")
    env = {"CLAUDE_CODE_SESSION_ID": "s1"}
    for run in each_fault(sandbox, *command, cwd=record.repo, env=env, every=every):
        sandbox.hook("SessionEnd", record.repo, "s1")
        types = [event["type"] for event in record.events()]
        assert types in ([], ["question.asked", "question.abandoned"]), run
        assert types or run.result.code != 0, run


def test_notes_written_between_a_kill_and_the_next_command_survive(record, sandbox):
    record.write("memory.md", "My notes.\n")
    command = ("quiz", "answer", record.ask(), *MISS)
    replayed = 0
    for run in each_fault(sandbox, *command, cwd=record.repo, faults=(KILL,), every=4):
        replayed += (sandbox.data / "journal.json").exists()
        for name in ("memory.md", "recap.md"):
            record.write(name, f"Written later.\n{record.text(name)}")
        answered = record.status()["answered"]
        assert traces(record) == {answered}, run
        assert record.text("memory.md").startswith("Written later.\nMy notes.\n"), run
        assert "Written later.\n" in record.text("recap.md"), run
    assert replayed


def test_a_line_torn_by_a_full_disk_is_written_again(record, sandbox):
    record.write("events.jsonl", "\n" * 200_000)
    question = record.ask()
    limit = (sandbox.data / "events.jsonl").stat().st_size + 30
    done = subprocess.run(
        [sandbox.executable, "quiz", "answer", question, *MISS],
        env=sandbox.env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "events.jsonl" in done.stderr and "the next command completes it" in done.stderr
    assert record.status()["answered"] == 1 and traces(record) == {1}
    *_, torn, whole = record.text("events.jsonl").splitlines()
    assert len(torn) == 30 and json.loads(whole)["id"] == question


def test_a_read_only_record_can_be_read_and_refuses_an_answer(record, sandbox):
    def run(*arguments):
        # Without this capability, root obeys modes like anyone else.
        humble = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        command = [*humble, sandbox.executable, *arguments]
        return subprocess.run(command, env=sandbox.env, capture_output=True, text=True)

    record.quiz("revisit", concept="ties")
    question = record.ask()
    before = record.texts()
    sandbox.data.chmod(0o500)
    try:
        status, answer = run("status", "--json"), run("quiz", "answer", question, *MISS)
    finally:
        sandbox.data.chmod(0o700)
    assert (json.loads(status.stdout)["answered"], json.loads(status.stdout)["due"]) == (1, 1)
    assert answer.returncode == 1 and "Check the permissions" in answer.stderr
    assert record.texts() == before


def test_a_linked_file_stays_a_link_and_keeps_its_mode(record, sandbox):
    real = sandbox.home / "dotfiles.md"
    real.write_text("")
    real.chmod(0o640)
    sandbox.data.mkdir()
    (sandbox.data / "memory.md").symlink_to(real)
    record.quiz("revisit", concept="floats")
    assert "floats" in real.read_text() and real.stat().st_mode & 0o777 == 0o640


def test_nothing_is_written_when_the_block_raises(record):
    with pytest.raises(KeyError), transaction() as change:
        change.write("memory.md", "one")
        change.edit("memory.md", str.upper)
        assert change.read("memory.md") == "ONE"
        raise KeyError
    assert record.text("memory.md") == ""
