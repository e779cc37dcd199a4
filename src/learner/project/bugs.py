"""The bugs that a source file could be given: subtle ones for a drill, blunt ones for a proof."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from learner import textfile
from learner.project import testfiles
from learner.syntax import functions, parsing, parts
from learner.syntax.language import Edit, Language
from learner.syntax.parsing import bytes_of

_NOT_CODE = re.compile("string|comment|regex|token_tree|heredoc|parameter|ERROR")

_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_OPPOSITES = {"&&": "||", "and": "or", "+": "-", "==": "!=", "===": "!=="}
_OPERATORS = {"*": "+", "+=": "=", "-=": "+="} | _OPPOSITES | {b: a for a, b in _OPPOSITES.items()}
_ORDERED = ("-", "/", "//", "%", "**", "<", "<=", ">", ">=", "<<", ">>")
_LITERAL = re.compile(rb"""-?\d|[a-zA-Z]?["'`]""")
_VARIABLE = re.compile(
    rb"(?!(?:self|cls|\$?this|undefined|null|nil|nullptr|true|false)$)[$_]*[a-z]\w*"
)
_LEAVES = re.compile(rb"[\s{]*(?:return|raise|throw|continue|break|next)\b")
_LONGEST_GUARD = 6
_LONGEST_LINE = 240
_MOST_PARTS = 2000
_MOST_RIVALS = 2


class Bug(NamedTuple):
    """`text` replaces `start:end` of the source. `kind` is a key of `wording.KINDS`."""

    kind: str
    start: int
    end: int
    text: bytes
    line: int
    function: str


class Source:
    """A parsed file. Raises UnparsableError past the parser's limits."""

    def __init__(self, file: str, language: Language, data: bytes) -> None:
        self.file = file
        self.language = language
        self.data = data
        self.text = parsing.as_utf8(data)
        self._tree = parsing.parse(language, self.text)

    def bugs(self) -> list[Bug]:
        """In source order. None is in logging, a string, a comment or an inline test."""
        stop = testfiles.start_of_inline_tests(self.file, self.text)
        root = self._tree.root_node
        owners: dict[int, functions.Function] = {}
        for function in functions.functions_of(self.language, self._tree, self.text):
            owners.update(
                dict.fromkeys(range(function.first_line, function.last_line + 1), function)
            )
        lines = self.text.splitlines(keepends=True)
        found = []
        for kind, start, end, text, line in self._edits(root, owners):
            name = owners[line].name if line in owners else ""
            readable = line <= len(lines) and len(lines[line - 1]) <= _LONGEST_LINE
            if start < stop and readable and not testfiles.is_test_function(name):
                found.append(Bug(kind, start, end, text, line, name))
        return sorted(set(found), key=lambda bug: (bug.start, bug))

    def breaks(self) -> Iterator[tuple[Bug, str]]:
        """Small changes of behaviour that good checks notice, each with its description."""
        for node in parsing.walk(self._tree.root_node, self._bears_on_the_result):
            edits = list(self.language.breaks(node, self.text))
            if self.language.plays(node, "infix"):
                swaps = _infix(self.language, node, self.text)
                edits += [edit for edit in swaps if edit[1] > node.start_byte]
            for edit in edits if not self._is_commentary(node) else ():
                bug = Bug(*edit, node.start_point[0] + 1, "")
                if self.parses_with(bug):
                    yield bug, self._described(bug, node)

    def _is_commentary(self, node: Node) -> bool:
        return node.type in ("type", "assert_statement", "case_pattern") or parts.is_off_limits(
            self.language, node, self.text
        )

    def _bears_on_the_result(self, node: Node) -> bool:
        # What an error says is wording; that it is raised is behaviour.
        return not (self._is_commentary(node) or node.type in ("raise_statement", "string"))

    def _described(self, bug: Bug, node: Node) -> str:
        before = _shown(bytes_of(node, self.text)).partition("\n")[0][:80]
        if bug.kind in ("dropped", "value"):
            return f"`{before}` {'is left out' if bug.kind == 'dropped' else 'gives a wrong value'}"
        before, after = (t.strip().partition("\n")[0][:80] for t in self.lines_around(bug))
        return f"`{before}` becomes `{after}`"

    def parses_with(self, bug: Bug) -> bool:
        tree, _ = parsing.replace(
            self.language, self._tree, self.text, bug.start, bug.end, bug.text
        )
        return parsing.error_count(tree) <= parsing.error_count(self._tree)

    def planted(self, bug: Bug) -> bytes:
        """The file with the bug in it, in its own encoding."""
        text = self.text[: bug.start] + bug.text + self.text[bug.end :]
        return textfile.encode(text.decode(errors="surrogateescape"), like=self.data)

    def lines_around(self, bug: Bug) -> tuple[str, str]:
        """The whole lines that the bug changes: as they were, and as they become."""
        if bug.kind == "guard" and not bug.text:
            return _shown(self.text[bug.start : bug.end]), ""
        start, end = _whole_lines(self.text, bug.start, bug.end)
        changed = self.text[start : bug.start] + bug.text + self.text[bug.end : end]
        return _shown(self.text[start:end]), _shown(changed)

    def _edits(
        self, root: Node, owners: dict[int, functions.Function]
    ) -> Iterator[tuple[str, int, int, bytes, int]]:
        language = self.language
        variables: dict[tuple[int, bytes], list[bytes]] = {}
        for node in self._logic(root):
            line = node.start_point[0] + 1
            if language.plays(node, "ifs"):
                edits = list(_dropped_guard(node, self.text))
            elif node.end_point[0] + 1 != line:
                continue
            elif language.plays(node, "infix"):
                edits = list(_infix(self.language, node, self.text))
            else:
                edits = list(_swapped_arguments(node, self.text))
            if line in owners and not language.plays(node, "ifs"):
                place = owners[line].first_line, _role(language, node, self.text)
                edits += _wrong_variables(node, self.text, variables.setdefault(place, []))
            yield from ((*edit, line) for edit in edits)

    def _logic(self, root: Node) -> list[Node]:
        """The operations, argument lists and `if` statements that carry logic, in source order."""
        language = self.language

        def is_code(node: Node) -> bool:
            return not (_NOT_CODE.search(node.type) or parts.is_logging(language, node, self.text))

        everywhere = range(root.end_point[0] + 1)
        found: dict[int, Node] = {}
        for count, part in enumerate(parts.parts_in(self.language, root, self.text, everywhere)):
            if count > _MOST_PARTS:
                break
            for node in parsing.walk(part.node, is_code):
                if node.is_named and language.plays(node, "infix arguments"):
                    found[node.id] = node
            if part.kind == "condition" and (statement := _if_around(language, part.node)):
                found[statement.id] = statement
        return sorted(found.values(), key=lambda node: (node.start_byte, node.end_byte))


def _infix(language: Language, node: Node, source: bytes) -> Iterator[Edit]:
    if node.child_count != 3:
        return
    left, middle, right = node.children
    operator = parsing.text_of(middle, source)
    whole = node.start_byte, node.end_byte
    one, other = bytes_of(left, source), bytes_of(right, source)
    moved = language.boundaries.get(operator) or _BOUNDARIES.get(operator)
    if moved:
        yield "boundary", middle.start_byte, middle.end_byte, moved.encode()
    if operator in ("+", "-") and other == b"1":
        yield "boundary", *whole, one
    joins_text = "string" in left.type + right.type and operator in ("+", "*")
    if operator in _OPERATORS and not joins_text:
        yield "operator", middle.start_byte, middle.end_byte, _OPERATORS[operator].encode()
    if operator in ("&&", "and"):
        yield "guard", *whole, other
    if operator in _ORDERED and one != other and not (_LITERAL.match(one) or _LITERAL.match(other)):
        yield "swap", *whole, other + source[left.end_byte : right.start_byte] + one


def _swapped_arguments(node: Node, source: bytes) -> Iterator[Edit]:
    for left, right in zip(node.named_children, node.named_children[1:], strict=False):
        one, other = bytes_of(left, source), bytes_of(right, source)
        if one != other and _VARIABLE.fullmatch(one) and _VARIABLE.fullmatch(other):
            between = source[left.end_byte : right.start_byte]
            yield "swap", left.start_byte, right.end_byte, other + between + one


def _wrong_variables(node: Node, source: bytes, seen: list[bytes]) -> Iterator[Edit]:
    """Swap a variable for one that the function just used in the same role, as a slip would."""
    operands = node.named_children[1:] if "assignment" in node.type else node.named_children
    names = [bytes_of(operand, source) for operand in operands]
    rivals = [name for name in seen if name not in names][-_MOST_RIVALS:]
    for operand, name in zip(operands, names, strict=True):
        if _VARIABLE.fullmatch(name):
            yield from (("variable", operand.start_byte, operand.end_byte, r) for r in rivals)
            seen[:] = [*(other for other in seen[-8:] if other != name), name]


def _role(language: Language, node: Node, source: bytes) -> bytes:
    """What the variables in two places must share to be mistaken for each other."""
    if language.plays(node, "arguments"):
        callee = node.prev_named_sibling
        return bytes_of(callee, source)[-_LONGEST_LINE:].rpartition(b".")[2] if callee else b""
    operator = parsing.text_of(node.children[1], source) if node.child_count == 3 else ""
    return b"+" if operator in (*_ORDERED, "+", "*", "+=", "-=") else operator.encode()


def _if_around(language: Language, condition: Node) -> Node | None:
    parent = condition.parent
    if parent and not language.plays(parent, "ifs"):
        parent = parent.parent
    return parent if parent and language.plays(parent, "ifs") else None


def _dropped_guard(node: Node, source: bytes) -> Iterator[Edit]:
    """Remove an `if` that only leaves early, with its lines."""
    field = node.child_by_field_name
    body = field("consequence") or field("body") or node.named_children[-1]
    start, end = _whole_lines(source, node.start_byte, node.end_byte)
    statement = node.parent if node.parent and node.parent.type == "expression_statement" else node
    above = statement.prev_named_sibling
    if (
        _LEAVES.match(bytes_of(body, source))
        and not re.search(rb"\bels?(?:e|if)\b", source[start:end])
        and node.end_point[0] - node.start_point[0] < _LONGEST_GUARD
        and source[start:end].strip() == bytes_of(node, source).strip()
        and statement.next_named_sibling
        # A comment on a guard that is gone would point at the place.
        and not (above and "comment" in above.type)
    ):
        # So would two blank lines in a row, or one at the top of a block.
        blank = re.compile(rb"[ \t]*\r?\n").match(source, end)
        after_gap = not above or above.end_point[0] + 1 < node.start_point[0]
        yield "guard", start, blank.end() if blank and after_gap else end, b""


def _whole_lines(source: bytes, start: int, end: int) -> tuple[int, int]:
    newline = b"\n" if b"\n" in source else b"\r"
    return source.rfind(newline, 0, start) + 1, source.find(newline, end) + 1 or len(source)


def _shown(lines: bytes) -> str:
    return textfile.with_plain_newlines(lines.decode(errors="replace")).rstrip()
