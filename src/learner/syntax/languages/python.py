import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from learner.syntax.language import Edit, Language, Slip
from learner.syntax.parsing import bytes_of, text_of
from learner.syntax.runners.python import PYTEST, UNITTEST, whole_suite

_BROAD_HANDLER = re.compile(rb"except\s*:|except[^:]*\b(?:Exception|BaseException|NameError)\b")
_OPERATORS = {
    "/": "*",
    "//": "*",
    "%": "//",
    "**": "*",
    "|": "&",
    "&": "|",
    "*=": "+=",
    "/=": "*=",
    "is": "is not",
    "is not": "is",
    "in": "not in",
    "not in": "in",
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}
_LITERALS = ("integer", "float", "string", "true", "false", "none")


def _catches(node: Node, source: bytes) -> bool:
    handlers = node.named_children if node.type == "try_statement" else []
    return any(_BROAD_HANDLER.match(source, h.start_byte, h.end_byte) for h in handlers)


def _breaks(node: Node, source: bytes) -> Iterator[Edit]:
    """`_wrong_value` is a function that the course's kernel provides."""
    kind, start, end = node.type, node.start_byte, node.end_byte
    last = node.named_children[-1] if node.named_children else node
    gives_value = kind == "return_statement" or (kind == "assignment" and not node.start_point[1])
    if kind in _OPERATORS and not node.is_named and node.parent and "for" not in node.parent.type:
        yield "operator", start, end, _OPERATORS[kind].encode()
    elif kind in ("not_operator", "unary_operator"):
        yield "operator", start, end, bytes_of(last, source)
    elif kind == "identifier" and source[end : end + 1] == b"(":
        if opposite := _OPPOSITES.get(text_of(node, source)):
            yield "operator", start, end, opposite.encode()
    elif kind == "keyword_argument":
        yield "dropped", start, end, b"**{}"
    elif kind in ("raise_statement", "break_statement", "continue_statement") or (
        kind == "expression_statement" and last.type in ("call", "await")
    ):
        yield "dropped", start, end, b"pass"
    elif condition := node.child_by_field_name("condition"):
        negated = b"not (%s)" % bytes_of(condition, source)
        yield "negated", condition.start_byte, condition.end_byte, negated
    elif kind in _LITERALS[:-1]:
        yield "value", start, end, b" _wrong_value(%s)" % bytes_of(node, source)
    elif gives_value and last != node and last.type not in _LITERALS:
        yield "value", last.start_byte, end, b" _wrong_value((%s))" % bytes_of(last, source)


# A parameter whose default is None, and the lines that make it a new list or dict.
_FILLED_IN = (
    r"(?s)^([^)]*?\b(\w+)(?:: [^=]{1,60}= |=))None(.*?)\r?\n\s*if \2 is None:\s+\2 = (\[\]|\{\})"
)

LANGUAGE = Language(
    name="python",
    title="Python",
    grammar="tree_sitter_python.language",
    sample="def f(): pass",
    gaps=(
        rb"\b(?:class|def|type) \w++(\[(?:[^\[\]]++|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]){1,99}+\])",
    ),
    above_body=rb"(?:(?:async )?def |class |\) ->)[^\r\n#]*+",
    sought=(b"import",),
    stub='raise NotImplementedError("Write this function")',
    nodes={
        "functions": "function_definition",
        "scopes": "class_definition",
        "imports": "import_from_statement future_import_statement",
        "conditionals": "elif_clause",
        "updates": "augmented_assignment",
        "infix": "binary_operator boolean_operator comparison_operator augmented_assignment",
    },
    nesting=rb"def",
    terminator="",
    catches=_catches,
    breaks=_breaks,
    library=r"^(?:from (\w+)[\w.]* import\b|import (\w[\w., ]*)(?:#|;|$))",
    split_libraries=lambda written: re.findall(r"(?:^|,) *(\w+)", written),
    standard=" ".join(sys.stdlib_module_names),
    reader="learner.syntax.imports.python",
    test_files=r"^conftest\.py$",
    test_settings=r"conftest\.py|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini",
    runners=(whole_suite,),
    frameworks=(PYTEST, UNITTEST),
    copy_env={
        # `uv run` would install the copy into an environment that the real project uses.
        "UV_NO_SYNC": "1",
        **dict.fromkeys(("PYTHONPYCACHEPREFIX", "COVERAGE_FILE", "TOX_WORK_DIR"), ""),
    },
    slips=(
        Slip("await", 0.9, "expression_statement assignment", r"^(\w+ = )?await ", r"\1"),
        Slip("swallowed", 0.55, "except_clause", r"(:\s+)raise\b[^\n]*$", r"\1pass"),
        Slip("guard", 0.8, "except_clause", r"^except \(([\w.]+), [\w.]+\)", r"except \1"),
        Slip("default", 1, "function_definition", _FILLED_IN, r"\1\4\3"),
        Slip(
            "copy", 0.9, "call", r"^(?:list|dict|set|(?:copy\.)?(?:deep)?copy)\(([\w.]+)\)$", r"\1"
        ),
        Slip("copy", 0.9, "call", r"\.copy\(\)$", ""),
        Slip("copy", 0.9, "assignment return_statement", r"\[:\]$", ""),
        Slip("copy", 0.9, "call", r"^(copy\.)deep", r"\1"),
        Slip("falsy", 0.85, "comparison_operator", r"^([\w.]+) is None$", r"not \1"),
        Slip("falsy", 0.85, "comparison_operator", r"^([\w.]+) is not None$", r"\1"),
        Slip("step", 0.8, "call", r"\.(?:[lr]?strip|lower|casefold)\([^()]*\)$", ""),
        Slip("step", 0.7, "call", r"^(?:sorted|abs|reversed)\(([\w.]+)\)$", r"\1"),
        Slip("argument", 0.75, "argument_list", r",\s*(\w+)=(?:self\.)?_?\1(?=\s*[,)])", ""),
        Slip("argument", 0.8, "call", r"(\.r?split\([^(),]+), (?:maxsplit=)?1\)$", r"\1)"),
        Slip("operator", 0.6, "continue_statement", "continue", "break"),
    ),
    mistaken_for={
        "rpartition": "partition",
        "rsplit": "split",
        "rfind": "find",
        "rindex": "index",
        "any": "all",
        "all": "any",
        "min": "max",
        "max": "min",
        "fullmatch": "match",
        "removeprefix": "lstrip",
        "removesuffix": "rstrip",
        "search": "match",
        "ceil": "floor",
    },
    stand_ins={"false": ("False",), "true": ("True",), "statement": ("pass",), "value": ("None",)},
)
