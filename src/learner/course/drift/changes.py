"""What became of cited lines that changed: where exactly they are, and whether the code differs."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from learner.course.drift.fingerprint import Fingerprint, Lines, Source
from learner.syntax import parsing
from learner.syntax.functions import functions_in
from learner.syntax.language import Language, types_of
from learner.syntax.languages import REGISTRY, language_of

Kind = Literal["formatting", "comments", "code", "unknown"]

MOST_DIFF_LINES = 200
# Aligning takes quadratic time on lines that repeat.
MOST_ALIGNED = 2000
_CONTEXT = 3
# A comma before the end of these means something: `a[1,]`, and whatever a macro makes of it.
_EXACT = ("subscript", "token_tree")
# In Ruby and the shell, the kind of quote decides whether escapes and variables are expanded.
_PLAINLY_QUOTED = re.compile(rb"""["'](?:[^\\$`#]|#(?![{@]))*+""")


class Change(NamedTuple):
    """`lines` are an estimate unless `is_exact`. Without the old text, `diff` is None."""

    lines: Lines
    is_exact: bool
    kind: Kind = "unknown"
    diff: str | None = None


def between(file: str, old: Source, cited: Lines, new: Source, about: Lines) -> Change:
    by_name, aligned = _by_function(file, old, cited, new, about), _aligned(old, cited, new, about)
    first, last = (one or other for one, other in zip(by_name, aligned, strict=True))
    lines = (first, last) if first and last and first <= last else None
    now = lines or about
    kind = _kind(file, old, cited, new, now)
    # The very same code is proof of the place too.
    return Change(now, bool(lines) or kind != "code", kind, _diff(old, cited, new, now))


def from_fingerprint(mark: Fingerprint, cited: Lines, new: Source, about: Lines) -> Change:
    """An end is known if its own line was found, or it is held in place from both sides."""
    length = cited[1] - cited[0] + 1
    starts, ends = about[0] - 1, about[1] - length

    def stand(anchors: list[tuple[int, int]], shift: int) -> bool:
        return any(new.has(shift + offset, value) for offset, value in anchors)

    above = [anchor for anchor in mark.neighbours if anchor[0] < 0]
    below = [anchor for anchor in mark.neighbours if anchor[0] >= 0]
    inside = list(mark.anchors)
    has_start = stand([a for a in inside if a[0] == 0], starts) or (
        stand(inside, starts) and (stand(above[-1:], starts) or starts == cited[0] - 1 == 0)
    )
    has_end = stand([a for a in inside if a[0] == length - 1], ends) or (
        stand(inside, ends) and (stand(below[:1], ends) if below else about[1] == len(new.lines))
    )
    return Change(about, has_start and has_end)


def _by_function(
    file: str, old: Source, cited: Lines, new: Source, about: Lines
) -> tuple[int | None, int | None]:
    """An end that was a function's is that function's still."""
    were, are = _functions(file, old), _functions(file, new)
    pairs = [
        (were[name], now)
        for name, now in are.items()
        # A new helper may have taken most of its lines, and drawn the estimate away.
        if name in were and (were[name] == cited or (now[0] <= about[1] and about[0] <= now[1]))
    ]
    first = next((now[0] for was, now in pairs if was[0] == cited[0]), None)
    return first, next((now[1] for was, now in pairs if was[1] == cited[1]), None)


def _functions(file: str, source: Source) -> dict[str, Lines]:
    found = functions_in(file, _bytes(source))
    counts = Counter(function.name for function in found)
    return {f.name: (f.first_line, f.last_line) for f in found if counts[f.name] == 1}


def _aligned(old: Source, cited: Lines, new: Source, about: Lines) -> tuple[int | None, int | None]:
    """An end is known unless one edit runs across it."""
    start, end = cited[0] - 1, cited[1]
    slack = min(end - start, 100) + 10
    i0, j0 = max(start - _CONTEXT, 0), max(about[0] - 1 - slack, 0)
    before, after = old.hashes[i0 : end + _CONTEXT], new.hashes[j0 : about[1] + slack]
    first = last = None
    if max(len(before), len(after)) > MOST_ALIGNED:
        return first, last
    for tag, *places in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        i1, i2, j1, j2 = (at + by for at, by in zip(places, (i0, i0, j0, j0), strict=True))
        # At the window's edge, only the file's own edge holds an edit in place.
        is_held = (j1 > j0 or j1 == i1 == 0) and (
            j2 < j0 + len(after) or (i2, j2) == (len(old.lines), len(new.lines))
        )
        is_inside = is_held and start <= i1 and i2 <= end
        if i1 <= start < i2 and (tag == "equal" or is_inside):
            first = j1 + start - i1 + 1
        if i1 < end <= i2 and (tag == "equal" or is_inside):
            last = j2 - (i2 - end)
    return first, last


def _kind(file: str, old: Source, cited: Lines, new: Source, now: Lines) -> Kind:
    if not (language := language_of(file, _bytes(new))):
        were, are = ([*filter(None, map(str.rstrip, _at(*p)))] for p in ((old, cited), (new, now)))
        return "formatting" if were == are else "code"
    try:
        (old_code, old_words), (new_code, new_words) = (
            _read(language, source, lines) for source, lines in ((old, cited), (new, now))
        )
    except parsing.UnparsableError:
        return "unknown"
    if old_code != new_code:
        return "code"
    # Where nothing but a comment is cited, it is what the step is about.
    return "formatting" if old_words == new_words else "comments" if old_code else "code"


def _read(language: Language, source: Source, lines: Lines) -> tuple[list[object], list[bytes]]:
    """The shape and the tokens of the code in some lines, and the words of their comments."""
    text, code, words = _bytes(source), list[object](), list[bytes]()
    rows = range(lines[0] - 1, lines[1])
    for node, depth in _nodes(language, parsing.parse(language, text).root_node, rows):
        own = parsing.bytes_of(node, text).split(b"\n") if _is_whole(language, node) else []
        top = node.start_point[0]
        piece = b"\n".join(own[max(rows.start - top, 0) : rows.stop - top])
        if _is_comment(language, node):
            words += (word for word in piece.split() if word.strip(b"#/*\"'"))
        elif own or top in rows:
            is_quoted = node.type == "string" and _PLAINLY_QUOTED.fullmatch(piece)
            code.append((depth, node.type, piece[1:-1] if is_quoted else piece))
    return code, words


def _nodes(language: Language, root: Node, rows: range) -> Iterator[tuple[Node, int]]:
    """Each node that touches the rows and is not mere layout, with its depth in the file."""
    stack = [(child, 0) for child in reversed(root.children)]
    while stack:
        node, depth = stack.pop()
        if node.start_point[0] >= rows.stop or node.end_point[0] < rows.start:
            continue
        children = [] if _is_whole(language, node) else node.children
        if node.type == "parenthesized_expression":
            stack += ((child, depth) for child in reversed(children[1:-1]))
            continue
        yield node, depth
        optional = _optional_mark(language, node, [c for c in children if not c.is_extra])
        stack += ((child, depth + 1) for child in reversed(children) if child != optional)


def _optional_mark(language: Language, node: Node, parts: list[Node]) -> Node | None:
    """The last semicolon or comma, which formatters add and remove."""
    kinds = [part.type for part in parts[-2:]]
    # Where a block has the value of its last expression, a semicolon takes that away.
    if kinds[-1:] == [";"] and not types_of(language, "value_blocks"):
        return parts[-1]
    is_trailing = kinds in ([",", ")"], [",", "]"], [",", "}"]) and node.type not in _EXACT
    return parts[-2] if is_trailing else None


def _is_whole(language: Language, node: Node) -> bool:
    return not node.child_count or "string" in node.type or _is_comment(language, node)


def _is_comment(language: Language, node: Node) -> bool:
    """A string that stands alone is a docstring, where indentation is syntax."""
    is_alone = node.type == "expression_statement" and node.child_count == 1
    is_docstring = is_alone and node.children[0].type == "string"
    return (is_docstring and REGISTRY[language.name].indents) or language.plays(node, "comments")


def _diff(old: Source, cited: Lines, new: Source, now: Lines) -> str:
    before, after = _at(old, cited)[:MOST_ALIGNED], _at(new, now)[:MOST_ALIGNED]
    rows = []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(2):
        (_, i1, _, j1, _), (_, _, i2, _, j2) = group[0], group[-1]
        rows.append(f"@@ -{cited[0] + i1},{i2 - i1} +{now[0] + j1},{j2 - j1} @@")
        for tag, i1, i2, j1, j2 in group:
            rows += (("-", " ")[tag == "equal"] + line for line in before[i1:i2])
            rows += (f"+{line}" for line in after[j1:j2] if tag != "equal")
    rest = len(rows) - MOST_DIFF_LINES
    return "\n".join(rows[:MOST_DIFF_LINES] + [f"… and {rest} more lines"] * (rest > 0))


def _at(source: Source, lines: Lines) -> list[str]:
    return [line.rstrip() for line in source.lines[lines[0] - 1 : lines[1]]]


def _bytes(source: Source) -> bytes:
    return "\n".join([*source.lines, ""]).encode(errors="replace")
