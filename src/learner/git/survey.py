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
from learner.git import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.git.repository import Repository

    # Its files and subfolders as `scan.listings` gives them, and those of the files that are
    # in doubt: not known to lack the word.
    Folder = tuple[bytes, bytes, bytes]
    # By their paths below the root, which is b"". The others end with a slash.
    Folders = dict[bytes, Folder]
    # Some of git's own files, and their stamps.
    Watched = tuple[list[bytes], bytes]

_LAYOUT = 1
_LARGEST_READ = 4 * files.MEGABYTE
_READING_SECONDS = 0.25
# Reading fewer files again costs less than writing the survey does.
_WORTH_KEEPING = 32
_FEW_FILES = 100
_PAUSE_SECONDS = 3600
_KEEP_SECONDS = 30 * 86400
# These choose among git's files of settings.
_VARIABLES = (
    *("HOME", "XDG_CONFIG_HOME"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
)
# About 150,000 files.
_MOST_BYTES = 8 * 1024 * 1024
_LISTING_SECONDS = 1.0
_RULE_FILES = (b"/.gitignore", b"/.gitattributes", b"/.git")
# About a hundred files, as in `__pycache__`, are quicker to look at than to ask about.
_SLIGHT_BYTES = 4000


class _GaveUp(Exception):
    """The tree is too large or too slow, cannot be read, or needs git to say what is ignored."""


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
        self._folders: Folders = {}
        self._words: dict[str, set[str]] = {}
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
            now, changed = _walk(self._root, before, self._ignored, self._give_up_if_new)
        except _GaveUp:
            return False
        if any(_rules_differ(before[path], now[path]) for path in now if path in before):
            return False
        self._folders, self._is_current = now, True
        if not self._clear(changed, word):
            return False
        if has_moved and not self.read_the_rest(word):
            return False
        if has_moved or sum(listing.count(0) for listing in changed.values()) > _WORTH_KEEPING:
            self.keep()
        return True

    def prepare(self) -> None:
        """List the tree before git reads it, so that a change made meanwhile is seen next time."""
        if self._is_current or time.time() < self._paused_until:
            return
        from learner.git import settings

        rule_files = settings.rule_files(self._repository)
        self._rules = _watch(rule_files)
        self._words = {"": set().union(*map(settings.fixed_words, rule_files))}
        self._history = _watch(settings.history_files(self._repository))
        self._ignored = set()
        try:
            if (tracked := self._tracked_folders()) is None:
                raise _GaveUp
            self._folders, _ = _walk(
                self._root, self._folders, self._ignored, lambda some: self._ask_git(some, tracked)
            )
            self._is_current = True
        except (_GaveUp, LearnerError):
            self._folders, self._paused_until = {}, time.time() + _PAUSE_SECONDS
            self._write()
        self._forget_old_surveys()

    def is_mostly_untracked(self) -> bool:
        """Git would list such a tree once more, only to have most of it read anyway."""
        from learner.git import index

        listed = sum(folder[0].count(0) for folder in self._folders.values())
        return listed > _FEW_FILES + 2 * index.entry_count(self._repository.git_dir)

    def read_the_rest(self, word: bytes) -> bool:
        """True if reading the files in doubt clears them all, so that git need not be asked."""
        in_doubt = {path: folder[2] for path, folder in self._folders.items()}
        return self._is_current and self._clear(in_doubt, word)

    def keep(self) -> None:
        if self._is_current:
            self._write()

    def _give_up_if_new(self, folders: list[bytes]) -> list[bytes]:
        if not all(folder in self._folders for folder in folders):
            raise _GaveUp
        return []

    def _ask_git(self, folders: list[bytes], tracked: set[bytes]) -> list[bytes]:
        """The folders that git passes over: the ignored, and repositories of their own."""
        from learner.git import settings
        from learner.git.backend import consult

        names = [os.fsdecode(path[:-1]) for path in folders if path[:-1].lower() not in tracked]
        asked = list(filter(self._may_be_ignored, names))
        ignored = consult(self._repository, lambda git: git.ignored(asked)) if asked else []
        for name in set(names).difference(ignored):
            if signs := settings.signs_of_repository(self._repository.absolute(name)):
                paths, stamps = _watch(signs)
                self._rules = self._rules[0] + paths, self._rules[1] + stamps
                ignored.append(name)
        return [os.fsencode(name) + b"/" for name in ignored]

    def _may_be_ignored(self, folder: str) -> bool:
        """Loading libgit2 takes as long as reading thousands of files, so ask only with cause.

        A wrong no costs time alone: the folder is read, and git judges whatever is found there.
        """
        from learner.git import settings

        *above, name = folder.split("/")
        sources = ["/".join([*above[:depth], ".gitignore"]) for depth in range(len(above) + 1)]
        for source in set(sources).difference(self._words):
            self._words[source] = settings.fixed_words(self._repository.absolute(source))
        name = name.lower()
        return any(word in name for source in ("", *sources) for word in self._words[source])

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
        doubted = {path: listing for path, listing in doubted.items() if listing}
        asked = [(self._root + path, listing) for path, listing in doubted.items()]
        left = scan.may_hold(asked, word, _LARGEST_READ, _READING_SECONDS)
        for (path, read), still in zip(doubted.items(), left, strict=True):
            listing, subfolders, in_doubt = self._folders[path]
            self._folders[path] = listing, subfolders, still + _without(in_doubt, read)
        return not any(left)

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


def _walk(
    root: bytes, before: Folders, ignored: set[bytes], ask: Callable[[list[bytes]], list[bytes]]
) -> tuple[Folders, dict[bytes, bytes]]:
    """Every folder but the ignored, with its new and changed files in doubt; and those files.

    Of the folders that are more than a few files, `ask` picks those to add to `ignored`.
    """
    found: Folders = {}
    changed: dict[bytes, bytes] = {}
    level, room, end = [b""], _MOST_BYTES, time.monotonic() + _LISTING_SECONDS
    while level:
        listings = scan.listings([root + path for path in level], room, end - time.monotonic())
        listed = dict(zip(level, listings, strict=True))
        ignored.update(ask([path for path in level if path and not _is_slight(listed[path])]))
        level = []
        for path, listing in listed.items():
            if path in ignored:
                continue
            if listing is None:
                raise _GaveUp
            files, subfolders = listing
            room = max(room - len(files) - len(subfolders), 0)
            known, _, doubted = before.get(path, (b"", b"", b""))
            if files != known:
                changed[path] = _without(files, known)
                doubted = changed[path] + _without(doubted, _without(known, files))
            found[path] = files, subfolders, doubted
            if subfolders:
                below = (path + name + b"/" for name in _entries(subfolders) if name != b".git")
                level += [folder for folder in below if folder not in ignored]
    return found, changed


def _rules_differ(one: Folder, other: Folder) -> bool:
    """Whether git may see a folder differently: by its rules, or as a repository of its own."""
    return one[:2] != other[:2] and _rules(one) != _rules(other)


def _entries(listing: bytes) -> list[bytes]:
    return listing.split(b"\0")[:-1]


def _without(listing: bytes, others: bytes) -> bytes:
    if not (listing and others):
        return listing
    if listing == others:
        return b""
    return b"".join(entry + b"\0" for entry in set(_entries(listing)).difference(_entries(others)))


def _is_slight(listing: tuple[bytes, bytes] | None) -> bool:
    if listing is None or listing[1]:
        return False
    return len(listing[0]) < _SLIGHT_BYTES and b"/.git\0" not in listing[0]


def _rules(folder: Folder) -> tuple[set[bytes], bool]:
    files = {entry for entry in _entries(folder[0]) if entry.endswith(_RULE_FILES)}
    return files, b".git" in _entries(folder[1])
