"""The named functions in a file."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node, Tree

from learner.syntax import parsing
from learner.syntax.languages import Language, language_of
from learner.syntax.parsing import field_text

_JAVASCRIPT_FUNCTIONS = (
    "function_declaration generator_function_declaration method_definition "
    "function_expression generator_function arrow_function"
)
_JAVASCRIPT_SCOPES = "class class_declaration abstract_class_declaration internal_module object"
_JVM_SCOPES = "class_declaration interface_declaration enum_declaration record_declaration"

# For each language, the nodes that are functions, and the others that lend theirs a name.
_NODES = {
    "python": ("function_definition", "class_definition"),
    "javascript": (_JAVASCRIPT_FUNCTIONS, _JAVASCRIPT_SCOPES),
    "typescript": (_JAVASCRIPT_FUNCTIONS, _JAVASCRIPT_SCOPES),
    "tsx": (_JAVASCRIPT_FUNCTIONS, _JAVASCRIPT_SCOPES),
    "go": ("function_declaration method_declaration", ""),
    "rust": ("function_item", "impl_item trait_item mod_item"),
    "java": (
        "method_declaration constructor_declaration compact_constructor_declaration",
        _JVM_SCOPES,
    ),
    "c": ("function_definition", ""),
    "cpp": ("function_definition", "class_specifier struct_specifier union_specifier"),
    "csharp": (
        "method_declaration constructor_declaration local_function_statement",
        f"{_JVM_SCOPES} struct_declaration",
    ),
    "ruby": ("method singleton_method", "class module"),
    "kotlin": ("function_declaration", "class_declaration object_declaration"),
}
_JAVASCRIPT_NESTING = rb"function|=>|class|(?:[=(,:?\[|&]|return|yield)\s*(?:\{|/[/*])"
# What a body must contain to hold another function. Most do not, and are never walked.
_NESTING = {
    "python": rb"def",
    "javascript": _JAVASCRIPT_NESTING,
    "typescript": _JAVASCRIPT_NESTING,
    "tsx": _JAVASCRIPT_NESTING,
    "go": rb"func",
    "rust": rb"fn",
    "java": rb"new|class|record|enum|interface",
    "c": rb"\n[^\s}]",
    "cpp": rb"\n[^\s}]|class|struct|union",
    "csharp": rb"[\w>\])?] \w+ ?[<(]",
    "ruby": rb"def",
    "kotlin": rb"fun",
}
# Where a JavaScript value gets its name: the parent's type, and the field that holds the name.
_BINDINGS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_BOUND = ("function_expression", "generator_function", "arrow_function", "class", "object")
_WRAPPERS = ("memo", "forwardRef", "useCallback", "observer")
_FEWEST_NODES = 4
_NAME_LIMIT = 200
DEPTH_LIMIT = 200


class Function:
    """`name` is qualified, as in `Cart.total`. Lines count from 1 and include the last."""

    __slots__ = ("body", "first_line", "last_line", "name", "node")

    def __init__(self, name: str, node: Node, body: Node) -> None:
        self.name = name
        self.node = node
        self.body = body
        self.first_line = node.start_point[0] + 1
        self.last_line = node.end_point[0] + 1

    def __repr__(self) -> str:
        return f"Function({self.name!r}, lines {self.first_line}-{self.last_line})"


def functions_in(path: str, source: bytes) -> list[Function]:
    """In source order, nested ones too. None in an unknown language or past the parser's limits."""
    language = language_of(path, source)
    if language is None:
        return []
    text = parsing.as_utf8(source)
    try:
        return list(functions_of(language, parsing.parse(language, text), text))
    except parsing.UnparsableError:
        return []


def functions_of(
    language: Language,
    tree: Tree,
    source: bytes,
    enter: Callable[[Node], bool] = lambda node: True,
) -> Iterator[Function]:
    """The functions in a tree. `enter` saves time by saying which nodes to look inside."""
    function_types = types_of_functions(language)
    scope_types = frozenset(_NODES[language.name][1].split())
    nesting = re.compile(_NESTING[language.name])
    # Asking a node for its parent costs a walk from the root, so each carries its own.
    stack = [(tree.root_node, tree.root_node, "", 0)]
    while stack:
        node, parent, scope, depth = stack.pop()
        kind = node.type
        if kind in function_types or kind in scope_types:
            name = " ".join(_name_of(node, parent, source)[:_NAME_LIMIT].split())
            scope = f"{scope}.{name}" if scope and name else scope or name
            if name and kind in function_types and (body := _body_of(node)):
                yield Function(scope, node, body)
                if not nesting.search(source, body.start_byte, body.end_byte):
                    continue
        if depth < DEPTH_LIMIT and enter(node):
            stack.extend(
                (child, node, scope, depth + 1)
                for child in reversed(node.named_children)
                if child.descendant_count >= _FEWEST_NODES
            )


def types_of_functions(language: Language) -> frozenset[str]:
    return frozenset(_NODES[language.name][0].split())


def _body_of(node: Node) -> Node | None:
    return node.child_by_field_name("body") or next(
        (child for child in node.named_children if child.type == "function_body"), None
    )


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    if node.type in _BOUND and parent.type == "arguments":
        call = parent.parent or parent
        if field_text(call, "function", source).rpartition(".")[2] in _WRAPPERS:
            parent = call.parent or parent
    if node.type in _BOUND and parent.type in _BINDINGS:
        bound = field_text(parent, _BINDINGS[parent.type], source).strip("'\"")
        for noise in ("module.exports", "exports", "this"):
            bound = "" if bound == noise else bound.removeprefix(f"{noise}.")
        if bound:
            return bound.replace(".prototype", "")
    if node.type == "impl_item":
        return _bare_type(field_text(node, "type", source))
    if declarator := node.child_by_field_name("declarator"):
        return _declared_name(declarator, source)
    name = field_text(node, "name", source).replace("::", ".")
    receiver = node.child_by_field_name("receiver")
    if receiver and receiver.named_children:
        return f"{_bare_type(field_text(receiver.named_children[0], 'type', source))}.{name}"
    return name


def _declared_name(declarator: Node, source: bytes) -> str:
    """The name inside a C or C++ declarator, such as `*Cart<T>::total(int) const`."""
    while declarator.type.endswith("declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    names = []
    while declarator.type == "qualified_identifier":
        names.append(_bare_type(field_text(declarator, "scope", source)))
        declarator = declarator.child_by_field_name("name") or declarator.children[-1]
    last = parsing.text_of(declarator, source)
    names.append(last if last.startswith("operator") else last.partition("<")[0])
    return ".".join(filter(None, names))


def _bare_type(text: str) -> str:
    """`Cart` for `&'a mut shop::Cart<T>` and for `*Cart[T]`."""
    words = (text.partition("<")[0].partition("[")[0] or text).split()
    return words[-1].rpartition("::")[2].lstrip("*&") if words else ""
