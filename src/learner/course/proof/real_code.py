"""Proving an exercise in the real code: its tests pass, fail on the start, and catch a break."""

from __future__ import annotations

import ast
import os
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from learner import textfile
from learner.course import tasks
from learner.course.folder import CONFIG, Course
from learner.course.proof.report import Break, Evidence
from learner.course.tasks import Start, Task
from learner.project import copies, import_graph, testfiles, testrun
from learner.project.bugs import Source
from learner.project.copies import Copy
from learner.project.copy_contents import Inventory
from learner.project.reach import Selection, Suite
from learner.project.testrun import TestRun
from learner.syntax import languages, parsing
from learner.syntax.parsing import UnparsableError
from learner.syntax.runners import within

SECONDS, _REBUILD_SECONDS = 600, 60
# The scope of a replay's tests, when only those that lead to the changed function are run.
CHANGED = "changed"
_MOST_BREAKS, _MOST_TRIES = 5, 10
# A broken solution may take this many times as long as the right one before it counts as caught.
_PATIENCE, _LEAST_PATIENCE_SECONDS = 5, 5


@dataclass
class Trial:
    """`selection` holds the tests that the `evidence` is about."""

    evidence: Evidence = field(default_factory=Evidence)
    selection: Selection = field(default_factory=lambda: Selection("", ""))
    start_builds: bool = True


def inventory_of(course: Course) -> Inventory:
    """The project without what would give an answer away: courses, and what was built."""
    top = course.repository.root
    beside = (os.path.join(os.path.dirname(course.folder), n) for n in ("learn", "learn_test"))
    courses = [
        course.folder,
        *(folder for folder in beside if os.path.isfile(f"{folder}/{CONFIG}")),
    ]
    names = [os.path.relpath(folder, top) for folder in courses]
    return Inventory(course.repository, names, without_built=True)


def from_project(course: Course, command: str) -> str:
    """A command for the project's folder, as one for the top of the repository."""
    return within(course.repository.relative(course.root) or "", command)


def selections(course: Course, suite: Suite, task: Task, start: Start) -> Iterator[Selection]:
    """The ways to test an exercise, narrowest first."""
    if task.test:
        yield Selection(from_project(course, task.test), "given")
        return
    file = next(iter(start.real))
    own = suite.select(file, start.tests)
    narrowed = suite.select(file, start.tests, start.function) if own else None
    if narrowed and narrowed != own:
        yield narrowed._replace(scope=CHANGED)
    yield from [own] if own else []
    for each in suite.selections(file, task.function):
        # What one person once typed is not on a teammate's machine.
        if each.scope != "remembered" and not (own and own.command == each.command):
            yield each


def objection(run: TestRun) -> str:
    """Why a run on the real code shows nothing."""
    cause = {
        "timed_out": "take too long",
        "no_tests": "are not found",
        "cannot_run": "cannot be started",
    }.get(run.status, "do not pass")
    return f"The tests {cause} on the real code. `{run.command}` said:\n{run.tail(15)}"


@contextmanager
def prover(course: Course, seconds: float, tell: Callable[[str], None]) -> Iterator[Prover]:
    with copies.scratch(inventory_of(course), tell=tell) as copy:
        yield Prover(course, copy, seconds)


class Prover:
    """One copy serves every exercise, so that what was built for one is there for the next."""

    def __init__(self, course: Course, copy: Copy, seconds: float) -> None:
        self.copy = copy
        self.suite = Suite(copy.inventory)
        self._course = course
        self._seconds = seconds
        self._real_runs: dict[str, TestRun] = {}

    def prove(self, task: Task, *, most_selections: int | None = None, breaks: int = 1) -> Trial:
        """`breaks` is the fewest to try, where there are that many."""
        start, trial = tasks.start_of(self._course, task), Trial()
        trial.evidence.failures.append("No way to run its tests was found. Give it a `test`.")
        for selection in islice(selections(self._course, self.suite, task, start), most_selections):
            trial = self._try(start, selection, breaks, is_replay=bool(task.commit))
            # Wider tests may notice more, but they cannot mend a test that fails already.
            if not trial.evidence.failures or not trial.evidence.solution_passes:
                break
        file = next(iter(start.real))
        tests = trial.selection.tests or self._likely_tests(file, task)
        trial.evidence.imported = self._under([*start.real, *start.tests, *tests])
        return trial

    def _try(self, start: Start, selection: Selection, breaks: int, *, is_replay: bool) -> Trial:
        trial, command = Trial(selection=selection), selection.command
        evidence = trial.evidence
        if command not in self._real_runs:
            self._real_runs[command] = self.copy.run(command, self._seconds)
        real = self._real_runs[command]
        evidence.setup_runs, evidence.solution_passes = real.status != "cannot_run", real.passed
        if not real.passed:
            remedy = "Install the project's dependencies, or give the exercise a narrower `test`."
            evidence.failures.append(f"{objection(real)}\n{remedy}")
            return trial
        command = testrun.until_a_failure(command) if selection.tests else command
        # The real code's run may have been cached, so only this one shows what a build takes.
        limit = max(_REBUILD_SECONDS, 2 * _PATIENCE * real.seconds)
        untouched = self._run(command, start, start.given, min(self._seconds, limit))
        usual = max(real.seconds, untouched.seconds * (untouched.status != "timed_out"))
        patience = min(self._seconds, max(_LEAST_PATIENCE_SECONDS, _PATIENCE * usual))
        evidence.scaffold_fails, trial.start_builds = not untouched.passed, untouched.built
        if untouched.passed:
            evidence.failures.append(
                "The tests pass on the start, so they do not reach this code. Choose other code."
            )
            return trial
        for each, file, data in islice(_breaks(start), max(_MOST_TRIES, 2 * breaks)):
            run = self._run(command, start, {file: data}, patience)
            evidence.caught += run.failed_a_test or run.status == "timed_out"
            evidence.missed += [each] * run.passed
            # Each run is dear, so it ends once most of the breaks so far were caught.
            tried = evidence.caught + len(evidence.missed)
            if tried >= breaks and (2 * evidence.caught > tried or tried >= _MOST_BREAKS):
                break
        # Where a commit changed one line, taking it back is itself a small break.
        is_one_break = is_replay and untouched.failed_a_test and _is_tiny(start)
        evidence.caught = evidence.caught or int(is_one_break)
        if not evidence.caught:
            evidence.failures.append(
                "The tests catch no break of the solution, so a wrong one passes. Choose another."
            )
        return trial

    def _run(
        self, command: str, start: Start, changed: dict[str, bytes], seconds: float
    ) -> TestRun:
        for file, data in changed.items():
            self.copy.write(file, data)
        run = self.copy.run(command, seconds)
        for file in changed:
            self.copy.write(file, start.real[file])
        return run

    def _likely_tests(self, file: str, task: Task) -> list[str]:
        """For a command whose tests are not known."""
        scripts = [n for n in self.copy.inventory.sources if os.path.basename(n) in task.test]
        found = [*self.suite.scores(file, task.function), *scripts]
        return found or list(filter(testfiles.is_test, self.copy.inventory.sources))

    def _under(self, names: list[str]) -> list[str]:
        """These files, and all that they import."""
        position = {source.path: index for index, source in enumerate(self._sources)}
        graph = [source.imports for source in self._sources]
        reached = import_graph.distances(graph, [position[n] for n in names if n in position])
        every = {*names, *(self._sources[index].path for index in reached)}
        return [self._course.repository.absolute(name) for name in every]

    @cached_property
    def _sources(self) -> list[import_graph.SourceFile]:
        return import_graph.read(self.copy.inventory.root, self.copy.inventory.sources)[0]


def _is_tiny(start: Start) -> bool:
    return sum(len(real) for file in start.real for _, real in start.changes(file)) <= 1


def _breaks(start: Start) -> Iterator[tuple[Break, str, bytes]]:
    """Broken solutions: first the slips that a person makes, then those with a line left out."""
    slips, blunt = [], []
    for file, data in start.real.items():
        numbers = {n + 1 for _, real in start.changes(file) for n in real}
        slips += [(each, file, broken) for each, broken in _slips(file, data, numbers)]
        lines = data.splitlines(keepends=True)
        for number in sorted(numbers):
            text = lines[number - 1].decode(errors="replace").strip()
            if any(map(str.isalnum, text)) and not text.startswith(("#", "//", "/*", "*", "--")):
                rest = b"".join(lines[: number - 1] + lines[number:])
                if _parses(file, rest):
                    blunt.append((Break(number, f"`{text[:80]}` is left out"), file, rest))
    for found in (slips, blunt):
        yield from random.Random(0).sample(found, len(found))


def _slips(file: str, data: bytes, numbers: set[int]) -> Iterator[tuple[Break, bytes]]:
    if not (language := languages.language_of(file, data)):
        return
    try:
        source = Source(file, language, data)
    except UnparsableError:
        return
    for bug in source.bugs():
        if bug.line in numbers and source.parses_with(bug):
            before, after = (t.strip().partition("\n")[0][:80] for t in source.lines_around(bug))
            change = f"`{before}` becomes `{after}`" if after else f"`{before}` is left out"
            yield Break(bug.line, change), source.planted(bug)


def _parses(file: str, data: bytes) -> bool:
    language = languages.language_of(file, data)
    if language and language.name == "python":
        # The grammar forgives a block that is empty or wrongly indented.
        try:
            compile(data, file, "exec", ast.PyCF_ONLY_AST)
        except IndentationError:
            return False
        except (SyntaxError, ValueError):
            pass  # It may be for a newer Python than ours.
    return not language or not parsing.parse(language, textfile.as_utf8(data)).root_node.has_error
