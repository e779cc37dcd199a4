"""What the developer has written since a baseline: not Claude's lines, layout or pulled code."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from learner import files, textfile
from learner.authorship import lines, material
from learner.coach import baseline as baselines
from learner.coach.baseline import Baseline
from learner.config.edit import IGNORE_LINE
from learner.config.layers import Config
from learner.git.backend import consult
from learner.git.repository import Repository

if TYPE_CHECKING:
    from learner.git.backend import Backend

MOST_FILES = 500
MOST_BYTES = 32 * files.MEGABYTE


class Edited(NamedTuple):
    """One file. `by_claude` counts, by fingerprint, the new lines that are not the developer's."""

    path: str
    before: str
    after: str
    added: int
    removed: int
    by_claude: Counter[str]


class Work(NamedTuple):
    """`reached` is the baseline to keep once this has been reviewed."""

    files: list[Edited]
    reached: Baseline

    @property
    def lines(self) -> int:
        return sum(file.added + file.removed for file in self.files)

    @property
    def mark(self) -> str:
        """What tells this work from any other."""
        parts = (f"{file.path}\0{lines.fingerprint_of_file(file.after)}" for file in self.files)
        return lines.fingerprint(os.fsencode("\0".join(parts)))


class Tree(NamedTuple):
    """A working tree to measure. `is_exercise` tells the paths whose holes nobody wrote."""

    repository: Repository
    config: Config
    is_exercise: Callable[[str], bool]

    def glance(self) -> object:
        """A cheap value that stays equal for as long as no file is saved and HEAD stays put."""
        head, suspects = consult(self.repository, lambda b: (b.resolve("HEAD"), b.suspects()))
        return head, self._saved(suspects)

    def work_since(self, baseline: Baseline) -> Work:
        return consult(self.repository, lambda backend: self._work(backend, baseline))

    def _work(self, backend: Backend, baseline: Baseline) -> Work:
        head = backend.resolve("HEAD")
        reached = baselines.at(self.repository, head)
        reached = reached._replace(ledger_size=baselines.ledger_size(self.repository))
        now = baselines.blobs_of(backend, head)
        # A baseline whose commit has been collected falls back on HEAD.
        moved = baseline.commit != head and (
            not baseline.commit or backend.resolve(baseline.commit)
        )
        arrived = baselines.arrivals(self.repository, baseline, backend)
        then = (baselines.blobs_of(backend, baseline.commit) if moved else now) | arrived
        kept = {path: text for path, text in baseline.texts.items() if path not in arrived}
        dirty = set(backend.suspects())
        changed = dirty | {path for path in now if now[path] != then.get(path)}

        def before(path: str) -> str | None:
            if (name := textfile.storable(path)) in kept:
                return kept[name]
            if path not in then:
                return None
            return _clean(lines.source_of(path, b"".join(backend.chunks(then[path]))) or "")

        gone = [p for p in {*dirty, *kept, *(then.keys() - now.keys())} if self._is_gone(p)]
        moved_away = {path: text for path in sorted(gone)[:MOST_FILES] if (text := before(path))}
        origins = _Origins(moved_away)
        claudes = baselines.claudes_lines(self.repository, baseline)
        # `coach on` adds this line itself.
        claudes.setdefault(".gitignore", Counter())[lines.fingerprint(IGNORE_LINE.encode())] += 1
        edited = []
        for path, text in self._texts(changed).items():
            name, old = textfile.storable(path), before(path)
            old = origins.text_behind(text) if old is None else old
            if self.is_exercise(self.repository.absolute(path)):
                text = old
            if path in dirty:
                reached.texts[name] = text
            net = claudes.get(name, Counter())
            if found := _compare(path, old, text, net, dated=baseline.ledger_size is not None):
                edited.append(found)
        return Work(sorted(edited, key=lambda file: file.path), reached)

    def _is_gone(self, path: str) -> bool:
        return not os.path.lexists(self.repository.absolute(path))

    def _saved(self, candidates: Iterable[str]) -> list[tuple[int, int, str]]:
        """The time, size and path of the material files among these, latest first."""
        found = []
        for path in set(candidates):
            if material.exclusion(self.repository, path, self.config):
                continue
            try:
                status = os.lstat(self.repository.absolute(path))
            except OSError:
                continue
            if stat.S_ISREG(status.st_mode) and status.st_size <= lines.SOURCE_LIMIT:
                found.append((status.st_mtime_ns, status.st_size, path))
        return sorted(found, reverse=True)[:MOST_FILES]

    def _texts(self, candidates: Iterable[str]) -> dict[str, str]:
        texts, room = {}, MOST_BYTES
        for _, size, path in self._saved(candidates):
            absolute = self.repository.absolute(path)
            if size > room or self.repository.relative(absolute) != path:
                continue
            text = lines.read_source(absolute)
            if text is not None and not material.is_course_file(self.repository, path):
                texts[path] = _clean(text)
                room -= size
        return texts


class _Origins:
    """The files that have gone, one of which a new file may be under another name."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = texts
        self._by_line = {line: path for path, text in texts.items() for line in _lines(text)}

    def text_behind(self, text: str) -> str:
        own = _lines(text)
        votes = Counter(self._by_line[line] for line in own if line in self._by_line)
        # Git too takes a file for a renamed one when half of it is the same.
        return next((self._texts[p] for p, n in votes.most_common(1) if 2 * n >= len(own)), "")


def _compare(path: str, old: str, new: str, net: Counter[str], *, dated: bool) -> Edited | None:
    change = lines.change(old, new)
    if change is None:
        return None
    claude_added, claude_removed = +net, -net
    if claude_added and not dated:
        # The whole ledger was read, and some of its lines were in the commit already.
        claude_added -= Counter(map(lines.fingerprint, _lines(old)))
    added = Counter(map(lines.fingerprint, change.added))
    removed = Counter(map(lines.fingerprint, change.removed))
    own_added, own_removed = (added - claude_added).total(), (removed - claude_removed).total()
    if not own_added + own_removed:
        return None
    return Edited(path, old, new, own_added, own_removed, added & claude_added)


def _lines(text: str) -> list[bytes]:
    """The lines that are not blank, without their layout."""
    whole = lines.change("", text)
    return whole.added if whole else []


def _clean(text: str) -> str:
    return textfile.storable(textfile.with_plain_newlines(text))
