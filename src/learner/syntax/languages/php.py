"""PHP: `use` names a type, and a file also uses the types of its own namespace unannounced."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from learner.syntax.facts import RUNS_AS_SCRIPT, Facts, Project, nearest, symbol_at, words_in_code
from learner.syntax.language import Language, when
from learner.syntax.parsing import field_text, text_of, walk

_KINDS = {
    "function_definition": "function",
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_HOLDERS = ("program", "namespace_definition", "compound_statement")
_CATCHES_ERRORS = re.compile(r"\b(?:Throwable|Error)\b")


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(words=words_in_code(source), entry=RUNS_AS_SCRIPT if source[:2] == b"#!" else "")
    for node in walk(root, lambda node: node.type in _HOLDERS):
        if node.type == "namespace_definition":
            facts.package = field_text(node, "name", source)
        elif node.type == "namespace_use_declaration":
            facts.imports += _used(text_of(node, source))
        elif node.type in _KINDS:
            name = field_text(node, "name", source)
            facts.defines.append(name)
            facts.symbols.append(symbol_at(node, name, _KINDS[node.type]))
            body = node.child_by_field_name("body")
            for member in body.named_children if body else ():
                if member.type == "method_declaration" and _is_public(member, source):
                    method = field_text(member, "name", source)
                    facts.symbols.append(symbol_at(member, f"{name}.{method}", "method"))
    return facts


def _used(declaration: str) -> list[str]:
    r"""`A\B` and `A\C` for `use A\{B, C as D};`."""
    prefix, _, group = declaration.removeprefix("use").rpartition("{")
    name = r"\s*(?:(?:function|const)\s+)?\\?([\w\\]*)"
    start = "".join(re.findall(f"^{name}", prefix))
    return [start + each for each in re.findall(f"(?:^|,){name}", group) if each]


def _is_public(method: Node, source: bytes) -> bool:
    modifiers = (child for child in method.children if child.type == "visibility_modifier")
    return all(text_of(modifier, source).lower() == "public" for modifier in modifiers)


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[str, list[str]] = {}
        for path, facts in project.facts.items():
            for name in facts.defines:
                self._files.setdefault(f"{facts.package}\\{name}".lstrip("\\"), []).append(path)

    def imports(self, path: str) -> Iterator[str]:
        facts = self._project.facts[path]
        imported = {written.rpartition("\\")[2] for written in facts.imports}
        words = set(facts.words.split()) - imported
        for name in (*facts.imports, *(f"{facts.package}\\{w}".lstrip("\\") for w in words)):
            if name in self._files:
                yield nearest(self._files[name], path)

    def entry_points(self) -> Iterator[tuple[str, str]]:
        for path in self._project.facts:
            if f"/{path}".endswith("/public/index.php"):
                yield path, "the front controller"


def _catches(node: Node, source: bytes) -> bool:
    handlers = node.named_children if node.type == "try_statement" else []
    return any(_CATCHES_ERRORS.search(field_text(each, "type", source)) for each in handlers)


LANGUAGE = Language(
    name="php",
    title="PHP",
    grammar="tree_sitter_php.language_php",
    sample="<?php function f() { return 1; }",
    stub='throw new \\LogicException("Write this function");',
    nodes={
        "functions": "function_definition method_declaration",
        "scopes": "class_declaration trait_declaration enum_declaration",
        "imports": "namespace_use_declaration require_expression require_once_expression "
        "include_expression include_once_expression",
        "opaque": "encapsed_string heredoc nowdoc shell_command_expression text_interpolation",
        "conditionals": "else_if_clause",
        "updates": "augmented_assignment_expression",
        "calls": "function_call_expression member_call_expression scoped_call_expression "
        "nullsafe_member_call_expression",
        "prints": "echo_statement print_intrinsic",
        "expression_bodies": "arrow_function",
        "blocks": "compound_statement colon_block",
        "infix": "augmented_assignment_expression",
    },
    nesting=rb"function",
    loggers="echo error_log var_dump print_r",
    loop_parts=lambda loop, parts: [("items", parts[0])] if loop.type[:7] == "foreach" else [],
    catches=_catches,
    library=r"^use (?:function |const )?\\?(\w+)\\",
    own_prefixes=lambda root, text: re.findall(r"^namespace (\w+)", text, re.MULTILINE)[:1],
    reader=__name__,
    test_settings=r"phpunit(?:\.dist)?\.xml(?:\.dist)?|composer\.json",
    runners=(
        when("vendor/bin/pest", "vendor/bin/pest"),
        when("vendor/bin/phpunit", "vendor/bin/phpunit"),
        when("phpunit", "phpunit.xml*", "phpunit.dist.xml"),
    ),
    stand_ins={"statement": ("null",), "value": ("null",)},
)
