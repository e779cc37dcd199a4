"""Python: imports at any depth, top-level definitions, `__all__` and console scripts."""

import functools
import re
import sys
from collections.abc import Iterator
from os.path import basename, dirname

from tree_sitter import Node

from learner.syntax.facts import (
    RUNS_AS_SCRIPT,
    STARTS_THE_APP,
    Facts,
    Project,
    below,
    nearest,
    nodes_at,
    symbol_at,
    toml_in,
    upwards,
)
from learner.syntax.parsing import field_text, text_of

_KINDS = {"function_definition": "function", "class_definition": "class"}
_WRAPPERS = {
    *("decorated_definition", "if_statement", "elif_clause", "else_clause", "block"),
    *("try_statement", "except_clause"),
}
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__""")
_ASSIGNED = re.compile(rb"(\w++)\s*+(?::|\+?=(?!=))")
_APP = re.compile(
    rb"def create_app\(|\w++(?:: \w++)? = (?:\w++\.)?"
    rb"(?:FastAPI|Flask|Starlette|Litestar|Sanic|Quart|Bottle|Typer|get_[aw]sgi_application)\("
)
_SCRIPT = re.compile(r"""^[\s"']{0,80}+([\w.-]++)["']?\s*+=\s*+["']?([\w.]++):[\w.]+""", re.M)
_SCRIPT_LIST = re.compile(r"""_scripts["']?\s*+[=:]\s*+\[?([^\[\]]*+)""")
_SCRIPT_TABLES = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))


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
        if _APP.match(source, node.start_byte):
            facts.entry = STARTS_THE_APP
        if kind in _KINDS:
            facts.symbols.append(symbol_at(node, field_text(node, "name", source), _KINDS[kind]))
        elif kind == "if_statement" and _MAIN_GUARD.search(field_text(node, "condition", source)):
            facts.entry = facts.entry or RUNS_AS_SCRIPT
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
