"""What a language's module tells Learner. Only the fields without a default are required."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from learner.syntax.parsing import Grammar, field_text
from learner.syntax.runners import Framework, matches

# Given a folder and the project's top, the command that runs that folder's tests, if it has any.
Runner = Callable[[str, str], str | None]
# The kind of a change, the start and end of the bytes that go, and what replaces them.
Edit = tuple[str, int, int, bytes]

# Each role that a node can play, with the node types that play it in several grammars.
ROLES = {
    "functions": "",
    "scopes": "",  # lend their name to the functions inside
    "comments": "comment line_comment block_comment",
    "imports": "import_statement import_declaration import",
    # Nothing inside these is cut: a comment there would be text, or the code is not the logic.
    "opaque": "ERROR string string_literal raw_string_literal regex decorator annotation "
    "attribute_list assert_statement preproc_def parameters formal_parameters parameter_list",
    "ifs": "if_statement if_expression if",
    "conditionals": "while_statement do_statement for_statement while",
    "loops": "for_statement foreach_statement",
    "returns": "return_statement return_expression return yield yield_statement",
    "updates": "update_expression",
    "assignments": "assignment assignment_expression variable_declarator property_declaration",
    "calls": "call call_expression await await_expression try_expression",
    "prints": "",  # may log, without being a call
    "expression_bodies": "",  # functions and arms whose body may be one expression
    "blocks": "block",
    "value_blocks": "",  # blocks whose last expression is their value
    "statements": "expression_statement",  # hold statements, without being a block
    "branches": "throw_expression",  # choose or jump, and so are no value to cut
    "parentheses": "parenthesized_expression",
    "infix": "binary_expression range_expression assignment assignment_expression",
    "arguments": "argument_list arguments",
}
# Wrong answers that compile, with `{}` for the right one, which keeps its names in use. Each is
# tried until one builds. A value needs a language's own, or its `tripwire`.
STAND_INS: dict[str, tuple[str, ...]] = {
    "false": ("false && ({})",),
    "true": ("true || ({})",),
    "statement": ("if (false) {}",),
    "value": (),
}


class Slip(NamedTuple):
    """A mistake that people make in a language: in these node types, the pattern is replaced."""

    kind: str  # a key of the drill's KINDS
    odds: float  # how likely it is as a real bug, from 0 to 1
    nodes: str
    pattern: str
    replacement: str  # if nothing is left of the node, its lines go too


def plain_name(node: Node, parent: Node, source: bytes) -> str:
    return field_text(node, "name", source).replace("::", ".")


def own_package(root: str, text: str) -> list[str]:
    return re.findall(r"^(?:package|namespace) (\w+\.\w+|[A-Z]\w*)", text, re.MULTILINE)[:1]


@dataclass(frozen=True, eq=False, repr=False)
class Language(Grammar):
    """A grammar, and all else that Learner knows of its language."""

    name: str  # what its files are counted under, in a map and a course
    sample: str  # defines a function `f`, for `doctor --libraries`
    nodes: Mapping[str, str]  # this grammar's own node types, for each of the ROLES

    nesting: bytes = b""  # a pattern that a body must match to hold another function
    name_of: Callable[[Node, Node, bytes], str] = plain_name  # given a node and its parent

    statement_hole: str = "{}"  # "{}()" where a bare name is no statement
    terminator: str = ";"
    loggers: str = ""  # what logs or prints, beyond the likes of `log` and `print`
    # A loop's parts where the grammar names no field for them, given its children.
    loop_parts: Callable[[Node, list[Node]], Iterable[tuple[str, Node]]] = lambda *_: ()
    # Whether a node would swallow the error that an undefined name raises inside it.
    catches: Callable[[Node, bytes], bool] = lambda *_: False
    stand_ins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # over STAND_INS
    with_helpers: Callable[[bytes], Iterable[bytes]] = lambda source: [source]  # that they call
    tripwire: str = ""  # a statement that compiles anywhere, and fails a test that reaches it
    # Given what is before a function's body, several bodies, what is after it and a variable's
    # name: a file that runs the body whose number is in that environment variable, else the first.
    switched: Callable[[bytes, list[bytes], bytes, str], bytes] | None = None

    stub: str = ""  # a statement that builds and fails, to stand for a body that is to be written
    # Given a file and the body that was taken out of it, the file without what only that needed.
    tidy: Callable[[bytes, bytes], bytes] = lambda source, body: source

    boundaries: Mapping[str, str] = field(default_factory=dict)  # range operators, off by one
    slips: tuple[Slip, ...] = ()
    mistaken_for: Mapping[str, str] = field(default_factory=dict)  # functions of the same type
    breaks: Callable[[Node, bytes], Iterable[Edit]] = lambda *_: ()  # for proving a course

    library: str = ""  # a pattern for a line that imports; its last group is the library
    split_libraries: Callable[[str], list[str]] = lambda written: [written]
    standard: str = ""  # the libraries that come with the language
    own_prefixes: Callable[[str, str], list[str]] = own_package  # given the top and a file's text
    # For the import graph: the module with its `read` and `Resolver`, as in `facts.Reader`.
    reader: str = ""

    test_files: str = "(?!)"  # a pattern for names with test, spec or IT in them, beyond the usual
    test_settings: str = "(?!)"  # a pattern for the files that decide which tests run
    inline_tests: bytes = b""  # a pattern for where the tests in a source file begin
    runners: tuple[Runner, ...] = ()
    frameworks: tuple[Framework, ...] = ()  # without one, the whole suite is run each time

    # What keeps a build in a copy apart. `{build}` is a folder of the copy's own, a value that
    # starts with a space is added to the person's, and an empty one removes the variable.
    copy_env: Mapping[str, str] = field(default_factory=dict)
    # Patterns for the name of a build's settings, and for the text before a fixed output folder.
    outputs: tuple[str, str] | None = None
    user_settings: tuple[str, ...] = ()  # globs outside the project, which may name one too
    # Given the project's top, a command and that folder, puts built dependencies into the folder.
    seed: Callable[[str, str, str], None] = lambda *_: None

    def plays(self, node: Node, roles: str) -> bool:
        """Whether a node plays one of these roles, which have spaces between them."""
        return node.type in types_of(self, roles)


@cache
def types_of(language: Language, roles: str) -> frozenset[str]:
    listed = (f"{ROLES[role]} {language.nodes.get(role, '')}" for role in roles.split())
    return frozenset(" ".join(listed).split())


def bare_type(text: str) -> str:
    """`Cart` for `&'a mut shop::Cart<T>` and for `*Cart[T]`."""
    words = (text.partition("<")[0].partition("[")[0] or text).split()
    return words[-1].rpartition("::")[2].lstrip("*&") if words else ""


def when(command: str, *patterns: str) -> Runner:
    return lambda place, top: command if matches(place, *patterns) else None
