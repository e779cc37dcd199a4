"""Java: a file depends on the types that it names, and on those in the methods that it calls.

Calls are matched by name and number of arguments, among the types that a file can get hold of.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import starmap
from typing import NamedTuple

from tree_sitter import Node

from learner.syntax.facts import Facts, Project, nearest, symbol_at
from learner.syntax.parsing import field_text, text_of

_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
_NOT_CODE = re.compile(
    r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    r'''|""".*?(?:"""|\Z)|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.){1,6}\'''',
    re.S,
)
_DOTTED = re.compile(r"\.[\w$]++|[\w$]++(?:\.[\w$]++)*+")
_LOOSE_DOT = re.compile(r"\.\s++")
_NAME_BYTES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_$." else 32 for b in range(256))
_TYPE = re.compile(r"(?<![\w.@])(?:[a-z]\w*+\.)*+[A-Z]\w*+")
_GENERIC = re.compile(r"<[\w\s.,?&\[\]<>]{0,300}>")
_PUNCTUATION = re.compile(r"([(){},])")
# Written backwards: the count, the bracket, and a name that does not follow a type, as a
# declaration's does.
_CALLED = re.compile(r"\d++\( ?\w++(?=\s*+(?:$|[^\w\s\]]|(?:wen|nruter|esle|worht|tressa)\b))")
_ANY = -1


class _Member(NamedTuple):
    """`arity` is a method's number of parameters. `held` are its result's type arguments too."""

    arity: int
    parameters: tuple[str, ...]
    result: tuple[str, ...]
    held: tuple[str, ...]


@dataclass(slots=True)
class _Names:
    """Nested types count as part of their file. `members` has written types and parameters."""

    static: list[str] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    parents: list[str] = field(default_factory=list)
    members: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    named: str = ""
    calls: str = ""


def read(root: Node, source: bytes) -> Facts:
    names = _Names()
    facts = Facts(detail=names)
    start = 0
    for node in root.children:
        if node.type == "package_declaration":
            facts.package, start = _name_in(node, source), node.end_byte
        elif node.type == "import_declaration":
            is_static = any(child.type == "static" for child in node.children)
            (names.static if is_static else facts.imports).append(_name_in(node, source))
            start = node.end_byte
        elif node.type in _KINDS:
            _read_public(node, source, facts)
            _read_members(node, source, names)
    code = _NOT_CODE.sub("0", source[start:].decode(errors="replace"))
    names.named = " ".join(_dotted_names(code))
    facts.words = names.named.replace(".", " ")
    # Calls are slow to read, and a test reaches their types through the files that it names.
    if not any(name.endswith(".Test") for name in facts.imports):
        names.calls = " ".join(_calls(_GENERIC.sub("", code)))
    return facts


def _dotted_names(code: str) -> set[str]:
    """`a`, `a.b` and `.b`. Most are repeats, and splitting drops those faster than a pattern."""
    runs = set(_LOOSE_DOT.sub(" .", code).encode().translate(_NAME_BYTES).split())
    return set(_DOTTED.findall(b" ".join(runs).decode()))


def _read_public(node: Node, source: bytes, facts: Facts) -> None:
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


def _read_members(outermost: Node, source: bytes, names: _Names) -> None:
    stack = [outermost]
    while stack:
        node = stack.pop()
        kind = node.type
        if kind in _KINDS:
            names.types.add(field_text(node, "name", source))
            for part in node.named_children:
                if part.type in ("superclass", "super_interfaces", "extends_interfaces"):
                    names.parents += _TYPE.findall(_GENERIC.sub("", text_of(part, source)))
                elif part.type.endswith("_body"):
                    stack += part.named_children
        elif kind == "enum_body_declarations":
            stack += node.named_children
        elif kind.endswith("_declaration") and "private" not in _modifiers(node):
            listed = field_text(node, "parameters", source)
            member = field_text(node, "type", source), listed
            for named in node.children_by_field_name("declarator") or [node]:
                key = field_text(named, "name", source) + "(" * bool(listed)
                names.members.setdefault(key, []).append(member)


@lru_cache(maxsize=4096)
def _member(written: str, parameters: str) -> _Member:
    listed = _GENERIC.sub("", parameters)
    count = listed.count(",") + bool(listed.strip("() ")) if "..." not in listed else _ANY
    types = (listed, written.partition("<")[0], written)
    return _Member(count, *(tuple(_TYPE.findall(text)) for text in types))


def _calls(code: str) -> set[str]:
    """`name(2` for each call with two arguments."""
    found: set[str] = set()
    names, counts, last = [""], [0], ""
    parts = _PUNCTUATION.split(code)
    for before, mark in zip(parts[::2], parts[1::2], strict=False):
        if mark == ",":
            counts[-1] += 1
        elif mark in "({":
            names.append(before[-80:] if mark == "(" else "")
            counts.append(0)
        elif len(names) > 1:
            name, commas = names.pop(), counts.pop()
            if name:
                found.add(f"{name}({commas + bool(commas or before.strip() or last != '(')}")
        last = mark
    called = (_CALLED.match(call[::-1]) for call in found)
    return {call[0][::-1].replace(" ", "") for call in called if call}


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
        self._type = cache(self._search)
        self._scope = cache(self._read_scope)
        for path, facts in project.facts.items():
            for name in facts.defines:
                self._packages.setdefault(facts.package, {}).setdefault(name, []).append(path)

    def imports(self, path: str) -> Iterator[str | None]:
        names: _Names = self._project.facts[path].detail
        written = names.named.split()
        named = {self._type(path, found[0]) for found in filter(None, map(_TYPE.match, written))}
        named |= {self._qualified(path, name) for name in names.static}
        yield from named
        calls: dict[str, set[int]] = {}
        for call in names.calls.split():
            name, _, count = call.partition("(")
            calls.setdefault(f"{name}(", set()).add(int(count))
        for parent in names.parents:
            calls.setdefault(f"{parent}(", set()).update(calls.get("super(", ()))
        fields = {part for name in written if "." in name for part in name.split(".")[1:]}
        family = self._with_ancestors(path)
        # An inherited field needs no dot before it.
        bare = {name.partition(".")[0] for name in written}
        for ancestor in family[1:]:
            fields |= self._project.facts[ancestor].detail.members.keys() & bare
        yield from self._in_signatures([*family, *filter(None, named - {*family})], calls, fields)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        return iter(())

    def _with_ancestors(self, file: str) -> list[str]:
        paths = [file]
        for path in paths:
            parents = {self._type(path, name) for name in self._project.facts[path].detail.parents}
            paths += filter(None, parents.difference(paths))
        return paths

    def _in_signatures(
        self, known: list[str], calls: dict[str, set[int]], fields: set[str]
    ) -> Iterator[str | None]:
        """The types that every possible meaning of a call has among its parameters or result."""
        meanings: dict[tuple[str, int], list[set[str | None]]] = {}
        seen, wanted = set(known), calls.keys() | fields
        for path in known:
            names: _Names = self._project.facts[path].detail
            further = list(names.parents)
            for key in names.members.keys() & wanted:
                for member in starmap(_member, names.members[key]):
                    counts = calls.get(key, {0})
                    for count in counts if member.arity == _ANY else counts & {member.arity}:
                        types = {self._type(path, t) for t in member.parameters + member.result}
                        meanings.setdefault((key, count), []).append(types)
                        further += member.held
            new = {self._type(path, name) for name in further} - seen
            known += filter(None, new)
            seen.update(filter(None, new))
        for choices in meanings.values():
            yield from set.intersection(*choices)

    def _read_scope(self, path: str) -> tuple[dict[str, str], list[dict[str, list[str]]]]:
        """A file's imports by their last names, and the packages that it sees whole."""
        facts = self._project.facts[path]
        imports = reversed(facts.imports + facts.detail.static)
        # A wildcard import is stored as the name of its package.
        packages = filter(None, map(self._packages.get, (facts.package, *facts.imports)))
        return {name.rpartition(".")[2]: name for name in imports if "." in name}, list(packages)

    def _search(self, path: str, written: str) -> str | None:
        """The file of a type as `path` writes it, by the compiler's order of scopes."""
        if "." in written:
            return self._qualified(path, written)
        if written in self._project.facts[path].detail.types:
            return path
        imports, packages = self._scope(path)
        if written in imports:
            return self._qualified(path, imports[written])
        for package in packages:
            if paths := package.get(written):
                return nearest(paths, path)
        return None

    def _qualified(self, path: str, written: str) -> str | None:
        """The file of the outermost type in `a.b.Type`, `a.b.Type.Inner` or `a.b.Type.member`."""
        for _ in range(4):
            written, _, name = written.rpartition(".")
            if written and (paths := self._packages.get(written, {}).get(name)):
                return nearest(paths, path)
        return None
