"""The parts of a function that carry its logic: conditions, loop steps, returned values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from learner.syntax import parsing
from learner.syntax.functions import DEPTH_LIMIT
from learner.syntax.language import Language

_LOGGING = re.compile(
    r"(?i:(?:^|\W)_*(?:[msg]_?)?(?:\w{0,30}logger|[sgkdv]?log(?:ging)?|console|timber|tracing|"
    r"warnings|debug|trace|system\.(?:out|err)|\$?std(?:err|out))\b)"
    r"|(?:^|\W)(?i:e?p?print(?:f|ln|k)?|[fv]+print(?:f|ln)?|perror|warn(?:ing)?|dbg|log[fv]?)\b"
    r"|^(?:info!|error!|puts\b|pp?\s)|(?:^|\W)_?(?:[Ll]og|LOG|debug)(?:_|[A-Z])"
)
_CEREMONY = re.compile(
    r"(?:super|require|require_relative|load|import|include|raise|fail|panic|throw)\b"
    r"|(?i:\w{0,10}assert)"
)
_IMPORTING = re.compile(r"\b(?:require|import|__import__|import_module|get_?[Ll]ogger)\s*\(")
_CALLEE = re.compile(r"(?:await |defer )?([\w$@.:>?-]+(?:\(\)[\w.?]+)*!?\s?)")
_NO_VALUES = "blocks ifs conditionals loops branches returns"
_HEAD_BYTES = 200
_MOST_BYTES = 2000


class Part(NamedTuple):
    kind: str  # condition, step, update, items, return, result, value or action
    node: Node
    guarded: bool  # a handler around it would swallow the error that an undefined name raises

    @property
    def is_statement(self) -> bool:
        return self.kind in ("step", "update", "action")


def parts_in(language: Language, root: Node, source: bytes, lines: range) -> Iterator[Part]:
    """The parts below `root` that lie wholly on `lines`, counted from 0. Some nest in others."""
    stack = [(root, False, False, 0)]
    while stack:
        node, guarded, in_loop, depth = stack.pop()
        if node.end_point[0] < lines.start or node.start_point[0] >= lines.stop:
            continue
        if language.plays(node, "opaque comments imports") or depth > DEPTH_LIMIT:
            continue
        children = _code_in(language, node)
        # Only a statement logs: in `x = log(y)` the value is wanted.
        if language.plays(node, "blocks statements"):
            children = [child for child in children if not is_logging(language, child, source)]
        guarded = guarded or language.catches(node, source)
        for kind, part in _parts_of(language, node, children, source):
            on_lines = part and part.start_point[0] in lines and part.end_point[0] in lines
            if part and on_lines and _can_go(part, source):
                yield Part("step" if kind == "update" and in_loop else kind, part, guarded)
        in_loop = in_loop or node.type.startswith(("for", "while", "do", "loop", "enhanced_for"))
        stack.extend((child, guarded, in_loop, depth + 1) for child in reversed(children))


def is_logging(language: Language, node: Node, source: bytes) -> bool:
    """Whether a node is a statement that only logs or prints."""
    if node.type == "expression_statement" and node.named_children:
        node = node.named_children[0]
    if not language.plays(node, "calls prints"):
        return False
    callee = _CALLEE.match(_head(node, source))
    return bool(
        callee
        and (_LOGGING.search(callee[1]) or callee[1].strip() in language.loggers.split())
        and not callee[1].lower().startswith(("math.", "np.", "numpy."))
    )


def is_off_limits(language: Language, node: Node, source: bytes) -> bool:
    """Whether a node is an import, logging or a docstring."""
    if node.type == "expression_statement" and [n.type for n in node.children] == ["string"]:
        return True
    if language.plays(node, "calls") and re.match(r"require(_relative)?\b", _head(node, source)):
        return True
    return language.plays(node, "imports") or is_logging(language, node, source)


def _parts_of(
    language: Language, node: Node, children: list[Node], source: bytes
) -> Iterator[tuple[str, Node | None]]:
    field, plays = node.child_by_field_name, language.plays
    if plays(node, "ifs conditionals") and not _only_logs(language, node, source):
        yield "condition", _bare(language, field("condition"))
    if plays(node, "loops"):
        yield "step", field("update") or field("increment")
        yield "items", field("right") or field("value")
        yield from language.loop_parts(node, children)
    elif plays(node, "returns") and children and children[-1] != field("label"):
        yield "yield" if node.type.startswith("yield") else "return", children[-1]
    elif plays(node, "assignments") and not _is_update(language, node):
        yield "value", _assigned(node, children)
    elif plays(node, "expression_bodies") and children:
        body = field("body") or children[-1]
        is_value = not plays(body, _NO_VALUES) and "parameters" not in body.type
        if is_value and not is_logging(language, body, source):
            yield "result", body
    elif plays(node, "blocks statements"):
        last = _code_in(language, node)[-1:] if plays(node, "value_blocks") else []
        for statement in (each for each in children if not _CEREMONY.match(_head(each, source))):
            if _is_update(language, statement):
                yield "update", statement
            elif statement in last and _is_value(language, statement):
                yield "result", statement
            elif plays(statement, "calls"):
                yield "action", statement


def _is_value(language: Language, node: Node) -> bool:
    declares = node.type.endswith(("_statement", "_item", "_declaration", "_parameters", "method"))
    return not (declares or language.plays(node, f"{_NO_VALUES} assignments"))


def _is_update(language: Language, node: Node) -> bool:
    """Whether it changes a variable from its old value, as `i++` and `total += price` do."""
    if language.plays(node, "assignments") or node.type == "unary_expression":
        operator = node.child_by_field_name("operator")
        return operator is not None and len(operator.type) > 1 and operator.type not in (":=", "!!")
    return language.plays(node, "updates")


def _assigned(node: Node, children: list[Node]) -> Node | None:
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    if value is None and any(child.type == "=" for child in node.children):
        return children[-1]
    return value


def _bare(language: Language, condition: Node | None) -> Node | None:
    """The condition without the parentheses that its statement demands."""
    if condition and language.plays(condition, "parentheses"):
        return [condition, *_code_in(language, condition)][-1]
    return None if condition and condition.type == "empty_statement" else condition


def _only_logs(language: Language, conditional: Node, source: bytes) -> bool:
    field = conditional.child_by_field_name
    branch = field("consequence") or field("body")
    if branch is None or field("alternative"):
        return False
    body = [branch]
    while len(body) == 1 and (
        language.plays(body[0], "blocks")
        or body[0].type in ("statement_list", "compound_statement")
    ):
        body = _code_in(language, body[0])
    return bool(body) and all(is_logging(language, statement, source) for statement in body)


def _can_go(node: Node, source: bytes) -> bool:
    if node.has_error or node.end_byte - node.start_byte > _MOST_BYTES:
        return False
    text = parsing.text_of(node, source)
    # A heredoc's text follows its line, and a directive may pair with one outside the part.
    return not (
        _IMPORTING.search(text) or re.search(r"<<[-~]?['\"A-Z]|\n[ \t]*#(?:if|el|end)", text)
    )


def _code_in(language: Language, node: Node) -> list[Node]:
    return [child for child in node.named_children if not language.plays(child, "comments")]


def _head(node: Node, source: bytes) -> str:
    end = min(node.end_byte, node.start_byte + _HEAD_BYTES)
    return source[node.start_byte : end].decode(errors="replace")
