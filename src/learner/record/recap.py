"""The themes of recap.md: text in, text out. Its table is in `history`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learner.record.markdown import Sheet, bullet, heading, indent
from learner.record.vocabulary import cell, fold, known_domain, letters

NAME = "recap.md"
TO_IMPROVE = "To improve"
MASTERED = "Mastered"
HISTORY = "Session history"

_ORDER = (TO_IMPROVE, MASTERED, HISTORY)
_SECTIONS = {
    "toimprove": TO_IMPROVE,
    "aameliorer": TO_IMPROVE,
    "mastered": MASTERED,
    "acquis": MASTERED,
    "sessionhistory": HISTORY,
    "history": HISTORY,
    "historiquedessessions": HISTORY,
}


class Theme(NamedTuple):
    """`domain` is empty for a bullet that stands under no domain's heading."""

    domain: str
    name: str
    mastered: bool

    @property
    def key(self) -> tuple[str, str]:
        return fold(self.domain), fold(self.name)

    @property
    def section(self) -> str:
        return MASTERED if self.mastered else TO_IMPROVE


class Line(NamedTuple):
    """A line and the headings above it. `domain` is None under a heading of the person's own."""

    number: int
    text: str
    section: str | None
    domain: str | None


def outline(document: Sheet) -> Iterator[Line]:
    section: str | None = None
    domain: str | None = None
    section_depth = 0
    for index, text in document.prose():
        if found := heading(text):
            depth, title = found
            if named := _SECTIONS.get(letters(title.partition("(")[0])):
                section, section_depth, domain = named, depth, ""
            elif known := known_domain(title):
                domain = known
            elif depth <= section_depth:
                section = domain = None
            else:
                # The model sometimes coined a domain of its own.
                domain = None if "note" in letters(title) else title
        yield Line(index, text, section, domain)


def themes(text: str) -> list[Theme]:
    return [theme for _, theme in located(Sheet(text))]


def find(text: str, domain: str, name: str) -> Theme | None:
    """The theme of that name as the file spells it, under `domain` for choice."""
    key = fold(name)
    named = [theme for theme in themes(text) if fold(theme.name) == key]
    return min(named, key=lambda theme: theme.domain != domain, default=None)


def place(text: str, theme: Theme) -> str:
    """Add a theme, or move it to its section along with the notes indented below it."""
    document = Sheet(text)
    key = theme.key
    found = [(index, old) for index, old in located(document) if old.key == key]
    if found and all(old.mastered == theme.mastered for _, old in found):
        return text
    blocks = [_take(document, index) for index, _ in reversed(found)][::-1]
    first = blocks[0][0] if blocks else f"- {cell(theme.name)}"
    _put(document, theme, [first, *(note for block in blocks for note in block[1:])])
    return str(document)


def extend(text: str, new: Iterable[Theme]) -> str:
    """Add themes that the text lacks, in one pass for each heading."""
    document = Sheet(text)
    by_heading: dict[Theme, list[str]] = {}
    for theme in new:
        by_heading.setdefault(theme._replace(name=""), []).append(f"- {theme.name}")
    for under, block in by_heading.items():
        _put(document, under, block)
    return str(document)


def remove(text: str, theme: Theme) -> str:
    """Take a theme's bullet out of both sections. Notes below it stay."""
    document = Sheet(text)
    for index, old in list(located(document)):
        if old.key == theme.key:
            document.lines[index] = ""
    return str(document)


def ensure_section(document: Sheet, section: str) -> list[Line]:
    """The lines of a section, heading first, which is added in its usual place if missing."""
    lines = list(outline(document))
    if not any(line.section == section for line in lines):
        later = _ORDER[_ORDER.index(section) + 1 :]
        index = next((line.number for line in lines if line.section in later), len(document.lines))
        depth = next((found[0] for s in lines if s.section and (found := heading(s.text))), 2)
        document.insert_block(index, [f"{'#' * depth} {section}"])
        lines = list(outline(document))
    return [line for line in lines if line.section == section]


def located(document: Sheet) -> Iterator[tuple[int, Theme]]:
    """Each theme, with the index of its line."""
    margin = None
    for line in outline(document):
        name = bullet(line.text)
        if heading(line.text):
            margin = None
        if not name or line.section not in (TO_IMPROVE, MASTERED) or line.domain is None:
            continue
        if margin is None or indent(line.text) <= margin:
            margin = indent(line.text)
            yield line.number, Theme(line.domain, name, line.section == MASTERED)


def _block_end(document: Sheet, index: int) -> int:
    lines, end = document.lines, index + 1
    margin = indent(lines[index])
    for below in range(end, len(lines)):
        # A blank line between a theme and its notes does not part them.
        if lines[below].strip():
            if indent(lines[below]) <= margin or heading(lines[below]):
                break
            end = below + 1
    return end


def _take(document: Sheet, index: int) -> list[str]:
    end = _block_end(document, index)
    margin = indent(document.lines[index])
    block = [line[margin:].rstrip("\r\n") for line in document.lines[index:end]]
    del document.lines[index:end]
    return block


def _put(document: Sheet, theme: Theme, block: list[str]) -> None:
    lines = ensure_section(document, theme.section)
    domain = fold(theme.domain)
    under = [line for line in lines if line.domain is not None and fold(line.domain) == domain]
    if not under:
        depth = (heading(lines[0].text) or (2, ""))[0]
        ours = [line for line in lines if line.domain is not None and line.text]
        end = ours[-1].number + 1
        document.insert_block(end, [f"{'#' * min(depth + 1, 6)} {theme.domain}", *block])
        return
    numbers = {line.number for line in under}
    siblings = [index for index, _ in located(document) if index in numbers]
    if siblings:
        margin = document.lines[siblings[-1]][: indent(document.lines[siblings[-1]])]
        document.insert(_block_end(document, siblings[-1]), [margin + line for line in block])
    else:
        document.insert(under[0].number + 1, block)
