"""JavaScript and TypeScript: ES modules, CommonJS, and the scripts of components."""

import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from learner.syntax.facts import (
    MOST_LOOKUPS,
    RUNS_AS_SCRIPT,
    STARTS_THE_APP,
    Facts,
    Symbol,
    symbol_at,
)
from learner.syntax.imports.node import Resolver as Resolver
from learner.syntax.languages.javascript import APP_STARTS
from learner.syntax.parsing import field_text, text_of

_KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "function_expression": "function",
    "arrow_function": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "class": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
}
# One pattern for each keyword, since a search is quick only for a fixed beginning.
_IMPORTS = [
    re.compile(start + rb"""\s*+(?:/\*[^*]{0,200}+\*/\s*+)?["'`]([^"'`\n]{1,500}+)["'`]""")
    for start in (rb"from", rb"import\s*+\(?", rb"require\s*+\(")
]
_REFERENCE = re.compile(rb"""///\s*+<reference\s++path=["']([^"'\n]++)""")
_IS_TEXT = ("comment", "string_fragment", "regex_pattern", "jsx_text")
_STARTS = re.compile(rb"\b(?:%b)" % b"|".join(map(re.escape, APP_STARTS)))
_STARTS_AT_MOST = 20_000
_ASSIGNED = re.compile(rb"(?:module\.)?exports(?:\.(\w++))?\s*+=(?!=)")
_DECLARED_AS_EXPORTS = re.compile(rb"\w++ (\w++) = (?:exports = )?module\.exports =")
_METHOD = re.compile(rb"(\w++)(?:\.prototype)?\.([a-zA-Z]\w*+) = (?:async )?function\b")


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(imports=list(_imports(root, source)))
    for node in root.children:
        if node.type == "export_statement" and not node.child_by_field_name("source"):
            facts.symbols += _exported(node, source)
    if b"exports" in source:
        facts.symbols += _common_js(root, source)
    # A library makes applications too, but inside what it exports.
    may_start = not facts.symbols and len(source) < _STARTS_AT_MOST
    if source.startswith(b"#!"):
        facts.entry = RUNS_AS_SCRIPT
    elif may_start and any(_is_code(root, found.start()) for found in _STARTS.finditer(source)):
        facts.entry = STARTS_THE_APP
    return facts


def _imports(root: Node, source: bytes) -> Iterator[str]:
    """From the text, so that no flaw in the tree hides one. The tree only says what is code."""
    for pattern in _IMPORTS:
        for found in islice(pattern.finditer(source), MOST_LOOKUPS):
            before = source[found.start() - 1 : found.start()]
            if not (before.isalnum() or before in (b"_", b"$", b".")) and _is_code(
                root, found.start()
            ):
                yield found[1].decode(errors="replace")
    yield from (f"./{path.decode(errors='replace')}" for path in _REFERENCE.findall(source))


def _is_code(root: Node, position: int) -> bool:
    node = root.descendant_for_byte_range(position, position + 1)
    return node is not None and node.type not in _IS_TEXT


def _exported(statement: Node, source: bytes) -> Iterator[Symbol]:
    for node in statement.named_children:
        if node.type == "ambient_declaration" and node.named_children:
            node = node.named_children[0]
        if node.type in _KINDS:
            yield symbol_at(node, field_text(node, "name", source) or "default", _KINDS[node.type])
        elif node.type == "identifier":
            yield symbol_at(node, text_of(node, source), "value")
        elif node.type in ("lexical_declaration", "variable_declaration", "export_clause"):
            for part in node.named_children:
                name = field_text(part, "alias", source) or field_text(part, "name", source)
                if name and name[0] not in "{[":
                    yield symbol_at(part, name, _kind_of(part.child_by_field_name("value")))


def _common_js(root: Node, source: bytes) -> list[Symbol]:
    """What is assigned to `exports`, and the functions that are hung on it."""
    exported: list[Symbol] = []
    methods = []
    for node in root.children:
        if name := _ASSIGNED.match(source, node.start_byte):
            exported += _assigned(node, (name[1] or b"").decode(), source)
        elif name := _DECLARED_AS_EXPORTS.match(source, node.start_byte):
            exported.append(symbol_at(node, name[1].decode(), "value"))
        elif name := _METHOD.match(source, node.start_byte):
            methods.append(symbol_at(node, f"{name[1].decode()}.{name[2].decode()}", "method"))
    owners = {symbol.name for symbol in exported}
    return exported + [method for method in methods if method.name.partition(".")[0] in owners]


def _assigned(statement: Node, name: str, source: bytes) -> Iterator[Symbol]:
    value: Node | None = statement.named_child(0) if statement.named_child_count else None
    while value and value.type == "assignment_expression":
        value = value.child_by_field_name("right")
    if value is None:
        return
    if name:
        yield symbol_at(statement, name, _kind_of(value))
    elif value.type == "object":
        for part in value.named_children:
            key = field_text(part, "key", source) or field_text(part, "name", source)
            if key or part.type == "shorthand_property_identifier":
                yield symbol_at(part, (key or text_of(part, source)).strip("\"'"), "value")
    elif value.type == "identifier":
        yield symbol_at(statement, text_of(value, source), "value")
    elif value.type in _KINDS:
        yield symbol_at(value, field_text(value, "name", source) or "default", _kind_of(value))


def _kind_of(value: Node | None) -> str:
    return _KINDS.get(value.type, "value") if value else "value"
