"""A SKILL.md as frontmatter and sections, with every byte kept."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

from learner import files, textfile
from learner.errors import LearnerError
from learner.methods.folder import SKILL, Faults, Method

FILE_LIMIT = files.MEGABYTE
MOST_LINES = 20_000
QUESTION = "Core Question"
DIRECTIONS = "Context Directions"

# Markdown's own line ends. `str.splitlines` knows more, and would miscount.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HEADING = re.compile(r" {0,3}##[ \t]")
# None of these holds a section's heading, and the last two can take quadratic time.
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "reference", "blockquote"])


@dataclass(frozen=True)
class Section:
    """A heading of level 1 or 2 and the lines `start:end` under it."""

    level: int
    title: str
    start: int
    end: int


class SkillText:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.lines: list[str] = _LINE.findall(textfile.decode(data))
        self.frontmatter, body = _split_frontmatter(self.lines)
        # Blank lines stand in for the frontmatter, so that line numbers stay true.
        tokens = _BLOCKS.parse("\n" * body + "".join(self.lines[body:]))
        headings = []
        self._fenced: set[int] = set()
        for index, token in enumerate(tokens):
            first, after = token.map or (0, 0)
            if token.type == "heading_open" and token.level == 0 and token.tag in ("h1", "h2"):
                headings.append((int(token.tag[1]), tokens[index + 1].content, first, after))
            elif token.type == "fence" and self._closes(token.markup, after - 1):
                self._fenced.update(range(first, after))
        ends = [first for _, _, first, _ in headings[1:]] + [len(self.lines)]
        self.sections = [
            Section(level, title, start, end)
            for (level, title, _, start), end in zip(headings, ends, strict=False)
        ]

    def titled(self, title: str) -> list[Section]:
        wanted = (2, title.casefold())
        return [found for found in self.sections if (found.level, found.title.casefold()) == wanted]

    def has_text(self, section: Section) -> bool:
        return any(line.strip() for line in self.lines[section.start : section.end])

    def swallowed_heading(self, section: Section) -> int | None:
        """The number of a `## ` line that an open fence, HTML block or list hides, if any."""
        for index in range(section.start, section.end):
            if _HEADING.match(self.lines[index]) and index not in self._fenced:
                return index + 1
        # The list that ends a compiled section would take in an indented heading after it.
        following = "".join(self.lines[section.end : section.end + 1])
        return section.end + 1 if following.startswith("  ") else None

    def with_section(self, section: Section, lines: list[str]) -> bytes:
        """The file with other lines under one heading, ended as that heading is."""
        before, after = self.lines[: section.start], self.lines[section.end :]
        ending = before[-1][len(before[-1].rstrip("\r\n")) :]
        if not ending:
            ending = textfile.newline_of("".join(before))
            before.append(ending)
        written = [line + ending for line in ([*lines, ""] if after else lines)]
        return textfile.encode("".join(before + written + after), like=self.data)

    def _closes(self, opening: str, index: int) -> bool:
        line = self.lines[index].strip()
        return line.startswith(opening) and not line.strip(opening[0])


def fits(data: bytes) -> bool:
    return len(data) <= FILE_LIMIT and len(data.splitlines()) <= MOST_LINES


def read_document(method: Method, faults: Faults) -> SkillText | None:
    try:
        data = files.read(method.own_path(SKILL), limit=FILE_LIMIT)
        if data is None:
            raise LearnerError("There is no such file. Write the method in it.")
        if textfile.encoding_of(data)[1] != "utf-8":
            raise LearnerError("Pi reads a skill as UTF-8, and this is not. Save it as UTF-8.")
        if not fits(data):
            raise LearnerError(f"Has over {MOST_LINES:,} lines. Move some into references.")
    except LearnerError as error:
        faults.add(method.path(SKILL), "file", error)
        return None
    return SkillText(method.path(SKILL), data)


def _split_frontmatter(lines: list[str]) -> tuple[str | None, int]:
    """The YAML between the dashes, and the index of the first line after it."""
    if lines and lines[0].rstrip() == "---":
        for index in range(1, len(lines)):
            if lines[index].startswith("---"):
                return textfile.with_plain_newlines("".join(lines[1:index])), index + 1
    return None, 0
