"""Python: imports at any depth, top-level definitions, `__all__` and console scripts."""

import functools
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from os.path import basename, dirname

from tree_sitter import Node

from learner import paths
from learner.syntax.facts import (
    RUNS_AS_SCRIPT,
    Facts,
    Project,
    below,
    nearest,
    nodes_at,
    symbol_at,
    text_in,
    toml_in,
    upwards,
)
from learner.syntax.language import Edit, Language, matches
from learner.syntax.parsing import bytes_of, field_text, text_of

_KINDS = {"function_definition": "function", "class_definition": "class"}
_WRAPPERS = {
    *("decorated_definition", "if_statement", "elif_clause", "else_clause", "block"),
    *("try_statement", "except_clause"),
}
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__""")
_ASSIGNED = re.compile(rb"(\w++)\s*+(?::|\+?=(?!=))")
_SCRIPT = re.compile(r"""^[\s"']{0,80}+([\w.-]++)["']?\s*+=\s*+["']?([\w.]++):[\w.]+""", re.M)
_SCRIPT_LIST = re.compile(r"""_scripts["']?\s*+[=:]\s*+\[?([^\[\]]*+)""")
_SCRIPT_TABLES = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))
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


def read(root: Node, source: bytes) -> Facts:
    facts = Facts()
    for node in nodes_at(root, source, b"import"):
        if node.type in ("import_statement", "import_from_statement"):
            facts.imports += _imported(node, source)
    listed = []
    stack = root.children[::-1]
    while stack:
        node = stack.pop()
        kind = node.type
        if kind in _KINDS:
            facts.symbols.append(symbol_at(node, field_text(node, "name", source), _KINDS[kind]))
        elif kind == "if_statement" and _MAIN_GUARD.search(field_text(node, "condition", source)):
            facts.entry = RUNS_AS_SCRIPT
        elif kind in _WRAPPERS:
            stack += node.children[::-1]
        elif kind == "expression_statement" and (name := _ASSIGNED.match(source, node.start_byte)):
            if name[1] == b"__all__":
                listed += re.findall(r"""["'](\w+)["']""", text_of(node, source))
            elif name[1].isupper():
                facts.symbols.append(symbol_at(node, name[1].decode(), "constant"))
    public = set(listed) or {s.name for s in facts.symbols if not s.name.startswith("_")}
    facts.symbols = [symbol for symbol in facts.symbols if symbol.name in public]
    return facts


def _imported(statement: Node, source: bytes) -> list[str]:
    """`a.b` for `import a.b`, and `a.b:c` for `from a.b import c`, where `c` may be a module."""
    names = [text_of(n, source).split()[0] for n in statement.children_by_field_name("name")]
    module = field_text(statement, "module_name", source)
    return [f"{module}:{name}" for name in names or ["*"]] if module else names


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = {dirname(p) for p in project.facts if basename(p) == "__init__.py"}
        self._folders = {f for folder in set(map(dirname, project.facts)) for f in upwards(folder)}
        self._base = functools.cache(self._search)
        # The folders that an installed project puts on the path, by the names that they hold.
        self._roots: dict[str, set[str]] = {}
        for path in [*self._folders - {""}, *project.facts]:
            parent = dirname(path)
            is_exposed = path in self._packages or basename(parent) in ("src", "lib")
            if is_exposed and parent not in self._packages:
                self._roots.setdefault(basename(path).removesuffix(".py"), set()).add(parent)

    def imports(self, path: str) -> Iterator[str | None]:
        folder = dirname(path)
        for written in self._project.facts[path].imports:
            module, _, name = written.partition(":")
            yield self._module(folder, module, name)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for folder, text in self._project.manifests("pyproject.toml"):
            for command, to in (i for keys in _SCRIPT_TABLES for i in toml_in(text, *keys).items()):
                yield self._module(folder, str(to).partition(":")[0], ""), f"the command {command}"
        for folder, text in self._project.manifests("setup.cfg", "setup.py"):
            for command, module in _SCRIPT.findall("\n".join(_SCRIPT_LIST.findall(text))):
                yield self._module(folder, module, ""), f"the command {command}"
        for path in self._project.facts:
            folder = dirname(path)
            if basename(path) == "__main__.py":
                yield path, "runs with python -m"
            elif basename(path) == "__init__.py" and self._is_top_package(folder):
                yield path, f"the package {basename(folder)}"

    def _is_top_package(self, folder: str) -> bool:
        return bool(folder) and self._packages.isdisjoint(upwards(dirname(folder)))

    def _module(self, folder: str, module: str, name: str) -> str | None:
        dotted = module.lstrip(".")
        if dots := len(module) - len(dotted):
            base: str | None = below(folder, "../" * (dots - 1) + ".")
        else:
            base = self._base(folder, dotted.partition(".")[0])
        if base is None:
            return None
        stem = f"{base}/{dotted.replace('.', '/')}".strip("/")
        for place in (f"{stem}/{name}".lstrip("/"), stem) if name else (stem,):
            for path in (f"{place}/__init__.py".lstrip("/"), f"{place}.py"):
                if path in self._project.facts:
                    return path
        return None

    def _search(self, folder: str, top: str) -> str | None:
        """The folder from which a file in `folder` imports the top-level name `top`."""
        is_standard = top in sys.stdlib_module_names
        for base in upwards(folder):
            place = below(base, top)
            is_module = f"{place}.py" in self._project.facts or place in self._packages
            is_namespace = place in self._folders and not is_standard and top not in self._roots
            if base not in self._packages and (is_module or is_namespace):
                return base
        roots = None if is_standard else self._roots.get(top)
        return nearest(sorted(roots), folder) if roots else None


def _python_for(place: str, top: str) -> str:
    """The interpreter of the nearest virtual environment up to `top`, else the one in use."""
    while paths.is_within(place, top):
        for name in (".venv", "venv", "env"):
            if os.path.exists(f"{place}/{name}/bin/python"):
                return f"{place}/{name}/bin/python"
        if place == top:
            break
        place = os.path.dirname(place)
    beside_pytest = os.path.dirname(os.path.realpath(shutil.which("pytest") or "/"))
    return shutil.which("python3", path=beside_pytest) or "python3"


def _pytest_or_unittest(place: str, top: str) -> str | None:
    projects = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
    if place != top and not matches(place, *projects):
        return None
    folders = ("tests/", "test/", "", "tests/*/", "test/*/", "*/", "*/tests/", "src/*/tests/")
    tests = matches(place, *(f + name for f in folders for name in ("test*.py", "*_test.py")))
    if not tests:
        return None
    python = _python_for(place, top)
    has_pytest = shutil.which("pytest", path=os.path.dirname(python) or None)
    if has_pytest or "unittest" not in text_in(f"{place}/{tests[-1]}"):
        return f"{shlex.quote(python)} -m pytest -q -p no:cacheprovider"
    start = os.path.dirname(tests[0])
    in_package = not start or os.path.exists(f"{place}/{start}/__init__.py")
    where = "" if in_package else f" -s {shlex.quote(start)}"
    return f"{shlex.quote(python)} -m unittest discover{where}"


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


LANGUAGE = Language(
    name="python",
    title="Python",
    grammar="tree_sitter_python.language",
    sample="def f(): pass",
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
    reader=(read, Resolver),
    test_files=r"^conftest\.py$",
    test_settings=r"conftest\.py|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini",
    runners=(_pytest_or_unittest,),
)
