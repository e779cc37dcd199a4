"""What code says, as its syntax tree has it, whichever way a formatter has written it down."""

from __future__ import annotations

from tree_sitter import Node

# The tree says what these do, and formatters add and drop them.
_PUNCTUATION = frozenset((*",;(){}", "line_continuation", "empty_statement", "\n"))
_WRAPPERS = frozenset(
    ("arguments", "argument_list", "formal_parameters", "required_parameter", "union_type")
)
_TUPLES = frozenset(("tuple", "expression_list", "pattern_list", "tuple_pattern"))
_WORDS = ("string", "string_literal", "property_identifier", "jsx_text")
_NUMBERS = ("number", "integer", "float", "int_literal", "float_literal")
_QUOTES = b"'\"`"


def tokens_of(nodes: list[Node], rows: range) -> list[bytes]:
    """The structure and words of what starts in some rows. Comments are left out."""
    tokens: list[bytes] = []
    stack: list[Node | None] = [*reversed(nodes)]
    while stack:
        if (node := stack.pop()) is None:
            tokens.append(b")")
            continue
        kind, row = node.type, node.start_point[0]
        if kind in _PUNCTUATION or "comment" in kind or row >= rows.stop:
            continue
        if node.child_count == 0 or kind.endswith(_WORDS):
            tokens += [word] if row >= rows.start and (word := _word(node, kind)) else []
        elif node.end_point[0] >= rows.start:
            children = node.children
            if kind == "union_type":
                children = node.named_children
            elif kind == "jsx_expression" and (node.text or b"").strip(b"{ '\"}") == b"":
                continue
            elif row >= rows.start and node.end_point[0] < rows.stop and _is_telling(node, kind):
                tokens.append(b"tuple(" if kind in _TUPLES else kind.encode() + b"(")
                stack.append(None)
            stack += reversed(children)
    return tokens


def _is_telling(node: Node, kind: str) -> bool:
    if kind == "block":
        return node.named_child_count != 1
    return not (kind in _WRAPPERS or kind.startswith("parenthesized") or node.parent is None)


def _word(node: Node, kind: str) -> bytes:
    text = node.text or b""
    if kind in _NUMBERS:
        whole, point, rest = text.lower().replace(b"e+", b"e").partition(b".")
        return (whole or b"0") + (point + rest.rstrip(b"0") if rest.isdigit() else point + rest)
    if not kind.endswith(_WORDS):
        return text
    if kind == "property_identifier":
        return b'"' + text
    body = text.lstrip(b"bBrRuUfF") if kind != "jsx_text" else text
    prefix = bytes(sorted(text[: len(text) - len(body)].lower().replace(b"u", b"")))
    # Formatters indent what spans lines, and the code inside a template.
    if b"\n" in body or b"${" in body or kind == "jsx_text" or body[:3] in (b'"""', b"'''"):
        body = b"".join(body.split()).translate(None, b",;()")
    inside = body.replace(b"\\'", b"").replace(b'\\"', b"").translate(None, _QUOTES)
    return prefix + b'"' + inside if inside or kind != "jsx_text" else b""
