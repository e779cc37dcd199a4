"""Parsing with tree-sitter. A grammar loads when the first file in its language is parsed."""

from __future__ import annotations

import functools
import importlib
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import tree_sitter
from tree_sitter import Node, Tree

from learner import files
from learner.errors import LearnerError

SIZE_LIMIT = 4 * files.MEGABYTE
# Recovering from errors can take a grammar quadratic time on a file made to provoke it.
TIME_LIMIT_SECONDS = 10.0
_CHUNK = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Grammar:
    """What it takes to parse a language."""

    title: str
    grammar: str  # the module and the function that give the tree-sitter grammar
    # Patterns for valid code that the grammar lacks. It parses once each group is blanked, or is
    # made a semicolon if it is called `end`.
    gaps: tuple[bytes, ...] = field(default=(), kw_only=True)
    # If the import graph needs no tree of bodies: a pattern whose group is a body's first brace.
    before_body: bytes = field(default=b"", kw_only=True)
    # Or a pattern for the line above an indented body, which is needed only if it has one of the
    # words `sought`.
    above_body: bytes = field(default=b"", kw_only=True)
    sought: tuple[bytes, ...] = field(default=(), kw_only=True)


class UnparsableError(LearnerError):
    """The source is past the limit of size or of time."""


# One command often wants the same file twice, as a cut does to put its question on record.
@functools.lru_cache(maxsize=1)
def parse(language: Grammar, source: bytes) -> Tree:
    """Parse what `textfile.as_utf8` gave. Take a node's text from `source`, with `text_of`."""
    return _parse(language, source, None)


def _parse(language: Grammar, source: bytes, edited: Tree | None) -> Tree:
    if len(source) > SIZE_LIMIT:
        raise UnparsableError(
            f"This {language.title} file is over {SIZE_LIMIT // files.MEGABYTE} MB, "
            "the most that Learner parses.\nChoose a smaller file."
        )
    readable = _readable(source)
    deadline = time.monotonic() + TIME_LIMIT_SECONDS

    def parsed(text: bytes, old: Tree | None = None) -> Tree:
        def read(offset: int, _: object) -> bytes:
            # An early end of the input is the one way to stop the parser that every version has.
            return text[offset : offset + _CHUNK] if time.monotonic() < deadline else b""

        parser = tree_sitter.Parser(_grammar(language))
        return parser.parse(read, old) if old else parser.parse(read)

    tree = parsed(readable, edited)
    for gap in language.gaps:
        if tree.root_node.has_error and (bridged := re.sub(gap, _bridged, readable)) != readable:
            # A pattern may also match code that means something else.
            trial = parsed(bridged)
            if _unread(trial) < _unread(tree):
                tree, readable = trial, bridged
    if time.monotonic() >= deadline:
        raise UnparsableError(
            f"Parsing this {language.title} file took over {TIME_LIMIT_SECONDS:g} s.\n"
            "Choose another file."
        )
    return tree


def _bridged(gap: re.Match[bytes]) -> bytes:
    text = bytearray(gap[0])
    for group in range(1, len(gap.groups()) + 1):
        start, end = (max(offset - gap.start(), 0) for offset in gap.span(group))
        filler = b";" if group == gap.re.groupindex.get("end") else b" "
        text[start:end] = re.sub(rb"[^\r\n]", filler, text[start:end])
    return bytes(text)


def _unread(tree: Tree) -> int:
    return sum(1 + flaw.end_byte - flaw.start_byte for flaw in flaws(tree))


def replace(
    language: Grammar, tree: Tree, source: bytes, start: int, end: int, text: bytes
) -> tuple[Tree, bytes]:
    """The tree and the source with `source[start:end]` replaced. `tree` itself stays usable."""
    changed = source[:start] + text + source[end:]
    edited = tree.copy()
    new_end = start + len(text)
    edited.edit(
        start, end, new_end, _point(source, start), _point(source, end), _point(changed, new_end)
    )
    return _parse(language, changed, edited), changed


def error_count(tree: Tree) -> int:
    """How many places the grammar could not read. Valid code can have some, as C macros do."""
    broken = walk(tree.root_node, lambda node: node.has_error)
    return sum(node.is_error or node.is_missing for node in broken)


def flaws(tree: Tree) -> list[Node]:
    """The outermost errors, and the places where something is missing."""
    flawed = walk(tree.root_node, lambda node: node.has_error and not node.is_error)
    return [node for node in flawed if node.is_error or node.is_missing]


def walk(root: Node, enter: Callable[[Node], bool] = lambda node: True) -> Iterator[Node]:
    """`root` and the nodes below it in source order, without those under one not entered."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        if enter(node):
            stack.extend(reversed(node.children))


def bytes_of(node: Node, source: bytes) -> bytes:
    return source[node.start_byte : node.end_byte]


def text_of(node: Node, source: bytes) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")


def field_text(node: Node, name: str, source: bytes) -> str:
    child = node.child_by_field_name(name)
    return text_of(child, source) if child else ""


@functools.cache
def _grammar(language: Grammar) -> tree_sitter.Language:
    module, _, entry = language.grammar.rpartition(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), entry)())


def _readable(source: bytes) -> bytes:
    """The source with what a grammar would trip on swapped, byte for byte."""
    if b"\n" not in source:
        source = source.replace(b"\r", b"\n")
    if source.isascii():
        return source
    return re.sub("[\udc80-\udcff]", "_", source.decode(errors="surrogateescape")).encode()


def _point(source: bytes, offset: int) -> tuple[int, int]:
    newline = b"\n" if b"\n" in source else b"\r"
    return source.count(newline, 0, offset), offset - source.rfind(newline, 0, offset) - 1
