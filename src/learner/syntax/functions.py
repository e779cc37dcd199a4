"""The named functions in a file."""

from __future__ import annotations

import re
from functools import lru_cache

from tree_sitter import Node, Tree

from learner import textfile
from learner.syntax import gaps, parsing
from learner.syntax.language import Language, types_of
from learner.syntax.languages import language_of

_FEWEST_NODES = 4
_NAME_LIMIT = 200
DEPTH_LIMIT = 200


class Function:
    """`name` is qualified, as in `Cart.total`. Lines count from 1 and include the last.

    `outer` is the function that it is nested in, which may have no name.
    """

    __slots__ = ("body", "first_line", "last_line", "name", "node", "outer")

    def __init__(self, name: str, node: Node, body: Node, outer: Node | None) -> None:
        self.name = name
        self.node = node
        self.body = body
        self.outer = outer
        self.first_line = node.start_point[0] + 1
        self.last_line = node.end_point[0] + 1


def functions_in(path: str, source: bytes) -> list[Function]:
    """In source order, nested ones too. None in an unknown language or past the parser's limits."""
    language = language_of(path, source)
    if language is None:
        return []
    text = textfile.as_utf8(source)
    try:
        return list(functions_of(language, parsing.parse(language, text), text))
    except parsing.UnparsableError:
        return []


# A cut wants them to choose one, to name it and to put its question on record.
@lru_cache(maxsize=1)
def functions_of(language: Language, tree: Tree, source: bytes) -> tuple[Function, ...]:
    function_types, scope_types = types_of(language, "functions"), types_of(language, "scopes")
    nesting = re.compile(language.nesting)
    if tree.root_node.has_error:
        tree = gaps.recovered(language, tree, source)
    found = []
    # Asking a node for its parent costs a walk from the root, so each carries its own.
    stack: list[tuple[Node, Node, Node | None, str, int]]
    stack = [(tree.root_node, tree.root_node, None, "", 0)]
    while stack:
        node, parent, outer, scope, depth = stack.pop()
        kind, goes_in = node.type, depth < DEPTH_LIMIT
        if kind in function_types or kind in scope_types:
            name = " ".join(language.name_of(node, parent, source)[:_NAME_LIMIT].split())
            scope = f"{scope}.{name}" if scope and name else scope or name
            if name and kind in function_types and (body := _body_of(node)):
                found.append(Function(scope, node, body, outer))
                goes_in = goes_in and bool(nesting.search(source, body.start_byte, body.end_byte))
        if goes_in:
            outer = node if kind in function_types else outer
            stack.extend(
                (child, node, outer, scope, depth + 1)
                for child in reversed(node.named_children)
                if child.descendant_count >= _FEWEST_NODES
            )
    return tuple(found)


def _body_of(node: Node) -> Node | None:
    return node.child_by_field_name("body") or next(
        (child for child in node.named_children if child.type == "function_body"), None
    )
