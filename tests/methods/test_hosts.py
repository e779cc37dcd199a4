"""The methods and the chooser in the real Pi and the real Claude Code."""

import json
import shutil

import pytest

from tests.methods.skills import NAMES
from tests.support import ROOT
from tests.support.model import tool
from tests.support.pi import Pi
from tests.support.sandbox import snapshot

PREPARED = {
    "exercise": "/skill:exercise ",
    "  Patternize   these two": "/skill:patternize these two",
    "exercise\nline one\n  line two": "/skill:exercise line one\n  line two",
    "exercise /skill:patternize retries": "/skill:exercise retries",
    "exercise /skill:patternize\n/skill:exercise": "/skill:exercise ",
    "exercise /skill:learn next": "/skill:exercise /skill:learn next",
    "exercise /skill:exercise-plan x": "/skill:exercise /skill:exercise-plan x",
    "exercise what is /skill:patternize $& é": "/skill:exercise what is /skill:patternize $& é",
}


@pytest.fixture
def pi(sandbox, model):
    client = Pi(sandbox, model)
    client.run("install", ROOT)
    return client


def body_of(name):
    return (ROOT / "skills" / name / "SKILL.md").read_text().split("---\n", 2)[2].strip()


def description_of(name):
    return (ROOT / "skills" / name / "SKILL.md").read_text().split("description: ")[1][:40]


def test_pi_install_on_a_checkout_loads_six_skills_and_the_chooser(pi):
    assert pi.discover() == {
        "skills": sorted([*NAMES, "learn"]),
        "commands": ["learning"],
        "diagnostics": [],
    }


def test_the_chooser_only_sets_the_editor(pi, sandbox, model):
    with pi.rpc() as session:
        assert {"learning", *(f"skill:{name}" for name in NAMES)} <= set(session.commands())
        before = snapshot(sandbox.home)

        for arguments, text in PREPARED.items():
            (request,) = session.prompt(f"/learning {arguments}")
            assert (request["method"], request["text"]) == ("set_editor_text", text)

        for name in NAMES:
            selector, editor = session.prompt("/learning", choose=name)
            assert [option.split()[0] for option in selector["options"]] == NAMES
            assert editor["text"] == f"/skill:{name} "

        assert [request["method"] for request in session.prompt("/learning")] == ["select"]

        (notice,) = session.prompt("/learning reading this RFC")
        assert notice["method"] == "notify"
        assert '"reading"' in notice["message"] and ", ".join(NAMES) in notice["message"]

        assert session.ask("get_messages")["messages"] == []
        assert snapshot(sandbox.home) == before
    assert model.requests == model.side_requests == []


def test_sending_the_prepared_text_delivers_the_method_and_nothing_else_does(pi, model):
    with pi.rpc() as session:
        session.prompt("Explain this RFC.")
        assert not any(description_of(name) in json.dumps(model.requests) for name in NAMES)
        for name in NAMES:
            (editor,) = session.prompt(f"/learning {name}\nHelp me with this.")
            session.prompt(editor["text"])
            assert body_of(name) in model.heard()[-1]
            assert model.heard()[-1].endswith("Help me with this.")
    assert len(model.requests) == 1 + len(NAMES)


def test_the_course_skill_gets_its_request_after_an_unfilled_placeholder(pi, model):
    with pi.rpc() as session:
        session.prompt("/skill:learn quiz 1.2")
    assert "The request: $ARGUMENTS\n\nIf the line above" in model.heard()[-1]
    assert model.heard()[-1].endswith("</skill>\n\nquiz 1.2")


def test_a_run_without_a_ui_gets_a_plain_message(pi, model):
    assert ", ".join(NAMES) in pi.print("/learning exercise").stderr
    assert model.requests == model.side_requests == []


def test_in_a_terminal_names_complete_and_the_shortcut_keeps_the_draft(pi, model):
    def type_in(text):
        for letter in text:
            terminal.press("Space" if letter == " " else letter)

    with pi.terminal() as terminal:
        terminal.wait_for("learning.ts")
        terminal.enter("/learning oops my draft")
        terminal.wait_for('There is no study method "oops"')
        terminal.press("Up")
        terminal.wait_for("/learning oops my draft")
        terminal.press("C-c")

        type_in("/learning conc")
        terminal.wait_for("The idea that outlives")
        terminal.press("Tab")
        terminal.wait_for("/learning conceptualize")
        terminal.enter(" two caches")
        terminal.wait_for("/skill:conceptualize two caches")

        terminal.press("M-l")
        terminal.wait_for("Choose a study method")
        terminal.press("Escape")
        terminal.wait_for("/skill:conceptualize two caches")

        terminal.press("M-l")
        terminal.wait_for("Choose a study method")
        terminal.press("Down")
        terminal.press("Enter")
        assert "conflict" not in terminal.wait_for("/skill:opensource-reading two caches")
    assert model.requests == model.side_requests == []


def test_claude_code_loads_a_method_for_the_user_alone(sandbox, claude, model):
    skills = sandbox.claude_dir / "skills"
    for name in NAMES:
        shutil.copytree(ROOT / "skills" / name, skills / name)
    repo = sandbox.repo({"README.md": "An app.\n"})

    model.script(tool("Skill", skill="exercise"))
    claude.run("Give me practice on closures.", repo)
    sent = json.dumps(model.requests)
    assert not any(description_of(name) in sent for name in NAMES)
    assert "Core Question" not in sent

    model.script(tool("Read", file_path=str(skills / "exercise/references/workbook-design.md")))
    run = claude.run("/exercise shallow copies", repo)
    method, reference = model.heard()[-2:]
    assert body_of("exercise") in method and "shallow copies" in method
    assert "A set to work through alone" in reference
    assert run.denials == []
