"""settings.json: an edit adds just its value, and undoing it gives back every byte."""

import json

from learner import files, paths, textfile
from learner.errors import LearnerError
from learner.hosts.wiring.settings import Settings

SEEDS = (
    '{\n  "permissions": {\n    "allow": ["Read", "\\u00e9\\""],\n    "ask": [ ]\n  }\n}\n',
    '\ufeff{\r\n\t"model": 1e3,\r\n\t"permissions": { }\r\n}',
    '{"permissions":{"allow":[]},"a":[{"b":null}],"permissions":{"deny":[true]}}',
)
WORDS = ('"permissions":', '"allow":', "{}", "[]", '"",', "\r\n", "\\ud800", "\ufeff", "1e999")
RULE = "Bash(learner status *)"


def check(data):
    path = f"{paths.claude_dir()}/settings.json"
    files.write(path, data, durable=False)
    try:
        settings = Settings(path)
        expected = settings.values()
        settings.add("permissions", "allow", RULE)
    except LearnerError:
        return
    settings.save()
    expected.setdefault("permissions", {}).setdefault("allow", []).append(RULE)
    assert json.loads(textfile.decode(files.read(path))) == expected

    later = Settings(path, settings.found_empty)
    later.remove(("permissions", "allow"), lambda rule, _: rule == RULE)
    later.save()
    assert settings.was_blank or files.read(path) == data
