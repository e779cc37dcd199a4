"""Every command, flag, setting and `--json` field that was ever released keeps working.

tests/fixtures/contract.txt holds one promise a line. Recording adds lines and never drops one:

    RECORD_CONTRACT=1 .venv/bin/pytest tests/test_contract.py
"""

import json
import os
import re
import shlex
import shutil
import sys

import click

from learner.cli.root import learner
from learner.config.keys import KEYS
from tests.course.building import PROJECT, VERDICT, Course, exercise
from tests.exercise.drill.projects import SHOP, UNITTEST
from tests.exercise.samples import CART
from tests.pilot.conftest import Pilot, scores, typed
from tests.support import FIXTURES, ROOT

CONTRACT = FIXTURES / "contract.txt"
# Any other key is data, such as a file's name or a date.
FIELD = re.compile(r"[a-z][A-Za-z_]*")
# One installs packages and the others never end. Their own tests read their fields.
NOT_TOURED = {"course env", "course serve", "course watch"}


def commands(command=learner, name=""):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from commands(command.get_command(context, word), f"{name} {word}".strip())


def command_line():
    for name, command in commands():
        prefix = f"command learner {name}".strip()
        yield prefix
        arguments = [p for p in command.params if isinstance(p, click.Argument)]
        for parameter in command.params:
            spellings = [*parameter.opts, *parameter.secondary_opts]
            if parameter in arguments:
                spellings = [f"argument-{arguments.index(parameter) + 1}"]
            elif not parameter.is_flag:
                spellings = [f"{spelling}=" for spelling in spellings]
            for spelling in spellings:
                yield f"{prefix} {spelling}"
                choices = getattr(parameter.type, "choices", ())
                yield from (f"{prefix} {spelling.rstrip('=')}={choice}" for choice in choices)


def fields_in(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            below = f"{path}.{key if FIELD.fullmatch(key) else '*'}"
            yield below
            yield from fields_in(item, below)


class Tour:
    """Runs command lines with `--json`, and notes the fields that each command prints."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.names = sorted(dict(commands()), key=len, reverse=True)
        self.fields = set()

    def __call__(self, repo, *lines, stdin=""):
        for line in lines:
            name = next(name for name in self.names if f"{line} ".startswith(f"{name} "))
            words = [*shlex.split(line), "--json"]
            printed = self.sandbox.run(*words, cwd=repo, stdin=stdin, expect=None)
            assert printed.out and not printed.json.get("error"), (line, printed)
            self.fields |= {f"field {name}: {field}" for field in fields_in(printed.json)}
        return printed.json


def companion(tour, sandbox):
    repo = sandbox.repo(SHOP)
    tour(repo, "install --level J", "doctor", "doctor shop/cart.py", "update", "config")
    tour(repo, "off", "on", "snooze 1h", "config --project level=S")
    sandbox.env["CLAUDE_CODE_SESSION_ID"] = "s1"
    sandbox.hook("SessionStart", repo)
    sandbox.claude_writes(repo, "cart.py", CART)
    ask = "quiz ask --style code --domain Code --file cart.py --line 6 --prompt Why?"
    missed = tour(repo, f"{ask} --choice A --choice B")["id"]
    tour(repo, f"quiz answer {missed} --verdict revisit --concept Sums --theme Loops --expected A")
    tour(repo, f"quiz skip {tour(repo, ask)['id']}")
    sandbox.env["LEARNER_NOW"] = "2040-01-02T09:00:00Z"
    tour(repo, "quiz brief", "status", "review --list", "report", "events import", "scan --yes")
    tour(repo, "export --format json", "export --format notion", "export --format md -o ../a.md")
    tour(repo, "ready", "quiz explained --verdict ok --at cart.py:6", "ready --markdown")
    tour(repo, f"review --retire {missed}", "coach on", "coach")
    repo.write("mine.py", "import click\n" + CART.replace("price", "cost"))
    tour(repo, "coach review", "coach record ack --theme Loops", "coach delegate x", "coach off")
    tour(repo, "fill cut cart.py", "fill list", "fill hint", "fill keep", "fill diff --reveal")
    tour(repo, "check", "fill check --test false", "fill restore", "fill cut cart.py")
    repo.write("cart.py", CART)
    tour(repo, "fill done")
    start = f"drill start --test '{UNITTEST}' --seed 1"
    tour(repo, start, "drill list", "drill hint", "drill check", "drill reveal")
    tour(repo, start, "drill abandon", "drill clean --yes")
    tour(repo, "fill cut shop/cart.py --function change")
    repo.write("shop/cart.py", SHOP["shop/cart.py"].replace("paid - price", "-price + paid"))
    tour(repo, "fill watch")
    (sandbox.home / "shared").mkdir()
    tour(repo, "sync use ../shared", "sync push --yes", "sync status", "sync pull")


def course(tour, sandbox):
    repo = sandbox.repo(PROJECT, name="till")
    tour(repo, "course init --detect", "course init --defaults", "course map")
    Course(sandbox, repo).plan(exercise())
    repo.write("spec.json", json.dumps({"exercises": [exercise()]}))
    python = f"--python {shlex.quote(sys.executable)}"
    tour(repo, "course scaffold spec.json", "course reconcile", f"course validate {python}")
    tour(repo, "course student 1 --brief", "course student 1", stdin=json.dumps(VERDICT))
    tour(repo, "course insert", "course html", f"course check 1 {python}", "course next")
    repo.write("src/till/__init__.py", "\n" + PROJECT["src/till/__init__.py"])
    tour(repo, "course tick 1.1:read-tax", "course status --steps", "course drift")
    Course(sandbox, repo).append("curriculum.md", "\n<!-- step:1.1:why -->\n> Why?\n")
    tour(repo, "course checkpoint 1.1:why --verdict ok", "course share --yes", "course reset --yes")
    shutil.copytree(ROOT / "examples/tally", repo / "examples/tally")
    tour(repo / "examples/tally", "course suggest --count 1", "course start 1", "course validate")
    shutil.copytree(ROOT / "skills/patternize", repo / "skills/patternize")
    tour(repo, "methods compile skills/patternize", "methods check skills/patternize")


def pilot(tour, sandbox):
    del sandbox.env["CLAUDE_CODE_SESSION_ID"]
    flown = Pilot(sandbox)
    flown.open_fixture()
    flown.end(typed("Add a discount, and test it."), typed("Now check the rounding."))
    tour(flown.repo, "pilot on --yes", "pilot score")
    tour(flown.repo, "pilot submit s1", stdin=scores("3 | Add a discount"))
    tour(flown.repo, "pilot", "pilot why", "pilot brief", "pilot manoeuvre --settle held")
    tour(flown.repo, "pilot manoeuvre direction 'say why'")
    tour(flown.repo, "pilot forget --all --yes", "pilot off", "uninstall")


def hold_to_contract(kind, today):
    recorded = set(CONTRACT.read_text().splitlines())
    if os.environ.get("RECORD_CONTRACT"):
        recorded |= today
        CONTRACT.write_text("".join(f"{line}\n" for line in sorted(recorded)))
    promised = {line for line in recorded if line.startswith(f"{kind} ")}
    assert sorted(promised - today) == [], "Released, and now gone or renamed: bring these back."
    assert sorted(today - promised) == [], f"These are new. If they are here to stay:\n{__doc__}"


def test_the_command_line():
    hold_to_contract("command", set(command_line()))


def test_the_settings():
    hold_to_contract("setting", {f"setting {name}" for name in KEYS})


def test_the_json_fields(sandbox):
    tour = Tour(sandbox)
    for part in (companion, course, pilot):
        part(tour, sandbox)
    reporting = {name for name, c in commands() if any("--json" in p.opts for p in c.params)}
    toured = {line.removeprefix("field ").partition(":")[0] for line in tour.fields}
    assert reporting - toured == NOT_TOURED, "Add each new command to a tour above."
    hold_to_contract("field", tour.fields)
