"""What a language's reader finds in each file for the import graph, and its means to find it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os.path import basename, dirname
from typing import Any, NamedTuple, Protocol

import orjson
from tree_sitter import Node

from learner import files, textfile
from learner.errors import LearnerError

# Each look-up walks down the tree, so a file made of keywords would take quadratic time.
MOST_LOOKUPS = 2000
_WORD_BYTES = bytes(b if chr(b).isalnum() or b == 95 or b > 127 else 32 for b in range(256))
_COMMENT_OR_STRING = rb'(?s)//[^\n]*+|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]++|\\.)*+"?'
_NOT_JSON = r'(?s)("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])'

RUNS_AS_SCRIPT = "runs as a script"
STARTS_THE_APP = "starts the application"


class Symbol(NamedTuple):
    name: str
    kind: str
    line: int


@dataclass(slots=True)
class Facts:
    """`imports` are as written. `entry` says why the file is an entry point, if it is one.

    Some languages' files use each other without naming files: `words` are the names that a file
    mentions and `defines` those that it declares in its `package`. `detail` is the reader's own.
    """

    imports: list[str] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    entry: str = ""
    has_own_tests: bool = False
    package: str = ""
    defines: list[str] = field(default_factory=list)
    words: str = ""
    detail: Any = None


class Project(NamedTuple):
    """`paths` is every file that is not skipped; `facts` has the source files of one reader."""

    root: str
    paths: list[str]
    facts: dict[str, Facts]

    def manifests(self, *names: str) -> Iterator[tuple[str, str]]:
        """The folder and text of each file with one of these names that can be read."""
        for path in self.paths:
            if path.endswith(names) and basename(path) in names:
                yield dirname(path), self.text(path)

    def text(self, path: str) -> str:
        place = f"{self.root}/{path}"
        return "" if os.path.islink(place) else text_in(place)

    def first(self, candidates: Iterable[str]) -> str | None:
        return next((path for path in candidates if path in self.facts), None)


class Resolver(Protocol):
    def imports(self, path: str) -> Iterable[str | None]:
        """The files that one file uses."""

    def entry_points(self) -> Iterable[tuple[str | None, str]]:
        """The files that manifests name as ways in, each with the reason."""


class Reader(Protocol):
    """A module that reads one language for the import graph."""

    def read(self, root: Node, source: bytes) -> Facts: ...

    def Resolver(self, project: Project) -> Resolver: ...


def text_in(path: str) -> str:
    """The text of a manifest. One that cannot be read says nothing."""
    try:
        return textfile.storable(textfile.read_text(path, limit=files.MEGABYTE) or "")
    except LearnerError:
        return ""


def toml_in(text: str, *keys: str) -> dict[str, Any]:
    """The table that the keys lead to, or an empty one."""
    # Parsing is slow, and most tables that are asked for are not there.
    if not all(key in text for key in keys):
        return {}
    table = _toml(text)
    for key in keys:
        table = table[key] if isinstance(table.get(key), dict) else {}
    return table


@functools.lru_cache(maxsize=1)
def _toml(text: str) -> dict[str, Any]:
    import tomllib  # Every language's module loads this one, and a cut reads no TOML.

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def json_in(text: str) -> dict[str, Any]:
    """A tsconfig may have comments and trailing commas. One that is broken says nothing."""
    for _ in ("comments", "the commas that stood before them"):
        text = re.sub(_NOT_JSON, lambda found: found[1] or "", text)
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}


def below(folder: str, path: str) -> str:
    joined = os.path.normpath(f"{folder}/{path}" if folder else path)
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """A folder and each one above it, ending with the top, which is empty."""
    while folder.strip("/"):
        yield folder
        folder = dirname(folder)
    yield ""


def nearest(candidates: list[str], path: str) -> str:
    """Of several things with one name, the one that shares the most of its path with `path`."""
    if len(candidates) == 1:
        return candidates[0]
    return max(candidates, key=lambda candidate: len(os.path.commonpath([candidate, path])))


def symbol_at(node: Node, name: str, kind: str) -> Symbol:
    return Symbol(name, kind, node.start_point[0] + 1)


def nodes_at(root: Node, source: bytes, keyword: bytes) -> Iterator[Node]:
    """The innermost named node at each place where `keyword` is written.

    Searching the bytes finds an import at any depth for a fraction of the cost of a walk.
    """
    position = source.find(keyword)
    for _ in range(MOST_LOOKUPS):
        if position < 0:
            return
        end = position + len(keyword)
        if node := root.named_descendant_for_byte_range(position, end):
            yield node
        position = source.find(keyword, end)


def words_in(source: bytes) -> str:
    """The distinct words, in one string, which takes a tenth of the memory of a set."""
    return b" ".join(set(source.translate(_WORD_BYTES).split())).decode(errors="replace")


def every_word_in(source: bytes) -> list[str]:
    return source.translate(_WORD_BYTES).decode(errors="replace").split()


def words_in_code(source: bytes) -> str:
    return words_in(re.sub(_COMMENT_OR_STRING, b" ", source))
