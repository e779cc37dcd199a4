"""Where an exercise is most worth cutting, from who wrote what and what was cut before."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress

from learner import files, textfile
from learner.authorship import ledger, material
from learner.config.layers import Config
from learner.cuts import store
from learner.cuts.snapshot import Exercise
from learner.errors import LearnerError
from learner.fill import choosing, worth
from learner.fill.choosing import Aim
from learner.git.repository import Repository
from learner.project import testfiles
from learner.syntax import parsing
from learner.syntax.functions import Function, functions_in
from learner.syntax.languages import language_of

_SIZES = {"S": "statement", "E": "body"}
_MOST_PLACES = 20
_MOST_FILES = 25
# What a function's holes must come to: any function's, and one of the agent's.
_WORTHWHILE, _WILL_DO = 3.0, 1.5
# A test that calls the function shows what it is for, and is the likeliest to notice a hole.
_CLEARER = {0: 1.4, 1: 1.15}
_TWIN_TOKENS, _TWIN_SHARE = 5, 0.4
_BURIED, _LONG = 0.5, 80
_PROSE = rb'(?s:""".*?""")|(?m:^\s*(?:#|//).*)'
_CHANCE = rb"\b(?:[Rr]andom|rand|randrange|randint|shuffle)\b"
_LOOP = rb"(?m)^\s*(?:for|while|loop|do)\b"


def aim_at(repository: Repository, config: Config, file: str) -> Aim:
    return _aims(repository, config)(file)


def _aims(repository: Repository, config: Config) -> Callable[[str], Aim]:
    written: dict[str, Collection[int]] = {}
    if ledger.exists(repository):
        from learner.authorship import share

        written = share.agents_lines(repository, config)
    earlier = _earlier(repository)
    size = _SIZES.get(config.level or "", "expression")

    def aim(file: str) -> Aim:
        done: list[str] = []
        for exercise in (each for each in earlier if each.file == file):
            # A damaged snapshot must not stop the next exercise.
            with suppress(LearnerError):
                done += ["".join(answer.split()) for answer in exercise.answers()]
        return Aim(frozenset(written.get(file, ())), tuple(done), size)

    return aim


def best_place(repository: Repository, config: Config, count: int) -> tuple[str, str]:
    """The file and function for `fill cut` with no file."""
    import random

    from learner.authorship import ranking, share

    aims = _aims(repository, config)
    done = {(each.file, each.function) for each in _earlier(repository)}
    being_cut = {exercise.file for exercise in store.open_in(repository.root)}
    best = ranking.most_worth_asking(repository, share.all_places(repository, config), _MOST_PLACES)
    places = [(place.file, place.function) for place, _ in best if place.file not in being_cut]
    for file, name in sorted(places, key=done.__contains__):
        if any(_promises(repository, aims(file), file, count, name)) and not testfiles.is_test(
            file
        ):
            return file, name
    # With nothing of an agent's to go by, code that a test can judge is the next best.
    from learner.project.copy_contents import Inventory
    from learner.project.reach import Suite

    project = Inventory(repository)
    suite = Suite(project)
    names = [
        name
        for name in project.sources
        if language_of(name) and name not in being_cut
        if not (testfiles.is_harness(name) or testfiles.is_aside(name))
    ]
    # By chance, and the longer the likelier: that is where the logic is.
    sizes = {name: os.lstat(f"{project.root}/{name}").st_size for name in names}
    names.sort(key=lambda name: random.expovariate(1 + math.sqrt(sizes[name])))
    usable = (name for name in names if material.is_material(repository, name, config))
    found = [
        (promise, file, name)
        for _, file in zip(range(_MOST_FILES), usable, strict=False)
        for promise, name in _promises(repository, aims(file), file, count)
    ]
    found.sort(key=lambda each: (each[1:] in done, -each[0]))

    def merit(promise: float, file: str, name: str) -> tuple[bool, bool, float]:
        away = suite.calls_away(file, name)
        clearer = 1 if away is None else _CLEARER.get(away, 1)
        return away is not None, (file, name) not in done, promise * clearer

    if found:
        return max(found[:_MOST_PLACES], key=lambda each: merit(*each))[1:]
    raise LearnerError("No function here has logic worth cutting.\nName a file, and some --lines.")


def _promises(
    repository: Repository, aim: Aim, file: str, count: int, only: str | None = None
) -> Iterator[tuple[float, str]]:
    """Each function of a file that would make a good exercise, and that its name can pick."""
    language = language_of(file)
    try:
        data = files.read(repository.absolute(file), limit=parsing.SIZE_LIMIT) or b""
    except LearnerError:
        return
    source = textfile.as_utf8(data)
    stop = testfiles.start_of_inline_tests(file, source)
    functions = [each for each in functions_in(file, data) if each.node.start_byte < stop]
    names = [function.name for function in functions]
    for function in functions if language else ():
        is_wanted = only in (None, function.name) and names.count(function.name) == 1
        if language and is_wanted and not testfiles.is_test_function(function.name):
            promise = choosing.promise(language, function, source, count, aim)
            promise *= _substance(function, source) if only is None else 1
            promise *= _BURIED if only is None and _is_buried(function, functions) else 1
            if promise >= (_WORTHWHILE if only is None else _WILL_DO):
                yield promise, function.name


def _substance(function: Function, source: bytes) -> float:
    """A few lines seldom hold an idea of the project's own, and a loop often does."""
    body = re.sub(_PROSE, b"", parsing.bytes_of(function.body, source))
    lines = sum(len(line.strip()) > 1 for line in body.splitlines())
    # A sibling that reads much the same has the answers.
    has_twin = worth.share_found_elsewhere(body, source, _TWIN_TOKENS) > _TWIN_SHARE
    # Tests cannot say what code that draws by chance should do.
    flaw = 0.3 if has_twin or re.search(_CHANCE, body) else 1
    return min(1, 0.4 + lines / 16) * (1.3 if re.search(_LOOP, body) else 1) * flaw


def _is_buried(function: Function, functions: list[Function]) -> bool:
    """Whether it lies in a long function, all of which it may depend on."""
    return any(
        function.name.startswith(f"{outer.name}.") and outer.last_line - outer.first_line > _LONG
        for outer in functions
    )


def _earlier(repository: Repository) -> list[Exercise]:
    return [each for each in store.finished_exercises() if each.root == repository.root]
