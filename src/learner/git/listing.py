"""The files of a working tree, each with what tells that it has changed."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable

from learner.git.backend import consult
from learner.git.cli import ask_files_in
from learner.git.command import has_git_command
from learner.git.repository import Repository
from learner.textfile import storable

# Its change time first. Empty for what is no file, and None for one that has only just changed,
# since it could change again within a tick of the clock and keep its times.
Stamp = tuple[int, ...] | None

_TICK_NANOSECONDS = 20_000_000


def stamps(repository: Repository, expected: Iterable[str] = ()) -> dict[str, Stamp]:
    """Of the files that git tracks or would. The `expected` are looked at while it lists them."""
    root, early = repository.root, {}
    if has_git_command():
        listed = ask_files_in(root)
        early = {name: stamp_of(f"{root}/{name}") for name in expected}
        names = sorted(set(listed.names()))
    else:
        names = sorted(consult(repository, lambda git: {*git.staged_files(), *git.suspects()}))
    found = ((name, early.get(name) or stamp_of(f"{root}/{name}")) for name in names)
    return {name: s for name, s in found if s != () and (name.isascii() or storable(name) == name)}


def stamp_of(path: str) -> Stamp:
    try:
        status = os.lstat(path)
    except OSError:
        return ()
    if not stat.S_ISREG(status.st_mode):
        return ()
    if 0 <= time.time_ns() - status.st_ctime_ns < _TICK_NANOSECONDS:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size
