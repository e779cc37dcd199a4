"""Which function an exercise is cut in, and which of its parts are most worth writing again."""

from __future__ import annotations

import heapq
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from tree_sitter import Node, Tree

from learner.errors import LearnerError
from learner.fill import worth
from learner.project import testfiles
from learner.syntax import functions, parts
from learner.syntax.functions import Function
from learner.syntax.language import Language
from learner.syntax.parsing import bytes_of, walk
from learner.syntax.parts import Part

_MOST_PARTS = 2000
_HANDY_LENGTH = 12
_SHORTLIST = 12
_MOST_COMPARED = 50
_MOST_LISTED = 40
_HOLD_A_BODY = ("block", "statement_list", "compound_statement", "constructor_body")
# A part is left alone if it is worth less than this share of the best one.
_WORTH_ADDING = 0.5
# Tests prove a condition only if they take it both ways, which often they do not.
_CONDITION = 0.7
# An editor generates these, or they are the same in every project.
_GENERATED = (
    *("equal", "equals", "hashCode", "Equals", "GetHashCode", "__eq__", "__hash__"),
    *("__repr__", "__str__", "String", "toString", "ToString", "string", "init", "drop"),
)
# In lines. Nobody writes more again from memory.
_LONGEST = {"statement": 10, "body": 20}


class Aim(NamedTuple):
    """What is known beyond the file: the agent's lines, and earlier answers without their blanks.

    `size` is expression, statement or body.
    """

    written: frozenset[int] = frozenset()
    done: tuple[str, ...] = ()
    size: str = "expression"


def named(language: Language, tree: Tree, source: bytes, name: str, file: str) -> Function:
    """The one function with this name. The end of a qualified name will do."""
    # People also write `Cart::total`, `Cart#total` and `total()`.
    wanted = re.sub(r"::|(?<=\w)#|(?<!operator)\(\)$", ".", name.strip()).rstrip(".")
    everything = list(functions.functions_of(language, tree, source))
    found = [f for f in everything if f.name in (name, wanted)]
    found = found or [f for f in everything if f.name.endswith(f".{wanted}")]
    if len(found) == 1:
        return found[0]
    if found:
        raise LearnerError(
            f"{name} is ambiguous in {file}. It could be:\n{_listed(found)}\n"
            "Give the whole name, or the lines with --lines."
        )
    if not everything:
        raise LearnerError(f"{file} has no functions.\nChoose some lines with --lines A-B.")
    word = wanted.rpartition(".")[2]
    close = get_close_matches(word, {_last_word(f) for f in everything}, 3, 0.8)
    if alike := [f for f in everything if _last_word(f) in close]:
        raise LearnerError(f"{file} has no function {name}. Did you mean:\n{_listed(alike)}")
    raise LearnerError(f"{file} has no function {name}. It has:\n{_listed(everything)}")


def promising(
    language: Language, tree: Tree, source: bytes, count: int, aim: Aim | None
) -> list[Function]:
    """A few functions of a handy length, the agent's and those with the best parts first."""
    written = aim.written if aim else frozenset()

    def stands_alone(function: Function) -> bool:
        outer = function.outer
        return outer is None or outer.end_point[0] - outer.start_point[0] > 4 * _HANDY_LENGTH

    def unhandiness(function: Function) -> tuple[bool, bool, int]:
        lines = range(function.first_line, function.last_line + 1)
        is_test = testfiles.is_test_function(function.name)
        return is_test, written.isdisjoint(lines), abs(len(lines) - _HANDY_LENGTH)

    def order(function: Function) -> tuple[bool, bool, float]:
        is_test, is_others, _ = unhandiness(function)
        promised = promise(language, function, source, count, aim)
        return is_test, is_others or promised < 1, -promised

    everything = filter(stands_alone, functions.functions_of(language, tree, source))
    shortlist = heapq.nsmallest(_SHORTLIST, everything, unhandiness)
    worth.foresee(source, (bytes_of(function.node, source) for function in shortlist))
    return sorted(shortlist, key=order)


def promise(
    language: Language, function: Function, source: bytes, count: int, aim: Aim | None
) -> float:
    """What its best holes are worth. A long function takes long to read before one can start."""
    found = parts.parts_in(language, function.node, source, lines_of(function))
    best = ranked(found, source, aim)[:count]
    reading = 1 + max(0, len(lines_of(function)) - 2 * _HANDY_LENGTH) / 40
    reading *= 3 if function.name.rpartition(".")[2] in _GENERATED else 1
    values = (value * (_CONDITION if part.kind == "condition" else 1) for value, part in best)
    return (
        sum(value / place for place, value in enumerate(sorted(values, reverse=True), 1)) / reading
    )


def lines_of(function: Function) -> range:
    return range(function.first_line - 1, function.last_line)


def ranked(
    found: Iterable[Part], source: bytes, aim: Aim | None = None
) -> list[tuple[float, Part]]:
    """The parts worth a hole, best first, with each kind giving way to the others in turn.

    With an aim, the agent's lines come first, then what was not cut before, and no padding.
    """
    valued = [(worth.of(part, source), part) for part in itertools.islice(found, _MOST_PARTS)]
    valued = [pair for pair in valued if pair[0] > 0]
    valued = [pair for pair in valued if not pair[1].guarded] or valued
    valued.sort(key=lambda pair: -pair[0])
    if aim and valued:
        valued = _aimed(valued, source, aim)
    seen: Counter[str] = Counter()
    scored = []
    for value, part in valued:
        scored.append((value * 0.7 ** seen[part.kind], part))
        seen[part.kind] += 1
    return sorted(scored, key=lambda pair: -pair[0])


def _aimed(valued: list[tuple[float, Part]], source: bytes, aim: Aim) -> list[tuple[float, Part]]:
    def times_cut(part: Part) -> int:
        return aim.done.count("".join(bytes_of(part.node, source).decode(errors="replace").split()))

    def is_written(part: Part) -> bool:
        lines = range(part.node.start_point[0] + 1, part.node.end_point[0] + 2)
        return not aim.written.isdisjoint(lines)

    good = [pair for pair in valued if pair[0] >= _WORTH_ADDING * valued[0][0]]
    # The agent's line comes first even if it is not the best, but not if it is boilerplate.
    own = [pair for pair in valued if is_written(pair[1]) and (pair[0] >= 1 or pair in good)]
    rest = [(value * (0.1 if own else 1), part) for value, part in good if not is_written(part)]
    fresh = [(value * 0.04 ** times_cut(part), part) for value, part in own + rest]
    fresh.sort(key=lambda pair: -pair[0])
    # The second of two that look alike teaches nothing more.
    texts = [bytes_of(part.node, source) for _, part in fresh[:_MOST_COMPARED]]
    return [
        pair
        for at, pair in enumerate(fresh[:_MOST_COMPARED])
        if len(texts[at]) < 14 or not get_close_matches(texts[at], texts[:at], 1, 0.75)
    ]


def stretches(
    language: Language, function: Function, source: bytes, aim: Aim
) -> Iterator[tuple[str, int, int]]:
    """Larger holes: the whole body if the aim allows, then the statement around each good part."""

    def fits(nodes: list[Node], size: str) -> bool:
        inside = (each for node in nodes for each in walk(node))
        is_short = nodes[-1].end_point[0] - nodes[0].start_point[0] < _LONGEST[size]
        text = source[nodes[0].start_byte : nodes[-1].end_byte].decode(errors="replace")
        is_new = "".join(text.split()) not in aim.done
        return (
            is_short
            and is_new
            and not any(parts.is_off_limits(language, n, source) for n in inside)
        )

    block = function.body
    while block.named_child_count == 1 and block.named_children[0].type in _HOLD_A_BODY:
        block = block.named_children[0]
    code = [n for n in block.named_children if not language.plays(n, "comments")]
    code = list(itertools.dropwhile(lambda n: parts.is_off_limits(language, n, source), code))
    is_block = block.type in _HOLD_A_BODY or language.plays(block, "blocks")
    if aim.size == "body" and is_block and code and fits(code, "body"):
        yield "body", code[0].start_byte, code[-1].end_byte
    found = parts.parts_in(language, function.node, source, lines_of(function))
    for _, part in ranked(found, source, aim) if is_block else ():
        around, node = [], part.node
        while node.parent and node != block:
            if language.plays(node.parent, "blocks") or node.parent.type in _HOLD_A_BODY:
                around += [node] if node.type not in _HOLD_A_BODY else []
            node = node.parent
        # The innermost that has several lines, unless that is all there is.
        fitting = [each for each in around if [each] != code and fits([each], "statement")]
        fitting.sort(key=lambda each: each.end_point[0] == each.start_point[0])
        yield from (("lines", each.start_byte, each.end_byte) for each in fitting[:1])


def _last_word(function: Function) -> str:
    return function.name.rpartition(".")[2]


def _listed(found: list[Function]) -> str:
    rows = [f"  {f.name}  (lines {f.first_line}-{f.last_line})" for f in found[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        rows.append(f"  and {len(found) - _MOST_LISTED} more")
    return "\n".join(rows)
