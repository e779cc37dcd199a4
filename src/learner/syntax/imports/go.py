"""Go: an import names a folder, so a file depends on those files whose names it uses.

In `x.Name`, the type of `x` is not worked out. Instead the types that a file can get hold of are
gathered, from those that it names through the results and fields that it uses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from os.path import basename, dirname

from tree_sitter import Node

from learner.syntax.facts import Facts, Project, Symbol, below, nearest, symbol_at, upwards
from learner.syntax.languages.go import LANGUAGE, MODULE
from learner.syntax.parsing import field_text, text_of

_KINDS = {"type_declaration": "type", "const_declaration": "constant", "var_declaration": "value"}
_NOT_CODE = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]++|\\.)*+"?|`[^`]*+`?|'(?:[^'\\\n]|\\.){1,10}'""",
    re.S,
)
# `a`, `a.b`, `.b` and `a:`: a name, a member of a name, any other member, and a key. A member ends
# in `()` if it is called with no argument, and in `(` if with some.
_MEMBER = r"\s*+\w++(?:\(\)?|)"
_USE = re.compile(rf"[\w.](?:(?<=\w)\w*+(?:\.{_MEMBER}|:(?!=)|)|\.\.|{_MEMBER})")
_NAME = re.compile(r"\w++(?:\.\w++)?")
# Go writes `a *b` and `a []b` only to declare `a`. A search is quick if it knows the first letters.
_DECLARED = re.compile(
    r"(?:\(\s*+|,\s*+|var(?<!\wvar) |const(?<!\wconst) )"
    r"(\w++(?:, \w++){0,20}) (?:[\w\[(]|\*\S|\.\.\.|<-chan|= )"
)
_ASSIGNED = re.compile(r"=: ?(\w++(?: ?,\w++){0,20})")
_CONSTRAINT = re.compile(r"^//go:build (.*)", re.M)
_USUAL_TAG = re.compile(r"linux|unix|amd64|cgo|gc|go1\.\d+")
_LONGEST_VALUE = 200

# A package's folder and a name in it.
_Name = tuple[str, str]


@dataclass(slots=True)
class _Names:
    """`leads` has, for each name declared here, the names in its type or its result.

    `members` has the same for the fields and methods of each type, under each way to use them.
    """

    aliases: dict[str, str] = field(default_factory=dict)
    is_usual: bool = True
    used: str = ""
    functions: set[str] = field(default_factory=set)
    leads: dict[str, list[str]] = field(default_factory=dict)
    members: list[tuple[str, str, list[str]]] = field(default_factory=list)


def read(root: Node, source: bytes) -> Facts:
    names = _Names()
    facts = Facts(detail=names)
    declared: list[Symbol] = []
    used: set[str] = set()
    for node in root.named_children:
        kind = node.type
        if kind == "package_clause":
            facts.package = text_of(node, source).split()[-1]
            names.is_usual = _is_usual(source[: node.start_byte].decode(errors="replace"))
        elif kind == "import_declaration":
            for spec in _specs(node):
                facts.imports.append(field_text(spec, "path", source)[1:-1])
                names.aliases[facts.imports[-1]] = field_text(spec, "name", source)
        elif kind in ("function_declaration", "method_declaration"):
            declared.append(_read_function(node, source, names, used))
        elif kind in _KINDS:
            for spec in _specs(node):
                for name in filter(lambda n: n.is_named, spec.children_by_field_name("name")):
                    declared.append(symbol_at(name, text_of(name, source), _KINDS[kind]))
                    _read_spec(spec, declared[-1].name, source, names, used)
        elif kind != "comment":
            used |= _uses(text_of(node, source))
    # A member may stand on the line after its dot.
    names.used = "".join("|".join(used).split())
    facts.symbols = [s for s in declared if all(p[:1].isupper() for p in s.name.split("."))]
    if facts.package == "main" and "main" in names.leads:
        facts.entry = "has func main"
    for unusable in ("_", "init", "main"):
        names.leads.pop(unusable, None)
    return facts


def _is_usual(head: str) -> bool:
    """Whether a plain build for Linux takes the file. Brackets are rare, and are passed over."""
    if not (constraint := _CONSTRAINT.search(head)):
        return True
    choices = (re.findall(r"(!?)\(*([\w.]+)", choice) for choice in constraint[1].split("||"))
    return any(
        all(bool(_USUAL_TAG.fullmatch(tag)) != bool(denied) for denied, tag in choice)
        for choice in choices
    )


def _read_function(node: Node, source: bytes, names: _Names, used: set[str]) -> Symbol:
    full = LANGUAGE.name_of(node, node, source)
    owner, _, name = full.rpartition(".")
    results = _NAME.findall(field_text(node, "result", source))
    if owner:
        names.members += [(owner, name + ending, results) for ending in _endings(node, source)]
    else:
        names.leads[name] = results
        names.functions.add(name)
    parameters = node.child_by_field_name("parameters") or node
    code = source[parameters.start_byte : node.end_byte].decode(errors="replace")
    head = field_text(node, "receiver", source) + field_text(node, "type_parameters", source)
    used |= _uses(head + code)
    return symbol_at(node, full, "method" if owner else "function")


def _read_spec(spec: Node, name: str, source: bytes, names: _Names, used: set[str]) -> None:
    written = spec.child_by_field_name("type")
    if written is None or written.type not in ("struct_type", "interface_type"):
        # A constant without a type has that of the one above it, which is in this file too.
        value = field_text(spec, "value", source)[:_LONGEST_VALUE].partition("{")[0]
        names.leads[name] = _NAME.findall(text_of(written, source) if written else value)
        used |= _uses(text_of(spec, source))
        return
    embedded = names.leads[name] = []
    is_struct = written.type == "struct_type" and written.named_child_count
    used |= _uses(field_text(spec, "type_parameters", source) + field_text(spec, "value", source))
    for member in (written.named_children[-1] if is_struct else written).named_children:
        if member.type == "comment":
            continue
        own = [text_of(n, source) for n in member.children_by_field_name("name") if n.is_named]
        result = field_text(member, "type", source) or field_text(member, "result", source)
        if not own:
            result = result or text_of(member, source)
            embedded += _NAME.findall(result)
            own = [inner.rpartition(".")[2] for inner in _NAME.findall(result)[:1]]
        ways = (each + ending for each in own for ending in _endings(member, source))
        leads = _NAME.findall(result)
        names.members += [(name, way, leads) for way in ways]
        used |= _uses(f"{field_text(member, 'parameters', source)} {result}")


def _endings(member: Node, source: bytes) -> tuple[str, ...]:
    """`x.String()` cannot be a call of a `String` that takes arguments."""
    parameters = field_text(member, "parameters", source)
    if not parameters or ("..." in parameters and "," not in parameters):
        return "", "()", "("
    return "", "()" if parameters == "()" else "("


def _uses(text: str) -> set[str]:
    """What one declaration uses, without the names that it declares for itself."""
    code = _NOT_CODE.sub('""', text)
    # Read backwards, `a, b :=` begins with what is rare, and is quick to find.
    assigned = " ".join(_ASSIGNED.findall(code[::-1]))[::-1] if ":=" in code else ""
    own = set(" ".join([assigned, *_DECLARED.findall(code)]).replace(",", " ").split())
    found = set(_USE.findall(code)) - own
    if not own:
        return found
    # A parameter often takes the name of its type's package, as in `log *log.Logger`.
    return {f"?{use}" if "." in use and use.partition(".")[0] in own else use for use in found}


def _specs(declaration: Node) -> Iterator[Node]:
    for child in declaration.named_children:
        group = child.named_children if child.type.endswith("_list") else [child]
        yield from (spec for spec in group if spec.type != "comment")


class Resolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._modules: dict[str, list[str]] = {}
        for folder, text in project.manifests("go.mod"):
            if module := MODULE.search(text):
                self._modules.setdefault(module[1], []).append(folder)
        self._name = cache(self._find_name)
        self._chief: dict[str, str] = {}
        # Build tags let several files of a package declare one name.
        self._declared: dict[_Name, list[tuple[str, list[str]]]] = {}
        self._members: dict[_Name, dict[str, list[tuple[str, list[str]]]]] = {}
        self._scopes: dict[str, dict[str, str]] = {}
        for path, facts in project.facts.items():
            if path.endswith("_test.go"):
                continue
            folder = dirname(path)
            for name, leads in facts.detail.leads.items():
                self._declared.setdefault((folder, name), []).append((path, leads))
            for owner, name, leads in facts.detail.members:
                members = self._members.setdefault((folder, owner), {})
                members.setdefault(name, []).append((path, leads))
            self._chief[folder] = max(self._chief.get(folder, path), path, key=self._standing)

    def imports(self, path: str) -> Iterator[str | None]:
        names: _Names = self._project.facts[path].detail
        scope, here = self._scope(path), dirname(path)
        named: set[_Name] = set()
        selected: set[str] = set()
        keys: set[str] = set()
        bare: set[str] = set()
        for use in names.used.split("|"):
            first, _, second = use.lstrip("?").rstrip(":").partition(".")
            if second and first in scope:
                named.add((scope[first], second.rstrip("()")))
            elif use.endswith(":"):
                keys.add(first)
            elif first and use[0] != "?":
                bare.add(first)
            if second and (first not in scope or use[0] == "?"):
                selected.add(second)
        named.update(product({here, scope.get(".", here)}, bare))
        named = self._declared.keys() & named
        own = {(here, name) for name in names.leads}
        files, fields = self._through_members(named | own, selected | keys)
        yield from files
        for name in named - own:
            yield from (file for file, _ in self._declared[name])
        # A key that is no field of ours is a constant, as in a map, or a type in a `case`.
        for key in keys - fields - names.leads.keys():
            for file, _ in self._declared.get((here, key), ()):
                yield None if key in self._project.facts[file].detail.functions else file
        blank = (self._folder(path, to) for to, alias in names.aliases.items() if alias == "_")
        yield from (self._chief.get(folder) for folder in blank if folder is not None)

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for module, folders in self._modules.items():
            for path in filter(None, map(self._chief.get, folders)):
                if self._project.facts[path].package != "main":
                    yield path, f"the package {module}"

    def _through_members(self, named: set[_Name], selected: set[str]) -> tuple[set[str], set[str]]:
        """The files that declare the selected members, and which members were found."""
        files, found, seen, known = set[str](), set[str](), set(named), list(named)
        for name in known:
            if name not in self._declared and name not in self._members:
                continue
            declarations = list(self._declared.get(name, ()))
            members = self._members.get(name, {})
            for member in members.keys() & selected:
                found.add(member)
                files.update(file for file, _ in members[member])
                declarations += members[member]
            # Under other build tags, a name may have another type.
            usual = [d for d in declarations if self._project.facts[d[0]].detail.is_usual]
            new = {self._name(f, to) for f, leads in usual or declarations for to in leads} - seen
            known += new
            seen |= new
        return files, found

    def _standing(self, path: str) -> tuple[bool, int]:
        """A package's chief file has its name, or else declares the most."""
        facts = self._project.facts[path]
        size = len(facts.detail.leads) + len(facts.detail.members)
        return basename(path) == f"{facts.package}.go" and size > 0, size

    def _find_name(self, path: str, written: str) -> _Name:
        alias, _, name = written.rpartition(".")
        return (self._scope(path).get(alias, "/") if alias else dirname(path)), name

    def _scope(self, path: str) -> dict[str, str]:
        """The folder of each package that a file imports: `/` for those outside the project."""
        if path not in self._scopes:
            scope = self._scopes[path] = {}
            for written, alias in self._project.facts[path].detail.aliases.items():
                folder = self._folder(path, written)
                if folder is not None and folder in self._chief:
                    scope[alias or self._project.facts[self._chief[folder]].package] = folder
                else:
                    scope.setdefault(alias or basename(written), "/")
        return self._scopes[path]

    def _folder(self, path: str, written: str) -> str | None:
        prefixes = upwards(written)
        module = next((prefix for prefix in prefixes if prefix in self._modules), None)
        if module is None:
            return None
        return below(nearest(self._modules[module], path), "." + written[len(module) :])
