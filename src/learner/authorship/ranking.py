"""The one ranking of what is worth understanding, for questions, exercises and the report.

A place's worth is the weight of its changed lines (see `weighing`), times how much depends on it,
times how the person stands with it. Logic comes before tests, configuration and docs.
"""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from learner.authorship import share, substance, weighing
from learner.authorship.understanding import FADING, MISSED, NEVER_ASKED, SHOWN, Place
from learner.authorship.weighing import ChangedFile, Line
from learner.config.layers import Config
from learner.git import mentions
from learner.git.repository import Repository
from learner.syntax.languages import ending_of, language_of
from learner.textfile import storable

if TYPE_CHECKING:
    from learner.syntax.functions import Function

_URGENCY = {MISSED: 3.0, FADING: 1.5, NEVER_ASKED: 1.0, SHOWN: 0.1}
# What is not logic: its reason, and its share of the worth that the same lines would have there.
_OTHER_ROLES = {
    substance.TEST: ("tests or examples", 1.0),
    substance.CONFIGURATION: ("configuration", 1.0),
    substance.TOOLING: ("tooling", 0.6),
    substance.DOCS: ("documentation", 0.4),
}
# Declarations and constants seldom hide as much as the code that runs.
_OUTSIDE_FUNCTIONS = 0.6
_TESTED_IN_THIS_CHANGE = 1.2
# The rest of a change often only leads to its substance.
_CALLED_IN_THIS_CHANGE = 1.2
# A signature follows from a body, and a function that is gone is not the one now in its place.
_SIGNATURE = 0.5
_OF_ANOTHER_FUNCTION = 0.3
# As much as a card can tell apart from other code.
_LONGEST_RUN_BYTES = 1900
_MOST_LOOKED_UP = 20
_MOST_WEIGHED = 60
_MOST_FROM_ONE_FILE = 2


@dataclass
class Pick:
    """A changed function, or with no `function` a run of changed lines."""

    file: str
    function: str
    first_line: int
    last_line: int
    role: int
    state: str = NEVER_ASKED
    worth: float = 0.0
    users: int = 0
    lines: list[Line] = field(default_factory=list)
    # The text of the changed lines, each after a `+` or a `-`. Empty if there is no change.
    diff: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        file = self.file if self.file.isprintable() else ascii(self.file)
        span = f"{self.first_line}-{self.last_line}" if self.last_line > self.first_line else ""
        return " ".join(filter(None, (f"{file}:", self.function, span or str(self.first_line))))

    @property
    def where(self) -> dict[str, object]:
        return {
            name: getattr(self, name) for name in ("file", "function", "first_line", "last_line")
        }

    @property
    def in_order(self) -> list[Line]:
        """As a diff has them."""
        return sorted(self.lines, key=lambda line: (line.at, not line.removed))

    @property
    def changed(self) -> list[int]:
        return sorted(line.number for line in self.lines if self.diff and not line.removed)

    @property
    def removed(self) -> list[str]:
        return [row[1:] for row in self.diff if row[0] == "-"]

    @property
    def word(self) -> str:
        """What other code would call the function by. A constructor goes by its class."""
        words = [w for w in self.function.split(".") if w != "constructor" and w[:2] != "__"]
        return words[-1] if words and words[-1].isidentifier() else ""

    @property
    def kind(self) -> str:
        """The kind of change, and never what the code does."""
        kinds: Counter[str] = Counter()
        for line in self.lines:
            kinds.update(line.kinds)
        chief = " and ".join(kind for kind, _ in kinds.most_common(2))
        reasons = [_OTHER_ROLES.get(self.role, (chief or "plain statements", 1))[0]]
        if len(self.removed) > len(self.changed):
            reasons.append("code was removed")
        return "; ".join(reasons)

    @property
    def reason(self) -> str:
        """Why it ranks where it does."""
        reasons = [self.kind]
        if self.users:
            reasons.append(f"named in {self.users} other file{'s' * (self.users > 1)}")
        if self.state != NEVER_ASKED:
            reasons.append(self.state)
        return "; ".join(reasons)


def rank(
    repository: Repository,
    config: Config,
    changes: weighing.Changes,
    most: int | None = weighing.MOST_FILES,
) -> list[Pick]:
    """The places of a change that hold more than trivia, best first over all its files."""
    changed = weighing.changed_files(repository, changes, most)
    picks = [pick for file in changed for pick in _picks_in(file)]
    names = [file.name for file in changed if storable(file.name) == file.name]
    states = {
        (place.file, place.function, place.first_line): place.state
        for place in share.places_of(repository, config, names)
    }
    for pick in picks:
        pick.state = states.get((pick.file, pick.function, pick.first_line), NEVER_ASKED)
    in_tests = {
        token
        for file in changed
        if file.role == substance.TEST
        for hunk in file.hunks
        for tokens in hunk.added.values()
        for token in tokens
    }
    called = Counter(w for pick in picks if pick.role == substance.LOGIC for w in _words_in(pick))
    for pick in picks:
        pick.worth *= _TESTED_IN_THIS_CHANGE if pick.word in in_tests else 1
        callers = called[pick.word] - (pick.word in _words_in(pick))
        pick.worth *= _CALLED_IN_THIS_CHANGE ** min(callers, 2)
    return _in_order(repository, picks)


def most_worth_asking(
    repository: Repository, places: Iterable[Place], limit: int = 5
) -> list[tuple[Place, Pick]]:
    """Of the places on the map that are not shown, the best, spread over the files."""
    unshown = [place for place in places if place.state != SHOWN]
    unshown.sort(
        key=lambda p: (
            substance.role_of(p.file),
            -_URGENCY[p.state] * min(p.lines + p.likely_lines, 40),
        )
    )
    by_file: dict[str, list[Place]] = {}
    for place in unshown[:_MOST_WEIGHED]:
        by_file.setdefault(place.file, []).append(place)
    picks, origins = [], {}
    for file in weighing.changed_files(repository, dict.fromkeys(by_file, (None, None))):
        for place in by_file[file.name]:
            lines = [n for n in file.lines if place.first_line <= n.at <= place.last_line]
            if lines:
                pick = Pick(*place[:4], file.role, place.state, lines=lines)
                # The span may hold other people's lines, and other places.
                pick.worth = _worth(pick) * math.sqrt(
                    min((place.lines + place.likely_lines) / len(lines), 1)
                )
                picks.append(pick)
                origins[id(pick)] = place
    taken: Counter[str] = Counter()
    spread = []
    for pick in _in_order(repository, picks):
        taken[pick.file] += 1
        spread.append((taken[pick.file] > _MOST_FROM_ONE_FILE, pick))
    spread.sort(key=lambda each: each[0])
    return [(origins[id(pick)], pick) for _, pick in spread[:limit]]


def _in_order(repository: Repository, picks: list[Pick]) -> list[Pick]:
    def order(pick: Pick) -> tuple[bool, bool, float]:
        reach = 1 + 0.05 * math.log2(1 + min(pick.users, 30))
        worth = pick.worth * reach * _OTHER_ROLES.get(pick.role, ("", 1))[1]
        return pick.state == SHOWN, pick.role != substance.LOGIC, -worth * _URGENCY[pick.state]

    picks.sort(key=order)
    named = [p for p in picks[:_MOST_LOOKED_UP] if p.role == substance.LOGIC and p.word]
    endings = {ending for pick in named if (ending := ending_of(pick.file)).isalnum()}
    found = mentions.files_with(repository, {pick.word for pick in named}, endings)
    for pick in named:
        others = found.get(pick.word, set()) - {pick.file}
        pick.users = sum(substance.role_of(file) == substance.LOGIC for file in others)
    return sorted(picks, key=order)


def _words_in(pick: Pick) -> set[str]:
    """The names that its new lines call."""
    return {word for row in pick.diff if row[0] == "+" for word in re.findall(r"\b(\w+)\(", row)}


def _worth(pick: Pick) -> float:
    # One question covers only so much, so twice the lines are not twice the worth.
    worth = math.sqrt(sum(line.weight for line in pick.lines))
    return worth * (1 if pick.function or not language_of(pick.file) else _OUTSIDE_FUNCTIONS)


def _picks_in(file: ChangedFile) -> list[Pick]:
    functions = _functions(file, file.text)
    owners = _owners(functions, sorted({line.at for line in file.lines}))
    was_in: dict[int, Function] = {}
    if gone := sorted(line.number for line in file.lines if line.removed):
        was_in = _owners(_functions(file, file.before or ""), gone)
    old, new = (file.before or "").split("\n"), file.text.split("\n")
    rewritten = {line.at for line in file.lines if not line.removed}
    picks: dict[tuple[str, int], Pick] = {}
    run: Pick | None = None
    for line in sorted(file.lines, key=lambda line: line.at):
        owner = owners.get(line.at)
        if line.removed:
            former = was_in.get(line.number)
            namesakes = [f for f in functions if former and f.name == former.name]
            nearest = min(namesakes, key=lambda f: abs(f.first_line - line.at), default=None)
            if owner not in namesakes and (nearest or line.at not in rewritten):
                owner = nearest
            if former and former.first_line == line.number < former.last_line:
                line.weight = min(line.weight, 1) * _SIGNATURE
            if former and owner and not namesakes:
                line.weight = min(line.weight, 1) * _OF_ANOTHER_FUNCTION
        elif owner and owner.first_line == line.at < owner.last_line:
            line.weight = min(line.weight, 1) * _SIGNATURE
        if owner:
            role = substance.TEST if _is_inline_test(owner.name) else file.role
            span = (owner.first_line, owner.last_line)
            pick = Pick(file.name, owner.name, *span, max(role, file.role))
        elif run and line.at - run.last_line <= 3 and _fits(new, run.first_line, line.at):
            pick, run.last_line = run, line.at
        else:
            pick = run = Pick(file.name, "", line.at, line.at, file.role)
        picks.setdefault((pick.function, pick.first_line), pick).lines.append(line)
    for pick in picks.values():
        pick.worth = _worth(pick)
        for line in pick.in_order if file.before is not None else ():
            sign, rows = ("-", old) if line.removed else ("+", new)
            pick.diff.append(sign + rows[line.number - 1].strip())
    return list(picks.values())


def _fits(rows: list[str], first: int, last: int) -> bool:
    size = sum(len(row.strip().encode(errors="replace")) for row in rows[first - 1 : last])
    return size < _LONGEST_RUN_BYTES and last - first < 40


def _functions(file: ChangedFile, text: str) -> list[Function]:
    source = text.encode(errors="replace")
    if file.name.endswith(".ipynb") or not language_of(file.name, source):
        return []
    from learner.syntax.functions import functions_in

    functions = functions_in(file.name, source)
    if file.role == substance.TEST:
        return [function for function in functions if not _is_in_callback(function)]
    return functions


def _is_in_callback(function: Function) -> bool:
    node = function.node.parent
    while node is not None and not node.type.startswith("argument"):
        node = node.parent
    return node is not None


def _is_inline_test(name: str) -> bool:
    return not {"test", "tests"}.isdisjoint(name.split(".")[:-1])


def _owners(functions: list[Function], numbers: list[int]) -> dict[int, Function]:
    """The innermost function around each of some sorted lines."""
    owners: dict[int, Function] = {}
    # An inner function comes after the one around it, and takes its lines from that one.
    for f in functions:
        inside = numbers[bisect_left(numbers, f.first_line) : bisect_left(numbers, f.last_line + 1)]
        owners.update(dict.fromkeys(inside, f))
    return owners
