"""A tree of a file's declarations alone. Most of the time of parsing goes on functions' bodies."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from itertools import islice

from tree_sitter import Tree

from learner.syntax import parsing
from learner.syntax.parsing import Grammar

# Comments and literals, in which a brace is only text.
_TEXT = (
    rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
    rb'|"""(?:[^"\\]++|\\.|"(?!""))*+"{0,3}|"(?:[^"\\\n]++|\\.)*+"?'
    rb"|`[^`]*+`?|'(?:[^'\\\n]++|\\.)*+'?"
)
# Widening a hole may walk the whole tree, so a file made of them would take quadratic time.
_MOST_HOLES = 2000
_LONG_QUOTES = (b'"""', b"'''", b"`")


def parse(language: Grammar, source: bytes) -> tuple[Tree, bytes]:
    """The tree, and the text that its offsets point into. Lines keep their numbers.

    A file with a flaw is parsed whole.
    """
    text = _without_indented_bodies(language, source) if language.above_body else source
    holes = _bodies_and_comments(language, source) if language.before_body else ()
    tree = _parse_around(language, text, list(islice(holes, _MOST_HOLES)))
    return (parsing.parse(language, source), source) if tree.root_node.has_error else (tree, text)


def _parse_around(language: Grammar, source: bytes, holes: list[tuple[int, int]]) -> Tree:
    """Even blanks take time to parse, so each hole is one space, widened later in the tree."""
    starts, ends = [0, *(end for _, end in holes)], [*(start for start, _ in holes), len(source)]
    kept = (source[start:end] for start, end in zip(starts, ends, strict=True))
    tree = parsing.parse(language, b" ".join(kept))
    if tree.root_node.has_error:
        return tree
    tree, row = tree.copy(), 0
    for after, (start, end) in zip(starts, holes, strict=False):
        first = row + source.count(b"\n", after, start)
        row = first + source.count(b"\n", start, end)
        tree.edit(start + 1, start + 1, end, (first, 0), (first, 0), (row, 0))
    return tree


def _bodies_and_comments(language: Grammar, source: bytes) -> Iterator[tuple[int, int]]:
    heads, braces = _patterns(language)
    position = 0
    while head := heads.search(source, position):
        start = position = head.end()
        if not head.lastindex:
            if source.startswith(b"/*", head.start()):
                yield head.span()
            continue
        depth = 1
        for brace in braces.finditer(source, start):
            if brace.lastindex and not (depth := depth + (1 if brace[1] == b"{" else -1)):
                position = brace.start(1)
                break
        else:
            return
        if position > start:
            yield start, position


def _without_indented_bodies(language: Grammar, source: bytes) -> bytes:
    """Layout tells where a body ends far sooner than its tokens do. A body in doubt is kept."""
    bodies = _indented_bodies(language)
    kept: list[bytes] = []
    start = position = 0
    while found := bodies.search(source, position):
        body, position = found["body"], found.start("body")
        is_sought = any(word in body for word in language.sought)
        # A string that runs over several lines need not keep to the indentation.
        is_cut_short = any(body.count(quote) % 2 for quote in _LONG_QUOTES) or (
            found["brace"] and not source.startswith(b"\n%b}" % found[1], found.end())
        )
        if not (is_sought or is_cut_short):
            kept += source[start:position], b"\n" * body.count(b"\n")
            start = position = found.end()
    return b"".join([*kept, source[start:]])


@functools.cache
def _indented_bodies(language: Grammar) -> re.Pattern[bytes]:
    """Only shallow ones, or a deep nest would be searched once for each of its levels."""
    return re.compile(
        rb"\n([ \t]{0,4}+)(?![ \t])(?:%b)(?:(?<=:)|(?<=(?P<brace>\{)))\r?"
        rb"(?P<body>(?:\n(?:\1[ \t].*+|\r?(?=\n)))++)" % language.above_body
    )


@functools.cache
def _patterns(language: Grammar) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """One finds where a body opens, and one the next brace. Both pass over text."""
    return (
        re.compile(rb"%b|%b" % (_TEXT, language.before_body), re.S),
        re.compile(rb"""(?:[^{}"'`/]++|%b|/)*+([{}])?""" % _TEXT, re.S),
    )
