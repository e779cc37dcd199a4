"""From the codebase to the map: which modules matter most, and which tests reach them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from os.path import basename

from learner.course.folder import Course
from learner.course.map.codebase import Codebase, Tell, TooLargeError, read_codebase
from learner.course.map.core import FIRST_READS
from learner.course.map.reading import Reading
from learner.course.map.roles import Role, roles_of
from learner.project import import_graph
from learner.syntax.facts import RUNS_AS_SCRIPT, Symbol

_WEIGHTS = {Role.PRODUCT: 1.0, Role.SUPPORT: 0.6, Role.HELPER: 0.6, Role.ASIDE: 0.15}
_KINDS = {"class": 0, "struct": 0, "function": 1, "constant": 3, "method": 3}


class Map:
    """Modules are the files that are not tests. Each is known by its position in `files`.

    An empty map has a `refusal` if the project was too large to read.
    """

    def __init__(self, codebase: Codebase, refusal: str = "") -> None:
        self.files = codebase.files
        self.skipped_files = codebase.skipped
        self.refusal = refusal
        self.tests = [i for i, file in enumerate(self.files) if file.is_test]
        self.imports = [
            [] if file.is_test else [i for i in file.imports if not self.files[i].is_test]
            for file in self.files
        ]
        self.importers = import_graph.reverse(self.imports)
        self.roles = roles_of(self.files)
        self.reading_order = Reading(codebase, self.imports, self.roles).order

    @cached_property
    def ranked(self) -> list[int]:
        """Every module, the one that teaches the most first."""
        central = import_graph.centrality(self.imports, [_WEIGHTS[role] for role in self.roles])
        first = {stop.module for stop in self.reading_order[:FIRST_READS]}
        scores = {
            index: self._score(index, central[index]) * (2 if index in first else 1)
            for index, file in enumerate(self.files)
            if not file.is_test
        }
        return sorted(scores, key=lambda index: -scores[index])

    @cached_property
    def in_order(self) -> list[int]:
        """Every module: the reading order, and then the rest by rank."""
        return list(dict.fromkeys([*(stop.module for stop in self.reading_order), *self.ranked]))

    @cached_property
    def entry_points(self) -> list[int]:
        """First where reading starts, then those in the main languages, and the declared ones."""
        found = [i for i in self.ranked if self.files[i].entry and not self._is_hollow(i)]
        languages = Counter(self.files[index].language for index in self.ranked)

        def standing(index: int) -> tuple[bool, ...]:
            file = self.files[index]
            is_later = index != self.reading_order[0].module
            is_marginal = 5 * languages[file.language] < len(self.ranked)
            is_aside = self.roles[index] == Role.ASIDE
            return is_later, is_aside, is_marginal, file.entry == RUNS_AS_SCRIPT

        return sorted(found, key=standing)

    @cached_property
    def most_changed(self) -> list[int]:
        changed = [index for index in self.ranked if self.files[index].commits]
        return sorted(changed, key=lambda index: -self.files[index].commits)

    def chief_symbols(self, module: int) -> list[Symbol]:
        """First the one that the file is named after, then by kind and by their tests."""
        stem = basename(self.files[module].path).partition(".")[0].strip("_").lower()

        def standing(symbol: Symbol) -> tuple[bool, int, int]:
            kind = _KINDS.get(symbol.kind, 2)
            return symbol.name.lower() != stem, kind, -self.test_count(module, symbol)

        return sorted(self.files[module].symbols, key=standing)

    def tests_of(self, module: int) -> Iterator[int]:
        """The tests with a path of imports to a module, the likeliest to be about it first."""
        reaching = self._reaching[module]
        naming = 0
        for symbol in self.files[module].symbols:
            naming |= self._naming_tests(module, symbol)
        direct = self._direct.get(module, 0)
        if self.files[module].has_own_tests:
            yield module
        for bits in (
            direct & naming,
            naming & ~direct,
            direct & ~naming,
            reaching & ~direct & ~naming,
        ):
            while bits:
                lowest = bits & -bits
                yield self.tests[lowest.bit_length() - 1]
                bits ^= lowest

    def test_count(self, module: int, symbol: Symbol | None = None) -> int:
        """How many test files reach a module; of those, how many name one of its symbols."""
        if symbol:
            return self._naming_tests(module, symbol).bit_count()
        return self._reaching[module].bit_count() + self.files[module].has_own_tests

    def _naming_tests(self, module: int, symbol: Symbol) -> int:
        return self._reaching[module] & self._mentions.get(symbol.name.rpartition(".")[2], 0)

    # Sets of tests are integers, one bit for each, which keeps 10,000 files quick and small.
    @cached_property
    def _reaching(self) -> list[int]:
        bits = [0] * len(self.files)
        for bit, test in enumerate(self.tests):
            bits[test] = 1 << bit
        return import_graph.spread([file.imports for file in self.files], bits)

    @cached_property
    def _direct(self) -> dict[int, int]:
        found: dict[int, int] = {}
        for bit, test in enumerate(self.tests):
            for module in self.files[test].imports:
                found[module] = found.get(module, 0) | 1 << bit
        return found

    @cached_property
    def _mentions(self) -> dict[str, int]:
        modules = (file for file in self.files if not file.is_test)
        found = {s.name.rpartition(".")[2]: 0 for file in modules for s in file.symbols}
        for bit, test in enumerate(self.tests):
            for name in found.keys() & self.files[test].words.split():
                found[name] |= 1 << bit
        return found

    def _is_hollow(self, index: int) -> bool:
        """Whether there is next to nothing to read, as in most `__init__.py` files."""
        file = self.files[index]
        return file.lines < 10 and not file.symbols and not self.imports[index]

    def _score(self, index: int, centrality: float) -> float:
        file = self.files[index]
        substance = math.log2(2 + min(file.lines, 1000) / 20)
        reach = math.log2(1 + centrality) + 0.5 * math.log2(1 + len(self.imports[index]))
        interest = reach + 0.5 * math.log2(1 + file.commits)
        weight = _WEIGHTS[self.roles[index]]
        # What a third of the project is built on matters, even in a folder of helpers.
        users = len(self.importers[index])
        if self.roles[index] != Role.ASIDE and 3 * users >= max(
            len(self.files) - len(self.tests), 30
        ):
            weight = 1.0
        weight *= 0.1 if self._is_hollow(index) else 1
        return interest * substance * weight


def map_or_reason(course: Course, tell: Tell = lambda done, total: None) -> Map:
    """For a page, which does without the map of a project that is too large."""
    try:
        return Map(read_codebase(course, tell))
    except TooLargeError as error:
        return Map(Codebase([], [], set(), "", []), str(error))
