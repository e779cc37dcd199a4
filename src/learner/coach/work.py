"""What the developer has written since a baseline: not the AI's lines, layout or pulled code."""

from __future__ import annotations

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from learner import files, textfile
from learner.authorship import ledger, lines, material
from learner.coach import scratch
from learner.config.layers import Config
from learner.git import reflog, renames
from learner.git.backend import consult
from learner.git.repository import Repository

if TYPE_CHECKING:
    from learner.git.backend import Backend

MOST_FILES = 500
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
MOST_BYTES = 32 * files.MEGABYTE


class Baseline(NamedTuple):
    """The tree at the last review: a commit, the texts that differed, and how long two logs were.

    `ledger_size` is None when the baseline is a bare commit, whose moment in the ledger is unknown.
    """

    commit: str | None
    texts: dict[str, str]
    reflog_size: int
    ledger_size: int | None = None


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
        reached = baseline_at(self.repository, head)
        reached = reached._replace(ledger_size=ledger_size(self.repository))
        now = blobs_of(backend, head)
        # A baseline whose commit has been collected falls back on HEAD.
        moved = baseline.commit != head and (
            not baseline.commit or backend.resolve(baseline.commit)
        )
        arrived = arrivals(self.repository, baseline, backend)
        then = (blobs_of(backend, baseline.commit) if moved else now) | arrived
        kept = {path: text for path, text in baseline.texts.items() if path not in arrived}
        dirty = set(backend.suspects())
        changed = dirty | {path for path in now if now[path] != then.get(path)}

        unknown: set[str] = set()

        def before(path: str) -> str | None:
            if (name := textfile.storable(path)) in kept:
                return kept[name]
            if path not in then:
                return None
            text = lines.source_of(path, b"".join(backend.chunks(then[path])))
            if text is None or text.startswith(_LFS_POINTER):
                # A filter has stored something else in its place, which says nothing of the work.
                unknown.add(path)
            return _clean(text or "")

        gone = [p for p in {*dirty, *kept, *(then.keys() - now.keys())} if self._is_gone(p)]
        moved_away = {path: text for path in sorted(gone)[:MOST_FILES] if (text := before(path))}
        texts = self._texts(changed)
        olds = {path: before(path) for path in texts}
        new = {path: _lines(texts[path]) for path in texts if moved_away and olds[path] is None}
        origins = renames.follow(new, ((path, _lines(text)) for path, text in moved_away.items()))
        claudes = ledger.live_since(self.repository, baseline.ledger_size or 0, texts)
        edited = []
        for path, text in texts.items():
            name, old = textfile.storable(path), olds[path]
            old = moved_away.get(origins.get(path, ""), "") if old is None else old
            if path in unknown:
                old = text
            elif self.is_exercise(self.repository.absolute(path)):
                text = old
            if path in dirty:
                reached.texts[name] = text
            if found := _compare(path, old, text, claudes.get(name, [])):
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


def load_baseline(repository: Repository) -> Baseline:
    """The stored baseline. If there is none, HEAD becomes it, so that later commits count."""
    stored = scratch.of(repository).read("baseline")
    if stored.keys() == set(Baseline._fields):
        return Baseline(**stored)
    fresh = baseline_at(repository, consult(repository, lambda backend: backend.resolve("HEAD")))
    save_baseline(repository, fresh)
    return fresh


def baseline_at(repository: Repository, commit: str | None) -> Baseline:
    return Baseline(commit, {}, reflog.size(repository))


def save_baseline(repository: Repository, baseline: Baseline) -> None:
    scratch.of(repository).write("baseline", baseline._asdict())


def ledger_size(repository: Repository) -> int:
    return ledger.size(repository)


def arrivals(repository: Repository, since: Baseline, backend: Backend) -> dict[str, str]:
    """The blob of each file that a pull, merge, rebase or checkout has brought since."""
    brought: dict[str, str] = {}
    for commits in reflog.arrivals(repository, backend, since.reflog_size):
        before, after = (blobs_of(backend, commit) for commit in commits)
        brought |= {path: blob for path, blob in after.items() if before.get(path) != blob}
    return brought


def blobs_of(backend: Backend, commit: str | None) -> dict[str, str]:
    found = backend.resolve(commit) if commit and commit.strip("0") else None
    return backend.files(found) if found else {}


def _compare(path: str, old: str, new: str, claudes: list[ledger.Entry]) -> Edited | None:
    change = lines.change(old, new)
    if change is None:
        return None

    def counted(side: str, text: str) -> Counter[str]:
        return Counter(lines.counted(text, ledger.lines_by(claudes, side, text)))

    # Some of the AI's lines may have been there already.
    claude_added = counted("added", new) - counted("added", old)
    claude_removed = counted("removed", old)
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
