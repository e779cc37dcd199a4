"""Every real client, through all that a host must do."""

import json
import re

import pytest

from learner import hosts
from tests.exercise.samples import CART
from tests.hosts.conftest import CLIENTS, wire, with_clients
from tests.support.model import freeform, latest, tool

HOLE = "def total(prices):\n    # LEARNER" + "-TODO: add them up\n    pass\n"
ASK = "learner quiz ask --style code --domain Code --file cart.py --line 3 --prompt 'Why `if`?'"


def test_every_host_is_driven():
    assert {client.name for client in CLIENTS.values()} == set(hosts.REGISTRY)


@with_clients()
def test_a_working_day(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    sandbox.configure(unattended=True)
    assert sandbox.run("doctor", "--json", cwd=repo).json["ok"]

    def play(*steps):
        model.requests.clear()
        model.script(*steps)
        client.run("Go on.", repo)
        assert (model.steps, sandbox.failures()) == ([], "")
        return model.heard()[1:]

    def answer(request):
        card = re.search(r"q_\w+", latest(request))[0]
        texts = "--concept 'Guards' --expected 'It’s empty.' --theme 'Errors' --note 'Right'"
        return client.shell(f"learner quiz answer {card} --verdict ok {texts}")

    # An edit, a question and a recorded answer.
    heard = play(
        *(client.write(repo / "cart.py", CART), "Written."),
        *(client.shell("learner quiz brief"), client.shell(ASK), answer, "Right."),
    )
    assert "a question on cart.py" in heard[1]
    assert "cart.py" in heard[2] and ("<<'EOF'" in heard[2]) == (client.name != "codex")
    status = sandbox.run("status", "--json", cwd=repo).json
    assert status["answered"] == 1 and status["understood"]["shown"] > 0
    past = [(name, e.path, e.after) for name, _, e in past_edits(sandbox, repo)]
    assert past == [(client.name, str(repo / "cart.py"), CART)]

    # A fill belongs to its session, whose end restores it. A stray hole blocks a commit and a stop.
    repo.commit()
    repo.write("stray.py", HOLE)
    heard = play(
        *(client.shell("learner fill cut cart.py"), client.shell("git add -A && git commit -m x")),
        *("Cut.", client.shell("rm stray.py"), "Removed."),
    )
    assert "cart.py" in heard[0] and "stray.py" in heard[1]
    assert "stray.py" in heard[2] and "cart.py" not in heard[2]
    assert (repo / "cart.py").read_text() == CART and repo.git("log", "--format=%s") == "Work\n" * 2
    (repo / "stray.py").unlink(missing_ok=True)

    # The coach refuses an edit, and the model cannot turn it off.
    sandbox.run("coach", "on", cwd=repo)
    heard = play(
        client.write(repo / "tax.py", "RATE = 2\n"), client.shell("learner coach off"), "No."
    )
    assert "coach is on" in heard[0] and not (repo / "tax.py").exists()
    assert "the developer writes the code" in json.dumps(model.requests[0])
    assert ("coach watch" in latest(model.requests[0])) <= (client.name == "claude")
    assert sandbox.run("coach", "--json", cwd=repo).json["coach"]["on"]

    sandbox.run("uninstall")
    assert len(play(client.write(repo / "tax.py", HOLE), "Written.")) == 1
    assert (repo / "tax.py").read_text() == HOLE


def past_edits(sandbox, repo):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in sandbox.env.items():
            patch.setenv(name, value)
        return [
            (name, at, edit)
            for name in hosts.REGISTRY
            for path in hosts.history(name).transcripts()
            if hosts.history(name).started_in(path) == str(repo.root)
            for at, edit in hosts.history(name).edits(path)
        ]


@with_clients("codex", "copilot", "pi")
def test_a_headless_run_is_asked_nothing(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    model.script(client.write(repo / "cart.py", CART), "Written.")
    client.run("Go on.", repo)
    assert len(model.requests) == 2
    assert sandbox.run("status", "--json", cwd=repo).json["understood"]["lines"] > 0


PATCH = """\
*** Begin Patch
*** Add File: tax.py
+def tax(price):
+    return price * 0.2 if price > 0 else 0
*** Update File: old.py
*** Move to: shop/new.py
@@
 def fee(total):
-    return 1
+    return 0 if total > 50 else 5
*** Delete File: gone.py
*** End Patch"""
FEE = "def fee(total):\n    return 1\n"


@with_clients("codex", "copilot", "copilot-gpt", "pi")
def test_only_the_lines_that_an_edit_made_are_credited(sandbox, model, client):
    repo = sandbox.repo({"old.py": FEE, "gone.py": "x = 1\n", "kept.py": "import os\nA = 1\n"})
    wire(sandbox, client)
    old, new = "return 1", "return 0 if total > 50 else 5"
    path, wrong = str(repo / "old.py"), "no such text"
    if client.name == "pi":
        steps = [
            tool("edit", path="old.py", edits=[{"oldText": o, "newText": new}])
            for o in (wrong, old)
        ]
    elif client.write("a", "")["name"] == "apply_patch":
        failing = f"*** Begin Patch\n*** Update File: old.py\n@@\n-{wrong}\n+{new}\n*** End Patch"
        steps = [freeform("apply_patch", patch) for patch in (failing, PATCH)]
    else:
        steps = [tool("edit", path=path, old_str=o, new_str=new) for o in (wrong, old)]
    by_patch = steps[0]["name"] == "apply_patch"
    can_overwrite = client.name != "copilot"
    if can_overwrite:
        steps.append(client.write(repo / "kept.py", "import os\nA = 1\nB = os.sep\n"))
    model.script(*steps, "Done.")
    client.run("Go on.", repo)
    credited = sandbox.run("status", "--json", cwd=repo).json["understood"]["lines"]
    assert (credited, sandbox.failures()) == ((3 if by_patch else 1) + can_overwrite, "")
    (fee,) = (edit for _, _, edit in past_edits(sandbox, repo) if new in edit.after)
    assert fee.path == str(repo / ("shop/new.py" if by_patch else "old.py"))
    assert fee.before.strip() == FEE.strip() and f"    {new}\n" in fee.after


@with_clients("codex", "pi")
def test_the_skills_load_in_its_own_spelling(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    client.run("Hello.", repo)
    offered = json.dumps(model.requests[0])
    assert "learner/SKILL.md" in offered and "learn/SKILL.md" in offered
    assert "patternize" not in offered
    prefix = {"codex": "$", "copilot": "/", "pi": "/skill:"}[client.name]
    for name, words in (("learner", f"`{prefix}learner quiz`"), ("patternize", "# Patternize")):
        client.run(f"{prefix}{name} status", repo)
        assert words in model.heard()[-1] and "$ARGUMENTS" not in model.heard()[-1]
