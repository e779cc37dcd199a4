"""The methods that ship, and a user's own to edit."""

import json
from pathlib import Path

from tests.support import FIXTURES

NAMES = ["technical-reading", "opensource-reading", "conceptualize", "patternize", "exercise"]
FIXTURE = FIXTURES / "formats/judgment-v0.1/protocols"
COMPILED = (FIXTURE / "SKILL.md").read_text()
HEAD = COMPILED[: COMPILED.index("## Context Directions")]
TAIL = COMPILED[COMPILED.index("## Steps") :]
SECTION = COMPILED[len(HEAD) : -len(TAIL)]


class Skill:
    def __init__(self, folder):
        self.folder = folder
        self.text = folder / "SKILL.md"
        self.policy = folder / "judgment.json"

    def set(self, **fields):
        update_json(self.policy, **fields)

    def add_reference(self, path):
        references = json.loads(self.policy.read_text())["references"]
        self.set(references=[*references, {"path": path, "when": ["Always."]}])


def update_json(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def faults(sandbox, folder, command="check"):
    """The file's name and the field of each fault, from a run that must fail."""
    found = sandbox.run("methods", command, folder, "--json", expect=1).json
    assert found["ok"] is False
    return [(Path(fault["file"]).name, fault["field"]) for fault in found["faults"]]
