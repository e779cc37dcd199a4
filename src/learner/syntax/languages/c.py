import re

from tree_sitter import Node

from learner.syntax.facts import text_in
from learner.syntax.language import Language, bare_type, plain_name, when
from learner.syntax.parsing import field_text, text_of
from learner.syntax.runners import matches


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    """The name inside a declarator, such as `*Cart<T>::total(int) const`."""
    declarator = node.child_by_field_name("declarator")
    if declarator is None:
        return plain_name(node, parent, source)
    while declarator.type.endswith("declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    names = []
    while declarator.type == "qualified_identifier":
        names.append(bare_type(field_text(declarator, "scope", source)))
        declarator = declarator.child_by_field_name("name") or declarator.children[-1]
    last = text_of(declarator, source)
    names.append(last if last.startswith("operator") else last.partition("<")[0])
    return ".".join(filter(None, names))


def make(place: str, top: str) -> str | None:
    for name in matches(place, "GNUmakefile", "makefile", "Makefile"):
        if target := re.search(r"^(test|check) *:(?!=)", text_in(f"{place}/{name}"), re.MULTILINE):
            return f"make {target[1]}"
    return None


_CTEST = "cmake --build build && ctest --test-dir build --output-on-failure"
_OUTPUTS = (
    r'(?m)(?:^(?i:(?:build|obj|out|output|bin)_?(?:dir)?) *[:?]?= *|_OUTPUT_DIRECTORY\s+"?)'
    r"(?=/|\$(?:ENV)?[({]HOME)"
)

LANGUAGE = Language(
    name="c",
    title="C",
    grammar="tree_sitter_c.language",
    sample="int f(void) { return 1; }",
    stub="__builtin_trap(); /* Write this function */",
    nodes={
        "functions": "function_definition",
        "imports": "preproc_include",
        "opaque": "preproc_function_def",
        "assignments": "init_declarator",
    },
    nesting=rb"\n[^\s}]",
    name_of=_name_of,
    library=r"^# ?include ?<(\w+)/",
    standard="sys arpa net netinet linux",
    test_settings=r"(?:GNUm|[Mm])akefile|CMakeLists\.txt",
    runners=(when(_CTEST, "build/CTestTestfile.cmake"), make),
    copy_env=dict.fromkeys(("BUILD_DIR", "BUILDDIR", "OBJDIR", "MAKEOBJDIR", "KBUILD_OUTPUT"), ""),
    outputs=(r"(?:GNUm|[Mm])akefile|.*\.mk|CMakeLists\.txt", _OUTPUTS),
    stand_ins={
        "false": ("0 && ({})",),
        "true": ("1 || ({})",),
        "statement": ("(void) 0",),
        "value": ("0",),
    },
    tripwire="__builtin_trap();",
)
