"""A tree for a file with syntax that is new even to its language's list of `gaps`.

A grammar mostly recovers within the line. Where it does not, the functions after the spot vanish or
fall out of their class. Leaving out the few words that it cannot read brings them back.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from tree_sitter import Node, Tree

from learner.syntax import parsing
from learner.syntax.parsing import Grammar

# A hook may be waiting, and each trial parses a part of the file again.
MOST_TRIALS = 40
MOST_BYTES_TRIED = 1_000_000
# More are no gap, but a file of macros or a template.
MOST_FLAWS = 10
_TOKEN = re.compile(rb"\w++(?:\([^()\n]{0,200}+\))?|<[^<>\n]{0,200}+>|[^\w\s(){}\[\]]++")
_NO_BRACKET = re.compile(rb"[^(){}\[\]\s]")
_TOKENS_TRIED = 8


@functools.lru_cache(maxsize=1)
def recovered(language: Grammar, tree: Tree, source: bytes) -> Tree:
    """Offsets are those of `source`. The tree may hide errors, so it proves no file valid."""
    trials = min(MOST_TRIALS, MOST_BYTES_TRIED // (len(source) + 1))
    passed = -1
    while 0 < len(flaws := parsing.flaws(tree)) <= MOST_FLAWS:
        flaw = next((flaw for flaw in flaws if _spot(flaw) > passed), None)
        if flaw is None:
            break
        passed = _spot(flaw)
        best = tree, source
        for start, blank in dict.fromkeys(_omissions(source, flaw)):
            if (trials := trials - 1) < 0:
                return best[0]
            trial = parsing.replace(language, tree, source, start, start + len(blank), blank)
            if _damage(trial[0]) < _damage(best[0]):
                best = trial
            if not best[0].root_node.has_error:
                break
        tree, source = best
    return tree


def _damage(tree: Tree) -> tuple[int, int]:
    """The lines that errors touch, and their number. To blank a part of an error mends nothing."""
    flaws = parsing.flaws(tree)
    return sum(flaw.end_point[0] - flaw.start_point[0] + 1 for flaw in flaws), len(flaws)


def _spot(flaw: Node) -> int:
    """A long error starts with what was waiting to be completed. State 0 is recovery."""
    spot = flaw.start_byte
    for child in flaw.children if flaw.end_point[0] > flaw.start_point[0] else ():
        if child.is_error or (child.parse_state == 0 and not child.is_extra):
            break
        if not child.is_extra:
            spot = child.end_byte if child.child_count else child.start_byte
    return spot


def _omissions(source: bytes, flaw: Node) -> Iterator[tuple[int, bytes]]:
    """Blanks, with their offsets: for each token near the spot, then for ever more of its line."""
    following = _TOKEN.search(source, _spot(flaw))
    spot = following.start() if following and not flaw.is_missing else _spot(flaw)
    start = source.rfind(b"\n", 0, spot) + 1
    end = source.find(b"\n", spot) % (len(source) + 1)
    near = _TOKEN.finditer(source, max(start, spot - 200), min(end, spot + 200))
    for token in sorted(near, key=lambda token: abs(token.start() - spot))[:_TOKENS_TRIED]:
        yield token.start(), b" " * len(token[0])
    statement = max(start, *(source.rfind(mark, start, spot) + 1 for mark in b"{;"))
    for first in (spot, statement, start):
        yield first, b" " * (end - first)
        yield first, _NO_BRACKET.sub(b" ", source[first:end])
