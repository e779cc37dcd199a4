"""Making holes in the bytes of a file. Nothing here touches the disk."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Tree

from learner import textfile
from learner.cuts.snapshot import Hole
from learner.errors import LearnerError
from learner.fill import choosing, wording, worth
from learner.fill.choosing import Aim
from learner.syntax import comments, functions, parsing, parts
from learner.syntax.language import Language
from learner.syntax.languages import language_of
from learner.syntax.parts import Part

MOST_HOLES = 50
_MOST_REJECTED = 20


class Cut(NamedTuple):
    """The bytes of a file with its holes, and the function that they are in."""

    data: bytes
    holes: list[Hole]
    function: str | None


class _Gap(NamedTuple):
    """`source[start:end]` gives way to `filler`, a template with `{}` for the placeholder."""

    kind: str
    start: int
    end: int
    filler: str


def cut(
    file: str,
    data: bytes,
    *,
    count: int,
    function: str | None = None,
    lines: tuple[int, int] | None = None,
    hints: Sequence[str] = (),
    tag: str = "",
    aim: Aim | None = None,
) -> Cut:
    """Up to `count` holes: in a function, on some lines, or where they teach the most.

    `tag` ends each marker, and says whose it is.
    """
    sheet = _Sheet(file, data)
    count = min(count, MOST_HOLES)
    if lines:
        gaps, function = _on_lines(sheet, *lines, count), None
    elif sheet.parsed is None:
        raise LearnerError(
            f"Learner cannot find functions in {file}.\nChoose some lines with --lines A-B."
        )
    else:
        gaps, function = _in_function(sheet, *sheet.parsed, function, count, aim)
    source, holes = sheet.render(gaps, hints, tag)
    return Cut(textfile.encode(source.decode(errors="surrogateescape"), like=data), holes, function)


def _in_function(
    sheet: _Sheet, language: Language, tree: Tree, name: str | None, count: int, aim: Aim | None
) -> tuple[list[_Gap], str | None]:
    source = sheet.source
    if name is None:
        candidates = choosing.promising(language, tree, source, count, aim)
    else:
        candidates = [choosing.named(language, tree, source, name, sheet.file)]
        worth.foresee(source, [parsing.bytes_of(candidates[0].node, source)])
    for function in candidates:
        found = parts.parts_in(language, function.node, source, choosing.lines_of(function))
        gaps = []
        if aim and aim.size != "expression":
            filler = language.statement_hole + language.terminator
            larger = choosing.stretches(language, function, source, aim)
            gaps = sheet.that_parse((_Gap(*each, filler) for each in larger), 1)
        if gaps := gaps or _best_gaps(sheet, language, found, count, aim):
            return gaps, _innermost(language, tree, source, gaps) or function.name
    if name is None:
        found = parts.parts_in(language, tree.root_node, source, range(sheet.line_count))
        if gaps := _best_gaps(sheet, language, found, count):
            return gaps, None
    raise LearnerError(
        f"{f'{name} in ' if name else ''}{sheet.file} has no condition, loop step or value "
        "worth cutting.\nChoose other code, or some lines with --lines A-B."
    )


def _innermost(language: Language, tree: Tree, source: bytes, gaps: list[_Gap]) -> str | None:
    """The name of the smallest function that holds all the gaps."""
    around = [
        function.name
        for function in functions.functions_of(language, tree, source)
        if function.node.start_byte <= gaps[0].start and gaps[-1].end <= function.node.end_byte
    ]
    return around[-1] if around else None


def _on_lines(sheet: _Sheet, first: int, last: int, count: int) -> list[_Gap]:
    where = f"Lines {first}-{last} of {sheet.file}"
    if not 1 <= first <= last <= sheet.line_count:
        raise LearnerError(f"{where} do not exist.\nChoose lines from 1 to {sheet.line_count}.")
    rows = sheet.source.split(sheet.newline)
    start = sum(len(row) + 1 for row in rows[: first - 1])
    text = sheet.newline.join(rows[first - 1 : last])
    if not text.strip() or (start == 0 and text.startswith((b"#!", b"<?"))):
        raise LearnerError(f"{where} are blank, or say what the file is.\nChoose other lines.")
    start, end = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
    if sheet.parsed is None:
        kind = comments.embedded_kind(sheet.file, sheet.source[:start])
        if kind:
            sheet.comment = comments.comment_of(f"embedded.{kind}") or sheet.comment
        filler = wording.filler_without_grammar(kind or comments.kind_of(sheet.file, sheet.source))
        return [_Gap("lines", start, end, filler)]
    language, tree = sheet.parsed
    found = parts.parts_in(language, tree.root_node, sheet.source, range(first - 1, last))
    if gaps := _best_gaps(sheet, language, found, count):
        return gaps
    nodes = parsing.walk(tree.root_node, lambda n: n.start_byte < end and n.end_byte > start)
    touched = (n for n in nodes if n.start_byte < end and n.end_byte > start)
    if any(parts.is_off_limits(language, node, sheet.source) for node in touched):
        raise LearnerError(
            f"{where} hold an import, logging or a docstring, and no logic to cut.\n"
            "Choose other lines."
        )
    # Whole lines may be statements, or entries of a list.
    for filler in (language.statement_hole + language.terminator, "{},", "{}"):
        if gaps := sheet.that_parse([_Gap("lines", start, end, filler)], 1):
            return gaps
    raise LearnerError(
        f"{where} cannot be cut so that the file still parses.\nChoose whole statements."
    )


def _best_gaps(
    sheet: _Sheet, language: Language, found: Iterable[Part], count: int, aim: Aim | None = None
) -> list[_Gap]:
    fillers = {True: language.statement_hole, False: "{}"}
    ranked = choosing.ranked(found, sheet.source, aim)
    gaps = (
        _Gap(p.kind, p.node.start_byte, p.node.end_byte, fillers[p.is_statement]) for _, p in ranked
    )
    return sheet.that_parse(gaps, count)


class _Sheet:
    """A file being cut."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file = file
        self.source = textfile.as_utf8(data)
        if b"\0" in self.source or textfile.encode(textfile.decode(data), like=data) != data:
            raise LearnerError(f"{file} is a binary file.\nChoose a source file.")
        comment = comments.comment_of(file, self.source)
        if comment is None:
            raise LearnerError(
                f"Learner does not know how to write a comment in {file}, so it cannot mark a "
                "hole there.\nChoose another file."
            )
        self.comment = comment
        self.newline = b"\r" if b"\r" in self.source and b"\n" not in self.source else b"\n"
        self.line_count = self._row(len(self.source) - 1) + 1 if self.source else 0
        language = language_of(file, self.source)
        self.parsed = (language, parsing.parse(language, self.source)) if language else None

    def that_parse(self, gaps: Iterable[_Gap], count: int) -> list[_Gap]:
        """The first `count` gaps that share no line and no answer, and add no syntax error."""
        assert self.parsed
        language, tree = self.parsed
        source, errors = self.source, parsing.error_count(tree)
        growth: dict[_Gap, int] = {}
        rejected = 0
        for gap in gaps:
            if any(self._clash(gap, other) for other in growth) or not self._can_mark(gap):
                continue
            start = self._line_start(gap.start)
            text = self._replacement(gap, self.comment.around("trial"), wording.placeholder(1))
            shift = sum(grown for other, grown in growth.items() if other.start < gap.start)
            # After an edit that ends where a Python function does, the parser would read all the
            # rest of the file again. One that takes in the blanks below spares it that.
            rest = source[gap.end + shift :]
            blanks = rest[: len(rest) - len(rest.lstrip())]
            end = gap.end + shift + len(blanks)
            trial = parsing.replace(language, tree, source, start + shift, end, text + blanks)
            # In a template, the line above the code is text.
            at = start + shift + text.index(b"trial")
            marker = trial[0].root_node.descendant_for_byte_range(at, at + 1)
            if marker and "comment" in marker.type and parsing.error_count(trial[0]) <= errors:
                tree, source = trial
                growth[gap] = len(text) - (gap.end - start)
            else:
                rejected += 1
            if len(growth) == count or rejected == _MOST_REJECTED:
                break
        return sorted(growth, key=lambda gap: gap.start)

    def render(self, gaps: list[_Gap], hints: Sequence[str], tag: str) -> tuple[bytes, list[Hole]]:
        names = map(wording.placeholder, itertools.count(1))
        used = set(re.findall(wording.PLACEHOLDERS, self.source))
        unused = (name for name in names if name.encode() not in used)
        pieces: list[bytes] = []
        holes: list[Hole] = []
        done = added_lines = 0
        for index, gap in enumerate(gaps):
            hint = hints[index] if index < len(hints) else ""
            marker = self._marker(gap, hint, tag, holes)
            placeholder = next(unused) if gap.filler else ""
            text = self._replacement(gap, marker, placeholder)
            pieces += [self.source[done : self._line_start(gap.start)], text]
            done = gap.end
            first, stop = self._row(gap.start), self._row(gap.end - 1) + 1
            length = text.count(self.newline) + 1
            fields = {"kind": gap.kind, "marker": marker, "placeholder": placeholder}
            places = {
                "original": [first, stop],
                "cut": [first + added_lines, first + added_lines + length],
                "answer": [gap.start, gap.end],
            }
            holes.append(Hole({**fields, **places}))
            added_lines += length - (stop - first)
        return b"".join([*pieces, self.source[done:]]), holes

    def _marker(self, gap: _Gap, hint: str, tag: str, earlier: list[Hole]) -> str:
        answer = self.source[gap.start : gap.end].decode(errors="replace")
        hint = hint if self.parsed else wording.only_words(hint)
        text = wording.marker_text(gap.kind, hint, answer, self.comment, self.source)
        numbered = (f"{text} ({number})" for number in itertools.count(2))
        tagged = (f"{words} {tag}".rstrip() for words in itertools.chain([text], numbered))
        markers = map(self.comment.around, tagged)
        taken = {hole.marker for hole in earlier}
        return next(m for m in markers if m not in taken and m.encode() not in self.source)

    def _replacement(self, gap: _Gap, marker: str, placeholder: str) -> bytes:
        """What stands from the start of the gap's first line to the gap's end."""
        before = self.source[self._line_start(gap.start) : gap.start]
        indent = before[: len(before) - len(before.lstrip(b" \t"))]
        if not gap.filler:
            return indent + marker.encode()
        filler = gap.filler.replace("{}", placeholder).encode()
        # `return(a)` and `if(a)then` must not fuse with the name that replaces `(a)`.
        if before[-1:].isalnum():
            filler = b" " + filler
        if self.source[gap.end : gap.end + 1].isalnum():
            filler += b" "
        end = self.source.find(b"\n", gap.start)
        end = self.source.rfind(b"\n") if end < 0 else end
        newline = b"\r\n" if end > 0 and self.source[end - 1] == ord("\r") else self.newline
        return indent + marker.encode() + newline + before + filler

    def _can_mark(self, gap: _Gap) -> bool:
        """Whether a comment line above the gap's line would be a comment, and nothing more."""
        assert self.parsed
        start = self._line_start(gap.start)
        if self.source[max(0, start - 3) : start].rstrip(b"\r\n").endswith(b"\\"):
            return False
        line = self.source[start : gap.end]
        first = start + len(line) - len(line.lstrip())
        node = self.parsed[1].root_node
        while child := node.first_child_for_byte(first):
            textual = re.search("string|template_s|heredoc|comment|jsx_(?:el|text)", child.type)
            if child.start_byte < first and (textual or not child.child_count):
                return False
            node = child
        return True

    def _clash(self, one: _Gap, other: _Gap) -> bool:
        if self.source[one.start : one.end].split() == self.source[other.start : other.end].split():
            return True
        earlier, later = sorted((one, other), key=lambda gap: gap.start)
        return self._line_start(later.start) < earlier.end

    def _line_start(self, offset: int) -> int:
        return self.source.rfind(self.newline, 0, offset) + 1

    def _row(self, offset: int) -> int:
        return self.source.count(self.newline, 0, offset)
