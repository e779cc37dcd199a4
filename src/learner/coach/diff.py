"""The developer's changes as a diff with line numbers, so that a finding can cite one."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from learner.authorship import lines
from learner.coach.work import Edited
from learner.record.vocabulary import shortened
from learner.session.reply import listed

# Claude Code shows the model 30,000 characters of a command's output.
MOST_CHARACTERS = 22_000
_CONTEXT = 3
_LONGEST_LINE = 300
# Matching takes quadratic time at worst.
_MOST_LINES_MATCHED = 3000


def of(edited: list[Edited]) -> str:
    """Each file gets an equal share of the room that smaller ones have left."""
    shown, room = {}, MOST_CHARACTERS
    for done, file in enumerate(sorted(edited, key=lambda file: file.added + file.removed)):
        rows = [f"== {listed([file.path], 1)} (+{file.added} -{file.removed})"]
        share = room // (len(edited) - done) - len(rows[0])
        for row in _rows(file):
            share -= len(row) + 1
            if share < 0:
                rows.append("… cut short: read the file for the rest")
                break
            rows.append(row)
        shown[file.path] = "\n".join(rows)
        room -= len(shown[file.path]) + 1
    return "\n".join(shown[file.path] for file in edited)


def _rows(file: Edited) -> Iterator[str]:
    old, new = _lines(file.before), _lines(file.after)
    start = max(0, _shared_start(old, new) - _CONTEXT)
    tail = max(0, _shared_start(old[start:][::-1], new[start:][::-1]) - _CONTEXT)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    if min(len(old), len(new)) > _MOST_LINES_MATCHED:
        yield f"… changed from line {start + 1} on, over too long a stretch: read the file"
        return
    claudes = set(lines.numbers_of(file.by_claude, file.after))
    for index, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)):
        if index:
            yield "…"
        for action, old_from, old_to, new_from, new_to in group:
            if action != "equal":
                yield from (_row("", "-", line) for line in old[old_from:old_to])
            for number, line in enumerate(new[new_from:new_to], start + new_from + 1):
                sign = " " if action == "equal" else "~" if number in claudes else "+"
                yield _row(str(number), sign, line)


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _row(number: str, sign: str, line: str) -> str:
    return f"{number:>4} {sign}{shortened(line, _LONGEST_LINE)}"
