"""The reading order: the way into the main package, and the modules that do its work from there."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from functools import cached_property
from os.path import basename, dirname, isfile, islink
from typing import NamedTuple

from learner.course.map import core
from learner.course.map.codebase import Codebase
from learner.course.map.core import FIRST_READS
from learner.course.map.roles import Role
from learner.course.map.usage import FEW_EXPORTS, Usage, stem_of
from learner.project import import_graph
from learner.syntax.facts import (
    RUNS_AS_SCRIPT,
    STARTS_THE_APP,
    Symbol,
    every_word_in,
    text_in,
    upwards,
)

READING_LENGTH = 15
TYPES = ("class", "struct", "type", "interface", "trait", "record")
_PROGRAMS = ("__main__", "main", "cli", "app", "manage")
_AFFIXES = re.compile(r"^(?:go|py|python|node)[-_]|[-_.](?:go|py|js|rs|java|core)$|/v\d+$")
_PRIVATE = re.compile(r"/_?(?:internal|impl)/")
_INTERFACES = (".tsx", ".jsx", ".vue", ".svelte")
_MOST_DOORS_TRIED = 60
# With this many modules at its top, a package has its public face there.
_A_FULL_TOP = 5


class Stop(NamedTuple):
    """`after` is the earlier module that leads to this one, or -1."""

    module: int
    why: str
    after: int = -1


class Reading:
    """Finding the main type also marks it as an entry point."""

    def __init__(self, codebase: Codebase, imports: import_graph.Graph, roles: list[Role]) -> None:
        self._codebase = codebase
        self._root = codebase.root
        self._files = files = codebase.files
        self._roles = roles
        self._imports = imports
        self._usage = Usage(codebase, imports, roles)
        self._uses, self._users = self._usage.uses, self._usage.users
        modules = [i for i, file in enumerate(files) if not file.is_test and file.lines]
        self._modules = [i for i in modules if roles[i] != Role.ASIDE] or modules
        self._packages = {
            i: next((f for f in upwards(dirname(files[i].path)) if f in codebase.packages), "")
            for i in self._modules
        }
        self.order = self._order() if self._modules else []

    def _order(self) -> list[Stop]:
        door = self._door()
        roles = {i: self._roles[i] for i in self._modules if not self._is_slight(i) or i == door}
        main = {i for i, package in self._packages.items() if package == self._main_package}
        signs = core.signs_of(self._codebase, self._usage, roles, door, main)
        ranked = sorted(
            signs, key=lambda i: (max(roles[i], Role.SUPPORT), -core.score(signs[i]), i)
        )
        if (program := self._top_program()) is not None:
            door = program
        # Whoever has read the project knows its core better than the signs do.
        named = self._codebase.chosen
        chosen = list(
            dict.fromkeys([*named, door, *ranked, *filter(self._is_slight, self._modules)])
        )
        del chosen[READING_LENGTH:]
        first = [i for i in chosen[:FIRST_READS] if i == door or self._roles[i] < Role.HELPER]
        first = [i for i in first if i == door or not self._is_slight(i)]
        stops = dict(self._walk(chosen[: min(len({*named}), FIRST_READS)] or first))
        for index in chosen:
            if index not in stops:
                stops[index] = next((i for i in stops if index in self._uses[i]), -1)
        return [Stop(index, self._why(index, after), after) for index, after in stops.items()]

    def _walk(self, chosen: list[int]) -> list[tuple[int, int]]:
        """Depth first, each module under the one by which it is nearest to the way in."""
        leaders: dict[int, int] = {}
        for root in chosen:
            reached = [] if root in leaders else [root]
            leaders.setdefault(root, -1)
            for index in reached:
                led = [i for i in chosen if i not in leaders and i in self._uses[index]]
                leaders |= dict.fromkeys(led, index)
                reached += led

        def below(leader: int) -> list[tuple[int, int]]:
            led = (index for index in chosen if leaders[index] == leader)
            return [stop for index in led for stop in [(index, leader), *below(index)]]

        return below(-1)

    @cached_property
    def _main_package(self) -> str:
        """The one whose chief modules weigh most: far more if others use it, or it has the name."""
        members: dict[str, list[float]] = defaultdict(list)
        users: dict[str, set[str | None]] = defaultdict(set)
        for index, package in self._packages.items():
            file = self._files[index]
            if self._roles[index] == Role.PRODUCT:
                members[package].append((1 + file.commits) * math.log2(2 + file.lines))
            users[package].update(self._packages.get(user) for user in self._users[index])
        interfaces = {p for i, p in self._packages.items() if self._is_interface(i)}

        def weight(package: str) -> float:
            is_named = _plain(basename(package)) in ("", "core", _plain(self._root))
            chief = sum(sorted(members[package])[-FIRST_READS:])
            # A user interface changes a lot, but what the product does is decided behind it.
            chief /= 3 if package in interfaces else 1
            return chief * (3 if is_named else 1) * math.log2(2 + len(users[package] - {package}))

        return max(users, key=weight)

    def _top_program(self) -> int | None:
        """The top package's program, if the main package is only a part of that."""
        programs = [
            index
            for index, package in self._packages.items()
            if not package and self._files[index].entry not in ("", RUNS_AS_SCRIPT)
            if self._main_package and not self._usage.is_front(index)
        ]
        chief = self._chief_program(programs)
        reached = import_graph.distances(self._uses, [] if chief is None else [chief])
        return chief if self._main_package in map(self._packages.get, reached) else None

    def _door(self) -> int:
        """An application's start, a library's main type, a program's `main`, or the best module."""
        inside = [i for i, package in self._packages.items() if package == self._main_package]
        inside.sort(key=lambda i: (self._is_slight(i), self._roles[i], -self._weight(i)))
        entries = [i for i in inside if self._files[i].entry]
        fronts = [i for i in entries if self._usage.is_front(i)]
        programs = [i for i in entries if i not in fronts and self._is_program(i, bool(fronts))]
        front = max(fronts, key=self._reach, default=None)
        program = self._chief_program(programs)
        if apps := [i for i in programs if self._files[i].entry == STARTS_THE_APP]:
            app = max(apps, key=self._reach)
            if 3 * self._reach(app) >= len(inside):
                return app
        exported = [] if front is None else [front, *self._uses[front]]
        # A package that hands on so little is there for its program.
        is_thin = len(exported) <= FEW_EXPORTS and not self._is_top(front)
        if program is not None and (is_thin or self._is_chiefly(program, exported, inside)):
            return program
        names = {_plain(self._root), _plain(basename(self._main_package))}
        names |= {_plain(self._files[i].entry.split()[-1]) for i in fronts}
        public = [i for i in inside if i in exported]
        if not any(self._roles[i] == Role.PRODUCT and not self._is_slight(i) for i in public):
            public = self._shallowest(inside)
        if front is not None and not self._is_formality(front, inside):
            # `shelf.mjs` only wraps `shelf.js` for another system of modules.
            stems = [stem_of(self._files[index].path) for index in exported]
            return exported[1] if stems[1:] == stems[:1] else front
        for index in [*public, *self._shallowest(inside)]:
            for symbol in self._files[index].symbols:
                if symbol.kind in TYPES and _plain(symbol.name) in names:
                    return self._entered(index, symbol)
        best = max(
            [i for i in public if not self._is_slight(i)][:_MOST_DOORS_TRIED] or inside[:1],
            key=lambda i: (
                -self._roles[i],
                not _PRIVATE.search(self._files[i].path),
                self._leads_far(i),
            ),
        )
        return self._entered(best, next(iter(self._types(best)), None))

    def _chief_program(self, programs: list[int]) -> int | None:
        """The one that leads furthest, unless it lies in a subfolder of another command's."""
        chief = max(programs, key=self._reach, default=None)
        commands = [i for i in programs if self._files[i].entry.startswith("the command ")]
        if chief not in commands:
            return chief
        above = set(upwards(dirname(dirname(self._files[chief].path))))
        outer = (i for i in commands if dirname(self._files[i].path) in above)
        return max(outer, key=self._reach, default=chief)

    def _is_formality(self, front: int, inside: list[int]) -> bool:
        """A front that the language requires may hold a few checks, and none of the work."""
        file = self._files[front]
        is_required = basename(file.path) in ("__init__.py", "lib.rs")
        return file.is_barrel or (
            is_required and front not in inside[:3] and not self._types(front)
        )

    def _is_chiefly(self, program: int, exported: list[int], inside: list[int]) -> bool:
        """Whether much of the work goes into the program, rather than the library that it uses."""
        own = set(import_graph.distances(self._uses, [program]))
        own -= import_graph.distances(self._uses, exported).keys()
        in_own, in_all = (sum(self._files[i].commits for i in part) for part in (own, inside))
        return 5 * in_own > in_all

    def _leads_far(self, index: int) -> float:
        """A way in leads to much of the project, little leads to it, and the README names it."""
        onward = self._reach(index) ** 2 / (1 + len(self._users[index]))
        types = (symbol.name for symbol in self._files[index].symbols if symbol.kind in TYPES)
        named = max((self._readme[name] for name in types), default=0)
        return self._weight(index) + math.log2(onward * (1 + named))

    @cached_property
    def _readme(self) -> Counter[str]:
        path = f"{self._root}/{self._codebase.readme}"
        is_file = isfile(path) and not islink(path)
        return Counter(every_word_in(text_in(path).encode()) if is_file else ())

    def _entered(self, index: int, main_type: Symbol | None) -> int:
        if main_type and not self._files[index].entry.startswith("the "):
            self._files[index].entry = f"the main type {main_type.name}"
        return index

    def _weight(self, index: int) -> float:
        """How much of the work is here, wherever reading starts."""
        file = self._files[index]
        return (
            0.7 * math.log2(1 + file.commits)
            + 0.7 * math.log2(10 + min(file.lines, 2000))
            + 0.5 * math.log2(1 + len(self._users[index]))
            + 0.4 * math.log2(1 + len(self._uses[index]))
        )

    def _reach(self, index: int) -> int:
        """How much lies within three steps, which is quick however many programs there are."""
        found = {index}
        for _ in range(3):
            found.update(*(self._uses[i] for i in list(found)))
        return len(found)

    def _is_program(self, index: int, has_library: bool) -> bool:
        """A `main` among the helpers is a chore, and so is a mere script beside a library."""
        file = self._files[index]
        if self._roles[index] == Role.HELPER and not file.entry.startswith("the command "):
            return False
        is_script = has_library and file.entry == RUNS_AS_SCRIPT
        return not is_script or basename(file.path).partition(".")[0] in _PROGRAMS

    def _is_interface(self, index: int) -> bool:
        paths = (self._files[i].path for i in [index, *self._uses[index]])
        is_app = self._files[index].entry == STARTS_THE_APP
        return is_app and any(path.endswith(_INTERFACES) for path in paths)

    def _is_top(self, front: int | None) -> bool:
        """Whether a package is the project's own folder, as a Go library's is."""
        return front is not None and dirname(self._files[front].path) == self._main_package

    def _is_slight(self, index: int) -> bool:
        file = self._files[index]
        return file.is_barrel or (file.lines < 10 and not file.symbols and not self._uses[index])

    def _shallowest(self, modules: list[int]) -> list[int]:
        """A stray file near the top, which neither uses nor is used, is no way into anything."""
        modules = [i for i in modules if self._uses[i] or self._users[i]] or modules
        modules = [i for i in modules if self._roles[i] == self._roles[modules[0]]]
        depths = {index: self._files[index].path.count("/") for index in modules}
        least = min(depths.values())
        top = [index for index in modules if depths[index] == least]
        return top if len(top) >= _A_FULL_TOP else [i for i in modules if depths[i] <= least + 1]

    def _types(self, index: int) -> list[Symbol]:
        """Those that the module names most come first."""
        types = [symbol for symbol in self._files[index].symbols if symbol.kind in TYPES]
        return sorted(types, key=lambda symbol: -self._usage.words(index)[symbol.name])

    def _why(self, index: int, after: int) -> str:
        entry, users = self._files[index].entry, sum(index in used for used in self._imports)
        if after >= 0:
            return f"used by {self._files[after].path}" + f" and {users - 1} more" * (users > 1)
        if entry:
            return f"entry point: {entry}"
        if users:
            return f"used by {users} module{'s' * (users > 1)}"
        return "no other module imports it"


def _plain(name: str) -> str:
    """`shelf` for `Shelf`, `go-shelf`, `@acme/shelf` and `shelf.js`."""
    return re.sub(r"[\W_]", "", _AFFIXES.sub("", basename(_AFFIXES.sub("", name.lower()))))
