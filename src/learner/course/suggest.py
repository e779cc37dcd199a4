"""`course suggest`: exercises in the real code, found without a model and tried before offering."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from learner import paths, textfile
from learner.course import tasks
from learner.course.folder import Course, read_source
from learner.course.map.codebase import read_codebase, reason_in_name
from learner.course.map.ranking import Map
from learner.course.proof import real_code
from learner.course.proof.real_code import Prover, Trial
from learner.course.tasks import Task
from learner.errors import LearnerError
from learner.project import past_fixes, testfiles
from learner.syntax import functions, languages, parsing
from learner.syntax.functions import Function

COUNT, SECONDS = 8, 300
_FEWEST_LINES, _BEST_LINES, _LONG, _MOST_LINES = 3, 14, 20, 40
_MOST_FILES, _MOST_FUNCTIONS, _MOST_IN_A_FILE, _TRIES_FOR_EACH = 30, 20, 2, 4


@dataclass(frozen=True)
class Suggestion:
    """`files` start at the top of the repository, and `lines` counts those to write."""

    task: Task
    why: str
    files: list[str]
    lines: int
    trial: Trial


class _Candidate(NamedTuple):
    file: str
    name: str
    score: float
    shape: str
    why: str


def suggest(
    course: Course, count: int, seconds: float, test: str, tell: Callable[[str], None]
) -> list[Suggestion]:
    """In teaching order: short rebuilds from the outside in, long ones, then replays by size."""
    found = Map(read_codebase(course))
    modules = [course.from_top(found.files[index].path) for index in found.in_order]
    with real_code.prover(course, real_code.SECONDS, tell) as prover:
        # The map reads only some of the languages that have a grammar.
        others = filter(languages.name_of, prover.copy.inventory.sources)
        ours = (name for name in others if _is_in_project(course, name))
        files = [name for name in dict.fromkeys([*modules, *ours]) if _is_product(course, name)]
        search = _Search(course, prover, test, time.monotonic() + seconds, tell)
        # Replays get a third of the places, and of the time.
        replays = search.best(_replays(course, test), (count + 1) // 3, share=1 / 3)
        rebuilds = search.best(search.rebuilds(files), count - len(replays), share=1)
    if not rebuilds and not replays:
        raise LearnerError(
            f"No exercise could be proven here. {search.obstacle}\nInstall the project's "
            "dependencies, or give --test its test command. With no tests, make a reading course."
        )
    rebuilds.sort(key=lambda each: (each.lines > _LONG, files.index(each.files[0]), each.lines))
    return rebuilds + sorted(replays, key=lambda each: each.lines)


class _Search:
    def __init__(
        self,
        course: Course,
        prover: Prover,
        test: str,
        deadline: float,
        tell: Callable[[str], None],
    ) -> None:
        self._course, self._prover, self._test = course, prover, test
        self._deadline, self._tell = deadline, tell
        self._is_first = True
        self.obstacle = "No function or commit has tests that reach it."

    def best(
        self, candidates: Iterator[tuple[Task, str]], count: int, *, share: float
    ) -> list[Suggestion]:
        until = time.monotonic() + share * (self._deadline - time.monotonic())
        found: list[Suggestion] = []
        in_file = Counter[str]()
        for task, why in islice(candidates, _TRIES_FOR_EACH * count):
            if len(found) == count or (time.monotonic() > until and (found or share < 1)):
                break
            try:
                start = tasks.start_of(self._course, task)
            except LearnerError:
                continue
            files = list(start.real)
            if task.commit and in_file[files[0]] >= _MOST_IN_A_FILE:
                continue
            began = time.monotonic()
            trial = self._prover.prove(task, most_selections=1)
            # The first trial pays for building the project.
            until += (time.monotonic() - began) * self._is_first
            self._is_first = False
            name, flaw = task.function or why, _flaw(trial)
            self._tell(f"Passed over: {name}. {flaw}" if flaw else f"Found: {name}")
            self.obstacle = next(iter(trial.evidence.failures), self.obstacle)
            if not flaw:
                lines = sum(len(real) for file in files for _, real in start.changes(file))
                found.append(Suggestion(task, why, files, lines, trial))
                in_file.update(files)
        return found

    def rebuilds(self, files: list[str]) -> Iterator[tuple[Task, str]]:
        """The best first: central, well tested, of a good size, and unlike those before it."""
        found = [each for file in files[:_MOST_FILES] for each in self._in_file(file)]
        # A shape that the project repeats is boilerplate.
        shapes = Counter(each.shape for each in found)
        scores = {
            each: each.score / shapes[each.shape] / (1 + files.index(each.file) / 10)
            for each in found
        }
        while scores:
            best = max(scores, key=lambda each: scores[each])
            del scores[best]
            for each in scores:
                is_namesake = each.name.rpartition(".")[2] == best.name.rpartition(".")[2]
                scores[each] /= (1 + (each.file == best.file) / 2) * (1 + 4 * is_namesake)
            path = os.path.relpath(self._course.repository.absolute(best.file), self._course.root)
            yield Task(file=path, function=best.name, test=self._test), best.why

    def _in_file(self, file: str) -> Iterator[_Candidate]:
        source = textfile.as_utf8(read_source(self._course, file) or b"")
        end, suite = testfiles.start_of_inline_tests(file, source), self._prover.suite
        defined = [f for f in functions.functions_in(file, source) if f.node.start_byte < end]
        names = Counter(function.name for function in defined)
        worth = {f: _worth(file, source, f) for f in defined if names[f.name] == 1}
        # With no import graph for its language, only a trial can tell what the tests reach.
        is_unknown = bool(self._test) or not suite.scores(file)
        for function in sorted(filter(worth.get, worth), key=lambda f: -worth[f])[:_MOST_FUNCTIONS]:
            evidence = max(suite.scores(file, function.name).values(), default=0)
            if evidence >= 2 or is_unknown:
                users = len(suite.users(file, function.name))
                why = (
                    f"{users} other functions name it"
                    if users > 1
                    else "its tests notice a mistake"
                )
                score = worth[function] * (1 + min(evidence, 8)) * (3 + min(users, 3))
                shape = " ".join(node.type for node in parsing.walk(function.body) if node.children)
                yield _Candidate(file, function.name, score, shape, why)


def _flaw(trial: Trial) -> str:
    evidence = trial.evidence
    if evidence.failures:
        return evidence.failures[0].partition(". ")[0] + "."
    if evidence.caught <= len(evidence.missed):
        return "The tests miss most breaks."
    return "" if trial.start_builds else "Its start does not build."


def _worth(file: str, source: bytes, function: Function) -> float:
    """Highest for a body of about a screen's third that decides things, and 0 for an unfit one."""
    language = languages.language_of(file, source)
    if language is None:
        return 0
    nodes = [n for n in parsing.walk(function.body, lambda n: "string" not in n.type) if n.is_named]
    code = (n for n in nodes if not n.children and not language.plays(n, "comments"))
    lines = len({node.start_point[0] for node in code})
    decisions = sum(language.plays(node, "ifs conditionals loops infix") for node in nodes)
    if not (_FEWEST_LINES <= lines <= _MOST_LINES and decisions):
        return 0
    size = min(lines, _BEST_LINES) / max(lines, _BEST_LINES)
    return size * min(decisions, 4) * max(_share_unseen(source, function), 0.1) ** 2


def _share_unseen(source: bytes, function: Function) -> float:
    """How many of its lines stand nowhere else in the file, where a twin would give them away."""
    start, end = function.body.start_byte, function.body.end_byte
    own = {line.strip() for line in source[start:end].splitlines() if len(line.split()) > 1}
    others = {line.strip() for line in (source[:start] + source[end:]).splitlines()}
    return len(own - others) / max(len(own), 1)


def _replays(course: Course, test: str) -> Iterator[tuple[Task, str]]:
    recent = past_fixes.candidates(course.repository)
    for commit in sorted(recent, key=lambda commit: not past_fixes.is_bug_fix(commit)):
        fix = past_fixes.undo(course.repository, commit)
        if fix and all(_is_in_project(course, name) for name in fix.undone):
            yield Task(commit=commit.id, test=test), commit.subject


def _is_in_project(course: Course, name: str) -> bool:
    return paths.is_within(course.repository.absolute(name), course.root)


def _is_product(course: Course, name: str) -> bool:
    inside = os.path.relpath(course.repository.absolute(name), course.root)
    return not (
        testfiles.is_harness(inside) or testfiles.is_aside(inside) or reason_in_name(inside)
    )
