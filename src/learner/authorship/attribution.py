"""Which lines of the tree, as it is now, an agent wrote.

A file is first traced against the edits that were made under its name, and what is left of it
against those of other files. Such a stretch is the agent's only if it has left the other file,
and was not here already. So moved code is followed, and code that merely looks alike is not.
"""

from __future__ import annotations

import marshal
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from learner.authorship import lines
from learner.authorship.claims import Claims
from learner.authorship.ledger_index import TELLING, LedgerIndex, Written
from learner.git import history, identity
from learner.git.repository import Repository
from learner.syntax import tracing
from learner.syntax.languages import ending_of

# Whether it is only likely, the agent, and how Learner knows.
Credit = tuple[bool, str, str]
# Lines that follow each other and match another file's runs: their credits, the marks of all
# that matched, the base, time and file's time of their earliest edit, and the marks that it wrote.
Stretch = tuple[dict[int, Credit], list[int], tuple[str, float, int], list[int]]

_MOST_LEADS = 8
_MOST_VANISHED = 20
_WIDEST_PARTING = 12
# What must match, surroundings included, for code to have moved; and for a file to be renamed.
_LEAST_MOVED, _LEAST_RENAMED = 60, 24


class Traced(NamedTuple):
    """What a file's own text says. It is cached, so it is plain data.

    `marks` is all that tells the file, packed. Of its `size` lines, some are `credited` by
    its `own` edits. `foreign` is by the file that the runs are of.
    """

    marks: str
    size: int
    credited: int
    own: bytes
    foreign: dict[str, list[Stretch]]


class Attributed(NamedTuple):
    """`credits` are packed. `origins` has, for each file, those from which code has moved to it."""

    credits: dict[str, bytes]
    origins: dict[str, set[str]]


def packed(credits: Mapping[int, Credit]) -> bytes:
    """Bytes cost nothing to load and compare, and most files' credits are not looked into."""
    passages: dict[Credit, list[list[int]]] = {}
    for number in sorted(credits):
        own = passages.setdefault(credits[number], [])
        if not own or own[-1][1] != number:
            own.append([number, number])
        own[-1][1] = number + 1
    # Later versions write equal values differently when they are shared.
    return marshal.dumps(passages, 2) if passages else b""


def unpacked(data: bytes) -> dict[int, Credit]:
    passages = marshal.loads(data) if data else {}
    return {n: credit for credit, own in passages.items() for ends in own for n in range(*ends)}


def trace(index: LedgerIndex, file: str, content: str) -> Traced:
    text = tracing.Text(content)
    own = {n: _credit_of(each) for n, each in Claims(index, file, text).owners.items()}
    left = {m for m, n in zip(text.marks, text.numbers, strict=True) if n not in own}
    leads = Counter(index.files_with(m for m in left if tracing.size_of(m) >= TELLING))
    del leads[file]
    foreign = {}
    for other, _ in leads.most_common(_MOST_LEADS):
        claims = Claims(index, other, text, another=True)
        owners = {n: each for n, each in claims.owners.items() if n not in own}
        foreign[other] = _stretches(text, owners, claims.found) if owners else []
    size = sum(map(bool, map(bytes.strip, text.rows)))
    return Traced(tracing.packed(dict.fromkeys(text.marks)), size, len(own), packed(own), foreign)


def settle(
    repository: Repository, traced: Mapping[str, Traced], memo: dict[object, bool]
) -> Attributed:
    """Give each stretch to the file with the best claim. `memo` keeps what git has answered."""
    result = Attributed({file: each.own for file, each in traced.items()}, {})
    claims = [
        (tracing.weight_of(mark for stretch in stretches for mark in stretch[1]), file, other)
        for file, each in traced.items()
        for other, stretches in each.foreign.items()
        if stretches
    ]
    past = _Past(repository, traced, memo)
    taken: dict[str, set[int]] = {}
    for _, file, other in sorted(claims, key=lambda claim: (-claim[0], claim[1:])):
        home = traced.get(other)
        if other not in taken:
            taken[other] = set(tracing.unpacked(home.marks if home else ""))
        gone = taken[other]
        free = [s for s in traced[file].foreign[other] if not _is_mostly_in(s[3], gone)]
        count = sum(len(stretch[0]) for stretch in free)
        weight = sum(tracing.weight_of(stretch[1]) for stretch in free)
        is_renamed = home is None or (2 * home.size <= traced[file].size and home.credited <= count)
        is_sure = weight >= _LEAST_MOVED or count == traced[file].size or _same_name(file, other)
        if not (
            is_renamed and is_sure and (weight >= _LEAST_RENAMED or count == traced[file].size)
        ):
            free = _weighty(free)
        free = [stretch for stretch in free if not past.had(file, other, stretch)]
        if free and home is None and count < traced[file].size and past.is_on_another_branch(other):
            continue
        if free:
            moved = {n: credit for stretch in free for n, credit in stretch[0].items()}
            result.credits[file] = packed(moved | unpacked(result.credits[file]))
            result.origins.setdefault(file, set()).add(other)
        gone.update(mark for stretch in free for mark in stretch[3])
    return result


def _credit_of(written: Written) -> Credit:
    return written.evidence.likely, written.evidence.agent, written.evidence.source


def _stretches(
    text: tracing.Text, owners: dict[int, Written], found: list[tuple[Written, tracing.Found]]
) -> list[Stretch]:
    matched: dict[int, Written] = {}
    for written, places in sorted(found, key=lambda each: -each[0].evidence.at):
        for at, start in places.items():
            number = text.number_at(start)
            if written.run.kinds[at] & tracing.WRITTEN or number not in matched:
                matched[number] = written
    stretches, numbers = [], list[int]()
    for number, row in enumerate([*text.rows, b"."], 1):
        if number in owners or number in matched:
            numbers.append(number)
        elif numbers and row.strip():
            if own := {n: _credit_of(owners[n]) for n in numbers if n in owners}:
                edits = (matched.get(n, owners[n]).evidence for n in own)
                first = min(edits, key=lambda evidence: evidence.at)
                written_marks = [mark for n in own for mark in text.marks_in(n, n)]
                # Surroundings vouch for a stretch, but say nothing of where it has been.
                marks = text.marks_in(numbers[0], numbers[-1])
                stretches.append((own, marks, (first.base, first.at, first.saved), written_marks))
            numbers = []
    return stretches


class _Past:
    """What the repository held when an edit was made."""

    def __init__(
        self, repository: Repository, traced: Mapping[str, Traced], memo: dict[object, bool]
    ) -> None:
        self._repository, self._traced, self._memo = repository, traced, memo
        self._commit_at = cache(lambda at: history.commit_at(repository, at))
        self._files_at = cache(lambda commit: history.files_at(repository, commit))
        self._marks_in = lru_cache(maxsize=4 * _MOST_VANISHED)(self._read_marks)
        self._elsewhere = cache(lambda: history.added_on_other_branches(repository))

    def had(self, file: str, other: str, stretch: Stretch) -> bool:
        """Whether a stretch was in this file, or in one that has since gone, before its edit."""
        base, at, saved = stretch[2]
        try:
            if os.stat(self._repository.absolute(file)).st_mtime_ns < saved:
                return True
        except OSError:
            return True
        key = (file, base or at, hash(tuple(stretch[3])))

        def commit() -> str:
            # A live edit with no base was made before the first commit.
            return base or ("" if saved else self._commit_at(at))

        def holders() -> Iterable[set[int]]:
            return (
                m for m in self._marks_then(commit(), file, other) if _is_mostly_in(stretch[3], m)
            )

        if key not in self._memo:
            self._memo[key] = any(True for _ in holders())
            self._memo[file, base or at] = bool(commit()) and file not in self._files_at(commit())
        is_renamed = self._memo[file, base or at]
        if not (self._memo[key] and is_renamed):
            return self._memo[key]
        marks = tracing.unpacked(self._traced[file].marks)
        if (whole := (*key, hash(tuple(marks)))) not in self._memo:
            stretches = self._traced[file].foreign[other]
            self._memo[whole] = any(_takes_after(set(marks), twin, stretches) for twin in holders())
        return self._memo[whole]

    def is_on_another_branch(self, file: str) -> bool:
        """Whether a file is missing because it has never been here, and not by a rename."""
        key = (file, identity.head_of(self._repository))
        if file in self._elsewhere() and key not in self._memo:
            self._memo[key] = not history.ever_had(self._repository, file)
        return file in self._elsewhere() and self._memo[key]

    def _marks_then(self, commit: str, file: str, other: str) -> Iterable[set[int]]:
        then = self._files_at(commit) if commit else {}
        names = [file] if file in then else self._vanished(then, file, other)
        for name in names:
            yield self._marks_in(name, then[name][0])

    def _read_marks(self, name: str, blob: str) -> set[int]:
        data = history.blob(self._repository, blob, lines.SOURCE_LIMIT)
        return set(tracing.Text(lines.source_of(name, data or b"") or "").marks)

    def _vanished(self, then: Iterable[str], file: str, other: str) -> list[str]:
        kin = (
            n
            for n in then
            if n != other and n not in self._traced and ending_of(n) == ending_of(file)
        )
        gone = [name for name in kin if not os.path.lexists(self._repository.absolute(name))]
        if len(gone) > _MOST_VANISHED:
            gone = [name for name in gone if _same_name(name, file)]
        return gone[:_MOST_VANISHED]


def _weighty(stretches: list[Stretch]) -> list[Stretch]:
    """Those that tell of a move, together with the ones that only a few lines part from them."""
    groups: list[list[Stretch]] = []
    for stretch in stretches:
        if not groups or min(stretch[0]) - max(groups[-1][-1][0]) > _WIDEST_PARTING:
            groups.append([])
        groups[-1].append(stretch)
    told = (g for g in groups if sum(tracing.weight_of(s[1]) for s in g) >= _LEAST_MOVED)
    return [stretch for group in told for stretch in group]


def _takes_after(marks: set[int], twin: set[int], stretches: list[Stretch]) -> bool:
    """Whether a file is an older `twin` of the agent's, renamed, by where the two differ."""
    agents = tracing.weight_of({mark for stretch in stretches for mark in stretch[3]} - twin)
    twins = tracing.weight_of((marks & twin).difference(*(stretch[1] for stretch in stretches)))
    return agents < _LEAST_RENAMED or agents <= twins


def _is_mostly_in(marks: list[int], others: set[int]) -> bool:
    return 2 * tracing.weight_of(m for m in marks if m in others) > tracing.weight_of(marks)


def _same_name(one: str, other: str) -> bool:
    return os.path.basename(one) == os.path.basename(other)
