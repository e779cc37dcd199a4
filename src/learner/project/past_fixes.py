"""Past commits that changed tests and a little source, with that source undone on today's files."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import AnyStr, NamedTuple

from learner import files
from learner.git import commits, history
from learner.git.commits import Commit
from learner.git.repository import Repository
from learner.project import testfiles
from learner.project.mistakes import same_start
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
_CLOSES = re.compile(
    r"(?i)\b(?:fix(?:e[sd])?|regression)\b:? (?:issue |in |from )?(?:#\d|http|gh-)"
)
# What a formatter may change in a line.
_LAYOUT = re.compile(rb"""[\s"'()]+|[,;]\s*$""")
# Code behaves the same whether or not such a line is taken back.
_INERT = re.compile(rb"\s*(?:$|#\s|//|/?\*|(?:import|use|from \S+ import) )")
_MOST_GROWTH = 2


class Fix(NamedTuple):
    commit: Commit
    undone: dict[str, bytes]  # each source file as it would be today without the commit
    tests: list[str]  # the test files that it changed, and that are still there


def is_bug_fix(commit: Commit) -> bool:
    """Whether its message says so."""
    says_so = _FIX.search(commit.subject) or _CLOSES.search(commit.message)
    return bool(says_so) and not _NO_FIX.match(commit.subject)


def candidates(repository: Repository, most_lines: int = MOST_LINES, page: int = 0) -> list[Commit]:
    """The commits that may be undone, newest first. Each `page` goes further back."""

    def is_small(commit: Commit) -> bool:
        sources = _sources(commit)
        # Tests inside a source file count towards its lines.
        inline = any(map(testfiles.inline_tests, sources))
        lines = sum(commit.changed[name] for name in sources)
        has_tests = inline or any(map(testfiles.is_test, commit.changed))
        return has_tests and 0 < len(sources) <= MOST_FILES and lines <= most_lines * (1 + inline)

    recent = commits.recent(repository, RECENT_COMMITS, skip=page * RECENT_COMMITS)
    return list(filter(is_small, recent))


def undo(repository: Repository, commit: Commit, sources: list[str] | None = None) -> Fix | None:
    """None if later changes touched the commit's own lines, or none of its tests is left.

    Given `sources`, those are the files to undo, and the caller has tests of its own.
    """
    fix = _undo(repository, commit, {name: name for name in sources or _sources(commit)})
    if fix is None:
        return None
    tests = [name for name in fix.tests if repository.relative(repository.absolute(name)) == name]
    tests = [name for name in tests if files.read(repository.absolute(name)) is not None]
    return fix._replace(tests=tests) if tests or sources else None


def bring_back(repository: Repository, commit: Commit, present: Collection[str]) -> Fix | None:
    """The same, following files to where they are among those `present`. Its tests may be gone."""
    fix = _undo(repository, commit, {name: now_at(name, present) for name in _sources(commit)})
    if fix is None or not fix.tests:
        return None
    tests = (now_at(name, present) for name in fix.tests)
    return fix._replace(tests=[name for name in tests if name in present])


def now_at(name: str, present: Collection[str]) -> str:
    """A file that has left its folder is taken to be the one that has most of its path."""
    if name in present:
        return name
    ending = f"/{os.path.basename(name)}"
    namesakes = sorted(each for each in present if f"/{each}".endswith(ending))
    return max(
        namesakes, key=lambda each: len(set(each.split("/")) & set(name.split("/"))), default=name
    )


def _undo(repository: Repository, commit: Commit, places: dict[str, str]) -> Fix | None:
    """`places` has today's name for each file to undo."""
    undone: dict[str, bytes] = {}
    tests = [name for name in commit.changed if testfiles.is_test(name)]
    for then, name in places.items():
        path = repository.absolute(name)
        today = files.read(path) if repository.relative(path) == name else None
        if today is None:
            return None
        before, after = (
            history.blob(repository, f"{commit.id}{up}:{then}", files.MEGABYTE) for up in ("^", "")
        )
        if before is None or after is None:
            return None
        old_end, end = (testfiles.start_of_inline_tests(name, data) for data in (before, after))
        tests += [name] if before[old_end:] != after[end:] else []
        if (data := _without(before[:old_end], after[:end], today)) is None:
            return None
        undone |= {name: data} if data != today else {}
    return Fix(commit, undone, tests) if undone else None


def _sources(commit: Commit) -> list[str]:
    code = filter(languages.name_of, commit.changed)
    return [name for name in code if not (testfiles.is_harness(name) or testfiles.is_aside(name))]


def _without(before: bytes, after: bytes, today: bytes) -> bytes | None:
    """`today` with each change from `before` to `after` taken back.

    Its neighbours may differ, and its own lines may have been formatted or indented anew.
    """
    old, new, lines = before.splitlines(), after.splitlines(), today.splitlines(keepends=True)
    newline = b"\r\n" if b"\r\n" in today else b"\n"
    one, other = ([_LAYOUT.sub(b"", line) for line in side] for side in (new, lines))
    blocks = SequenceMatcher(None, one, other).get_matching_blocks()
    kept = {a + n: b + n for a, b, size in blocks for n in range(size)}
    for first, last, start, end in reversed(list(changes(old, new))):
        was = old[first:last]
        if (place := _place_of(start, end, kept, is_added=not was)) is None:
            if all(map(_INERT.match, was + new[start:end])):
                continue
            return None
        near = next((n for n in range(start, -1, -1) if n in kept and new[n].strip()), None)
        then, now = (b"", b"") if near is None else map(_margin, (new[near], lines[kept[near]]))
        lines[place] = [
            (now + line.removeprefix(then) if line and line.startswith(then) else line) + newline
            for line in was
        ]
    return b"".join(lines)


def _place_of(start: int, end: int, kept: dict[int, int], *, is_added: bool) -> slice | None:
    """Where the lines from `start` to `end` are now. Ones that were only added may have changed."""
    above, below = kept.get(start - 1), kept.get(end)
    if start == end:
        at = below if above is None else above + 1
        return None if at is None else slice(at, at)
    if start in kept and all(kept.get(n) == kept[start] + n - start for n in range(start, end)):
        return slice(kept[start], kept[start] + end - start)
    if not is_added or above is None or below is None:
        return None
    size = below - above - 1
    return slice(above + 1, below) if size and abs(size - end + start) <= _MOST_GROWTH else None


def _margin(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip())]


def changes(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> Iterator[tuple[int, int, int, int]]:
    """Each stretch of `old` that differs, and the stretch of `new` in its place."""
    # A small fix leaves most of a long file alone, and matching that would take most of the time.
    head = same_start(old, new)
    tail = same_start(old[head:][::-1], new[head:][::-1])
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    for kind, a, b, c, d in SequenceMatcher(None, *middles).get_opcodes():
        if kind != "equal":
            yield head + a, head + b, head + c, head + d
