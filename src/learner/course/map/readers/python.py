"""Python: imports at any depth, top-level definitions, `__all__` and console scripts."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node

from learner.course.map.facts import (
    RUNS_AS_SCRIPT,
    Facts,
    Project,
    below,
    folder_of,
    name_of,
    nearest,
    nodes_at,
    symbol_at,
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
_SCRIPT = re.compile(r"""^[\s"']{0,80}+([\w.-]++)["']?\s*+=\s*+["']?([\w.]++):[\w.]+""", re.M)
_SCRIPT_TABLE = re.compile(r"""(?:scripts\]|_scripts["']?\s*+[=:]\s*+\[?)([^\[\]]*+)""")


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
        self._packages = {folder_of(p) for p in project.facts if name_of(p) == "__init__.py"}
        self._folders = {
            f for folder in set(map(folder_of, project.facts)) for f in upwards(folder)
        }
        self._bases: dict[tuple[str, str], str | None] = {}
        # The folders that an installed project puts on the path, by the names that they hold.
        self._roots: dict[str, set[str]] = {}
        for path in [*self._folders - {""}, *project.facts]:
            parent = folder_of(path)
            is_exposed = path in self._packages or name_of(parent) in ("src", "lib")
            if is_exposed and parent not in self._packages:
                self._roots.setdefault(name_of(path).removesuffix(".py"), set()).add(parent)

    def imports(self, path: str) -> Iterator[str | None]:
        folder = folder_of(path)
        for written in self._project.facts[path].imports:
            module, _, name = written.partition(":")
            yield self._module(folder, module, name)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for folder, text in self._project.manifests("pyproject.toml", "setup.cfg", "setup.py"):
            for table in _SCRIPT_TABLE.findall(text):
                for command, module in _SCRIPT.findall(table):
                    yield self._module(folder, module, ""), f"the command {command}"
        for path in self._project.facts:
            folder = folder_of(path)
            if name_of(path) == "__main__.py":
                yield path, "runs with python -m"
            elif name_of(path) == "__init__.py" and self._is_top_package(folder):
                yield path, f"the package {name_of(folder)}"

    def _is_top_package(self, folder: str) -> bool:
        return bool(folder) and self._packages.isdisjoint(upwards(folder_of(folder)))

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

    def _base(self, folder: str, top: str) -> str | None:
        """The folder from which a file in `folder` imports the top-level name `top`."""
        if (folder, top) not in self._bases:
            self._bases[folder, top] = self._search(folder, top)
        return self._bases[folder, top]

    def _search(self, folder: str, top: str) -> str | None:
        is_standard = top in sys.stdlib_module_names
        for base in upwards(folder):
            place = below(base, top)
            is_module = f"{place}.py" in self._project.facts or place in self._packages
            is_namespace = place in self._folders and not is_standard and top not in self._roots
            if base not in self._packages and (is_module or is_namespace):
                return base
        roots = None if is_standard else self._roots.get(top)
        return nearest(sorted(roots), folder) if roots else None
