"""Listing a working tree, and telling what differs from an earlier listing."""

from __future__ import annotations

import time

from learner.git import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    # Its files and subfolders as `scan.listings` gives them, and those of the files that are
    # in doubt: not known to lack the word.
    Folder = tuple[bytes, bytes, bytes]
    # By their paths below the root, which is b"". The others end with a slash.
    Folders = dict[bytes, Folder]

# About 150,000 files.
_MOST_BYTES = 8 * 1024 * 1024
_SECONDS = 1.0
_RULE_FILES = (b"/.gitignore", b"/.gitattributes", b"/.git")
# About a hundred files, as in `__pycache__`, are quicker to look at than to ask about.
_SLIGHT_BYTES = 4000


class GaveUp(Exception):
    """The tree is too large or too slow, cannot be read, or needs git to say what is ignored."""


def walk(
    root: bytes, before: Folders, ignored: set[bytes], ask: Callable[[list[bytes]], list[bytes]]
) -> tuple[Folders, dict[bytes, bytes]]:
    """Every folder but the ignored, with its new and changed files in doubt; and those files.

    Of the folders that are more than a few files, `ask` picks those to add to `ignored`.
    """
    found: Folders = {}
    changed: dict[bytes, bytes] = {}
    level, room, end = [b""], _MOST_BYTES, time.monotonic() + _SECONDS
    while level:
        listings = scan.listings([root + path for path in level], room, end - time.monotonic())
        listed = dict(zip(level, listings, strict=True))
        ignored.update(ask([path for path in level if path and not _is_slight(listed[path])]))
        level = []
        for path, listing in listed.items():
            if path in ignored:
                continue
            if listing is None:
                raise GaveUp
            files, subfolders = listing
            room = max(room - len(files) - len(subfolders), 0)
            known, _, doubted = before.get(path, (b"", b"", b""))
            if files != known:
                changed[path] = without(files, known)
                doubted = changed[path] + without(doubted, without(known, files))
            found[path] = files, subfolders, doubted
            if subfolders:
                below = (path + name + b"/" for name in entries(subfolders) if name != b".git")
                level += [folder for folder in below if folder not in ignored]
    return found, changed


def rules_differ(one: Folder, other: Folder) -> bool:
    """Whether git may see a folder differently: by its rules, or as a repository of its own."""
    return one[:2] != other[:2] and _rules(one) != _rules(other)


def entries(listing: bytes) -> list[bytes]:
    return listing.split(b"\0")[:-1]


def without(listing: bytes, others: bytes) -> bytes:
    if not (listing and others):
        return listing
    return b"".join(entry + b"\0" for entry in set(entries(listing)).difference(entries(others)))


def _is_slight(listing: tuple[bytes, bytes] | None) -> bool:
    if listing is None or listing[1]:
        return False
    return len(listing[0]) < _SLIGHT_BYTES and b"/.git\0" not in listing[0]


def _rules(folder: Folder) -> tuple[set[bytes], bool]:
    files = {entry for entry in entries(folder[0]) if entry.endswith(_RULE_FILES)}
    return files, b".git" in entries(folder[1])
