"""Rust: `mod`, `use` trees and `crate::` paths, across the crates of a workspace."""

import re
from collections.abc import Iterator
from os.path import basename, dirname

from tree_sitter import Node

from learner.syntax.facts import (
    Facts,
    Project,
    Symbol,
    below,
    nearest,
    nodes_at,
    symbol_at,
    toml_in,
    upwards,
)
from learner.syntax.parsing import field_text, text_of

_KINDS = {
    "function_item": "function",
    "struct_item": "struct",
    "enum_item": "enum",
    "union_item": "union",
    "trait_item": "trait",
    "type_item": "type",
    "const_item": "constant",
    "static_item": "constant",
}
_PATH = re.compile(rb"crate(?:::\w++)++")
# Whatever the grammar sees inside a macro's braces is only tokens, and `mod` often stands there.
_MOD_IN_MACRO = re.compile(rb"^[ \t]*+(?:pub(?:\(\w+\))? )?mod (\w++);", re.M)
_OWNS_ITS_FOLDER = ("lib.rs", "main.rs", "mod.rs")
_HOLDS_CRATES = ("tests", "examples", "benches", "bin")
_LONGEST_PATH = 500


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(has_own_tests=b"#[test]" in source or b"::test]" in source)
    for node in root.children:
        kind = node.type
        if kind == "use_declaration":
            facts.imports += _used(node, source)
        elif kind == "mod_item" and node.child_by_field_name("body") is None:
            facts.imports.append(f"self::{field_text(node, 'name', source)}")
        elif kind == "macro_invocation":
            names = _MOD_IN_MACRO.findall(source, node.start_byte, node.end_byte)
            facts.imports += [f"self::{name.decode()}" for name in names]
        elif kind == "impl_item":
            facts.symbols += _methods(node, source)
        elif kind in _KINDS:
            name = field_text(node, "name", source)
            facts.symbols += [symbol_at(node, name, _KINDS[kind])] if _is_public(node) else []
            if name == "main" and kind == "function_item":
                facts.entry = "has fn main"
    for node in nodes_at(root, source, b"crate::"):
        if node.type == "scoped_identifier" and (path := _PATH.match(source, node.start_byte)):
            facts.imports.append(path[0].decode())
    return facts


def _is_public(item: Node) -> bool:
    first = item.child(0)
    return first is not None and first.type == "visibility_modifier" and first.child_count == 1


def _methods(block: Node, source: bytes) -> Iterator[Symbol]:
    owner = field_text(block, "type", source).partition("<")[0]
    body = block.child_by_field_name("body")
    for item in body.named_children if body else ():
        if item.type == "function_item" and _is_public(item):
            yield symbol_at(item, f"{owner}.{field_text(item, 'name', source)}", "method")


def _used(declaration: Node, source: bytes) -> Iterator[str]:
    """`a::b` and `a::c::d` for `use a::{b, c::d}`."""
    stack = [("", declaration.child_by_field_name("argument"))]
    while stack:
        prefix, node = stack.pop()
        if node is None or len(prefix) > _LONGEST_PATH:
            continue
        if node.type == "scoped_use_list":
            path = field_text(node, "path", source)
            stack.append((f"{prefix}{path}::", node.child_by_field_name("list")))
        elif node.type == "use_list":
            stack += [(prefix, child) for child in node.named_children]
        elif not node.type.endswith("comment"):
            yield prefix + text_of(node, source).partition(" ")[0]


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._libraries: dict[str, list[str]] = {}
        for folder, text in project.manifests("Cargo.toml"):
            library = project.first([below(folder, "src/lib.rs"), below(folder, "lib.rs")])
            name = toml_in(text, "lib").get("name") or toml_in(text, "package").get("name")
            if library and isinstance(name, str):
                self._libraries.setdefault(name.replace("-", "_"), []).append(library)

    def imports(self, path: str) -> Iterator[str | None]:
        for written in set(self._project.facts[path].imports):
            first, *rest = written.split("::")
            if first == "crate":
                yield self._descend(self._crate_root(path), rest)
            elif first == "super":
                yield self._descend(self._parent(path), rest)
            elif first == "self" or self._child(path, first):
                yield self._descend(path, [first, *rest])
            elif first in self._libraries:
                yield self._descend(nearest(self._libraries[first], path), rest)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for name, paths in self._libraries.items():
            yield from ((path, f"the crate {name}") for path in paths)

    def _descend(self, start: str | None, names: list[str]) -> str | None:
        """The deepest file on the way from a module along `names`."""
        for name in names:
            if start and name == "super":
                start = self._parent(start)
            elif start and name != "self":
                if not (child := self._child(start, name)):
                    break
                start = child
        return start

    def _child(self, module: str, name: str) -> str | None:
        folder = dirname(module)
        owns = basename(module) in _OWNS_ITS_FOLDER or basename(folder) in _HOLDS_CRATES
        stem = f"{folder if owns else module.removesuffix('.rs')}/{name}".lstrip("/")
        return self._project.first([f"{stem}.rs", f"{stem}/mod.rs"])

    def _parent(self, module: str) -> str | None:
        folder = dirname(dirname(module) if basename(module) == "mod.rs" else module)
        owners = (below(folder, name) for name in _OWNS_ITS_FOLDER)
        return self._project.first([f"{folder}.rs", *owners])

    def _crate_root(self, module: str) -> str | None:
        if basename(module) == "main.rs" or basename(dirname(module)) in _HOLDS_CRATES:
            return module
        folders = upwards(dirname(module))
        return self._project.first(below(f, n) for f in folders for n in ("lib.rs", "main.rs"))
