"""The parts of a function that carry its logic: conditions, loop steps, returned values."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from learner.syntax import parsing
from learner.syntax.functions import DEPTH_LIMIT
from learner.syntax.languages import Language


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


_COMMENTS = _types("comment line_comment block_comment multiline_comment")
_IMPORTS = _types(
    "import_statement import_from_statement future_import_statement import_declaration import "
    "use_declaration using_directive using_declaration extern_crate_declaration preproc_include "
    "package_clause package_declaration package_header"
)
# Nothing inside these is cut: a comment there would be text, or the code is not the logic.
_OPAQUE = (
    _COMMENTS
    | _IMPORTS
    | _types(
        "ERROR string template_string string_literal raw_string_literal multiline_string_literal "
        "interpolated_string_expression heredoc_body regex token_tree decorator annotation "
        "attribute_list attribute_item assert_statement preproc_def preproc_function_def "
        "parameters formal_parameters parameter_list method_parameters function_value_parameters"
    )
)
_CONDITIONALS = _types(
    "if_statement elif_clause while_statement do_statement do_while_statement for_statement "
    "for_clause if_expression while_expression if elsif unless while until if_modifier "
    "unless_modifier while_modifier until_modifier"
)
_LOOPS = _types(
    "for_statement for_in_statement for_expression enhanced_for_statement for_range_loop "
    "foreach_statement range_clause for_clause"
)
_RETURNS = _types("return_statement return_expression return yield yield_statement")
_UPDATES = _types(
    "augmented_assignment augmented_assignment_expression update_expression inc_statement "
    "dec_statement compound_assignment_expr operator_assignment postfix_unary_expression "
    "prefix_unary_expression"
)
_ASSIGNMENTS = _types(
    "assignment assignment_expression assignment_statement short_var_declaration var_spec "
    "variable_declarator init_declarator let_declaration property_declaration"
)
_CALLS = _types(
    "call call_expression method_invocation invocation_expression await await_expression "
    "try_expression"
)
_EXPRESSION_BODIES = _types(
    "arrow_function arrow_expression_clause function_body method match_arm singleton_method"
)
_BLOCKS = _types("block statement_block body_statement block_body then else do lambda_literal")
_BRANCHES = (
    _BLOCKS
    | _CONDITIONALS
    | _LOOPS
    | _types(
        "match_expression when_expression loop_expression unsafe_block case case_match begin "
        "rescue ensure for next break throw_expression"
    )
)
_HOLD_STATEMENTS = _BLOCKS | _types("expression_statement statement_list")
_PARENTHESES = _types("parenthesized_expression condition_clause")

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
_HEAD_BYTES = 200
_MOST_BYTES = 2000


class Part:
    """`kind` is condition, step, update, items, return, result, value or action."""

    __slots__ = ("guarded", "is_statement", "kind", "node")

    def __init__(self, kind: str, node: Node, guarded: bool) -> None:
        self.kind = kind
        self.node = node
        self.is_statement = kind in ("step", "update", "action")
        # A handler around it would swallow the error that an undefined name raises.
        self.guarded = guarded


def parts_in(language: Language, root: Node, source: bytes, lines: range) -> Iterator[Part]:
    """The parts below `root` that lie wholly on `lines`, counted from 0. Some nest in others."""
    stack = [(root, False, False, 0)]
    while stack:
        node, guarded, in_loop, depth = stack.pop()
        if node.end_point[0] < lines.start or node.start_point[0] >= lines.stop:
            continue
        if node.type in _OPAQUE or depth > DEPTH_LIMIT:
            continue
        children = _code_in(node)
        # Only a statement logs: in `x = log(y)` the value is wanted.
        if node.type in _HOLD_STATEMENTS:
            children = [child for child in children if not is_logging(child, source)]
        guarded = guarded or _catches_everything(language, node, children, source)
        for kind, part in _parts_of(language, node, children, source):
            on_lines = part and part.start_point[0] in lines and part.end_point[0] in lines
            if part and on_lines and _can_go(part, source):
                yield Part("step" if kind == "update" and in_loop else kind, part, guarded)
        in_loop = in_loop or node.type.startswith(("for", "while", "do", "loop", "enhanced_for"))
        stack.extend((child, guarded, in_loop, depth + 1) for child in reversed(children))


def is_logging(node: Node, source: bytes) -> bool:
    """Whether a node is a statement that only logs or prints."""
    statement = node.type == "expression_statement"
    if statement and node.named_children:
        node = node.named_children[0]
    if node.type not in _CALLS and node.type != "macro_invocation":
        return False
    callee = _CALLEE.match(_head(node, source))
    return bool(
        callee
        and _LOGGING.search(callee[1])
        and not callee[1].lower().startswith(("math.", "np.", "numpy."))
    )


def is_off_limits(node: Node, source: bytes) -> bool:
    """Whether a node is an import, logging or a docstring."""
    if node.type == "expression_statement" and [n.type for n in node.children] == ["string"]:
        return True
    importing = node.type in _CALLS and re.match(r"require(_relative)?\b", _head(node, source))
    return node.type in _IMPORTS or bool(importing) or is_logging(node, source)


def _parts_of(
    language: Language, node: Node, children: list[Node], source: bytes
) -> Iterator[tuple[str, Node | None]]:
    kind = node.type
    field = node.child_by_field_name
    if kind in _CONDITIONALS and not _only_logs(node, source):
        yield "condition", _bare(field("condition"))
    if kind in _LOOPS:
        yield from _loop_parts(language, node, children)
    elif kind in _RETURNS and children and children[-1] != field("label"):
        yield "return", children[-1]
    elif kind in _ASSIGNMENTS and not _is_update(node):
        yield "value", _assigned(node, children)
    elif kind in _EXPRESSION_BODIES and children:
        body = field("body") or children[-1]
        is_value = body.type not in _BRANCHES | _RETURNS and "parameters" not in body.type
        if is_value and not is_logging(body, source):
            yield "result", body
    elif kind in _HOLD_STATEMENTS:
        yield from _statement_parts(language, node, children, source)


def _loop_parts(
    language: Language, node: Node, children: list[Node]
) -> Iterator[tuple[str, Node | None]]:
    field = node.child_by_field_name
    yield "step", field("update") or field("increment")
    yield "items", field("right") or field("value")
    if language.name == "kotlin" and len(children) > 2:
        yield "items", children[-2]
    if language.name == "go" and node.type == "for_statement" and len(children) == 2:
        yield "condition", None if children[0].type in _LOOPS else children[0]


def _statement_parts(
    language: Language, node: Node, statements: list[Node], source: bytes
) -> Iterator[tuple[str, Node | None]]:
    ends_in_value = node.type == "lambda_literal" or (
        language.name in ("rust", "ruby") and node.type in _BLOCKS and node.type != "do"
    )
    for statement in statements:
        kind = statement.type
        if _CEREMONY.match(_head(statement, source)):
            continue
        if _is_update(statement):
            yield "update", statement
        elif ends_in_value and statement == _code_in(node)[-1] and _is_value(kind):
            yield "result", statement
        elif kind in _CALLS:
            yield "action", statement


def _is_value(kind: str) -> bool:
    statement = kind.endswith(("_statement", "_item", "_declaration", "_parameters", "method"))
    return not (statement or kind in _BRANCHES or kind in _RETURNS or kind in _ASSIGNMENTS)


def _is_update(node: Node) -> bool:
    """Whether it changes a variable from its old value, as `i++` and `total += price` do."""
    if node.type in _ASSIGNMENTS or node.type == "unary_expression":
        operator = node.child_by_field_name("operator")
        return operator is not None and len(operator.type) > 1 and operator.type not in (":=", "!!")
    return node.type in _UPDATES


def _assigned(node: Node, children: list[Node]) -> Node | None:
    value = node.child_by_field_name("right") or node.child_by_field_name("value")
    if value is None and any(child.type == "=" for child in node.children):
        return children[-1]
    return value


def _bare(condition: Node | None) -> Node | None:
    """The condition without the parentheses that its statement demands."""
    if condition and condition.type in _PARENTHESES and (inside := _code_in(condition)):
        return inside[-1]
    return None if condition and condition.type == "empty_statement" else condition


def _only_logs(conditional: Node, source: bytes) -> bool:
    branch = conditional.child_by_field_name("consequence") or conditional.child_by_field_name(
        "body"
    )
    if branch is None or conditional.child_by_field_name("alternative"):
        return False
    statements = [branch]
    while len(statements) == 1 and statements[0].type in (
        *_BLOCKS,
        "statement_list",
        "compound_statement",
    ):
        statements = _code_in(statements[0])
    return bool(statements) and all(is_logging(statement, source) for statement in statements)


def _catches_everything(
    language: Language, node: Node, children: list[Node], source: bytes
) -> bool:
    if language.name == "ruby":
        return any(child.type == "rescue" for child in children)
    if node.type != "try_statement":
        return False
    if language.name == "python":
        broad = r"except\s*:|except[^:]*\b(?:Exception|BaseException|NameError)\b"
        return any(re.match(broad, _head(child, source)) for child in children)
    return language.name in ("javascript", "typescript", "tsx") and bool(
        node.child_by_field_name("handler")
    )


def _can_go(node: Node, source: bytes) -> bool:
    if node.has_error or node.end_byte - node.start_byte > _MOST_BYTES:
        return False
    text = parsing.text_of(node, source)
    # A heredoc's text follows its line, and a directive may pair with one outside the part.
    return not (
        _IMPORTING.search(text) or re.search(r"<<[-~]?['\"A-Z]|\n[ \t]*#(?:if|el|end)", text)
    )


def _code_in(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type not in _COMMENTS]


def _head(node: Node, source: bytes) -> str:
    end = min(node.end_byte, node.start_byte + _HEAD_BYTES)
    return source[node.start_byte : end].decode(errors="replace")
