"""Markdown as a list of lines, so that an edit leaves every other byte where it was."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from learner import textfile


class Sheet:
    def __init__(self, text: str) -> None:
        self.lines = text.splitlines(keepends=True)
        self._newline = textfile.newline_of(text)

    def __str__(self) -> str:
        return "".join(self.lines)

    def prose(self) -> Iterator[tuple[int, str]]:
        """Each line outside a code fence, with its index and without its line end."""
        fenced: set[int] = set()
        opened: dict[str, int] = {}
        for index, line in enumerate(self.lines):
            mark = line.lstrip()[:3]
            # A fence that nothing closes would swallow all that is added later, so it is text.
            if mark in opened:
                fenced.update(range(opened.pop(mark), index + 1))
            elif mark in ("```", "~~~") and not opened and line.count(mark) == 1:
                opened[mark] = index
        for index, line in enumerate(self.lines):
            if index not in fenced:
                yield index, line.rstrip()

    def insert(self, index: int, lines: Iterable[str]) -> None:
        if index and not self.lines[index - 1].endswith(("\n", "\r")):
            self.lines[index - 1] += self._newline
        self.lines[index:index] = [line + self._newline for line in lines]

    def insert_block(self, index: int, lines: list[str]) -> None:
        """Insert lines with a blank line between them and their neighbours."""
        before = [""] if index and self.lines[index - 1].strip() else []
        after = [""] if index < len(self.lines) and self.lines[index].strip() else []
        self.insert(index, [*before, *lines, *after])

    def replace(self, index: int, line: str) -> None:
        self.lines[index] = line + self._newline


def heading(line: str) -> tuple[int, str] | None:
    """The depth and title of a heading."""
    marked = line.lstrip(" ")
    title = marked.lstrip("#")
    depth = len(marked) - len(title)
    return (depth, title.strip(" \t#*_:")) if 1 <= depth <= 6 else None


def bullet(line: str) -> str | None:
    """The text of a list item."""
    marked = line.lstrip()
    if marked[:1] in ("-", "*", "+", "•") and marked[1:2].isspace():
        return marked[2:].strip()
    return None


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def replay(before: str, after: str, *, onto: str) -> str:
    """Carry the lines that `after` added and removed over to `onto`, which loses no other line."""
    from difflib import SequenceMatcher

    document = Sheet(onto)
    base, ours = before.splitlines(), after.splitlines()
    place = {
        start + offset: target + offset
        for start, target, size in SequenceMatcher(
            None, base, onto.splitlines()
        ).get_matching_blocks()
        for offset in range(size)
    }
    # From the end, so that the places still to be used do not shift.
    for tag, start, end, first, last in reversed(SequenceMatcher(None, base, ours).get_opcodes()):
        if tag == "equal":
            continue
        above = next((place[line] for line in range(end - 1, -1, -1) if line in place), -1)
        document.insert(above + 1, ours[first:last])
        for line in range(start, end):
            if line in place:
                document.lines[place[line]] = ""
    return str(document)
