"""Past commits that changed tests and a little source, with that source undone on today's files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from learner import files
from learner.git import commits, history
from learner.git.commits import Commit
from learner.git.repository import Repository
from learner.project import testfiles
from learner.syntax import languages

RECENT_COMMITS = 300
MOST_LINES = 30
MOST_FILES = 2

_FIX = re.compile(
    r"(?i)\b(?:(?:bug|hot)?fix\w*|bugs?|prevent\w*|correct\w*|wrong\w*|regression|crash\w*|panic\w*"
    r"|handl(?:e|ing)|avoid|do ?n[o']t|incorrect\w*|preserve|guard|reject|ensure)\b"
)
_NO_FIX = re.compile(
    r"(?i)\W*(?:feat|refactor|perf|docs?|chore|style|test|ci|build|revert|add|deprecate|rename)"
    r"|.*\b(?:typos?|lint\w*|clippy|warnings?|typing|mypy|formatting|sonar\w*|javadoc)\b"
)


class Fix(NamedTuple):
    commit: Commit
    undone: dict[str, bytes]  # each source file as it would be today without the commit
    tests: list[str]  # the test files that it changed, and that are still there


def is_bug_fix(commit: Commit) -> bool:
    """Whether its subject says so."""
    return bool(_FIX.search(commit.subject)) and not _NO_FIX.match(commit.subject)


def candidates(repository: Repository, most_lines: int = MOST_LINES) -> list[Commit]:
    """The recent commits that may be undone, newest first. `undo` says whether one can."""

    def is_small(commit: Commit) -> bool:
        sources = _sources(commit)
        # Tests inside a source file count towards its lines.
        inline = any(map(testfiles.inline_tests, sources))
        lines = sum(commit.changed[name] for name in sources)
        has_tests = inline or any(map(testfiles.is_test, commit.changed))
        return has_tests and 0 < len(sources) <= MOST_FILES and lines <= most_lines * (1 + inline)

    return list(filter(is_small, commits.recent(repository, RECENT_COMMITS)))


def undo(repository: Repository, commit: Commit, sources: list[str] | None = None) -> Fix | None:
    """None if later changes touched the commit's own lines, or none of its tests is left.

    Given `sources`, those are the files to undo, and the caller has tests of its own.
    """
    undone: dict[str, bytes] = {}
    tests = [name for name in commit.changed if testfiles.is_test(name)]
    for name in sources or _sources(commit):
        before, after = (
            history.blob(repository, f"{commit.id}{up}:{name}", files.MEGABYTE) for up in ("^", "")
        )
        path = repository.absolute(name)
        today = files.read(path) if repository.relative(path) == name else None
        if before is None or after is None or today is None:
            return None
        old_end, end = (testfiles.start_of_inline_tests(name, data) for data in (before, after))
        tests += [name] if before[old_end:] != after[end:] else []
        if (data := _without(before[:old_end], after[:end], today)) is None:
            return None
        undone |= {name: data} if data != today else {}
    tests = [name for name in tests if repository.relative(repository.absolute(name)) == name]
    tests = [name for name in tests if files.read(repository.absolute(name)) is not None]
    return Fix(commit, undone, tests) if undone and (tests or sources) else None


def _sources(commit: Commit) -> list[str]:
    code = filter(languages.name_of, commit.changed)
    return [name for name in code if not (testfiles.is_harness(name) or testfiles.is_aside(name))]


def _without(before: bytes, after: bytes, today: bytes) -> bytes | None:
    """`today` with each change from `before` to `after` taken back. Its neighbours may differ."""
    old, new, now = (data.splitlines() for data in (before, after, today))
    lines = today.splitlines(keepends=True)
    newline = b"\r\n" if b"\r\n" in today else b"\n"
    kept = SequenceMatcher(None, new, now).get_matching_blocks()
    for start, end, was in reversed(list(_changes(old, new))):
        block = next((b for b in kept if b.a <= start and end <= b.a + b.size and b.size), None)
        if block is None:
            return None
        shift = block.b - block.a
        lines[start + shift : end + shift] = [line + newline for line in was]
    return b"".join(lines)


def _changes(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, list[bytes]]]:
    for kind, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield start, end, old[first:last]
