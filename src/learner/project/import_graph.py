"""The import graph: every source file read once, with its symbols and what it imports."""

from __future__ import annotations

import importlib
import os
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from tree_sitter import Tree

from learner import files, textfile
from learner.errors import LearnerError
from learner.project import testfiles
from learner.syntax import gaps, languages, outline, parsing
from learner.syntax.facts import Facts, Project, Reader, Symbol, words_in
from learner.syntax.imports import components

_GENERATED_NOTICE = re.compile(
    rb"^\W{1,12}(?:@generated\b|(?:this (?:file|code) (?:is|was|has been) )?"
    rb"(?:auto-?|automatically )generated\b|.{0,120}?generated.{0,160}?do not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_MINIFIED_LINE = 500
_FRONT = re.compile(r"(?:^|/)(?:__init__\.py|index\.[cm]?[jt]s|mod\.rs|lib\.rs)$")
# What a `try` defines stands in for an import that failed.
_NO_CODE = re.compile("comment|ambient|interface|type_alias|try_statement")
_LOGIC = re.compile(rb"\b(?:def (?!__)|class |function\b|fn |struct )|=>")
# Source in these has no grammar here, and is named as skipped rather than passed over.
_OTHER_SOURCE = {
    *("swift", "scala", "dart", "groovy", "zig", "sol", "m", "mm", "fs", "ex", "exs", "erl"),
    *("hs", "elm", "clj", "cljs", "lua", "pl", "pm", "r", "jl", "nim", "cr", "ml", "pyx"),
}
Graph = list[list[int]]


class Skipped(NamedTuple):
    """`reason` is generated, vendored, unparsable or unsupported. `why` says it for a person."""

    path: str
    reason: str
    why: str


@dataclass(slots=True)
class SourceFile:
    """`path` starts at the project's top. `imports` are positions in the codebase's files.

    A barrel, such as a folder's front file, only hands on what other files define. `commits` and
    `authors` count the recent ones.
    """

    path: str
    language: str
    lines: int
    is_test: bool
    symbols: list[Symbol]
    entry: str
    has_own_tests: bool
    words: str
    is_barrel: bool = False
    commits: int = 0
    authors: int = 0
    imports: list[int] = field(default_factory=list)


def is_source(path: str) -> bool:
    ending = languages.ending_of(path)
    return bool(languages.name_of(path)) or ending in components.ENDINGS or ending in _OTHER_SOURCE


def read(
    root: str, paths: list[str], tell: Callable[[int, int], None] = lambda done, total: None
) -> tuple[list[SourceFile], list[Skipped]]:
    """The source files among `paths`, and those that were skipped."""
    skipped: list[Skipped] = []
    sources: list[SourceFile] = []
    by_reader: dict[str, dict[str, Facts]] = {}
    wanted = dict.fromkeys(filter(is_source, paths))
    for done, path in enumerate(wanted):
        if done % 50 == 0:
            tell(done, len(wanted))
        if isinstance(found := _read(root, path), Skipped):
            skipped.append(found)
        elif found:
            sources.append(found[0])
            by_reader.setdefault(found[1], {})[path] = found[2]
    others = [path for path in paths if path not in wanted]
    _link(sources, {r: Project(root, others, facts) for r, facts in by_reader.items()})
    return sources, skipped


def _read(root: str, path: str) -> tuple[SourceFile, str, Facts] | Skipped | None:
    """The file with its reader's name, or None if it is a link or was deleted."""
    ending = languages.ending_of(path)
    is_component = ending in components.ENDINGS
    language = languages.named("typescript") if is_component else languages.language_of(path)
    if not (language and language.reader):
        kind = language.title if language else f".{ending}"
        return Skipped(path, "unsupported", f"the imports of {kind} files are not read")
    place = f"{root}/{path}"
    try:
        data = None if os.path.islink(place) else files.read(place, limit=parsing.SIZE_LIMIT)
        if data is None:
            return None
        source = textfile.as_utf8(data)
        if b"\0" in source:
            return Skipped(path, "unparsable", "it is not text")
        if why := _sign_of_generation(source):
            return Skipped(path, "generated", why)
        lines = source.count(b"\n") + (source[-1:] not in b"\n")
        if is_component:
            name, source = components.scripts_in(source)
            language = languages.named(name)
        tree, text = outline.parse(language, source)
        if is_flawed := tree.root_node.has_error:
            tree = gaps.recovered(language, tree, source)
    except LearnerError as error:
        why = str(error).partition("\n")[0].replace(place, "it").removesuffix(".")
        return Skipped(path, "unparsable", why[:1].lower() + why[1:])
    facts = _reader(language.reader).read(tree.root_node, text)
    if is_flawed and not facts.imports and not _has_sound_part(tree):
        return Skipped(path, "unparsable", f"nothing in it parses as {language.title}")
    is_test = testfiles.is_test(path)
    words = (facts.words or words_in(source)) if is_test else ""
    # Overloads and fallbacks define one name several times.
    first = {symbol.name: symbol for symbol in reversed(facts.symbols)}
    symbols = sorted(first.values(), key=lambda symbol: (symbol.line, symbol.name))
    name = ending if is_component else language.name
    file = SourceFile(path, name, lines, is_test, symbols, facts.entry, facts.has_own_tests, words)
    is_front = _FRONT.search(path) or (not symbols and b"export * from" in source)
    if is_front and not _has_logic(tree, text):
        file.is_barrel = text == source or not _has_logic(parsing.parse(language, source), source)
    return file, language.reader, facts


def _reader(module: str) -> Reader:
    return cast(Reader, importlib.import_module(module))


def _sign_of_generation(source: bytes) -> str:
    head = source[:1000]
    if b"generated" in head.lower() and _GENERATED_NOTICE.search(head):
        return "its first lines say that it is generated"
    lines = source.count(b"\n") + source.count(b"\r")
    return "it is minified" if len(source) > _MINIFIED_LINE * max(lines, 4) else ""


def _has_logic(tree: Tree, source: bytes) -> bool:
    code = (n for n in tree.root_node.named_children if not _NO_CODE.search(n.type))
    found = (_LOGIC.search(source, n.start_byte, n.end_byte) for n in code)
    places = (tree.root_node.descendant_for_byte_range(*f.span()) for f in found if f)
    return any(place and "string" not in place.type for place in places)


def _has_sound_part(tree: Tree) -> bool:
    """Whether a statement parses, at the top or in the body of a class or function there."""
    parts = (part for top in tree.root_node.named_children for part in (top, *top.named_children))
    return any(part.named_child_count > 1 and not part.has_error for part in parts)


def _link(sources: list[SourceFile], projects: dict[str, Project]) -> None:
    position = {source.path: index for index, source in enumerate(sources)}
    for reader, project in projects.items():
        resolver = _reader(reader).Resolver(project)
        for path in project.facts:
            imported = set(filter(None, resolver.imports(path))) - {path}
            sources[position[path]].imports = sorted(position[target] for target in imported)
        # The first reason for a file is the most telling one.
        for entry, reason in reversed(list(resolver.entry_points())):
            if entry:
                sources[position[entry]].entry = reason


def reverse(graph: Graph) -> Graph:
    reversed_graph: Graph = [[] for _ in graph]
    for node, targets in enumerate(graph):
        for target in targets:
            reversed_graph[target].append(node)
    return reversed_graph


def finishing_order(graph: Graph, starts: Iterable[int]) -> list[int]:
    """Depth first, each node after all that it points to, except along a cycle."""
    seen, order = set(), []
    for start in starts:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, iter(graph[start]))]
        while stack:
            node, targets = stack[-1]
            target = next((target for target in targets if target not in seen), None)
            if target is None:
                order.append(node)
                stack.pop()
            else:
                seen.add(target)
                stack.append((target, iter(graph[target])))
    return order


def spread(graph: Graph, bits: list[int]) -> list[int]:
    """For each node, its own bits and those of every node with a path to it. Linear in edges."""
    incoming = reverse(graph)
    reached = list(bits)
    settled = [False] * len(graph)
    # Kosaraju's order yields each cycle whole, after everything that points into it.
    for start in reversed(finishing_order(graph, range(len(graph)))):
        if settled[start]:
            continue
        settled[start] = True
        cycle, union = [start], 0
        for node in cycle:
            union |= bits[node]
            for source in incoming[node]:
                union |= reached[source]
                if not settled[source]:
                    settled[source] = True
                    cycle.append(source)
        for node in cycle:
            reached[node] = union
    return reached


def centrality(graph: Graph, weights: list[float], rounds: int = 12) -> list[float]:
    """PageRank: how much of the reader's attention flows to each node, from `weights`."""
    incoming = reverse(graph)
    rank = weights
    for _ in range(rounds):
        share = [0.7 * value / (len(out) or 1) for value, out in zip(rank, graph, strict=True)]
        rank = [w + sum(map(share.__getitem__, i)) for w, i in zip(weights, incoming, strict=True)]
    return rank


def distances(graph: Graph, starts: Iterable[int]) -> dict[int, int]:
    found = dict.fromkeys(starts, 0)
    queue = deque(found)
    while queue:
        node = queue.popleft()
        for target in graph[node]:
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    return found
