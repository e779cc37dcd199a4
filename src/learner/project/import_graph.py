"""The import graph: every source file read once, with its symbols and what it imports."""

from __future__ import annotations

import importlib
import os
import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import cast

from tree_sitter import Tree

from learner import files
from learner.errors import LearnerError
from learner.project import testfiles
from learner.syntax import languages, parsing
from learner.syntax.facts import Facts, Project, Reader, Symbol, words_in
from learner.syntax.language import Language

_GENERATED_NOTICE = re.compile(
    rb"^\W{1,12}(?:@generated\b|(?:this (?:file|code) (?:is|was|has been) )?"
    rb"(?:auto-?|automatically )generated\b|.{0,120}?generated.{0,160}?do not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_MINIFIED_LINE = 500
# A grammar lags behind its language, so a long file may have a flaw for this many lines.
LINES_PER_FLAW = 40
Graph = list[list[int]]


@dataclass(slots=True)
class SourceFile:
    """`path` starts at the project's top. `imports` are positions in the codebase's files."""

    path: str
    language: str
    lines: int
    is_test: bool
    symbols: list[Symbol]
    entry: str
    has_own_tests: bool
    words: str
    commits: int = 0
    imports: list[int] = field(default_factory=list)


def read(root: str, paths: list[str]) -> tuple[list[SourceFile], Counter[str]]:
    """The source files among `paths`, and how many were skipped for each reason."""
    skipped: Counter[str] = Counter()
    sources: list[SourceFile] = []
    by_reader: dict[str, dict[str, Facts]] = {}
    others = []
    for path in paths:
        if not (language := languages.language_of(path)):
            others.append(path)
        elif isinstance(found := _read(root, path, language), str):
            skipped[found] += 1
        elif found and language.reader:
            sources.append(found[0])
            by_reader.setdefault(language.reader, {})[path] = found[1]
    _link(sources, {r: Project(root, others, facts) for r, facts in by_reader.items()})
    return sources, skipped


def _read(root: str, path: str, language: Language) -> tuple[SourceFile, Facts] | str | None:
    """The file, or why it is skipped, or None if it is a link or was deleted."""
    if not language.reader:
        return "unsupported"
    place = f"{root}/{path}"
    try:
        data = None if os.path.islink(place) else files.read(place, limit=parsing.SIZE_LIMIT)
        if data is None:
            return None
        source = parsing.as_utf8(data)
        if b"\0" in source:
            return "unparsable"
        if _looks_generated(source):
            return "generated"
        tree = parsing.parse(language, source)
    except LearnerError:
        return "unparsable"
    lines = source.count(b"\n") + (source[-1:] not in b"\n")
    if tree.root_node.has_error and _is_broken(tree, lines):
        return "unparsable"
    facts = _reader(language.reader).read(tree.root_node, source)
    is_test = testfiles.is_test(path)
    words = (facts.words or words_in(source)) if is_test else ""
    # Overloads and fallbacks define one name several times.
    first = {symbol.name: symbol for symbol in reversed(facts.symbols)}
    symbols = sorted(first.values(), key=lambda symbol: (symbol.line, symbol.name))
    return SourceFile(
        path, language.name, lines, is_test, symbols, facts.entry, facts.has_own_tests, words
    ), facts


def _reader(module: str) -> Reader:
    return cast(Reader, importlib.import_module(module))


def _looks_generated(source: bytes) -> bool:
    head = source[:1000]
    if b"generated" in head.lower() and _GENERATED_NOTICE.search(head):
        return True
    return len(source) > 4 * _MINIFIED_LINE and len(source) > _MINIFIED_LINE * (
        source.count(b"\n") + source.count(b"\r")
    )


def _is_broken(tree: Tree, lines: int) -> bool:
    flawed = parsing.walk(tree.root_node, lambda node: node.has_error and not node.is_error)
    unread = [n.end_byte - n.start_byte for n in flawed if n.is_error or n.is_missing]
    return len(unread) * LINES_PER_FLAW > lines or 10 * sum(unread) > tree.root_node.end_byte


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
