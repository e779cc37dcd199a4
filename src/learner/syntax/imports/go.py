"""Go: an import names a folder, so a file depends on those files whose names it uses."""

from collections.abc import Iterator
from os.path import basename, dirname

from tree_sitter import Node

from learner.syntax.facts import (
    Facts,
    Project,
    Symbol,
    below,
    nearest,
    symbol_at,
    upwards,
    words_in_code,
)
from learner.syntax.languages.go import LANGUAGE, MODULE
from learner.syntax.parsing import field_text, text_of

_KINDS = {"type_declaration": "type", "const_declaration": "constant", "var_declaration": "value"}


def read(root: Node, source: bytes) -> Facts:
    facts = Facts(words=words_in_code(source))
    declared: list[Symbol] = []
    for node in root.children:
        kind = node.type
        if kind == "package_clause":
            facts.package = text_of(node, source).split()[-1]
        elif kind == "import_declaration":
            facts.imports += [field_text(spec, "path", source)[1:-1] for spec in _specs(node)]
        elif kind == "function_declaration":
            declared.append(symbol_at(node, field_text(node, "name", source), "function"))
        elif kind == "method_declaration":
            name = LANGUAGE.name_of(node, root, source)
            if all(part[:1].isupper() for part in name.split(".")):
                declared.append(symbol_at(node, name, "method"))
        elif kind in _KINDS:
            names = (name for spec in _specs(node) for name in spec.children_by_field_name("name"))
            declared += [
                symbol_at(n, text_of(n, source), _KINDS[kind]) for n in names if n.is_named
            ]
    facts.symbols = [symbol for symbol in declared if symbol.name[:1].isupper()]
    facts.defines = [s.name for s in declared if s.name not in ("_", "init", "main")]
    if facts.package == "main" and any(symbol.name == "main" for symbol in declared):
        facts.entry = "has func main"
    return facts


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
        self._names: dict[str, dict[str, list[str]]] = {}
        self._chief: dict[str, str] = {}
        for path, facts in project.facts.items():
            if not path.endswith("_test.go"):
                folder = dirname(path)
                names = self._names.setdefault(folder, {})
                # Build tags let several files of a package define one name.
                for name in facts.defines:
                    names.setdefault(name, []).append(path)
                if folder not in self._chief or basename(path) == f"{facts.package}.go":
                    self._chief[folder] = path

    def imports(self, path: str) -> Iterator[str | None]:
        facts = self._project.facts[path]
        words = set(facts.words.split())
        siblings = self._names.get(dirname(path), {})
        for word in siblings.keys() & (words - set(facts.defines)):
            yield from siblings[word]
        for written in facts.imports:
            folder = self._folder(path, written)
            if folder is not None and folder in self._names:
                names = self._names[folder]
                used = [
                    p for word in names.keys() & words if word[0].isupper() for p in names[word]
                ]
                yield from used or [self._chief[folder]]

    def entry_points(self) -> Iterator[tuple[str | None, str]]:
        for module, folders in self._modules.items():
            for path in filter(None, map(self._chief.get, folders)):
                if self._project.facts[path].package != "main":
                    yield path, f"the package {module}"

    def _folder(self, path: str, written: str) -> str | None:
        module = next((prefix for prefix in upwards(written) if prefix in self._modules), None)
        if module is None:
            return None
        return below(nearest(self._modules[module], path), "." + written[len(module) :])
