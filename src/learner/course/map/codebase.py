"""The codebase: every source file read once, with its symbols and what it imports."""

from __future__ import annotations

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from types import ModuleType

from tree_sitter import Tree

from learner import files
from learner.course.folder import Course
from learner.course.map import selection
from learner.course.map.facts import Facts, Project, Symbol, words_in
from learner.course.map.readers import go, java, javascript, python, rust
from learner.errors import LearnerError
from learner.git.history import change_counts
from learner.syntax import languages, parsing
from learner.syntax.languages import Language

_READERS: dict[Language | None, ModuleType] = {
    languages.PYTHON: python,
    languages.JAVASCRIPT: javascript,
    languages.TYPESCRIPT: javascript,
    languages.TSX: javascript,
    languages.GO: go,
    languages.RUST: rust,
    languages.JAVA: java,
}
SKIP_REASONS = ("generated", "vendored", "unparsable", "unsupported")
# A grammar lags behind its language, so a long file may have a flaw for this many lines.
LINES_PER_FLAW = 40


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


@dataclass(frozen=True)
class Codebase:
    files: list[SourceFile]
    skipped: dict[str, int]


def read_codebase(course: Course) -> Codebase:
    # Git reads the history while the files are parsed.
    pool = ThreadPoolExecutor(1)
    counting = pool.submit(change_counts, course.root)
    pool.shutdown(wait=False)
    everything = selection.candidates(course)
    known = {path: found for path in everything if (found := languages.language_of(path))}
    declared = selection.reasons_in_attributes(course.root, everything, list(known))
    skipped = Counter(dict.fromkeys(SKIP_REASONS, 0))
    sources: list[SourceFile] = []
    by_reader: dict[ModuleType, dict[str, Facts]] = {}
    for path, language in known.items():
        outcome = declared.get(path) or selection.reason_in_name(path)
        read = outcome or _read(course.root, path, language)
        if isinstance(read, str):
            skipped[read] += 1
        elif read:
            sources.append(read[0])
            by_reader.setdefault(_READERS[language], {})[path] = read[1]
    others = [p for p in everything if p not in known and not selection.reason_in_name(p)]
    _link(sources, {r: Project(course.root, others, facts) for r, facts in by_reader.items()})
    commits = counting.result()
    for source_file in sources:
        source_file.commits = commits[source_file.path]
    return Codebase(sources, dict(skipped))


def _read(root: str, path: str, language: Language) -> tuple[SourceFile, Facts] | str | None:
    """The file, or why it is skipped, or None if it is a link or was deleted."""
    if language not in _READERS:
        return "unsupported"
    place = f"{root}/{path}"
    try:
        data = None if os.path.islink(place) else files.read(place, limit=parsing.SIZE_LIMIT)
        if data is None:
            return None
        source = parsing.as_utf8(data)
        if b"\0" in source:
            return "unparsable"
        if selection.looks_generated(source):
            return "generated"
        tree = parsing.parse(language, source)
    except LearnerError:
        return "unparsable"
    lines = source.count(b"\n") + (source[-1:] not in b"\n")
    if tree.root_node.has_error and _is_broken(tree, lines):
        return "unparsable"
    facts: Facts = _READERS[language].read(tree.root_node, source)
    is_test = selection.is_test(path)
    words = (facts.words or words_in(source)) if is_test else ""
    # Overloads and fallbacks define one name several times.
    first = {symbol.name: symbol for symbol in reversed(facts.symbols)}
    symbols = sorted(first.values(), key=lambda symbol: (symbol.line, symbol.name))
    name = "typescript" if language is languages.TSX else language.name
    return SourceFile(
        path, name, lines, is_test, symbols, facts.entry, facts.has_own_tests, words
    ), facts


def _is_broken(tree: Tree, lines: int) -> bool:
    flawed = parsing.walk(tree.root_node, lambda node: node.has_error and not node.is_error)
    unread = [n.end_byte - n.start_byte for n in flawed if n.is_error or n.is_missing]
    return len(unread) * LINES_PER_FLAW > lines or 10 * sum(unread) > tree.root_node.end_byte


def _link(sources: list[SourceFile], projects: dict[ModuleType, Project]) -> None:
    position = {source.path: index for index, source in enumerate(sources)}
    for reader, project in projects.items():
        resolver = reader.Resolver(project)
        for path in project.facts:
            imported = set(resolver.imports(path)) - {None, path}
            sources[position[path]].imports = sorted(position[target] for target in imported)
        # The first reason for a file is the most telling one.
        for path, reason in reversed(list(resolver.entry_points())):
            if path:
                sources[position[path]].entry = reason
