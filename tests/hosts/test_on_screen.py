"""Each client as a person uses it: its own dialogs, a skill by name, a question and a drill."""

import os
import re
import sys

from tests.exercise.samples import CART
from tests.hosts.conftest import with_clients
from tests.hosts.test_conformance import ASK
from tests.install.homes import SKILLS
from tests.support.model import text_of

TEST = "from cart import total\n\n\ndef test_it():\n    assert total([1, 2, 5, 9], 2) == 14\n"
PREFIXES = {"codex": "$", "copilot": "/", "pi": "/skill:"}


def pass_dialogs(terminal, name):
    if name == "codex":
        terminal.agree("Trust this folder")
        terminal.wait_for("Hooks need review")
        terminal.press("Down")
        terminal.agree("Hooks need review")
    elif name == "copilot":
        terminal.agree("Confirm folder trust")
    terminal.wait_for(
        {"codex": "Ask Codex", "copilot": "commands", "pi": "learner, learning"}[name]
    )


@with_clients(slow=list(PREFIXES))
def test_a_sitting(sandbox, model, client):
    repo = sandbox.repo({"test_cart.py": TEST, ".gitignore": "__pycache__\n"})
    sandbox.env["PATH"] += f":{os.path.dirname(sys.executable)}"
    sandbox.run("install", "--agent", client.name, "--yes")

    def answer(request):
        card = re.search(r"q_\w+", text_of(request))[0]
        texts = "--concept Guards --expected 'It’s empty.' --theme Errors"
        return client.shell(f"learner quiz answer {card} --verdict ok {texts}")

    with client.terminal(repo) as terminal:
        pass_dialogs(terminal, client.name)
        model.script(client.write(repo / "cart.py", CART), "Written.")
        model.script(client.shell("learner quiz brief"), client.shell(ASK), "Why the test?")
        terminal.enter("Add a cart.")
        if client.name == "copilot":
            terminal.wait_for("don't ask again for `learner`")
            terminal.press("2")
        assert "a question on cart.py" in terminal.wait_for("Why the test?")
        model.script(answer, "That is right.")
        terminal.enter("It may be empty.")
        terminal.wait_for("That is right.")
        assert sandbox.run("status", "--json", cwd=repo).json["answered"] == 1
        checks = sandbox.run("doctor", "--json", cwd=repo).json["checks"]
        assert not re.search("does not trust|asks before it records", str(checks))

        for name in SKILLS:
            model.script(f"I have {name} now.")
            terminal.enter(f"{PREFIXES[client.name]}{name} please")
            terminal.wait_for(f"I have {name} now.")
            text = (client.folder / f"skills/{name}/SKILL.md").read_text()
            assert text.strip().splitlines()[-1] in model.heard()[-1]
            assert "$ARGUMENTS" not in text and "CLAUDE" not in text

        repo.commit()
        drill = "learner drill start --test 'pytest -q'"
        leave = {"sandbox_permissions": "require_escalated", "justification": "For the record."}
        model.script(client.shell(drill, **leave if client.name == "codex" else {}), "Find it.")
        terminal.enter("A drill, please.")
        if client.name == "codex":
            terminal.agree("Would you like to run")
        terminal.wait_for("Find it.", timeout=180)
        assert "learner drill check" in model.heard()[-1]

        model.script(
            client.shell("learner config level=E", **leave if client.name == "codex" else {}),
            "It is set.",
        )
        terminal.enter("Make it harder.")
        terminal.agree("approval by policy" if client.name == "codex" else "Only you can decide")
        terminal.wait_for("It is set.")
    assert sandbox.run("config", "--json").json["level"] == "E"
    assert sandbox.failures() == ""
