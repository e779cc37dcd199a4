"""Which function an exercise is cut in, and which of its parts are most worth writing again."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node, Tree

from learner.errors import LearnerError
from learner.project import testfiles
from learner.syntax import functions, parts
from learner.syntax.functions import Function
from learner.syntax.language import Language
from learner.syntax.parts import Part

_WORTH = {
    "condition": 10,
    "step": 9,
    "return": 9,
    "result": 8,
    "update": 7,
    "value": 6,
    "items": 5,
    "action": 4,
}
_LONGEST_PART = 12
_MOST_PARTS = 2000
_HANDY_LENGTH = 12
_SHORTLIST = 8
_MOST_LISTED = 40
_NAME_REACH = 200
_ONE_WORD = re.compile(rb"""[-@$&*]?[\w.]*|"+[^"{]*"+|'[^']*'|\[\]|\{\}|\(\)""")


def named(language: Language, tree: Tree, source: bytes, name: str, file: str) -> Function:
    """The one function with this name. The end of a qualified name will do."""
    # People also write `Cart::total`, `Cart#total` and `total()`.
    wanted = re.sub(r"::|(?<=\w)#|(?<!operator)\(\)$", ".", name.strip()).rstrip(".")
    word = wanted.rpartition(".")[2].encode(errors="replace")

    def mentions_it(node: Node) -> bool:
        # A function may get its name from what stands just before it.
        return source.find(word, max(0, node.start_byte - _NAME_REACH), node.end_byte) >= 0

    def matching(among: list[Function]) -> list[Function]:
        exact = [f for f in among if f.name in (name, wanted)]
        return exact or [f for f in among if f.name.endswith(f".{wanted}")]

    everything = list(functions.functions_of(language, tree, source, mentions_it))
    if not matching(everything):
        everything = list(functions.functions_of(language, tree, source))
    found = matching(everything)
    if len(found) == 1:
        return found[0]
    if found:
        raise LearnerError(
            f"{name} is ambiguous in {file}. It could be:\n{_listed(found)}\n"
            "Give the whole name, or the lines with --lines."
        )
    if not everything:
        raise LearnerError(f"{file} has no functions.\nChoose some lines with --lines A-B.")
    raise LearnerError(f"{file} has no function {name}. It has:\n{_listed(everything)}")


def promising(language: Language, tree: Tree, source: bytes, count: int) -> list[Function]:
    """A few functions of a handy length, the one with the best `count` parts first."""

    def may_hold_others(node: Node) -> bool:
        lines = node.end_point[0] - node.start_point[0]
        return not language.plays(node, "functions") or lines > 4 * _HANDY_LENGTH

    def unhandiness(function: Function) -> tuple[bool, int]:
        length = function.last_line - function.first_line + 1
        return testfiles.is_test_function(function.name), abs(length - _HANDY_LENGTH)

    def promise(function: Function) -> tuple[bool, float]:
        found = parts.parts_in(language, function.node, source, lines_of(function))
        best = itertools.islice(ranked(found, source), count)
        return not unhandiness(function)[0], sum(_worth(part, source) for part in best)

    everything = functions.functions_of(language, tree, source, may_hold_others)
    return sorted(heapq.nsmallest(_SHORTLIST, everything, unhandiness), key=promise, reverse=True)


def lines_of(function: Function) -> range:
    return range(function.first_line - 1, function.last_line)


def ranked(found: Iterable[Part], source: bytes) -> Iterator[Part]:
    """The parts worth a hole, best first, with each kind giving way to the others in turn."""
    worthy = [p for p in itertools.islice(found, _MOST_PARTS) if _worth(p, source) > 0]
    loud = [part for part in worthy if not part.guarded]
    worthy = sorted(loud or worthy, key=lambda part: -_worth(part, source))
    seen = dict.fromkeys(_WORTH, 0)
    scored = []
    for part in worthy:
        scored.append((_worth(part, source) * 0.7 ** seen[part.kind], part))
        seen[part.kind] += 1
    return (part for _, part in sorted(scored, key=lambda pair: -pair[0]))


def _worth(part: Part, source: bytes) -> float:
    node = part.node
    lines = node.end_point[0] - node.start_point[0] + 1
    text = source[node.start_byte : node.end_byte]
    if lines > _LONGEST_PART:
        return 0
    if _ONE_WORD.fullmatch(text):
        # There is little to work out in a lone name, and nothing in `count = 0`.
        return 0 if part.kind == "value" else _WORTH[part.kind] * 0.25
    # Nobody can write a long expression or a message again from its surroundings.
    burden = 1 + (lines - 1) / 2 + max(0, len(text) - 60) / 60 + text.count(b'"') / 8
    return _WORTH[part.kind] / burden


def _listed(found: list[Function]) -> str:
    rows = [f"  {f.name}  (lines {f.first_line}-{f.last_line})" for f in found[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        rows.append(f"  and {len(found) - _MOST_LISTED} more")
    return "\n".join(rows)
