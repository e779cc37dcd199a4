"""JavaScript and TypeScript: ES modules, CommonJS, workspaces and the aliases of tsconfig."""

import re
from collections.abc import Iterator
from os.path import dirname

from tree_sitter import Node

from learner.syntax.facts import (
    RUNS_AS_SCRIPT,
    Facts,
    Project,
    Symbol,
    below,
    json_in,
    nearest,
    nodes_at,
    symbol_at,
    upwards,
)
from learner.syntax.parsing import field_text, text_of

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_KINDS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "function_expression": "function",
    "arrow_function": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "class": "class",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "namespace",
}
_LOADED = re.compile(rb"""(?:require|import)\s*+\(\s*+["'`]([^"'`\n]++)""")
_ASSIGNED = re.compile(rb"(?:module\.)?exports(?:\.(\w++))?\s*+=(?!=)")
_DECLARED_AS_EXPORTS = re.compile(rb"\w++ (\w++) = (?:exports = )?module\.exports =")
_METHOD = re.compile(rb"(\w++)(?:\.prototype)?\.([a-zA-Z]\w*+) = (?:async )?function\b")
_ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|build|out|lib)(?:/(?:esm|cjs|es|types))?/")


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(entry=RUNS_AS_SCRIPT if source.startswith(b"#!") else "")
    for node in root.children:
        kind = node.type
        if kind in ("import_statement", "export_statement"):
            if origin := field_text(node, "source", source):
                facts.imports.append(origin[1:-1])
            elif kind == "export_statement":
                facts.symbols += _exported(node, source)
    if b"exports" in source:
        facts.symbols += _common_js(root, source)
    for keyword in (b"require(", b"import("):
        for node in nodes_at(root, source, keyword):
            if node.type in ("call_expression", "import_require_clause"):
                loaded = _LOADED.search(source, node.start_byte, node.end_byte)
                facts.imports += [loaded[1].decode(errors="replace")] if loaded else []
    return facts


def _exported(statement: Node, source: bytes) -> Iterator[Symbol]:
    for node in statement.named_children:
        if node.type == "ambient_declaration" and node.named_children:
            node = node.named_children[0]
        if node.type in _KINDS:
            yield symbol_at(node, field_text(node, "name", source) or "default", _KINDS[node.type])
        elif node.type == "identifier":
            yield symbol_at(node, text_of(node, source), "value")
        elif node.type in ("lexical_declaration", "variable_declaration", "export_clause"):
            for part in node.named_children:
                name = field_text(part, "alias", source) or field_text(part, "name", source)
                if name and name[0] not in "{[":
                    yield symbol_at(part, name, _kind_of(part.child_by_field_name("value")))


def _common_js(root: Node, source: bytes) -> list[Symbol]:
    """What is assigned to `exports`, and the functions that are hung on it."""
    exported: list[Symbol] = []
    methods = []
    for node in root.children:
        if name := _ASSIGNED.match(source, node.start_byte):
            exported += _assigned(node, (name[1] or b"").decode(), source)
        elif name := _DECLARED_AS_EXPORTS.match(source, node.start_byte):
            exported.append(symbol_at(node, name[1].decode(), "value"))
        elif name := _METHOD.match(source, node.start_byte):
            methods.append(symbol_at(node, f"{name[1].decode()}.{name[2].decode()}", "method"))
    owners = {symbol.name for symbol in exported}
    return exported + [method for method in methods if method.name.partition(".")[0] in owners]


def _assigned(statement: Node, name: str, source: bytes) -> Iterator[Symbol]:
    value: Node | None = statement.named_child(0) if statement.named_child_count else None
    while value and value.type == "assignment_expression":
        value = value.child_by_field_name("right")
    if value is None:
        return
    if name:
        yield symbol_at(statement, name, _kind_of(value))
    elif value.type == "object":
        for part in value.named_children:
            key = field_text(part, "key", source) or field_text(part, "name", source)
            if key or part.type == "shorthand_property_identifier":
                yield symbol_at(part, (key or text_of(part, source)).strip("\"'"), "value")
    elif value.type == "identifier":
        yield symbol_at(statement, text_of(value, source), "value")
    elif value.type in _KINDS:
        yield symbol_at(value, field_text(value, "name", source) or "default", _kind_of(value))


def _kind_of(value: Node | None) -> str:
    return _KINDS.get(value.type, "value") if value else "value"


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._packages = {f: json_in(text) for f, text in project.manifests("package.json")}
        self._workspaces: dict[str, list[str]] = {}
        for folder, package in self._packages.items():
            self._workspaces.setdefault(str(package.get("name")), []).append(folder)
        self._options = {
            folder: options
            for folder, text in project.manifests(
                "tsconfig.json", "jsconfig.json", "tsconfig.base.json", "tsconfig.app.json"
            )
            if isinstance(options := json_in(text).get("compilerOptions"), dict)
            if "paths" in options or "baseUrl" in options
        }

    def imports(self, path: str) -> Iterator[str | None]:
        folder = dirname(path)
        for written in self._project.facts[path].imports:
            if written.startswith("."):
                place = below(folder, written)
                yield self._file(place) or self._main(place)
            else:
                yield self._aliased(folder, written) or self._in_workspace(path, written)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for folder, package in self._packages.items():
            name = str(package.get("name") or folder or "here")
            commands = package.get("bin")
            for command, file in (
                commands if isinstance(commands, dict) else {name: commands}
            ).items():
                yield self._source_of(folder, file), f"the command {command}"
            yield self._main(folder), f"the package {name}"

    def _file(self, place: str) -> str | None:
        if place in self._project.facts:
            return place
        # TypeScript writes `./a.js` for the file `a.ts`.
        stems = (_ENDING.sub("", place), below(place, "index"))
        return self._project.first(stem + ending for stem in stems for ending in _ENDINGS)

    def _source_of(self, folder: str, written: object) -> str | None:
        if not isinstance(written, str):
            return None
        places = (written, _BUILT.sub("src/", written))
        return next(filter(None, (self._file(below(folder, place)) for place in places)), None)

    def _main(self, folder: str) -> str | None:
        if (package := self._packages.get(folder)) is None:
            return None
        exported = package.get("exports")
        while isinstance(exported, dict) and exported:
            exported = next(
                (exported[k] for k in (".", "import", "default") if k in exported), None
            )
        written = (exported, package.get("module"), package.get("main"), ".", "src", "src/main")
        return next(filter(None, (self._source_of(folder, place) for place in written)), None)

    def _aliased(self, folder: str, written: str) -> str | None:
        for above in upwards(folder) if self._options else ():
            options = self._options.get(above, {})
            base = below(above, str(options.get("baseUrl", ".")))
            places = [*_expanded(options.get("paths"), written)]
            for place in [*places, written] if "baseUrl" in options else places:
                if file := self._file(below(base, place)):
                    return file
        return None

    def _in_workspace(self, path: str, written: str) -> str | None:
        parts = written.split("/")
        length = 2 if written.startswith("@") else 1
        if not (folders := self._workspaces.get("/".join(parts[:length]))):
            return None
        folder, rest = nearest(folders, path), "/".join(parts[length:])
        inner = rest and (self._source_of(folder, rest) or self._source_of(folder, f"src/{rest}"))
        return inner or self._main(folder)


def _expanded(aliases: object, written: str) -> Iterator[str]:
    for pattern, targets in aliases.items() if isinstance(aliases, dict) else ():
        prefix, star, _ = pattern.partition("*")
        if isinstance(targets, list) and (
            written.startswith(prefix) if star else written == prefix
        ):
            yield from (str(target).replace("*", written[len(prefix) :], 1) for target in targets)
