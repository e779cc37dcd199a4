"""Transcripts that the real client wrote, queued by its own SessionEnd."""

import re

import pytest

from tests.pilot.conftest import scores
from tests.support import ROOT
from tests.support.claude_code import CURRENT, OLD, ClaudeCode
from tests.support.model import bash, latest, text_of, tool
from tests.support.terminal import Terminal

AWKWARD = 'don\'t return {"a": `b`} # $(c) \\ d; =e <1-3> ~[f] && g > h | 日本語'


@pytest.fixture(autouse=True)
def installed(pilot):
    pilot.sandbox.run("install", "--level", "C", "--yes")
    pilot.sandbox.configure(enabled=False)


def submit_as_documented(session, quote):
    reference = (ROOT / "skills/learner/references/pilot-score.md").read_text()
    first, *_, last = re.search(r"```sh\n(.*?)\n```", reference, re.S)[1].split("\n")
    for awkward in re.search(r"in place of each of `(.*?)`", reference)[1].split():
        quote = quote.replace(awkward, "?")
    return bash(f"{re.sub('[0-9a-f-]{36}', session, first)}\n{scores(f'2 | {quote}')}{last}")


@pytest.mark.parametrize("program", [CURRENT, OLD], ids=["current", "old"])
def test_a_session_is_queued_scored_without_a_prompt_and_forgotten(pilot, model, program):
    claude = ClaudeCode(pilot.sandbox, model, program)
    model.script(tool("Write", file_path=str(pilot.repo / "cart.py"), content="a = 1\nb = 2\n"))
    session = claude.run(AWKWARD, pilot.repo).session
    entry = pilot.queued()[session]
    assert (entry["prompts"], entry["cl_lines"], entry["dev_lines"]) == ("1", "2", "0")

    model.script(
        bash("learner pilot score"),
        lambda request: submit_as_documented(
            *re.search(r"Session (\S+).*\n\[1\] (.*)", latest(request)).groups()
        ),
    )
    allowed = ("--allowedTools", "Bash(learner pilot score)")
    assert claude.run("judge", pilot.repo, *allowed, mode="default").denials == []
    assert "Recorded 2026-03-02 shop: direction 2" in model.heard()[-1]
    assert session not in pilot.queued()
    assert pilot.run("why", "--json").json["quotes"][0]["text"] == AWKWARD

    pilot.run("forget", "--all", "--yes")
    assert "日本語" not in pilot.kept()
    assert "| 2026-03-02 | shop | 2 | - | - | 1~ | - |" in pilot.file("pilot.md")


def test_a_resumed_and_a_forked_session_add_only_what_is_new(pilot, claude):
    session = claude.run("first", pilot.repo).session
    pilot.submit(session=session)
    claude.run("resumed", pilot.repo, "--resume", session)
    pilot.queued()
    claude.run("forked", pilot.repo, "--resume", session, "--fork-session")
    assert pilot.messages() == ["resumed", "forked"]


def test_a_conversation_that_moves_into_a_disabled_repository(pilot, claude, model):
    pilot.sandbox.repo(name="shop/vault")
    pilot.sandbox.configure(disabledPaths=["~/shop/vault"])
    session = claude.run("public", pilot.repo).session
    model.script(bash("cd vault"), bash("cd .."))
    claude.run("hush", pilot.repo, "--resume", session, "--allowedTools", "Bash")
    assert pilot.messages() == ["public"]


def test_only_the_typing_of_an_interactive_session_counts(pilot, claude, model):
    claude.skip_onboarding(pilot.repo)
    typed_it = pilot.sandbox.base / "typed-it"
    wait = f"until [ -e {typed_it} ]; do sleep 0.1; done"
    model.script(bash(wait), "First done.", "Second done.")
    command = [*CURRENT, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
    with Terminal(command, pilot.repo, claude.env) as terminal:
        terminal.wait_for("accept edits")
        terminal.enter("start the work")
        terminal.wait_for("until [")
        terminal.enter("typed while busy")
        terminal.wait_for("queued")
        typed_it.touch()
        terminal.wait_for("First done.")
        paste = "\n".join(f"pasted line {number}" for number in range(40))
        terminal.enter(f"look at \x1b[200~{paste}\x1b[201~")
        terminal.wait_for("Second done.")
        terminal.enter("/compact keep things")
        terminal.wait_for("Compacted")
        terminal.enter("/exit")
        terminal.wait_for("[exit 0]")
    assert pilot.messages() == ["start the work", "typed while busy", "look at"]


def test_a_subagent_reads_the_reference_and_judges_without_a_prompt(pilot, claude, model):
    session = claude.run("add a discount", pilot.repo).session
    reference = pilot.sandbox.claude_dir / "skills/learner/references/pilot-score.md"
    judge = [
        tool("Read", file_path=str(reference)),
        bash("learner pilot score"),
        submit_as_documented(session, "add a discount"),
        "Recorded.",
    ]
    task = f"Read {reference} and follow it."
    model.route = lambda request: judge.pop(0) if task in text_of(request["messages"][0]) else None
    model.script(
        tool(
            "Agent",
            description="learner-prep: Pilot scoring",
            prompt=task,
            subagent_type="general-purpose",
        )
    )
    allowed = ("--allowedTools", "Bash(learner pilot score)")
    assert claude.run("/learner pilot score", pilot.repo, *allowed, mode="default").denials == []
    assert any("## The scale" in heard for heard in model.heard())
    assert pilot.run("why", "--json").json["quotes"][0]["text"] == "add a discount"
    assert pilot.queued() == {}
