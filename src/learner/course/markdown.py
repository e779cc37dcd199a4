"""Markdown with exact positions: its lines, fenced blocks, headings and links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from markdown_it import MarkdownIt

from learner.textfile import with_plain_headings

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")
_CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`).{1,1000}?(?<!`)\1(?!`)|<!--.{0,1000}?-->")
_INLINE_LINK = re.compile(
    r"(?<!\\)\[(?P<text>(?:\\.|[^\[\]]|\[[^\[\]]{0,200}+\]){0,500}+)\]"
    r"\(\s{0,8}(?:<(?P<bracketed>[^<>]{0,2000}+)>|(?P<target>(?:[^\s()]|\([^\s()]{0,200}+\)){0,2000}+))"
    r"""(?:\s{1,8}(?:"[^"]{0,500}+"|'[^']{0,500}+'))?\s{0,8}\)"""
)
_DEFINITION = re.compile(
    r" {0,3}\[(?P<text>[^\[\]^]{1,500}+)\]:\s*+(?:<(?P<bracketed>[^<>]*+)>|(?P<target>\S++))"
    r"""(?:\s++["'(].*)?\s*+$"""
)
_RANGE = r"(?P<first>\d{1,9})(?:\s?[-–—]\s?L?(?P<last>\d{1,9}))?"
_LINES_IN_TARGET = re.compile(rf"(?:#L|:L?){_RANGE}$")
_LINES_IN_TEXT = re.compile(rf"(?P<name>[\w./-]{{0,200}}):L?{_RANGE}(?!\w)")
_REMOTE = re.compile(r"//|[a-zA-Z][a-zA-Z0-9+.-]*:(?!L?\d+(?:-L?\d+)?$)")


@dataclass(frozen=True)
class Line:
    """`number` counts from 1; `start` is the offset of `text`, which has no line end."""

    number: int
    start: int
    text: str
    fenced: bool
    indented_code: bool = False


@dataclass(frozen=True)
class Fence:
    """A fenced block, from its opening line to its closing one."""

    first: int
    last: int
    language: str
    info: str = ""
    code: str = ""


@dataclass(frozen=True)
class Heading:
    line: int
    level: int
    text: str


@dataclass(frozen=True)
class LineRange:
    """Cited lines, written at `start:end` of the text as `8` or `8-30` or `8-L30`."""

    first: int
    last: int
    start: int
    end: int


@dataclass(frozen=True)
class Link:
    """`path` is the target without its fragment or lines: empty for `#here` and for a URL.

    `ranges` holds each place where it names lines: in its text (`[a.py:8-30](a.py)`), then in
    its target (`a.py#L8-L30`). Spans are offsets into the whole text.
    """

    line: int
    text: str
    target: str
    path: str
    ranges: tuple[LineRange, ...]
    text_span: tuple[int, int]
    target_span: tuple[int, int]

    @property
    def cited(self) -> tuple[int, int] | None:
        """The first and last line that it cites, if it cites any."""
        return (self.ranges[0].first, self.ranges[0].last) if self.ranges else None


@dataclass(frozen=True)
class Document:
    text: str
    lines: list[Line]
    fences: list[Fence]
    headings: list[Heading]

    def links(self) -> Iterator[Link]:
        """Every link and image outside code."""
        for line in self.lines:
            yield from links_in(line)


def parse(text: str) -> Document:
    """Read Markdown whose line ends are still as they were saved."""
    tokens = MarkdownIt("commonmark").disable("inline").parse(with_plain_headings(text))
    fences, headings, indented = [], [], set[int]()
    for index, token in enumerate(tokens):
        if token.type == "fence" and token.map:
            language = token.info.strip().partition(" ")[0].lower()
            fences.append(
                Fence(token.map[0] + 1, token.map[1], language, token.info, token.content)
            )
        elif token.type == "code_block" and token.map:
            indented.update(range(token.map[0] + 1, token.map[1] + 1))
        elif token.type == "heading_open" and token.map:
            headings.append(Heading(token.map[0] + 1, int(token.tag[1]), tokens[index + 1].content))
    fenced = {number for fence in fences for number in range(fence.first, fence.last + 1)}
    lines = [
        Line(number, match.start(), match[1], number in fenced, number in indented)
        for number, match in enumerate(_LINE.finditer(text), 1)
        if match[0]
    ]
    return Document(text, lines, fences, headings)


def links_in(line: Line) -> list[Link]:
    if line.fenced or line.indented_code or "]" not in line.text:
        return []
    definition = _DEFINITION.match(line.text)
    found = [definition] if definition else _INLINE_LINK.finditer(prose(line.text))
    return [_link(line, match) for match in found]


def plain(line: str) -> str:
    """A line for a terminal: each link gives way to its text, since its path is the course's."""
    links = _INLINE_LINK.finditer(prose(line))
    return edited(line, [(*link.span(), line[slice(*link.span("text"))]) for link in links])


def edited(text: str, edits: list[tuple[int, int, str]]) -> str:
    """The text with each `(start, end, replacement)` made."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[position:start], replacement]
        position = end
    return "".join([*pieces, text[position:]])


def escaped(text: str) -> str:
    """One line of Markdown that shows `text` as it is, apart from its code spans."""
    parts = re.split(r"(`[^`|]+`)", " ".join(text.split()))
    parts[::2] = [re.sub(r"([\\`*\[\]<>|]|\b_|_\b)", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def link(text: str, path: str) -> str:
    return f"[{escaped(text)}]({quote(path)})"


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def dropdown(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def prose(line: str) -> str:
    """The line with its code spans and comments blanked out, and as long as before."""
    return _CODE_SPAN.sub(lambda span: " " * len(span[0]), line)


def _link(line: Line, match: re.Match[str]) -> Link:
    text_start, text_end = match.span("text")
    start, end = match.span("target" if match["bracketed"] is None else "bracketed")
    text, target = line.text[text_start:text_end], line.text[start:end]
    path, ranges = "", []
    if not _REMOTE.match(target):
        in_target = _LINES_IN_TARGET.search(target)
        path = re.split(r"[#?]", target[: in_target.start()] if in_target else target)[0]
        in_text = _LINES_IN_TEXT.search(text)
        # "[Talk at 10:30](notes.md)" cites nothing: lines follow a file's name, or stand alone.
        if path and in_text and _names_a_file(in_text["name"], path):
            ranges.append(_range(in_text, line.start + text_start))
        if path and in_target:
            ranges.append(_range(in_target, line.start + start))
    return Link(
        line.number,
        text,
        target,
        path,
        tuple(ranges),
        (line.start + text_start, line.start + text_end),
        (line.start + start, line.start + end),
    )


def _names_a_file(name: str, path: str) -> bool:
    return path.endswith(name) or bool(re.search(r"\.[A-Za-z]\w*$", name))


def _range(match: re.Match[str], offset: int) -> LineRange:
    first = int(match["first"])
    last = int(match["last"] or first)
    return LineRange(first, last, offset + match.start("first"), offset + match.end())
