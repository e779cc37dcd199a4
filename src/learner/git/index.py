"""The few facts that Learner reads straight from a repository's index file.

pygit2's own index class costs a hook ten times its budget to import.
"""

from __future__ import annotations

import os

from learner import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HEADER = 12
_MODE, _ID, _FLAGS, _NAME = 24, 40, 60, 62
_ASSUME_UNCHANGED, _EXTENDED, _STAGE = 0x80, 0x40, 0x30
_SKIP_WORKTREE = 0x40
_SUBMODULE_MODE = (0o160000).to_bytes(4)
# The offsets are for SHA-1, which is all that libgit2 opens. This many bytes lengthen the other id.
_SHA256_SURPLUS = 12


def entry_count(git_dir: str) -> int:
    try:
        with open(f"{git_dir}/index", "rb", buffering=0) as index:
            return int.from_bytes(index.read(_HEADER)[8:])
    except OSError:
        return 0


def special_paths(git_dir: str) -> tuple[list[str], list[str], list[str]]:
    """Those that `git status` has been told not to look at, the ignore files and the submodules."""
    data = _read(git_dir)
    unwatched, ignore_files, submodules = [], [], []
    for start, name in _entries(data):
        flags = data[start + _FLAGS]
        if flags & _ASSUME_UNCHANGED or (
            flags & _EXTENDED and data[start + _NAME] & _SKIP_WORKTREE
        ):
            unwatched.append(os.fsdecode(name))
        if name.endswith(b".gitignore"):
            ignore_files.append(os.fsdecode(name))
        if data.startswith(_SUBMODULE_MODE, start + _MODE):
            submodules.append(os.fsdecode(name))
    return unwatched, ignore_files, submodules


def folders(git_dir: str, common_dir: str) -> set[bytes] | None:
    """Each folder with a tracked file below it, in lower case. None if that is not plain here."""
    if _is_split(git_dir):
        return None
    settings = (files.read(f"{common_dir}/config") or b"").lower().translate(None, b' \t"')
    is_sha256 = any(line.startswith(b"objectformat=sha256") for line in settings.splitlines())
    found = {b""}
    try:
        for _, name in _entries(_read(git_dir), _SHA256_SURPLUS if is_sha256 else 0):
            while (name := name.rpartition(b"/")[0]) not in found:
                found.add(name)
    except (IndexError, ValueError):
        return None
    return {folder.lower() for folder in found}


def may_list_submodule(git_dir: str) -> bool:
    return _SUBMODULE_MODE in _read(git_dir) or _is_split(git_dir)


def most_entries_with(git_dir: str, blob_ids: set[str]) -> dict[str, int] | None:
    """At most how many entries have each id. None if the index does not list every file itself."""
    if _is_split(git_dir) or os.path.exists(f"{git_dir}/info/sparse-checkout"):
        return None
    data = _read(git_dir)
    return {each: data.count(bytes.fromhex(each)) for each in blob_ids}


def staged_files(git_dir: str) -> dict[str, str]:
    """The blob id of each ordinary file that a commit would hold."""
    data = _read(git_dir)
    return {
        os.fsdecode(name): data[start + _ID : start + _FLAGS].hex()
        for start, name in _entries(data)
        if data[start + _MODE + 2] >> 4 == 0o10 and not data[start + _FLAGS] & _STAGE
    }


def _is_split(git_dir: str) -> bool:
    """A split index keeps most names in another file."""
    return any(name.startswith("sharedindex.") for name in files.names_in(git_dir))


def _read(git_dir: str) -> bytes:
    return files.read(f"{git_dir}/index", limit=1024 * files.MEGABYTE) or b""


def _entries(data: bytes, surplus: int = 0) -> Iterator[tuple[int, bytes]]:
    shares_prefixes = data[4:8] == b"\0\0\0\4"
    start, name = _HEADER, b""
    for _ in range(int.from_bytes(data[8:_HEADER])):
        position = (
            start + surplus + _NAME + (2 if data[start + surplus + _FLAGS] & _EXTENDED else 0)
        )
        if shares_prefixes:
            dropped, position = _varint(data, position)
            end = data.index(0, position)
            name = name[: len(name) - dropped] + data[position:end]
            yield start, name
            start = end + 1
        else:
            end = data.index(0, position)
            yield start, data[position:end]
            start += (end - start + 8) & ~7


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = data[position] & 0x7F
    while data[position] & 0x80:
        position += 1
        value = (value + 1) << 7 | data[position] & 0x7F
    return value, position + 1
