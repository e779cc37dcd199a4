import re
from collections.abc import Iterator

from tree_sitter import Node

from learner.syntax.facts import (
    text_in,
)
from learner.syntax.language import Language, Slip, bare_type, when
from learner.syntax.parsing import field_text
from learner.syntax.runners.go import GO_TEST

MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.M)


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    name, receiver = field_text(node, "name", source), node.child_by_field_name("receiver")
    if receiver and receiver.named_children:
        return f"{bare_type(field_text(receiver.named_children[0], 'type', source))}.{name}"
    return name


def _loop_parts(loop: Node, children: list[Node]) -> Iterator[tuple[str, Node]]:
    is_while = loop.type == "for_statement" and len(children) == 2
    if is_while and not children[0].type.endswith("_clause"):
        yield "condition", children[0]


def _own_module(root: str, text: str) -> list[str]:
    return ["/".join(name.split("/")[:3]) for name in MODULE.findall(text_in(f"{root}/go.mod"))]


def _with_zero(source: bytes) -> Iterator[bytes]:
    if b"learnerZero(" not in source:
        yield source
        return
    source += b"\nfunc learnerZero[T any](T) (zero T) { return }\n"
    # This line gives one file generics, however old a version go.mod names.
    if b"//go:build" not in source:
        yield b"//go:build go1.21\n\n" + source
    yield source


def _switched(before: bytes, bodies: list[bytes], after: bytes, variable: str) -> bytes:
    branches = [b'if learnerWrong == "%d" %s' % each for each in enumerate(bodies[1:], 1)]
    head = re.sub(rb"(?m)^package \w+", rb'\g<0>; import learnerOS "os"', before, count=1)
    choice = b'\nvar learnerWrong = learnerOS.Getenv("%s")\n' % variable.encode()
    body = b"{ %s }" % b" else ".join([*branches, bodies[0]])
    return next(_with_zero(head + body + after + choice))


def _without_idle_imports(source: bytes, body: bytes) -> bytes:
    """Go does not build a file with an import that nothing uses."""
    code = re.sub(rb'(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|`[^`]*`', b"", source)

    def kept(line: re.Match[bytes]) -> bytes:
        path = re.sub(rb"[/.]v\d+$", b"", line[2])
        name = line[1] or re.split(rb"/|go-", path)[-1].removesuffix(b"-go")
        use = re.compile(rb"(?<![\w.])%s\." % re.escape(name))
        return b"" if use.search(body) and not use.search(code) else line[0]

    head, func, rest = source.partition(b"\nfunc ")
    spec = rb'(?m)^(?:import |\t)(?:(\w+) )?"([^"\n]+)"[^\n,]*\n'
    return re.sub(spec, kept, head) + func + rest


LANGUAGE = Language(
    name="go",
    title="Go",
    grammar="tree_sitter_go.language",
    sample="package a\nfunc f() {}\n",
    gaps=(rb"(?m)^func \([^()]*+\) \w++(\[[^()]{1,200}\])\(",),
    before_body=rb"""\nfunc [^\n/"'`]*(\{)(?=\r?\n)""",
    stub='panic("Write this function")',
    tidy=_without_idle_imports,
    nodes={
        "functions": "function_declaration method_declaration",
        "imports": "package_clause",
        "conditionals": "for_clause",
        "loops": "range_clause for_clause",
        "updates": "inc_statement dec_statement",
        "assignments": "assignment_statement short_var_declaration var_spec",
        "statements": "statement_list",
        "infix": "assignment_statement",
    },
    nesting=rb"func",
    name_of=_name_of,
    statement_hole="{}()",
    terminator="",
    loop_parts=_loop_parts,
    library=r'^(?:import )?(?:[\w.]+ )?"([\w-]+\.[a-z.]+(?:/[\w.-]+){1,2})[\w./-]*"$',
    own_prefixes=_own_module,
    reader="learner.syntax.imports.go",
    runners=(when("go test ./...", "go.mod"),),
    frameworks=(GO_TEST,),
    copy_env={"GOBIN": "{build}/go"},
    slips=(
        Slip(
            "swallowed",
            0.55,
            "if_statement",
            r"(err != nil \{\s*return (?:.*, )?)err(\s*\})$",
            r"\1nil\2",
        ),
        Slip("copy", 0.9, "call_expression", r"^(?:slices|maps|bytes)\.Clone\(([\w.]+)\)$", r"\1"),
        Slip(
            "copy",
            0.9,
            "call_expression",
            r"^append\(\[\]\w+(?:\(nil\)|\{\}), ([\w.]+)\.\.\.\)$",
            r"\1",
        ),
        Slip(
            "step", 0.8, "call_expression", r"^\w+\.(?:TrimSpace|To(?:Lower|Upper))\((.+)\)$", r"\1"
        ),
        Slip("argument", 0.8, "call_expression", r"^(\w+\.Split)N(\(.+), \d\)$", r"\1\2)"),
        Slip("operator", 0.6, "continue_statement", "^continue$", "break"),
    ),
    mistaken_for={
        "TrimPrefix": "TrimLeft",
        "TrimSuffix": "TrimRight",
        "LastIndex": "Index",
        "HasPrefix": "Contains",
        "HasSuffix": "Contains",
        "LastIndexByte": "IndexByte",
    },
    stand_ins={"statement": ("func() { if false { {} } }()",), "value": ("learnerZero({})",)},
    with_helpers=_with_zero,
    switched=_switched,
    tripwire='if true { panic("hole") }',
)
