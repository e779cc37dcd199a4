"""A transcript: counts make sense, and nothing is read past the mention of a private path."""

import json

from learner import files, paths
from learner.hosts.claude import transcript

_EDIT = {"type": "tool_use", "id": "t", "name": "Write", "input": {"content": "a\nb"}}
_REFUSAL = {"type": "tool_result", "tool_use_id": "t", "is_error": True}


def _row(kind, content, **fields):
    return json.dumps({"type": kind, "message": {"role": kind, "content": content}, **fields})


_ROWS = (
    _row("user", "Fix ~/a.py <system-reminder>b</system-reminder>", cwd="/a"),
    _row("assistant", [_EDIT], timestamp="2026-01-02T03:04:05Z"),
    _row("user", [_REFUSAL]),
    _row("user", [{"type": "text", "text": "And ```this```"}]),
)
SEEDS = ("\n".join(_ROWS),)
WORDS = ('"name":', '"edits":', '"isMeta":true,', '"attachment":', "[]", "{}", "\\ud83d", "null")
_PRIVATE_END = f"\n{_row('user', 'Open /private/a.py')}\n{_row('user', 'Hush')}\n".encode()


def check(data):
    path = f"{paths.claude_dir()}/transcript.jsonl"
    files.write(path, data + _PRIVATE_END, durable=False)
    edits = lines = 0
    for turn in transcript.turns(path, lambda place: place.startswith("/private")):
        # An edit may be refused in the next turn, so only the running totals cannot be negative.
        edits, lines = edits + turn.edits, lines + turn.lines
        assert edits >= 0 and lines >= 0 and turn.edits <= turn.tools and turn.began >= 0
        assert not {"Hush", "Open /private/a.py"} & set(turn.passages)
