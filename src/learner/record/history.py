"""The history table of recap.md: text in, text out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learner.record import recap
from learner.record.markdown import Sheet
from learner.record.vocabulary import cell, known_domain, letters

HEADER = ("| Date | Repo | Domain | Style | Verdict | Note | Theme |", "|---" * 7 + "|")
MARKS = {"ok": "✅ ok", "revisit": "⚠️ revisit", "skip": "⏭️ skip"}

_VERDICT_BY_MARK = {mark[0]: verdict for verdict, mark in MARKS.items()}
_VERDICT_BY_WORD = {"arevoir": "revisit", "skipped": "skip", "passe": "skip"} | {
    verdict: verdict for verdict in MARKS
}
_STYLE_ALIASES = {"archi": "architecture", "trou": "fill"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Row(NamedTuple):
    """`verdict` is ok, revisit or skip. A cell that an older row lacks is empty."""

    date: str
    repo: str
    domain: str
    style: str
    verdict: str
    note: str = ""
    theme: str = ""

    @property
    def line(self) -> str:
        return f"| {' | '.join(map(cell, self._replace(verdict=MARKS[self.verdict])))} |"


def rows(text: str) -> list[Row]:
    return [row for _, row in entries(text) if row]


def entries(text: str) -> list[tuple[str, Row | None]]:
    """Each line of the table's body as it is written, with its row if it can be read."""
    return [(line.text, row) for line, row in located(Sheet(text))]


def located(document: Sheet) -> Iterator[tuple[recap.Line, Row | None]]:
    for line in recap.outline(document):
        row = parse_row(line.text)
        if row or (line.section == recap.HISTORY and _is_body(line.text)):
            yield line, row


def parse_row(line: str) -> Row | None:
    """Read seven cells, the earlier six, or the beta's five."""
    cells = cells_of(line)
    if len(cells) < 4 or not _DATE.fullmatch(cells[0]):
        return None
    if len(cells) > 4 and (verdict := verdict_of(cells[4])):
        # Pipes typed into a note make cells of their own, so the theme is the last one.
        notes, theme = (cells[5:-1], cells[-1]) if len(cells) > 6 else (cells[5:], "")
    elif verdict := verdict_of(cells[3]):
        notes, theme = cells[4:], ""
        cells.insert(1, "")
    else:
        return None
    date, repo, domain, style = cells[:4]
    style = _STYLE_ALIASES.get(style.lower(), style.lower())
    repo, note, theme = (
        "" if c in ("-", "—", "–") else c for c in (repo, " | ".join(notes), theme)
    )
    return Row(date, repo, known_domain(domain) or domain, style, verdict, note, theme)


def add(text: str, new: Iterable[Row]) -> str:
    """Add rows at the end of the table, which is made, or given its Theme column, if need be."""
    document = Sheet(text)
    table = [(index, line) for index, line in document.prose() if "|" in line]
    headers = [index for index, line in table if _is_header(line)]
    last = next((index for index, line in reversed(table) if parse_row(line)), None)
    if headers and (last is None or headers[-1] > last):
        last = headers[-1]
    lines = [row.line for row in new]
    if last is None:
        section = recap.ensure_section(document, recap.HISTORY)
        document.insert_block(section[0].number + 1, [*HEADER, *lines])
        return str(document)
    while last + 1 < len(document.lines) and document.lines[last + 1].lstrip().startswith("|"):
        last += 1
    document.insert(last + 1, lines)
    if headers and len(cells_of(document.lines[headers[-1]])) == 6:
        _widen(document, headers[-1])
    return str(document)


def middle(data: bytes) -> tuple[int, int]:
    """The span of a long table's inner rows, which no edit of themes or new row needs to see."""
    start = data.find(b"\n", data.find(b"\n| 2") + 1) + 1
    end = data.rfind(b"\n| 2", 0, max(0, data.rfind(b"\n| 2") - 1024)) + 1
    return (start, end) if 0 < start < end and not _has_heading(data, start, end) else (0, 0)


def cells_of(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|").replace("\\|", "\0")
    return [text.strip().replace("\0", "|") for text in inner.split("|")]


def verdict_of(text: str) -> str | None:
    return _VERDICT_BY_MARK.get(text[:1]) or _VERDICT_BY_WORD.get(letters(text))


def _has_heading(data: bytes, start: int, end: int) -> bool:
    # Looking for one byte is many times quicker than for two, and few rows have this one.
    first = data.find(b"#", start, end)
    return first >= 0 and data.find(b"\n#", first - 1, end) >= 0


def _is_header(line: str) -> bool:
    return line.lstrip("| \t*")[:4].lower() == "date" and "verdict" in line.lower()


def _is_rule(line: str) -> bool:
    return "|" in line and not line.strip("|-: \t\r\n")


def _is_body(line: str) -> bool:
    return line.lstrip().startswith("|") and not _is_header(line) and not _is_rule(line)


def _widen(document: Sheet, header: int) -> None:
    # A Markdown viewer hides the cells that have no heading.
    if _is_rule(document.lines[header + 1]):
        for index, addition in ((header, " Theme |"), (header + 1, "---|")):
            document.replace(
                index, f"{document.lines[index].rstrip().removesuffix('|')}|{addition}"
            )
