"""Which tests reach a function, and the commands that run just those. Nothing here runs one."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import Any, NamedTuple

from learner import paths, textfile, versioned
from learner.project import import_graph, testfiles, testrun
from learner.project.copy_contents import Inventory
from learner.syntax import languages
from learner.syntax.facts import text_in, upwards, words_in
from learner.syntax.functions import Function, functions_in
from learner.syntax.runners import Framework

VERSION = 1
# As the value of --test, this forgets the command that was remembered.
DETECT = "auto"
_NEAR, _RELATED, _WIDE = 3, 8, 24
_MOST_USERS, _DEEPEST = 12, 4
# Files with fewer tests than this run whole, and so do those where many tests name the function.
_MANY_TESTS, _MOST_NAMED = 30, 20
# A function that many tests reach through its callers is not judged by fewer than this.
_FEWEST_NAMED = 3
_MOST_REMEMBERED = 500
_VENDORED = re.compile(r"(?:^|/)(?:vendor|third[_-]?party)/")
_NOT_RUN = re.compile(r"(?:^|/)(?:e2e|cypress|testdata|fixtures?|__mocks__)/")
_IS_TEST = re.compile(r"(?:^|\.)test|^(?:Test(?!Main$)|Example|Fuzz)\w*$")
_SLEEPS = frozenset(("sleep", "Sleep", "usleep", "setTimeout"))
_DEFINES_TESTS = re.compile(r"(?i)\b(?:test|it\b|describe\b|example)")


class Selection(NamedTuple):
    """A command, from the project's top, and the test files that it runs, if they are known.

    `scope` is `given`, `remembered`, `near`, `wide` or `whole`.
    """

    command: str
    scope: str
    tests: tuple[str, ...] = ()


class _Group(NamedTuple):
    """A top-level function or class of a test file. A helper holds no `tests`."""

    name: str
    tests: int
    words: set[str]


class Suite:
    """A project's tests. Commands suit `folder`, which is the project or a copy of it."""

    def __init__(self, project: Inventory, folder: str = "", given: str = "") -> None:
        self._project = project
        self._folder = folder or project.root
        self.files = frozenset(project.sources)
        self._given = "" if given == DETECT else given
        self._functions: dict[str, list[Function]] = {}
        self._narrows: dict[str, bool] = {}
        self.scores = cache(self._score_tests)
        self.users = cache(self._find_users)
        self._runner_for = cache(self._find_runner)
        self._words: dict[str, set[str]] = {}
        key = hashlib.sha256(os.fsencode(project.main_root)).hexdigest()[:16]
        self._path = paths.data_file(f"tests/{key}.json")
        stored = versioned.read(self._path, VERSION, disposable=True) or {}
        self._commands, self._worked = _table(stored, "commands"), _table(stored, "worked")
        # The bugs that drills have used.
        self.drilled = _table(stored, "drilled")
        if given == DETECT and self._commands:
            self._commands = {}
            self._save()

    def selections(
        self, file: str, function: str = "", *, quick: bool = False
    ) -> Iterator[Selection]:
        """The ways to test a function, or a whole file: the narrowest first, and the suite last.

        For someone who is waiting, `quick` makes the wide one of fewer tests, and none that sleep.
        """
        if self._given:
            yield Selection(self._given, "given")
            return
        if command := self._commands.get(_family(file)):
            yield Selection(str(command), "remembered")
        scores = self.scores(file, function)
        ranked = sorted(scores, key=lambda test: -scores[test])
        near = [test for test in ranked[:_NEAR] if scores[test] >= 0.7 * scores[ranked[0]]]
        nearest = self._narrowed(self._select(file, near, "near"), file, function)
        wide = self._related(file, function, ranked) if quick else ranked[:_WIDE]
        found = [nearest, self._select(file, wide, "wide")]
        whole = testrun.detect(self._folder, file) or testrun.detect(self._folder)
        found.append(self._select(file, [], "whole") or Selection(whole or "", "whole"))
        seen = {""}
        for each in found:
            if each and each.command not in seen and (each.tests or each.scope == "whole"):
                seen.add(each.command)
                yield each

    def can_narrow(self, file: str) -> bool:
        """Whether some test in the file's language can be run alone, and leads to the source."""
        family = _family(file)
        if family not in self._narrows:
            linked = (s.path for s in self._sources if s.has_own_tests or (s.is_test and s.imports))
            self._narrows[family] = any(self.select(file, [test]) for test in linked)
        return self._narrows[family]

    def _score_tests(self, file: str, function: str = "") -> dict[str, float]:
        """The test files that may reach a function, with how much speaks for each.

        From 4 up, a test names the function, is named after its file, or is known to reach it.
        """
        if file not in self._position:
            return {}
        distance = import_graph.distances(self._importers, [self._position[file]])
        name, *callers = self._called_as(file, function)
        owner = function.split(".")[-2] if "." in function else ""
        stem = _stem(file)
        worked = self._worked.get(f"{file}:{function}") or ()
        found = {}
        for index, test in enumerate(self._sources):
            if not (test.is_test or test.has_own_tests) or _family(test.path) != _family(file):
                continue
            words, steps = self._words_of(test.path), distance.get(index)
            is_about_it = test.path == file or _stem(test.path) == stem
            score = 4.0 * bool(name & words) + (owner in words) + (steps == 1)
            score += sum(2 / n for n, names in enumerate(callers, 1) if names & words)
            # Some projects have a file for each function, in a folder for each source file.
            if function and _stem(test.path) == _called(function).lower() != stem:
                score += 6
                is_about_it = os.path.basename(os.path.dirname(test.path)) == stem
            score += 4 * is_about_it + 8 * (test.path in worked)
            # A test may get there without an import, as through a fixture.
            score = score / 2 if steps is None else score + 1 / (1 + steps)
            if score >= (1 if steps is None else 0) and self._framework_runs(test.path):
                found[test.path] = score
        return found

    def calls_away(self, file: str, function: str) -> int | None:
        """0 if a test names the function, 1 if one names a caller, and so on. None if none does."""
        words: set[str] = set()
        for test in self.scores(file, function):
            source = text_in(f"{self._project.root}/{test}").encode()
            start = testfiles.start_of_inline_tests(test, source)
            # Tests inside a source file are its last part.
            words.update(words_in(source[start:] or source).split())
        levels = self._called_as(file, function, _DEEPEST) if words else []
        return next((steps for steps, names in enumerate(levels) if names & words), None)

    def _find_users(self, file: str, function: str) -> list[tuple[str, str]]:
        """The functions outside the tests that name this one, each with its file."""
        if file not in self._position:
            return []
        word = re.compile(rb"\b%s\b" % re.escape(_called(function)).encode())
        near = [self._position[file], *self._importers[self._position[file]]]
        names = (self._sources[index].path for index in near if not self._sources[index].is_test)
        naming = [name for name in names if _called(function) in self._words_of(name)]
        return [
            (name, each.name)
            for name in naming[:_MOST_USERS]
            for source in [text_in(f"{self._project.root}/{name}").encode()]
            for each in self._functions_in(name, source)
            if word.search(source, each.body.start_byte, each.body.end_byte)
            and not f"{function}.".startswith(f"{each.name}.")
        ]

    def remember(self, file: str, function: str, selection: Selection) -> None:
        """Note that these tests pass, and notice when this function is broken."""
        if selection.scope == "given":
            self._commands[_family(file)] = textfile.storable(selection.command)
        elif selection.scope == "near" or 0 < len(selection.tests) <= _NEAR:
            self._worked[textfile.storable(f"{file}:{function}")] = list(selection.tests)
        self._save()

    def select(self, file: str, tests: list[str], function: str = "") -> Selection | None:
        """The command for these test files, which are in the language of `file`.

        With a function, it may leave out their tests that do not lead to it.
        """
        runnable = [
            test for test in tests if _family(test) == _family(file) and self._framework_runs(test)
        ]
        found = self._select(file, runnable, "near") if runnable else None
        return self._narrowed(found, file, function)

    def _narrowed(self, found: Selection | None, file: str, function: str) -> Selection | None:
        """Of long test files, only the tests that name the function or one of its callers."""
        runner = found and found.tests and self._runner_for(found.tests[0])
        if not (found and runner and runner[0].narrow and function and file in self._position):
            return found
        groups = [group for test in found.tests for group in self._groups_in(test)]
        total = sum(group.tests for group in groups)
        if total < _MANY_TESTS:
            return found
        names: set[str] = set()
        chosen: list[_Group] = []
        for steps, more in enumerate(self._called_as(file, function)):
            names |= more
            names |= {group.name for group in groups if names & group.words and not group.tests}
            wider = [group for group in groups if group.tests and names & group.words]
            is_many = len(wider) > _MOST_NAMED or 2 * sum(group.tests for group in wider) > total
            if is_many and sum(group.tests for group in chosen) < _FEWEST_NAMED:
                return found
            if is_many or (chosen and steps > 1):
                break
            chosen = wider
        if not chosen:
            return found
        titles = sorted({group.name for group in chosen})
        return found._replace(command=runner[0].narrow(found.command, titles))

    def _related(self, file: str, function: str, ranked: list[str]) -> list[str]:
        """The likeliest test files: those that lead to it by name, or lie beside the nearest.

        One that sleeps is worth the wait only if it names the function itself.
        """
        name, *callers = self._called_as(file, function) if ranked else [set()]

        def is_related(test: str) -> bool:
            words = self._words_of(test)
            is_beside = os.path.dirname(test) == os.path.dirname(ranked[0])
            is_near = is_beside or any(names & words for names in callers)
            return bool(name & words) or (is_near and not _SLEEPS & words)

        return list(filter(is_related, ranked))[:_RELATED]

    def _groups_in(self, test: str) -> Iterator[_Group]:
        source, start = text_in(f"{self._project.root}/{test}").encode(), 0
        functions = self._functions_in(test, source)
        for name, members in groupby(functions, lambda each: each.name.partition(".")[0]):
            inside = list(members)
            # Starting at the end of the one before takes in decorators and a class's attributes.
            start = start or inside[0].node.start_byte
            end = max(each.node.end_byte for each in inside)
            count = sum(bool(_IS_TEST.search(each.name)) for each in inside)
            yield _Group(name, count, set(words_in(source[start:end]).split()))
            start = end

    def _select(self, file: str, tests: list[str], scope: str) -> Selection | None:
        """In a workspace, the package of the first test decides, and others' tests are left out."""
        if found := next(filter(None, map(self._runner_for, tests or [file])), None):
            framework, place = found
            tests = sorted(test for test in tests if self._runner_for(test) == found)
            if command := framework.select(self._folder, place, tests):
                return Selection(command, scope, tuple(tests))
        return None

    def _find_runner(self, file: str) -> tuple[Framework, str] | None:
        for place in upwards(os.path.dirname(file)):
            for framework in _frameworks(file):
                if framework.select(self._folder, place, [file]):
                    return framework, place
        return None

    def _framework_runs(self, test: str) -> bool:
        return (
            test.isprintable()
            and not _NOT_RUN.search(test)
            and any(re.search(each.holds_tests, test) for each in _frameworks(test))
            and any(map(_DEFINES_TESTS.match, self._words_of(test)))
        )

    def _called_as(self, file: str, function: str, depth: int = 2) -> list[set[str]]:
        """The names that call a function, then those that call its callers, and so on."""
        if not function:
            symbols = self._sources[self._position[file]].symbols
            return [{_called(symbol.name) for symbol in symbols}]
        levels = [[(file, self._outermost(file, function))]]
        for _ in range(depth):
            levels.append([user for each in levels[-1][:_MOST_USERS] for user in self.users(*each)])
        return [{_called(name) for _, name in level} for level in levels]

    def _outermost(self, file: str, function: str) -> str:
        """A function inside another is reached through that one."""
        around = (f.name for f in self._functions_in(file) if function.startswith(f"{f.name}."))
        return next(around, function)

    def _functions_in(self, file: str, source: bytes = b"") -> list[Function]:
        if file not in self._functions:
            source = source or text_in(f"{self._project.root}/{file}").encode()
            self._functions[file] = functions_in(file, source)
        return self._functions[file]

    def _words_of(self, file: str) -> set[str]:
        if file not in self._words:
            text = text_in(f"{self._project.root}/{file}")
            self._words[file] = set(words_in(text.encode()).split())
        return self._words[file]

    @cached_property
    def _sources(self) -> list[import_graph.SourceFile]:
        names = [name for name in self._project.sources if not _VENDORED.search(name)]
        return import_graph.read(self._project.root, names)[0]

    @cached_property
    def _position(self) -> dict[str, int]:
        return {source.path: index for index, source in enumerate(self._sources)}

    @cached_property
    def _importers(self) -> list[list[int]]:
        return import_graph.reverse([source.imports for source in self._sources])

    def _save(self) -> None:
        worked = dict(list(self._worked.items())[-_MOST_REMEMBERED:])
        fields = {"commands": self._commands, "worked": worked, "drilled": self.drilled}
        versioned.write(self._path, VERSION, fields, durable=False)


def _table(stored: dict[str, Any], key: str) -> dict[str, Any]:
    return stored[key] if isinstance(stored.get(key), dict) else {}


def _frameworks(file: str) -> tuple[Framework, ...]:
    language = languages.language_of(file)
    return language.frameworks if language else ()


@cache
def _family(file: str) -> str:
    """What the languages that share their tests have in common, as JavaScript and TypeScript do."""
    runners = language.runners if (language := languages.language_of(file)) else None
    return next(
        (name for name in languages.REGISTRY if languages.named(name).runners is runners), ""
    )


def _called(function: str) -> str:
    """The word by which other code calls a function: for a constructor, say, its class."""
    *owners, name = function.split(".")
    is_implicit = name.startswith("__") or name in ("constructor", "new", "fmt", "from", "default")
    return owners[-1] if owners and is_implicit else name.lstrip("#")


def _stem(file: str) -> str:
    """`cart` for `cart.py`, `cart/index.ts`, `test_cart.py` and `CartTest.java`."""
    folder, name = os.path.split(file)
    stem = re.sub(r"^tests?_|[._-](?:test|spec)$|Tests?$", "", name.rpartition(".")[0]).lower()
    return os.path.basename(folder) if stem in ("index", "__init__", "mod") else stem.strip("_")
