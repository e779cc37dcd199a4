"""The history table. Rows have no id, so two that read alike may be one answer or two."""

from __future__ import annotations

import os
import re
from collections import Counter

from learner.record import history
from learner.record.markdown import Sheet
from learner.sync.merge.logs import Answers

_DATE = re.compile(r"[\s|]*(\d{4}-\d\d-\d\d)")


class Table:
    """A recap taken apart. In `frame`, one line stands for each run of rows, so it is short."""

    def __init__(self, text: str) -> None:
        document = Sheet(text)
        self._mark = os.urandom(8).hex()
        self._runs: list[list[str]] = []
        previous = None
        for line, _ in history.located(document):
            starts = previous != line.number - 1
            if starts:
                self._runs.append([])
            self._runs[-1].append(document.lines[line.number].rstrip("\n"))
            document.lines[line.number] = f"{self._stand_in.line}\n" if starts else ""
            previous = line.number
        self.frame = str(document)

    @property
    def lines(self) -> list[str]:
        return [line for run in self._runs for line in run]

    def add(self, lines: list[str]) -> None:
        """Add rows to the last table, in order of date."""
        if not lines:
            return
        self.frame = history.add(self.frame, [] if self._runs else [self._stand_in])
        self._runs = self._runs or [[]]
        date = ""
        dated = []
        for line in (*self._runs[-1], *lines):
            # A row with no date stays below the one that it followed.
            date = found[1] if (found := _DATE.match(line)) else date
            dated.append((date, line))
        self._runs[-1] = [line for _, line in sorted(dated, key=lambda pair: pair[0])]

    def __str__(self) -> str:
        runs = ("\n".join(run) for run in self._runs)
        return re.sub(re.escape(self._stand_in.line), lambda _: next(runs), self.frame)

    @property
    def _stand_in(self) -> history.Row:
        return history.Row("0000-00-00", self._mark, "", "", "ok")


def key(line: str) -> str:
    return "|".join([" ".join(cell.split()) for cell in line.split("|")]).strip("|")


def counted(text: str) -> Counter[str]:
    return Counter(map(key, Table(text).lines))


def missing(
    base: list[str] | None, ours: list[str], theirs: list[str], answers: Answers
) -> list[str]:
    """Their lines that we lack, in their order."""
    our_keys, their_keys = list(map(key, ours)), list(map(key, theirs))
    here, there = Counter(our_keys), Counter(their_keys)
    wanted = there - here
    before = Counter(map(key, base or []))
    # Rows that each side may have written on its own, latest first.
    doubtful = {
        row: spare
        for row in reversed(here)
        if (spare := min(here[row], there[row]) - before[row]) > 0
    }
    if doubtful:
        wanted += _twins(doubtful, here | there, answers, has_base=base is not None)
    found = []
    for row, line in zip(reversed(their_keys), reversed(theirs), strict=True):
        if wanted[row] > 0:
            wanted[row] -= 1
            found.append(line)
    return found[::-1]


def _twins(
    doubtful: dict[str, int], merged: Counter[str], answers: Answers, *, has_base: bool
) -> Counter[str]:
    """The events say how many answers there were. Without events, only a base can tell."""
    dates = {row[:10] for row in doubtful}
    parsed = {row: history.parse_row(f"|{row}|") for row in merged if row[:10] in dates}
    likeness = {row: answers.likeness_of(cells) if cells else None for row, cells in parsed.items()}
    written: Counter[str | None] = Counter()
    noted: Counter[tuple[str, str]] = Counter()
    for row, cells in parsed.items():
        written[likeness[row]] += merged[row]
        if cells:
            noted[cells.date, cells.note] += merged[row]
    unwritten = {
        like: min(answers.total(like) - count, answers.twins(like))
        for like, count in written.items()
        if like
    }
    twins: Counter[str] = Counter()

    def allot(row: str, like: str, most: int) -> None:
        more = max(0, min(most, doubtful[row] - twins[row], unwritten[like]))
        twins[row] += more
        unwritten[like] -= more

    # Events with no note look alike whatever their concept. The cards say which row is short.
    for row in doubtful:
        if (cells := parsed[row]) and (like := likeness[row]):
            allot(row, like, answers.on_concept(cells) - noted[cells.date, cells.note])
    for row, spare in doubtful.items():
        if like := likeness[row]:
            allot(row, like, spare)
        elif has_base:
            twins[row] = spare
    return twins
