"""The order in which bugs are tried: Claude's code first, and spread over files and kinds."""

from __future__ import annotations

import itertools
import os
import random
import re
from collections.abc import Iterable, Iterator

from learner import files, textfile
from learner.authorship import ledger, lines, material
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.project import harness
from learner.project.bugs import Bug, Source
from learner.syntax import parsing
from learner.syntax.languages import language_of

Candidate = tuple[Source, Bug]

_SELDOM_TESTED = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|scripts?|bench(?:marks?|es)?|migrations|\.[^/]+)/"
    r"|(?:^|/)(?:setup|noxfile|manage|__main__)\.py$|\.(?:config|d)\.[cm]?[jt]s$|\.kts$"
)
_MOST_FILES = 300


def objection(repository: Repository, file: str, config: Config, command: str) -> str | None:
    """Why no bug may go into a file, to follow "it is"."""
    if language_of(file) is None or not file.isprintable():
        return "not in a language that Learner parses"
    if harness.is_harness(file, command):
        return "part of the tests"
    if material.is_course_file(repository, file):
        return "part of a course"
    return material.exclusion(repository, file, config)


class Candidates:
    """The bugs that could go into `names`, which are read from the folder `master`."""

    def __init__(
        self, repository: Repository, master: str, names: list[str], chance: random.Random
    ) -> None:
        self._master = master
        self._chance = chance
        self._written = ledger.read(repository)
        shuffled = chance.sample(sorted(names), len(names))
        self.names = sorted(
            shuffled, key=lambda name: (bool(_SELDOM_TESTED.search(name)), not self._marks(name))
        )

    def in_order(self, names: Iterable[str], *, most_by_claude: int) -> Iterator[Candidate]:
        """After `most_by_claude`, other code gets its turn, since Claude's may have no tests."""
        names = list(itertools.islice(names, _MOST_FILES))
        claudes = _in_turn(self._of(name, by_claude=True) for name in names if self._marks(name))
        yield from itertools.islice(claudes, most_by_claude)
        for seldom in (False, True):
            group = (name for name in names if bool(_SELDOM_TESTED.search(name)) == seldom)
            yield from _in_turn(self._of(name, by_claude=False) for name in group)
        yield from claudes

    def _marks(self, name: str) -> dict[str, int]:
        return {mark: count for mark, count in self._written.get(name, {}).items() if count > 0}

    def _of(self, name: str, *, by_claude: bool) -> Iterator[Candidate]:
        language = language_of(name)
        assert language is not None
        try:
            data = files.read(os.path.join(self._master, name), limit=parsing.SIZE_LIMIT) or b""
            source = Source(name, language, data)
        except LearnerError:
            # One file past the parser's limits leaves plenty of others.
            return
        claudes = set(lines.numbers_of(self._marks(name), textfile.decode(data)))
        bugs = [bug for bug in source.bugs() if (bug.line in claudes) == by_claude]
        self._chance.shuffle(bugs)
        kinds = sorted({bug.kind for bug in bugs})
        self._chance.shuffle(kinds)
        # Code outside functions mostly runs on import, where a bug stops every test at once.
        bugs.sort(key=lambda bug: not bug.function)
        by_kind = (iter([(source, bug) for bug in bugs if bug.kind == kind]) for kind in kinds)
        yield from (pair for pair in _in_turn(by_kind) if source.parses_with(pair[1]))


def _in_turn(queues: Iterable[Iterator[Candidate]]) -> Iterator[Candidate]:
    """One from each queue, round after round. A queue is not started before its turn."""
    while True:
        left = []
        for queue in queues:
            if candidate := next(queue, None):
                left.append(queue)
                yield candidate
        if not left:
            return
        queues = left
