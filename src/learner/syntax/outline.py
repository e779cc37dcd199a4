"""A tree of a file's declarations alone. Most of the time of parsing goes on functions' bodies."""

from __future__ import annotations

import functools
import re

from tree_sitter import Tree

from learner.syntax import parsing
from learner.syntax.parsing import Grammar

# Comments and literals, in which a brace is only text.
_TEXT = (
    rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|"""(?:[^"\\]++|\\.|"(?!""))*+"{0,3}|"(?:[^"\\\n]++|\\.)*+"?'
    rb"|`[^`]*+`?|'(?:[^'\\\n]++|\\.)*+'?"
)
_BLANK = bytes(byte if byte in b"\r\n" else 32 for byte in range(256))


def parse(language: Grammar, source: bytes) -> Tree:
    """Offsets and lines are those of `source`. A file with a flaw is parsed whole."""
    if language.before_body:
        tree = parsing.parse(language, _without_bodies(language, source))
        if not tree.root_node.has_error:
            return tree
    return parsing.parse(language, source)


def _without_bodies(language: Grammar, source: bytes) -> bytes:
    heads, braces = _patterns(language)
    blanked, position = bytearray(source), 0
    while head := heads.search(source, position):
        start = position = head.end()
        if not head.lastindex:
            continue
        depth = 1
        for brace in braces.finditer(source, start):
            if brace.lastindex and not (depth := depth + (1 if brace[1] == b"{" else -1)):
                position = brace.start(1)
                break
        else:
            return source
        blanked[start:position] = source[start:position].translate(_BLANK)
    return bytes(blanked)


@functools.cache
def _patterns(language: Grammar) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """One finds where a body opens, and one the next brace. Both pass over text."""
    return (
        re.compile(rb"%b|%b" % (_TEXT, language.before_body), re.S),
        re.compile(rb"""(?:[^{}"'`/]++|%b|/)*+([{}])?""" % _TEXT, re.S),
    )
