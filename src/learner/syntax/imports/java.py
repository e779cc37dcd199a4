"""Java: imports name types, and a file also uses the types of its own package unannounced."""

from collections.abc import Iterator

from tree_sitter import Node

from learner.syntax.facts import (
    Facts,
    Project,
    nearest,
    symbol_at,
    words_in_code,
)
from learner.syntax.parsing import field_text, text_of

_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(words=words_in_code(source))
    for node in root.children:
        if node.type == "package_declaration":
            facts.package = _name_in(node, source)
        elif node.type == "import_declaration":
            facts.imports.append(_name_in(node, source))
        elif node.type in _KINDS:
            _read_type(node, source, facts)
    return facts


def _read_type(node: Node, source: bytes, facts: Facts) -> None:
    name = field_text(node, "name", source)
    facts.defines.append(name)
    is_public = "public" in _modifiers(node)
    if is_public:
        facts.symbols.append(symbol_at(node, name, _KINDS[node.type]))
    body = node.child_by_field_name("body")
    for member in body.named_children if body else ():
        if member.type != "method_declaration":
            continue
        method, modifiers = field_text(member, "name", source), _modifiers(member)
        if method == "main" and "static" in modifiers:
            facts.entry = "has a main method"
        in_interface = node.type == "interface_declaration" and "private" not in modifiers
        if is_public and (in_interface or "public" in modifiers):
            facts.symbols.append(symbol_at(member, f"{name}.{method}", "method"))


def _name_in(declaration: Node, source: bytes) -> str:
    names = (child for child in declaration.named_children if child.type.endswith("identifier"))
    return next((text_of(name, source) for name in names), "")


def _modifiers(node: Node) -> list[str]:
    first = node.child(0)
    return [child.type for child in first.children] if first and first.type == "modifiers" else []


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages: dict[str, dict[str, list[str]]] = {}
        for path, facts in project.facts.items():
            for name in facts.defines:
                self._packages.setdefault(facts.package, {}).setdefault(name, []).append(path)

    def imports(self, path: str) -> Iterator[str | None]:
        facts = self._project.facts[path]
        imported = {written.rpartition(".")[2] for written in facts.imports}
        words = set(facts.words.split()) - imported
        # A wildcard import is stored as the name of its package.
        for package in (facts.package, *facts.imports):
            if types := self._packages.get(package):
                yield from (nearest(types[word], path) for word in types.keys() & words)
        for written in facts.imports:
            yield self._type(path, written)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        return iter(())

    def _type(self, path: str, written: str) -> str | None:
        """The file of the outermost type in `a.b.Type`, `a.b.Type.Inner` or `a.b.Type.member`."""
        for _ in range(4):
            written, _, name = written.rpartition(".")
            if paths := self._packages.get(written, {}).get(name):
                return nearest(paths, path)
        return None
