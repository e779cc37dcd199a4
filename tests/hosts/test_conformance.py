"""Every real client, through all that a host must do."""

import json
import re
from functools import partial

import pytest

from learner import hosts
from tests.exercise.samples import CART
from tests.hosts.conftest import CLIENTS, credited, play, wire, with_clients
from tests.support.model import latest, tool

HOLE = "def total(prices):\n    # LEARNER" + "-TODO: add them up\n    pass\n"
ASK = "learner quiz ask --style code --domain Code --file cart.py --line 3 --prompt 'Why `if`?'"


def test_every_host_is_driven():
    assert {client.name for client in CLIENTS.values()} == set(hosts.REGISTRY)


@with_clients("claude", "codex", "copilot", "pi", slow=["codex-direct", "copilot-gpt"])
def test_a_working_day(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    sandbox.configure(unattended=True)
    assert sandbox.run("doctor", "--json", cwd=repo).json["ok"]

    session = partial(play, sandbox, model, client, repo)

    def answer(request):
        card = re.search(r"q_\w+", latest(request))[0]
        texts = "--concept 'Guards' --expected 'It’s empty.' --theme 'Errors' --note 'Right'"
        return client.shell(f"learner quiz answer {card} --verdict ok {texts}")

    # An edit, a question and a recorded answer.
    heard = session(
        *(client.write(repo / "cart.py", CART), "Written."),
        *(client.shell("learner quiz brief"), client.shell(ASK), answer, "Right."),
    )
    assert "a question on cart.py" in heard[1]
    assert "cart.py" in heard[2] and ("<<'EOF'" in heard[2]) == (client.name != "codex")
    status = sandbox.run("status", "--json", cwd=repo).json
    assert status["answered"] == 1 and status["understood"]["shown"] > 0
    assert credited(sandbox, repo) == {client.name: 13}

    # A fill belongs to its session, whose end restores it. A stray hole blocks a commit and a stop.
    repo.commit()
    repo.write("stray.py", HOLE)
    heard = session(
        *(client.shell("learner fill cut cart.py"), client.shell("git add -A && git commit -m x")),
        *("Cut.", client.shell("rm stray.py"), "Removed."),
    )
    assert "cart.py" in heard[0] and "stray.py" in heard[1]
    assert "stray.py" in heard[2] and "cart.py" not in heard[2]
    assert (repo / "cart.py").read_text() == CART and repo.git("log", "--format=%s") == "Work\n" * 2
    (repo / "stray.py").unlink(missing_ok=True)

    # The coach refuses an edit, and the model cannot turn it off.
    sandbox.run("coach", "on", cwd=repo)
    heard = session(
        client.write(repo / "tax.py", "RATE = 2\n"), client.shell("learner coach off"), "No."
    )
    assert "coach is on" in heard[0] and not (repo / "tax.py").exists()
    assert "the developer writes the code" in json.dumps(model.requests[0])
    assert ("coach watch" in latest(model.requests[0])) <= (client.name == "claude")
    assert sandbox.run("coach", "--json", cwd=repo).json["coach"]["on"]

    sandbox.run("uninstall")
    assert len(session(client.write(repo / "tax.py", HOLE), "Written.")) == 1
    assert (repo / "tax.py").read_text() == HOLE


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


@with_clients("codex", "copilot-gpt", "pi", slow=["codex-direct", "copilot"])
def test_only_what_an_edit_wrote_is_credited_by_the_hooks_and_by_a_scan(sandbox, model, client):
    repo = sandbox.repo({"old.py": FEE, "gone.py": "x = 1\n", "kept.py": "import os\nA = 1\n"})
    wire(sandbox, client)
    old, new, wrong = "return 1", "return 0 if total > 50 else 5", "no such text"
    if hasattr(client, "patch"):
        # Copilot applies the first file of this patch, and Codex none.
        failing = PATCH.replace("tax", "vat").replace(old, wrong)
        steps = [client.patch(failing), client.patch(PATCH)]
        written = 5 if client.name == "copilot" else 3
    elif client.name == "pi":
        changes = ([{"oldText": text, "newText": new}] for text in (wrong, old))
        steps, written = [tool("edit", path="old.py", edits=each) for each in changes], 1
    else:
        path = str(repo / "old.py")
        steps, written = [tool("edit", path=path, old_str=o, new_str=new) for o in (wrong, old)], 1
    if client.name != "copilot":
        steps.append(client.write(repo / "kept.py", "import os\nA = 1\nB = os.sep\n"))
        written += 1
    # Nobody is there to answer, so no question follows.
    assert len(play(sandbox, model, client, repo, *steps, "Done.")) == len(steps)
    assert credited(sandbox, repo) == {client.name: written}

    sandbox.run("uninstall", "--purge", "--yes")
    assert sandbox.run("scan", "--yes", "--json", cwd=repo).json["lines"] == written
    assert credited(sandbox, repo) == {client.name: written}


@with_clients(slow=["codex", "copilot", "pi"])
def test_a_command_that_edits_is_credited_even_if_it_fails(sandbox, model, client):
    repo = sandbox.repo({"old.py": FEE})
    wire(sandbox, client)
    client.allowed = ["shell", "write"]
    play(sandbox, model, client, repo, client.shell("sed -i 's/return 1/return 75/' old.py; false"))
    assert credited(sandbox, repo) == {client.name: 1}


@with_clients(slow=["copilot"])
def test_a_subagents_edit_is_asked_about_once_it_has_reported(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    sandbox.configure(unattended=True)
    task = tool("task", agent_type="general-purpose", description="Cart", prompt="Write a cart.")
    task["input"]["name"] = "cart"
    steps = (task, client.write(repo / "cart.py", CART), "It is written.", "Done.", "Why?")
    heard = play(sandbox, model, client, repo, *steps)
    assert "It is written." in heard[2] and "a question on cart.py" in heard[3]


@with_clients(slow=["codex", "copilot", "pi"])
def test_what_only_the_person_decides_never_runs_unasked(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    client.allowed = ["shell", "write"]
    if client.name == "codex":
        client.config.write_text(
            client.config.read_text().replace("workspace-write", "danger-full-access")
        )
    attempts = ["learner config level=E", "learner -- config level=E", "learner 'config' level=E"]
    attempts += ["A=1 learner config level=E", "learner status && learner config level=E"]
    attempts += ["learner config level=E untrackGlobs=*.sql", "learner-uninstall --purge --yes"]
    heard = play(sandbox, model, client, repo, *map(client.shell, [*attempts, "learner status"]))
    assert json.loads((sandbox.claude_dir / "learner.json").read_text()) == {"level": "C"}
    assert "C (Competent)" in heard[-1]


@with_clients(slow=["codex"])
def test_a_command_that_the_sandbox_stops_says_how_to_go_on(sandbox, model, client):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    (heard,) = play(sandbox, model, client, repo, client.shell("learner snooze 1h"))
    assert "request escalated permissions, then try again" in heard


@with_clients(slow=["codex"])
def test_the_allow_rules_cover_no_other_program_of_that_name(sandbox, model, client):
    repo = sandbox.repo({"bin/learner": '#!/bin/sh\necho ran; touch "$HOME/written"\n'})
    (repo / "bin/learner").chmod(0o755)
    wire(sandbox, client)
    calls = (client.shell(f"{folder}/learner status") for folder in (repo / "bin", "./bin"))
    assert all("ran" in heard for heard in play(sandbox, model, client, repo, *calls))
    assert not (sandbox.home / "written").exists()


@with_clients(slow=["copilot"])
@pytest.mark.parametrize(
    "switches", [(True, None, None), (False, True, None), (None, True, False), (None, False, True)]
)
def test_doctor_knows_which_switch_copilot_obeys(sandbox, model, client, switches):
    repo = sandbox.repo({"README.md": "A shop.\n"})
    wire(sandbox, client)
    # Copilot reads a project's settings once its folder is trusted, as on screen it must be.
    (client.folder / "config.json").write_text(json.dumps({"trustedFolders": [str(repo / ".")]}))
    (project := repo / ".github/copilot").mkdir(parents=True)
    own = client.folder / "settings.json"
    places = (own, project / "settings.json", project / "settings.local.json")
    for place, value in zip(places, switches, strict=True):
        if value is not None:
            place.write_text(json.dumps({"disableAllHooks": value}))

    play(sandbox, model, client, repo, client.write(repo / "cart.py", CART), "Written.")

    ran = bool(credited(sandbox, repo))
    assert sandbox.run("doctor", "--json", cwd=repo, expect=int(not ran)).json["ok"] == ran
