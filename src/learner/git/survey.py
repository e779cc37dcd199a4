"""A working tree as it was when it was last found clean, to tell without git that it still is.

A file is clean if it has been read and lacks the word. Git's verdict covers the others, which
are in doubt, and holds only while HEAD, the index and the rules are as they were.
"""

from __future__ import annotations

import marshal
import os
import time

from learner import files
from learner.errors import LearnerError
from learner.git import scan, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository

    # Some of git's own files, and their stamps.
    Watched = tuple[list[bytes], bytes]

_LAYOUT = 1
_LARGEST_READ = 4 * files.MEGABYTE
_READING_SECONDS = 0.25
# Reading fewer files again costs less than writing the survey does.
_WORTH_KEEPING = 32
_PAUSE_SECONDS = 3600
_KEEP_SECONDS = 30 * 86400
# These choose among git's files of settings.
_VARIABLES = (
    *("HOME", "XDG_CONFIG_HOME"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
)


class Survey:
    """Try `is_clean`. If it is not, `prepare`, then ask git, and `keep` if git finds nothing."""

    def __init__(self, repository: Repository, cache: str) -> None:
        self._repository = repository
        self._root = os.fsencode(repository.root) + b"/"
        self._cache = cache
        self._path = f"{cache}/{os.stat(repository.root).st_ino:x}"
        self._identity = (_LAYOUT, repository.root, *map(os.environ.get, _VARIABLES))
        self._is_current = False
        self._paused_until = 0.0
        self._rules: Watched = ([], b"")
        self._history: Watched = ([], b"")
        self._ignored: set[bytes] = set()
        self._folders: walk.Folders = {}
        try:
            identity, *parts = marshal.loads(files.read(self._path) or b"")
            if identity == self._identity:
                self._paused_until, self._rules, self._history, self._ignored, self._folders = parts
        except (LearnerError, EOFError, ValueError, TypeError):
            return

    def is_clean(self, word: bytes) -> bool:
        """False only means that git has to be asked."""
        if not self._folders or _has_changed(self._rules):
            return False
        has_moved = _has_changed(self._history)
        if has_moved and not self._follow_history():
            return False
        before = self._folders
        try:
            now, changed = walk.walk(self._root, before, self._ignored, self._give_up_if_new)
        except walk.GaveUp:
            return False
        if any(walk.rules_differ(before[path], now[path]) for path in now if path in before):
            return False
        self._folders, self._is_current = now, True
        if not self._clear(changed, word):
            return False
        if has_moved and not self._clear({path: now[path][2] for path in now}, word):
            return False
        if has_moved or sum(listing.count(0) for listing in changed.values()) > _WORTH_KEEPING:
            self.keep()
        return True

    def prepare(self) -> None:
        """List the tree before git reads it, so that a change made meanwhile is seen next time."""
        if self._is_current or time.time() < self._paused_until:
            return
        from learner.git import settings

        self._rules = _watch(settings.rule_files(self._repository))
        self._history = _watch(settings.history_files(self._repository))
        self._ignored = set()
        try:
            if (tracked := self._tracked_folders()) is None:
                raise walk.GaveUp
            self._folders, _ = walk.walk(
                self._root, self._folders, self._ignored, lambda some: self._ask_git(some, tracked)
            )
            self._is_current = True
        except (walk.GaveUp, LearnerError):
            self._folders, self._paused_until = {}, time.time() + _PAUSE_SECONDS
            self._write()
        self._forget_old_surveys()

    def keep(self) -> None:
        if self._is_current:
            self._write()

    def _give_up_if_new(self, folders: list[bytes]) -> list[bytes]:
        if not all(folder in self._folders for folder in folders):
            raise walk.GaveUp
        return []

    def _ask_git(self, folders: list[bytes], tracked: set[bytes]) -> list[bytes]:
        """The folders that git passes over: the ignored, and repositories of their own."""
        from learner.git import settings
        from learner.git.backend import consult

        names = [os.fsdecode(path[:-1]) for path in folders if path[:-1].lower() not in tracked]
        ignored = consult(self._repository, lambda git: git.ignored(names)) if names else []
        for name in set(names).difference(ignored):
            if signs := settings.signs_of_repository(self._repository.absolute(name)):
                paths, stamps = _watch(signs)
                self._rules = self._rules[0] + paths, self._rules[1] + stamps
                ignored.append(name)
        return [os.fsencode(name) + b"/" for name in ignored]

    def _follow_history(self) -> bool:
        """Note the new HEAD and index. False if a file may have been added to an ignored folder."""
        from learner.git import settings

        self._history = _watch(settings.history_files(self._repository))
        tracked = self._tracked_folders() if self._ignored else set()
        return tracked is not None and tracked.isdisjoint(p[:-1].lower() for p in self._ignored)

    def _tracked_folders(self) -> set[bytes] | None:
        from learner.git import index

        return index.folders(self._repository.git_dir, self._repository.common_dir)

    def _clear(self, doubted: dict[bytes, bytes], word: bytes) -> bool:
        """Read some of the files in doubt. True if that has cleared them all."""
        places = [(path, entry) for path in doubted for entry in walk.entries(doubted[path])]
        paths = [self._root + path + entry.partition(b"/")[2] for path, entry in places]
        verdicts = scan.may_hold(paths, word, _LARGEST_READ, _READING_SECONDS)
        cleared: dict[bytes, list[bytes]] = {}
        for (path, entry), may_hold in zip(places, verdicts, strict=True):
            if not may_hold:
                cleared.setdefault(path, []).append(entry + b"\0")
        for path, entries in cleared.items():
            listing, subfolders, in_doubt = self._folders[path]
            self._folders[path] = listing, subfolders, walk.without(in_doubt, b"".join(entries))
        return not any(verdicts)

    def _write(self) -> None:
        parts = self._paused_until, self._rules, self._history, self._ignored, self._folders
        try:
            stored = marshal.dumps((self._identity, *parts))
            files.write(self._path, stored, private=True, durable=False)
        except LearnerError:
            # With nowhere to keep a survey, git is asked next time too.
            return

    def _forget_old_surveys(self) -> None:
        try:
            for entry in list(os.scandir(self._cache)):
                if entry.stat().st_mtime < time.time() - _KEEP_SECONDS:
                    os.unlink(entry.path)
        except OSError:
            return


def _watch(paths: list[str]) -> Watched:
    encoded = [os.fsencode(path) for path in paths]
    return encoded, scan.stamps(encoded)


def _has_changed(watched: Watched) -> bool:
    return scan.stamps(watched[0]) != watched[1]
