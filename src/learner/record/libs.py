"""libs.md, the libraries that the coach has covered: text in, text out. Other lines survive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learner.record import history
from learner.record.markdown import Sheet
from learner.record.vocabulary import cell, fold

NAME = "libs.md"
TITLE = "# Libraries covered"
HEADER = ("| Library | Seen | Angle covered | Verdict |", "|---" * 4 + "|")

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Row(NamedTuple):
    """`verdict` is ok, revisit or skip, or else the cell as someone wrote it."""

    library: str
    seen: str
    angle: str
    verdict: str

    @property
    def key(self) -> tuple[str, str]:
        """What two rows about one angle of one library share."""
        return fold(self.library), fold(self.angle)

    @property
    def line(self) -> str:
        marked = self._replace(verdict=history.MARKS.get(self.verdict, self.verdict))
        return f"| {' | '.join(map(cell, marked))} |"


def parse(text: str) -> list[Row]:
    return [row for _, row in _entries(Sheet(text))]


def add(text: str, rows: Iterable[Row]) -> str:
    """Keep one row for each library and angle. The later date wins, and on one day the new row."""
    document = Sheet(text)
    wanted = {row.key: row for row in sorted(rows, key=lambda row: row.seen)}
    last = None
    for last, old in list(_entries(document)):
        new = wanted.pop(old.key, None)
        if new and new.seen >= old.seen and (new.seen, new.verdict) != (old.seen, old.verdict):
            document.replace(last, old._replace(seen=new.seen, verdict=new.verdict).line)
    lines = [row.line for row in wanted.values()]
    if last is None:
        last = next((index for index, line in document.prose() if _is_header(line)), None)
    if lines and last is None:
        title = [] if text.strip() else [TITLE, ""]
        document.insert_block(len(document.lines), [*title, *HEADER, *lines])
    elif lines and last is not None:
        while last + 1 < len(document.lines) and document.lines[last + 1].lstrip()[:1] == "|":
            last += 1
        document.insert(last + 1, lines)
    return str(document)


def _entries(document: Sheet) -> Iterator[tuple[int, Row]]:
    for index, line in document.prose():
        cells = history.cells_of(line)
        if len(cells) >= 3 and cells[0] and _DATE.fullmatch(cells[1]):
            # Pipes typed into an angle make cells of their own, so the verdict is the last one.
            *angle, verdict = cells[2:] if len(cells) > 3 else (cells[2], "")
            verdict = history.verdict_of(verdict) or verdict
            yield index, Row(cells[0], cells[1], " | ".join(angle), verdict)


def _is_header(line: str) -> bool:
    return "|" in line and line.lstrip("| \t*").lower().startswith("library")
