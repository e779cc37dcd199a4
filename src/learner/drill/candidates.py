"""The order in which bugs are tried: code that the person has not shown first, real bugs first."""

from __future__ import annotations

import hashlib
import itertools
import os
import random
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from learner import files, textfile
from learner.authorship import material, ranking, share
from learner.authorship.understanding import SHOWN
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.commits import Commit
from learner.git.repository import Repository
from learner.project import past_fixes, testfiles
from learner.project.bugs import Bug, Source
from learner.project.mistakes import PLAUSIBLE
from learner.project.past_fixes import Fix
from learner.project.reach import Suite
from learner.syntax import parsing
from learner.syntax.functions import functions_in
from learner.syntax.languages import language_of

HISTORY, PLANTED = "history", "planted"
_MOST_FILES = 300
_MOST_PLACES = 20
_FROM_ONE_FILE = 3
# Tries for each group of candidates, before the next gets its turn.
_UNSHOWN_TRIES, _HISTORY_TRIES, _PLAUSIBLE_TRIES = 12, 6, 12
# Of the history. An agent's code is recent, so only the first is read for that.
_PAGES = 10
_VERY_LIKELY = 0.75
# Code of the agent's is worth a drill even with a bug that is a little less likely.
_LIKELY_ENOUGH = 0.3
# No test that runs can notice these fixes, or they only matter elsewhere.
_UNSEEN = re.compile(r"(?i)\b(?:types?|typings?|windows|deno|bun)\b")
# Comments and messages. A fix of those alone leaves nothing to debug.
_WORDING = re.compile(r"""(?m)^\s*(?:#\s|//|/?\*).*|(["'`])\w+ \w+ .*\1""")
_DOCUMENTS = re.compile(r'\s*(?:"""|///|/\*\*|\* )')


class Candidate(NamedTuple):
    """`changes` has each file with the bug in it. `fix` is the past commit that was undone.

    A fix `is_doubtful` if it changed no function or several, since a hint names one, or
    their documentation, which makes it a change of mind and not the end of a bug.
    """

    file: str
    function: str
    line: int
    kind: str
    original: str
    planted: str
    changes: dict[str, bytes]
    fix: Fix | None = None
    is_doubtful: bool = False

    @property
    def key(self) -> str:
        """What is remembered of it. Another bug in the same line would be no new hunt."""
        code = "".join(f"{self.file}:{self.function}:{self.original}".split())
        digest = hashlib.sha256(code.encode(errors="replace")).hexdigest()[:16]
        return self.fix.commit.id if self.fix else digest


def objection(repository: Repository, file: str, config: Config, command: str) -> str | None:
    """Why no bug may go into a file, to follow "it is"."""
    if language_of(file) is None or not file.isprintable():
        return "not in a language that Learner parses"
    if testfiles.is_harness(file, command):
        return "part of the tests"
    if material.is_course_file(repository, file):
        return "part of a course"
    return material.exclusion(repository, file, config)


class Candidates:
    """The bugs that could go into `names`. Those whose keys are in `drilled` are held back."""

    def __init__(
        self,
        repository: Repository,
        config: Config,
        suite: Suite,
        names: list[str],
        chance: random.Random,
        drilled: Collection[str],
    ) -> None:
        self._repository, self._suite, self._chance = repository, suite, chance
        self._drilled = drilled
        # The planted bugs that were held back, for a project that has no other.
        self.repeats: list[Candidate] = []
        self._pages: list[list[Commit]] = []
        self._fixes: dict[str, Candidate | None] = {}
        self._names = sorted(chance.sample(sorted(names), len(names)), key=testfiles.is_aside)
        wanted = set(names)
        places = [place for place in share.all_places(repository, config) if place.file in wanted]
        self._shown = {(place.file, place.function) for place in places if place.state == SHOWN}
        best = ranking.most_worth_asking(repository, places, _MOST_PLACES)
        self._unshown = [(place.file, place.function) for place, _ in best]
        self._bugs: dict[str, list[tuple[Source, Bug]]] = {}

    def in_order(self, origin: str | None) -> Iterator[Candidate]:
        unshown_past = self._past(past_fixes.is_bug_fix, self._unshown)
        if origin == HISTORY:
            yield from unshown_past
            yield from self._past(past_fixes.is_bug_fix)
            yield from self._past(lambda commit: True, any_change=True)
            return
        if origin is None:
            yield from itertools.islice(unshown_past, _HISTORY_TRIES)
        files_unshown = dict.fromkeys(file for file, _ in self._unshown)
        unshown = (self._planted(file, _LIKELY_ENOUGH, self._unshown) for file in files_unshown)
        yield from itertools.islice(_in_turn(unshown), _UNSHOWN_TRIES)
        if origin is None:
            past = (c for c in self._past(past_fixes.is_bug_fix) if c[:2] not in self._shown)
            yield from itertools.islice(past, _HISTORY_TRIES)
        names = self._names[:_MOST_FILES]
        for least, evidence in ((_VERY_LIKELY, 4), (PLAUSIBLE, 4), (PLAUSIBLE, 0)):
            found = _in_turn(self._planted(name, least, evidence=evidence) for name in names)
            yield from itertools.islice(found, _PLAUSIBLE_TRIES // (1 + (least == PLAUSIBLE)))
        for least in (_LIKELY_ENOUGH, 0):
            yield from _in_turn(self._planted(name, least) for name in names)

    def _planted(
        self, name: str, least: float, places: Collection[tuple[str, str]] = (), evidence: int = 0
    ) -> Iterator[Candidate]:
        """A file's bugs that have not been offered yet. `evidence` is that a test reaches them."""
        if evidence and max(self._suite.scores(name).values(), default=0) < evidence:
            return
        left = self._bugs_in(name)
        for source, bug in list(left):
            place = name, bug.function
            if bug.odds < least or (places and place not in places):
                continue
            if least and not places and (place in self._shown or not bug.function):
                continue
            if evidence and max(self._suite.scores(*place).values(), default=0) < evidence:
                continue
            if (source, bug) in left and source.parses_with(bug):
                left.remove((source, bug))
                lines = source.lines_around(bug)
                found = Candidate(*place, bug.line, bug.kind, *lines, {name: source.planted(bug)})
                if found.key in self._drilled:
                    self.repeats.append(found)
                else:
                    yield found

    def _bugs_in(self, name: str) -> list[tuple[Source, Bug]]:
        """By chance, with each kind as likely as its odds, however many bugs it has."""
        if name not in self._bugs:
            self._bugs[name] = []
            try:
                data = files.read(self._repository.absolute(name), limit=parsing.SIZE_LIMIT)
                language = language_of(name)
                assert language is not None
                source = Source(name, language, data or b"")
            except LearnerError:
                # One file past the parser's limits leaves plenty of others.
                return []
            bugs = source.bugs()
            kinds = [bug.kind for bug in bugs if bug.odds >= PLAUSIBLE]
            counts = {kind: kinds.count(kind) for kind in set(kinds)}
            bugs.sort(
                key=lambda bug: self._chance.expovariate(
                    (bug.odds + 0.01) ** 2 / counts.get(bug.kind, 1)
                )
            )
            self._bugs[name] = [(source, bug) for bug in bugs]
        return self._bugs[name]

    def _page(self, number: int) -> list[Commit]:
        if number == len(self._pages):
            found = past_fixes.candidates(self._repository, page=number)
            found = [commit for commit in found if commit.id not in self._drilled]
            self._chance.shuffle(found)
            found.sort(
                key=lambda c: (not past_fixes.is_bug_fix(c), bool(_UNSEEN.search(c.subject)))
            )
            self._pages.append(found)
        return self._pages[number]

    def _past(
        self,
        is_wanted: Callable[[Commit], bool],
        places: Collection[tuple[str, str]] | None = None,
        *,
        any_change: bool = False,
    ) -> Iterator[Candidate]:
        """Older commits are read only once the newer ones are used up."""
        names = self._names if places is None else [file for file, _ in places]
        endings = set(map(os.path.basename, names))
        for number in range((_PAGES if places is None else 1) if names else 0):
            for commit in list(filter(is_wanted, self._page(number))):
                if endings.isdisjoint(map(os.path.basename, commit.changed)):
                    continue
                found = self._brought_back(commit)
                fits = found and (places is None or found[:2] in places)
                if found and fits and (any_change or not found.is_doubtful):
                    self._page(number).remove(commit)
                    yield found

    def _brought_back(self, commit: Commit) -> Candidate | None:
        if commit.id not in self._fixes:
            fix = past_fixes.bring_back(self._repository, commit, self._suite.files)
            is_allowed = fix and set(fix.undone) <= set(self._names)
            self._fixes[commit.id] = self._from_fix(fix) if fix and is_allowed else None
        return self._fixes[commit.id]

    def _from_fix(self, fix: Fix) -> Candidate | None:
        """The largest change in a function stands for the fix. None for a feature or a message."""
        found, is_redefined = [], False
        outermost: set[tuple[str, str]] = set()
        for name, data in fix.undone.items():
            today = files.read(self._repository.absolute(name)) or b""
            functions = functions_in(name, data)
            old, new = (textfile.decode(each).splitlines() for each in (data, today))
            if len(functions_in(name, today)) > len(functions) + past_fixes.is_bug_fix(fix.commit):
                return None
            for a, b, c, d in past_fixes.changes(old, new):
                around = [f.name for f in functions if f.first_line <= a + 1 and b <= f.last_line]
                texts = "\n".join(new[c:d]), "\n".join(old[a:b])
                place = name, around[-1] if around else "", a + 1
                was, now = (_WORDING.sub("", text).split() for text in texts)
                if _is_documentation(new, c, d):
                    is_redefined = True
                if was != now:
                    found.append((bool(around), len(was) + len(now), place, texts))
                    outermost.update((name, each) for each in around[:1])
        if not found:
            return None
        *_, place, texts = max(found)
        return Candidate(
            *place, HISTORY, *texts, fix.undone, fix, is_redefined or len(outermost) != 1
        )


def _is_documentation(lines: list[str], start: int, end: int) -> bool:
    is_in_docstring = sum(line.count('"""') for line in lines[:start]) % 2 == 1
    return is_in_docstring or any(map(_DOCUMENTS.match, lines[start:end]))


def _in_turn(queues: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    """A few from each queue, round after round. A queue is not started before its turn.

    Bugs in one file share their tests, whose first run is the slowest.
    """
    while queues:
        left = []
        for queue in queues:
            if first := next(queue, None):
                yield first
                yield from itertools.islice(queue, _FROM_ONE_FILE - 1)
                left.append(queue)
        queues = left
