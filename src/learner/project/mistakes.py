"""The mistakes that could be made at one node, each with the odds that a person would make it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from learner.syntax.functions import Function
from learner.syntax.language import Language, Slip
from learner.syntax.parsing import bytes_of, text_of

# Below these odds, a bug looks planted.
PLAUSIBLE = 0.5

_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_OPERATORS = {
    "+=": ("=", 0.25),
    "|=": ("=", 0.25),
    "-=": ("+=", 0.2),
    "*": ("+", 0.1),
    "&&": ("||", 0.4),
    "||": ("&&", 0.4),
    "and": ("or", 0.4),
    "or": ("and", 0.4),
    "+": ("-", 0.2),
    "-": ("+", 0.2),
    "==": ("!=", 0.0),
    "!=": ("==", 0.0),
    "===": ("!==", 0.0),
    "!==": ("===", 0.0),
}
_ORDERED = ("-", "/", "//", "%", "**", "<", "<=", ">", ">=", "<<", ">>")
_LITERAL = re.compile(rb"""-?\d|[a-zA-Z]?["'`]""")
_VARIABLE = re.compile(
    rb"(?!(?:self|cls|\$?this|undefined|null|nil|nullptr|true|false)$)[$_]*[a-z]\w*"
)
_PAIRS = (
    *("start end", "start stop", "left right", "min max", "low high", "lo hi", "first last"),
    *("old new", "src dst", "source target", "width height", "x y", "i j", "row col", "a b"),
    *("key value", "prev next", "lhs rhs", "before after"),
)
# Without such a test, the code after it is refused by a type checker or crashes on the spot.
_NARROWS = re.compile(
    rb"\b(?:None|null|nil|undefined|instanceof|isinstance|typeof|hasattr|isArray|ok|is_some)\b"
    rb"| is not |^!?[\w.]+$"
)
_LENGTH = re.compile(rb"\b(?:len|length|size|Length|Count)\b")
_IS_EMPTY = re.compile(rb"(?:len|length|size|count|Len)\b.*> 0$")
_RANGE = re.compile(rb"(\S+) [<>]=? \S+ \S+ \1 [<>]=? \S+")
_LEAVES = re.compile(rb"[\s{]*(?:return|raise|throw|continue|break|next)\b")
_EDGE_CASE = re.compile(
    rb"(?:[=<]=?|is) (?:-?[01]\b|\"\"|''|None|null|nil|undefined)"
    rb"|\b(?:isEmpty|is_empty|is_none|isNaN)\b|^(?:!|not )[\w.#$]+$"
)
_ON_ERR = re.compile(rb"\berr [!=]= nil")
_LONGEST_GUARD = 6
_LONGEST_NODE = 4000
_MOST_RIVALS = 4
_LONGEST_FUNCTION, _TINY_FUNCTION, _BESIDE = 20_000, 1, 300
# The odds of a bug that leaves a name unused, or a function without its point.
_GLARING = 0.15
_NAME = re.compile(rb"(?<![\w.])(?!(?:self|this|cls)\b)[A-Za-z_]\w*")
_PROSE = re.compile(rb'(?s:""".*?""")|(?m:(?:^|\s)(?:#\s|//).*)')
# A statement that keeps state up to date, in any language.
_STEPS = (
    Slip("step", 0.55, "statement", r"^(?:self|this|[a-z]{1,2})\.[\w#.]+ [-+]?= .{1,50}$", ""),
    Slip(
        "step",
        0.75,
        "statement",
        r"^[\w#.]+\.(?i:\w*(?:clear|reset|invalidate)\w*|remove|delete|discard|pop|sort|reverse"
        r"|flush|close|seek|truncate|move_to_end)\(.{0,50}\);?$|^(?:del |delete[ (]).{1,50}$",
        "",
    ),
)
_CONSTRUCTORS = re.compile(r"(?:^|\.)(?:__init__|constructor|new|New\w*|(\w+)\.\1)$")


class Mistake(NamedTuple):
    kind: str
    start: int
    end: int
    text: bytes
    odds: float


def in_operation(language: Language, node: Node, source: bytes) -> Iterator[Mistake]:
    if node.child_count != 3:
        return
    left, middle, right = node.children
    operator = text_of(middle, source)
    whole, sign = (node.start_byte, node.end_byte), (middle.start_byte, middle.end_byte)
    one, other = bytes_of(left, source), bytes_of(right, source)
    if moved := language.boundaries.get(operator) or _BOUNDARIES.get(operator):
        # Nobody asks whether a length is at least 0.
        is_silly = bool(_IS_EMPTY.search(bytes_of(node, source)))
        # A limit that is written out was thought about; one between two variables is easily missed.
        odds = 0.4 if _LITERAL.match(one) or _LITERAL.match(other) else 0.65
        # Where the other branch has the other operator, the two would become the same.
        is_silly = is_silly or _is_beside(node, one + f" {moved} ".encode() + other, source)
        yield Mistake("boundary", *sign, moved.encode(), 0.1 if is_silly else odds)
    if operator in ("+", "-") and other == b"1":
        # Everybody knows where the last item is.
        is_last = _LENGTH.search(one) and source[node.end_byte : node.end_byte + 1] == b"]"
        yield _cut_down("boundary", node, left, source, _GLARING if is_last else 0.8)
    joins_text = "string" in left.type + right.type and operator in ("+", "*")
    if operator in _OPERATORS and not joins_text:
        wrong, odds = _OPERATORS[operator]
        # Nobody means `count += 1` and writes `count = 1`.
        odds = min(odds, 0.3) if _LITERAL.match(other) else odds
        yield Mistake("operator", *sign, wrong.encode(), odds)
    # People forget the last case of a list, and not one in its middle.
    beside = node.parent.children[1:2] if node.parent and node.parent.type == node.type else []
    is_inner = any(each.type == middle.type for each in beside)
    if operator in ("&&", "and"):
        is_unlikely = is_inner or _NARROWS.search(one) or f" {operator} ".encode() in one
        yield _cut_down("guard", node, right, source, 0.3 if is_unlikely else 0.4)
    if operator in ("&&", "and", "||", "or"):
        # What is left must be a test in its own right, and not just the way clear for one.
        is_bare = operator in ("&&", "and") and _NARROWS.search(one)
        # Nor is half of a range forgotten.
        is_bare = is_bare or _RANGE.fullmatch(bytes_of(node, source))
        yield _cut_down("guard", node, left, source, 0.45 if is_bare or is_inner else 0.8)
    if operator in _ORDERED and one != other and not (_LITERAL.match(one) or _LITERAL.match(other)):
        swapped = other + source[left.end_byte : right.start_byte] + one
        yield Mistake("swap", *whole, swapped, 0.35 if operator in ("-", "/") else 0.05)


def in_arguments(node: Node, source: bytes) -> Iterator[Mistake]:
    for left, right in zip(node.named_children, node.named_children[1:], strict=False):
        one, other = bytes_of(left, source), bytes_of(right, source)
        if one != other and _VARIABLE.fullmatch(one) and _VARIABLE.fullmatch(other):
            swapped = other + source[left.end_byte : right.start_byte] + one
            odds = 0.45 if _are_alike(one, other) else 0.05
            yield Mistake("swap", left.start_byte, right.end_byte, swapped, odds)


def in_variables(node: Node, source: bytes, seen: list[bytes]) -> Iterator[Mistake]:
    """Swap a variable for one that the function just used in the same role, as a slip would."""
    operands = node.named_children[1:] if "assignment" in node.type else node.named_children
    names = [bytes_of(operand, source) for operand in operands]
    rivals = [name for name in seen if name not in names][-_MOST_RIVALS:]
    for operand, name in zip(operands, names, strict=True):
        if _VARIABLE.fullmatch(name):
            for rival in rivals:
                odds = 0.45 if _are_alike(name, rival) else 0.1
                yield Mistake("variable", operand.start_byte, operand.end_byte, rival, odds)
            seen[:] = [*(other for other in seen[-8:] if other != name), name]


def role_of(language: Language, node: Node, source: bytes) -> bytes:
    """What the variables in two places must share to be mistaken for each other."""
    if language.plays(node, "arguments"):
        callee = node.prev_named_sibling
        return bytes_of(callee, source)[-200:].rpartition(b".")[2] if callee else b""
    operator = text_of(node.children[1], source) if node.child_count == 3 else ""
    return b"+" if operator in (*_ORDERED, "+", "*", "+=", "-=") else operator.encode()


def in_guard(node: Node, source: bytes) -> Iterator[Mistake]:
    """Remove an `if` that only leaves early."""
    field = node.child_by_field_name
    body = field("consequence") or field("body") or node.named_children[-1]
    text = bytes_of(node, source)
    statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
    if (
        _LEAVES.match(bytes_of(body, source))
        and not re.search(rb"\bels?(?:e|if)\b", text)
        and node.end_point[0] - node.start_point[0] < _LONGEST_GUARD
        and statement.next_named_sibling
    ):
        # Go does not compile with an error that is never looked at, and `err == nil` is no guard.
        odds = 0.2 if _ON_ERR.search(text) else 0.8
        # People forget an edge case. Any other test is what the code was written for.
        condition = bytes_of(field("condition") or node.named_children[0], source)
        is_edge = _EDGE_CASE.search(condition.strip(b"()")) and not re.search(rb"\bbreak\b", text)
        yield from _removal("guard", statement, source, odds if is_edge else min(odds, 0.4))


def in_idiom(language: Language, node: Node, source: bytes, function: str) -> Iterator[Mistake]:
    """The slips that the language's module lists, and a step that was forgotten."""
    kind = node.type
    if not node.child_count and source[node.end_byte : node.end_byte + 1] == b"(":
        for wrong in language.mistaken_for.get(text_of(node, source), "").split():
            yield Mistake("call", node.start_byte, node.end_byte, wrong.encode(), 0.65)
    steps = _STEPS if kind.endswith("_statement") and not _CONSTRUCTORS.search(function) else ()
    slips = [*(slip for slip in language.slips if kind in slip.nodes.split()), *steps]
    if not slips or node.end_byte - node.start_byte > _LONGEST_NODE:
        return
    text = bytes_of(node, source)
    for slip in slips:
        changed = re.sub(slip.pattern.encode(), slip.replacement.encode(), text, count=1)
        if not changed:
            if node.next_named_sibling or node.prev_named_sibling:
                yield from _removal(slip.kind, node, source, slip.odds)
        elif changed != text:
            same = same_start(text, changed)
            tail = same_start(text[same:][::-1], changed[same:][::-1])
            start, end = node.start_byte + same, node.end_byte - tail
            yield Mistake(slip.kind, start, end, changed[same : len(changed) - tail], slip.odds)


def in_context(mistake: Mistake, function: Function, source: bytes) -> Mistake:
    """With lower odds if the author could not have missed it on reading the function once."""
    _, start, end, text, odds = mistake
    first, last = function.node.start_byte, function.node.end_byte
    if odds <= _GLARING or last - first > _LONGEST_FUNCTION:
        return mistake
    # An edit may begin or end inside a name.
    line_start, line_end = whole_lines(source, start, max(start, end - 1))
    was = _PROSE.sub(b"", source[line_start:line_end])
    lost = set(_NAME.findall(was)) - set(
        _NAME.findall(source[line_start:start] + text + source[end:line_end])
    )
    rest = _PROSE.sub(b"", source[first:start] + text + source[end:last])
    left = Counter(_NAME.findall(rest))
    is_idle = any(left[name] == 1 and _is_declared(name, rest, function, source) for name in lost)
    body = _PROSE.sub(b"", bytes_of(function.body, source))
    is_tiny = sum(len(line.strip()) > 2 for line in body.splitlines()) <= _TINY_FUNCTION
    is_gutted = is_tiny and mistake.kind in ("guard", "step", "argument") and bool(lost)
    # One option among several is easily left behind, as when a sibling is copied.
    parameters = source[first : function.body.start_byte].replace(b"self,", b"")
    is_one_of_several = mistake.kind == "argument" and b"," in parameters
    kept = source[function.body.start_byte : start] + text + source[end:last]
    remark = b" ".join(_PROSE.findall(source[end:line_end]))
    promised = _words(function.name.rpartition(".")[2].encode() + b" " + remark)
    belies_its_name = (promised & _words(source[start:end])) - _words(_PROSE.sub(b"", kept))
    is_glaring = (is_idle or is_gutted or belies_its_name) and not is_one_of_several
    return mistake._replace(odds=_GLARING) if is_glaring else mistake


def _words(code: bytes) -> set[bytes]:
    return {word.lower() for word in re.findall(rb"[A-Z]?[a-z]{3,}", code)}


def _is_declared(name: bytes, code: bytes, function: Function, source: bytes) -> bool:
    """Whether it is a parameter, or is given a value in `code`."""
    head = source[function.node.start_byte : function.body.start_byte]
    assigned = rb"(?<![\w.])%s(?:, \w+)*\)?(?:: [^=\n]+)? (?::?=|in|of) " % re.escape(name)
    return name in _NAME.findall(head) or bool(re.search(assigned, code))


def _is_beside(node: Node, text: bytes, source: bytes) -> bool:
    start, end = max(0, node.start_byte - _BESIDE), node.end_byte + _BESIDE
    return source.find(text, start, end) >= 0


def whole_lines(source: bytes, start: int, end: int) -> tuple[int, int]:
    newline = b"\n" if b"\n" in source else b"\r"
    return source.rfind(newline, 0, start) + 1, source.find(newline, end) + 1 or len(source)


def _cut_down(kind: str, node: Node, rest: Node, source: bytes, odds: float) -> Mistake:
    """An operation replaced by one operand, without parentheses that would be left idle."""
    text, outer = bytes_of(node, source), node.parent
    above = outer.parent if outer and outer.type == "parenthesized_expression" else None
    is_operand = above and re.search("binary|boolean|comparison", above.type)
    is_plain = not re.search(rb"\s(?:\|\||&&|and|or|[-+*/%])\s", bytes_of(rest, source))
    gone = outer if outer and is_operand and is_plain else node
    # Nobody gets it right twice in a line and wrong the third time.
    start, end = whole_lines(source, node.start_byte, node.end_byte)
    odds = min(odds, _GLARING) if source.count(text, start, end) > 1 else odds
    return Mistake(kind, gone.start_byte, gone.end_byte, bytes_of(rest, source), odds)


def _removal(kind: str, statement: Node, source: bytes, odds: float) -> Iterator[Mistake]:
    """A statement taken out with its lines, unless what is left would point at the place."""
    start, end = whole_lines(source, statement.start_byte, statement.end_byte)
    above = statement.prev_named_sibling
    line_above = source[whole_lines(source, max(0, start - 1), start)[0] : start].strip()
    is_alone = source[start:end].strip() == bytes_of(statement, source).strip()
    if is_alone and not line_above.startswith((b"#", b"//", b"/*", b"*")):
        # So would two blank lines in a row, or one at the top of a block.
        blank = re.compile(rb"[ \t]*\r?\n").match(source, end)
        after_gap = not above or above.end_point[0] + 1 < statement.start_point[0]
        yield Mistake(kind, start, blank.end() if blank and after_gap else end, b"", odds)


def same_start(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _are_alike(one: bytes, other: bytes) -> bool:
    """Whether two names suggest one type: `old_path` and `path`, or `start` and `end`."""
    first, second = (
        [word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name.decode())] or [""]
        for name in (one, other)
    )
    differing = set(first) ^ set(second)
    return first[-1] == second[-1] or any(differing == set(pair.split()) for pair in _PAIRS)
