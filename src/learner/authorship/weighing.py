"""How much there is to understand in each line of a change, and of what kind. Loads no grammar."""

from __future__ import annotations

import re

from learner.authorship import lines, substance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from learner.git.repository import Repository

    Changes = Mapping[str, tuple[list[int] | None, str | None]]
    """For each file, the lines that count (None for all) and its text before (None if unknown)."""

MOST_FILES = 300

# The words of a language, and the parts of names, that tell what kind of logic a line holds.
_SIGNS = {
    "branches": (3, "if elif elsif else unless switch case match when guard and or && || ??"),
    "loops": (2, "for foreach while until loop break continue yield reduce"),
    "boundaries": (2, "<= >= < > == != === !== len length min max slice limit offset split trim"),
    "error paths": (2, "try throw raise catch except rescue finally defer panic reject retry"),
    "state": (2, "+= -= |= ++ -- push pop append insert remove delete del clear cache reset"),
    "concurrency": (3, "await lock unlock mutex thread spawn chan <- atomic synchronized abort"),
    "money": (2, "price amount tax discount refund balance charge invoice payment fee currency"),
    "access": (2, "auth permission role admin password secret verify csrf escape sanitize"),
}
_KINDS = {word: kind for kind, (_, words) in _SIGNS.items() for word in words.split()}
# Changing what already worked is riskier than adding to it.
_REWRITTEN = 1.5
_REMOVED = 0.6
# A line that only moved, or that repeats a change made elsewhere.
_FAMILIAR = 0.2


class Line:
    """One changed line. If `removed`, it is numbered in the old text, and `at` in the present."""

    __slots__ = ("at", "kinds", "number", "removed", "weight")

    def __init__(self, at: int, number: int, removed: bool) -> None:
        self.at = at
        self.number = number
        self.removed = removed
        self.weight = 0.0
        self.kinds: dict[str, float] = {}


class ChangedFile:
    __slots__ = ("before", "hunks", "lines", "name", "role", "text")

    def __init__(self, name: str, text: str, numbers: list[int] | None, before: str | None) -> None:
        self.name = name
        self.text = text
        self.before = before
        self.role = substance.role_of(name)
        self.hunks = substance.hunks(name, text, before, numbers)
        self.lines: list[Line] = []

    @property
    def order(self) -> tuple[int, float]:
        return self.role, -sum(line.weight for line in self.lines)


def changed_files(
    repository: Repository, changes: Changes, most: int | None = MOST_FILES
) -> list[ChangedFile]:
    """The files that hold more than trivia: logic first, and of one role the weightiest first."""
    found = [
        ChangedFile(name, text, *changes[name])
        for name in sorted(changes, key=substance.role_of)[:most]
        if (text := lines.read_source(repository.absolute(name))) is not None
    ]
    hunks = [hunk for file in found for hunk in file.hunks]
    gone = {_words(tokens) for hunk in hunks for tokens in hunk.removed.values()}
    moved = gone.intersection(_words(tokens) for hunk in hunks for tokens in hunk.added.values())
    made: set[frozenset[str]] = set()
    for file in found:
        for hunk in file.hunks:
            file.lines += _weighed(hunk, moved, made)
    return sorted((file for file in found if file.lines), key=lambda file: file.order)


def _weighed(hunk: substance.Hunk, moved: set[str], made: set[frozenset[str]]) -> list[Line]:
    old, new = _all(hunk.removed.values()), _all(hunk.added.values())
    different = frozenset(t for t in old.keys() | new.keys() if old.get(t) != new.get(t))
    factor = 1.0
    if old and new:
        factor = _FAMILIAR if different in made else _REWRITTEN
        made.add(different)
    weighed = []
    for removed, side in ((False, hunk.added), (True, hunk.removed)):
        for number, tokens in side.items():
            line = Line(hunk.at if removed else number, number, removed)
            share = _FAMILIAR if _words(tokens) in moved else factor
            share *= _REMOVED if removed else 1
            for token, kind in _signs_in(tokens):
                # A changed operand of a condition counts for half of a changed condition.
                worth = share * _SIGNS[kind][0] * (1 if token in different else 0.5)
                line.kinds[kind] = max(line.kinds.get(kind, 0), worth)
            is_code = any(token[0].isalnum() for token in tokens)
            line.weight = share * (1 if is_code else 0.1) + sum(line.kinds.values())
            weighed.append(line)
    return weighed


def _signs_in(tokens: list[str]) -> Iterable[tuple[str, str]]:
    if tokens[:4] == ["if", "err", "!=", "nil"]:
        # It passes an error on, as every other line of its language does.
        return
    is_generic = tokens.count("<") == tokens.count(">")
    for token in tokens:
        if token in _KINDS:
            if not (is_generic and token in "<>"):
                yield token, _KINDS[token]
        elif len(token) > 4:
            for part in re.findall("[A-Za-z][a-z]+", token):
                if (kind := _KINDS.get(part.lower())) in ("money", "access", "concurrency"):
                    yield token, kind


def _all(rows: Iterable[list[str]]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for tokens in rows:
        for token in tokens:
            counts[token] = counts.get(token, 0) + 1
    return counts


def _words(tokens: list[str]) -> str:
    """A line without the mark of its depth, which changes when code is wrapped in a block."""
    return " ".join(tokens[1:] if tokens[0][0] == "_" and tokens[0][1:].isdigit() else tokens)
