"""Unpacks groups of files from the executable, because native code loads only from real files.

A group's folder is named after its content, and each file arrives by a rename. So any number of
processes and versions can unpack, mend and use the cache at once.
"""

import fcntl
import os
import stat
import time

from learner.errors import LearnerError
from learner.frozen import payload
from learner.paths import cache_dir

_SUBFOLDER = "unpacked"
_HOOK_GROUPS = ("orjson", "pygit2", "bundled")

# Every unpacked file gets this modification time, so one `stat` shows any later write.
_UNTOUCHED = 1_600_000_000

# Two versions that are used by turns would otherwise keep clearing each other's groups.
_SPARED_FOR_SECONDS = 24 * 60 * 60

_unpacked: dict[str, str] = {}


def unpack_group(name: str) -> str:
    """Return a folder that holds the group's files, writing any that are missing or damaged."""
    if name not in _unpacked:
        _unpacked[name] = _unpack_somewhere(payload.groups[name])
    return _unpacked[name]


def unpack_for_hooks() -> None:
    """Spare the first hook its unpacking. Does nothing outside the frozen executable."""
    for name in _HOOK_GROUPS:
        if name in payload.groups:
            unpack_group(name)


def folder_in_use() -> str:
    """Return the private cache folder that this process unpacks into, which may be a fallback."""
    return os.path.dirname(os.path.dirname(unpack_group("orjson")))


def all_cache_dirs() -> list[str]:
    """Return the cache folders that exist and are the user's own, fallbacks included."""
    return [folder for folder in _candidates() if _is_ours(folder)]


def _candidates() -> list[str]:
    parents = [os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("TMPDIR") or "/tmp"]
    fallback = f"learner-cache-{os.geteuid()}"
    return [cache_dir(), *(os.path.join(p, fallback) for p in parents if os.path.isabs(p))]


def _is_ours(cache: str) -> bool:
    try:
        # In a shared folder, anybody could have planted a link under the fallback's name.
        status = os.stat(cache, follow_symlinks=cache == cache_dir())
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()


def _unpack_somewhere(group: payload.Group) -> str:
    problems = []
    for cache in _candidates():
        try:
            _claim(cache)
            return _unpack(group, os.path.join(cache, _SUBFOLDER))
        except OSError as error:
            problems.append(f"  {cache}: {error.strerror or error}\n")
    raise LearnerError(
        f"Learner has nowhere to unpack its libraries.\n{''.join(problems)}"
        "Set XDG_CACHE_HOME to a folder of yours where programs may be written and run."
    )


def _claim(cache: str) -> None:
    if not _is_ours(cache):
        os.makedirs(cache, mode=0o700, exist_ok=True)
        if not _is_ours(cache):
            raise OSError("It belongs to another user")
    if os.stat(cache).st_mode & 0o077:
        os.chmod(cache, 0o700)
    if os.statvfs(cache).f_flag & getattr(os, "ST_NOEXEC", 0):
        raise OSError("Its file system is mounted noexec")


def _unpack(group: payload.Group, parent: str) -> str:
    folder = f"{parent}/{group.folder_name}"
    _hold(folder)
    damaged = [file for file in group.files() if not _is_whole(folder, file)]
    if damaged:
        _clear_other_versions(parent)
    for file in damaged:
        _write(folder, file, group.read(file))
    return folder


def _hold(folder: str) -> None:
    """Create the folder, and keep other versions from clearing it while this process lives."""
    while True:
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except FileNotFoundError:
            os.makedirs(folder, mode=0o700, exist_ok=True)
            continue
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        except OSError:
            return  # Where there are no locks, nothing gets cleared either.
        if os.path.isdir(folder):
            return
        os.close(descriptor)  # It was cleared while we waited for the lock.


def _is_whole(folder: str, file: payload.File) -> bool:
    try:
        status = os.stat(f"{folder}/{file[0]}")
    except OSError:
        return False
    return status.st_size == file[1] and status.st_mtime == _UNTOUCHED


def _write(folder: str, file: payload.File, content: bytes) -> None:
    name, _, executable, _, _ = file
    path = f"{folder}/{name}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    # Beside the group rather than in it, where a killed process's draft gets cleared in time.
    draft = f"{folder}.{os.urandom(8).hex()}"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o755 if executable else 0o644)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(content)
        os.utime(draft, (time.time(), _UNTOUCHED))
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def _clear_other_versions(parent: str) -> None:
    current = {group.folder_name for group in payload.groups.values()}
    for name in set(os.listdir(parent)) - current:
        try:
            _clear_if_idle(f"{parent}/{name}")
        except OSError:
            continue  # It is in use, or another process got there first.


def _clear_if_idle(path: str) -> None:
    status = os.lstat(path)
    # A draft's modification time is already the fixed one; its change time tells its age.
    changed = status.st_mtime if stat.S_ISDIR(status.st_mode) else status.st_ctime
    if time.time() - changed < _SPARED_FOR_SECONDS:
        return
    if not stat.S_ISDIR(status.st_mode):
        os.unlink(path)
        return
    import shutil

    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(path)
    finally:
        os.close(descriptor)
