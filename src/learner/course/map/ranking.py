"""From the codebase to the map: which modules matter most, and in what order to read them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from os.path import dirname

from learner.course.map.codebase import Codebase
from learner.project import import_graph
from learner.project.testfiles import is_aside
from learner.syntax.facts import RUNS_AS_SCRIPT, Symbol

READING_LENGTH = 15
ENTRY_POINTS_TO_READ = 3
ASIDE_WEIGHT = 0.15
_PROGRAMS = ("__main__.py", "main.py", "cli.py", "app.py", "manage.py")
MOST_GROUPS = 20


@dataclass(frozen=True)
class Stop:
    """One module of the reading order."""

    module: int
    why: str


class Map:
    """Modules are the files that are not tests. Each is known by its position in `files`."""

    def __init__(self, codebase: Codebase) -> None:
        self.files = codebase.files
        self.skipped = codebase.skipped
        self.tests = [i for i, file in enumerate(self.files) if file.is_test]
        self.imports = [
            [] if file.is_test else [i for i in file.imports if not self.files[i].is_test]
            for file in self.files
        ]
        self.importers = import_graph.reverse(self.imports)

    @cached_property
    def ranked(self) -> list[int]:
        """Every module, the one that teaches the most first."""
        weights = [0.0 if file.is_test else _weight(file) for file in self.files]
        central = import_graph.centrality(self.imports, weights)
        scores = {
            index: self._score(index, central[index])
            for index, file in enumerate(self.files)
            if not file.is_test
        }
        return sorted(scores, key=lambda index: -scores[index])

    @cached_property
    def entry_points(self) -> list[int]:
        """First those in the project's main languages, and those that it declares itself."""
        found = [i for i in self.ranked if self.files[i].entry and not self._is_hollow(i)]
        languages = Counter(self.files[index].language for index in self.ranked)

        def standing(index: int) -> tuple[bool, ...]:
            file = self.files[index]
            is_marginal = 5 * languages[file.language] < len(self.ranked)
            return is_aside(file.path), is_marginal, not file.entry.startswith("the ")

        return sorted(found, key=standing)

    @cached_property
    def most_changed(self) -> list[int]:
        changed = [index for index in self.ranked if self.files[index].commits]
        return sorted(changed, key=lambda index: -self.files[index].commits)

    @cached_property
    def reading_order(self) -> list[Stop]:
        """From the outside in: entry points, then the chief modules as their imports lead on."""
        worthy = [i for i in self.ranked if self.files[i].lines]
        central = [i for i in worthy if not is_aside(self.files[i].path)] or worthy
        allowed = set(central)
        doors = [i for i in self.entry_points if i in allowed and self._is_door(i)]
        starts = doors[:ENTRY_POINTS_TO_READ]
        rest = (i for i in central if i not in starts and not self._is_hollow(i))
        chosen = [*starts, *islice(rest, READING_LENGTH - len(starts))] or central[:READING_LENGTH]
        distance = import_graph.distances(self.imports, starts)
        chosen.sort(key=lambda index: distance.get(index, math.inf))
        return [Stop(index, self._why(index, chosen[:at])) for at, index in enumerate(chosen)]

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

    @cached_property
    def _has_package(self) -> bool:
        return any(f.path.endswith("/__init__.py") and not f.is_test for f in self.files)

    def _is_door(self, index: int) -> bool:
        """Whether reading may start here. In a library, a mere main guard is a demo or a chore."""
        file = self.files[index]
        is_guard = file.entry == RUNS_AS_SCRIPT and file.path.endswith(".py")
        if is_guard and self._has_package:
            return file.path.rpartition("/")[2] in _PROGRAMS
        return bool(file.entry)

    def _is_hollow(self, index: int) -> bool:
        """Whether there is next to nothing to read, as in most `__init__.py` files."""
        file = self.files[index]
        return file.lines < 10 and not file.symbols and not self.imports[index]

    def _score(self, index: int, centrality: float) -> float:
        file = self.files[index]
        substance = math.log2(2 + min(file.lines, 1000) / 20)
        reach = math.log2(1 + centrality) + 0.5 * math.log2(1 + len(self.imports[index]))
        interest = reach + 0.5 * math.log2(1 + file.commits) + (2 if self._is_door(index) else 0)
        return interest * substance * _weight(file) * (0.1 if self._is_hollow(index) else 1)

    def _why(self, index: int, earlier: list[int]) -> str:
        file, users = self.files[index], self.importers[index]
        if self._is_door(index):
            return f"entry point: {file.entry}"
        user = next((self.files[i].path for i in earlier if i in users), None)
        if user:
            return f"used by {user}" + (f" and {len(users) - 1} more" if len(users) > 1 else "")
        if len(users) == 1:
            return f"used by {self.files[users[0]].path}"
        return f"used by {len(users)} modules" if users else "no other module imports it"


def _weight(file: import_graph.SourceFile) -> float:
    return ASIDE_WEIGHT if is_aside(file.path) else 1.0


def grouped(found: Map) -> dict[str, list[int]]:
    """Each folder with its modules, both in order of rank.

    The subfolder whose modules matter most gets a group of its own, again and again. What is
    left stays with the folder above it.
    """
    folders = {index: dirname(found.files[index].path) for index in found.ranked}
    weights = {index: 1 / (10 + place) for place, index in enumerate(found.ranked)}
    groups = {"": list(found.ranked)}
    while len(groups) < MOST_GROUPS:
        choices = [
            (sum(weights[index] for index in members), parent, child, members)
            for parent, held in groups.items()
            for child, members in _subfolders(parent, held, folders).items()
        ]
        if not choices:
            break
        _, parent, child, members = max(choices, key=lambda choice: choice[0])
        groups[child] = members
        taken = set(members)
        groups[parent] = [index for index in groups[parent] if index not in taken]
        if not groups[parent]:
            del groups[parent]
    filled = (group for group in groups.items() if group[1])
    return dict(sorted(filled, key=lambda group: -weights[group[1][0]]))


def _subfolders(parent: str, held: list[int], folders: dict[int, str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index in held:
        folder = folders[index]
        if folder != parent:
            end = folder.find("/", len(parent) + 1)
            found.setdefault(folder if end < 0 else folder[:end], []).append(index)
    return found
