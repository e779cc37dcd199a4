"""The bugs that a source file could be given: subtle ones for a drill, blunt ones for a proof."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from learner import textfile
from learner.project import mistakes, testfiles
from learner.project.mistakes import Mistake
from learner.syntax import functions, parsing, parts
from learner.syntax.language import Language
from learner.syntax.parsing import bytes_of

_NOT_CODE = re.compile("string|comment|regex|token_tree|heredoc|parameter|ERROR")

_LONGEST_LINE = 240
_MOST_PARTS = 2000
_MOST_NODES = 100_000


class Bug(NamedTuple):
    """`text` replaces `start:end` of the source. `kind` is a key of `wording.KINDS`."""

    kind: str
    start: int
    end: int
    text: bytes
    line: int
    function: str
    odds: float = 0.0


class Source:
    """A parsed file. Raises UnparsableError past the parser's limits."""

    def __init__(self, file: str, language: Language, data: bytes) -> None:
        self.file = file
        self.language = language
        self.data = data
        self.text = textfile.as_utf8(data)
        self._tree = parsing.parse(language, self.text)

    def bugs(self) -> list[Bug]:
        """In source order. None is in logging, a string, a comment or an inline test."""
        stop = testfiles.start_of_inline_tests(self.file, self.text)
        root = self._tree.root_node
        owners: dict[int, functions.Function] = {}
        for function in functions.functions_of(self.language, self._tree, self.text):
            owners.update(
                dict.fromkeys(range(function.first_line, function.last_line + 1), function)
            )
        lines = self.text.splitlines(keepends=True)
        newline = b"\n" if b"\n" in self.text else b"\r"
        found = []
        for mistake in self._mistakes(root, owners):
            line = self.text.count(newline, 0, mistake.start) + 1
            kind, start, end, text, odds = (
                mistakes.in_context(mistake, owners[line], self.text) if line in owners else mistake
            )
            name = owners[line].name if line in owners else ""
            readable = line <= len(lines) and len(lines[line - 1]) <= _LONGEST_LINE
            if start < stop and readable and not testfiles.is_test_function(name):
                found.append(Bug(kind, start, end, text, line, name, odds))
        return sorted(set(found), key=lambda bug: (bug.start, bug))

    def breaks(self) -> Iterator[tuple[Bug, str]]:
        """Small changes of behaviour that good checks notice, each with its description."""
        for node in parsing.walk(self._tree.root_node, self._bears_on_the_result):
            edits = list(self.language.breaks(node, self.text))
            if self.language.plays(node, "infix"):
                swaps = mistakes.in_operation(self.language, node, self.text)
                edits += [swap[:4] for swap in swaps if swap.start > node.start_byte]
            for edit in edits if not self._is_commentary(node) else ():
                bug = Bug(*edit, node.start_point[0] + 1, "")
                if self.parses_with(bug):
                    yield bug, self._described(bug, node)

    def _is_commentary(self, node: Node) -> bool:
        return node.type in ("type", "assert_statement", "case_pattern") or parts.is_off_limits(
            self.language, node, self.text
        )

    def _bears_on_the_result(self, node: Node) -> bool:
        # What an error says is wording; that it is raised is behaviour.
        return not (self._is_commentary(node) or node.type in ("raise_statement", "string"))

    def _described(self, bug: Bug, node: Node) -> str:
        before = _shown(bytes_of(node, self.text)).partition("\n")[0][:80]
        if bug.kind in ("dropped", "value"):
            return f"`{before}` {'is left out' if bug.kind == 'dropped' else 'gives a wrong value'}"
        before, after = (t.strip().partition("\n")[0][:80] for t in self.lines_around(bug))
        return f"`{before}` becomes `{after}`"

    def parses_with(self, bug: Bug) -> bool:
        tree, _ = parsing.replace(
            self.language, self._tree, self.text, bug.start, bug.end, bug.text
        )
        return parsing.error_count(tree) <= parsing.error_count(self._tree)

    def planted(self, bug: Bug) -> bytes:
        """The file with the bug in it, in its own encoding."""
        text = self.text[: bug.start] + bug.text + self.text[bug.end :]
        return textfile.encode(text.decode(errors="surrogateescape"), like=self.data)

    def lines_around(self, bug: Bug) -> tuple[str, str]:
        """The whole lines that the bug changes: as they were, and as they become."""
        if not bug.text and mistakes.whole_lines(self.text, bug.start, bug.end - 1) == bug[1:3]:
            return _shown(self.text[bug.start : bug.end]), ""
        start, end = mistakes.whole_lines(self.text, bug.start, bug.end)
        changed = self.text[start : bug.start] + bug.text + self.text[bug.end : end]
        return _shown(self.text[start:end]), _shown(changed)

    def _mistakes(self, root: Node, owners: dict[int, functions.Function]) -> Iterator[Mistake]:
        language, text = self.language, self.text
        variables: dict[tuple[int, bytes], list[bytes]] = {}
        for node in self._logic(root):
            line = node.start_point[0] + 1
            if language.plays(node, "ifs"):
                yield from mistakes.in_guard(node, text)
            elif node.end_point[0] + 1 == line:
                if language.plays(node, "infix"):
                    yield from mistakes.in_operation(language, node, text)
                else:
                    yield from mistakes.in_arguments(node, text)
                if line in owners:
                    place = owners[line].first_line, mistakes.role_of(language, node, text)
                    yield from mistakes.in_variables(node, text, variables.setdefault(place, []))
        for node in itertools.islice(parsing.walk(root, self._is_code), _MOST_NODES):
            if owner := owners.get(node.start_point[0] + 1):
                yield from mistakes.in_idiom(language, node, text, owner.name)

    def _is_code(self, node: Node) -> bool:
        return not (_NOT_CODE.search(node.type) or parts.is_logging(self.language, node, self.text))

    def _logic(self, root: Node) -> list[Node]:
        """The operations, argument lists and `if` statements that carry logic, in source order."""
        language = self.language
        everywhere = range(root.end_point[0] + 1)
        found: dict[int, Node] = {}
        for count, part in enumerate(parts.parts_in(self.language, root, self.text, everywhere)):
            if count > _MOST_PARTS:
                break
            for node in parsing.walk(part.node, self._is_code):
                if node.is_named and language.plays(node, "infix arguments"):
                    found[node.id] = node
            if part.kind == "condition" and (statement := _if_around(language, part.node)):
                found[statement.id] = statement
        return sorted(found.values(), key=lambda node: (node.start_byte, node.end_byte))


def _if_around(language: Language, condition: Node) -> Node | None:
    parent = condition.parent
    if parent and not language.plays(parent, "ifs"):
        parent = parent.parent
    return parent if parent and language.plays(parent, "ifs") else None


def _shown(lines: bytes) -> str:
    return textfile.with_plain_newlines(lines.decode(errors="replace")).rstrip()
