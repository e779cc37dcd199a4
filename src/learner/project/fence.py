"""Making folders read-only for one command, where the system lets an ordinary user do that."""

from __future__ import annotations

import functools
import json
import os
import shlex
import sys

from learner import process

_OFF = "LEARNER_NO_FENCE"


def around(command: str, folders: tuple[str, ...]) -> str:
    """A shell command that cannot write into `folders`, or the same one if there is no way."""
    return f"exec {_fenced(command, folders)}" if holds(folders) else command


@functools.cache
def holds(folders: tuple[str, ...]) -> bool:
    """Found by trying: Ubuntu and most containers forbid what it takes."""
    if not folders or os.environ.get(_OFF):
        return False
    probe = " && ".join(f"test ! -w {shlex.quote(folder)}" for folder in folders)
    return process.run(["/bin/sh", "-c", _fenced(probe, folders)], timeout=30).ok


def _fenced(command: str, folders: tuple[str, ...]) -> str:
    shell = ["/bin/sh", "-c", command]
    if sys.platform == "darwin":
        denied = "".join(f"(subpath {json.dumps(each, ensure_ascii=False)})" for each in folders)
        profile = f"(version 1)(allow default)(deny file-write* {denied})"
        return shlex.join(["sandbox-exec", "-p", profile, *shell])
    # Only the root of a user namespace may mount. A second one gives the person's ids back.
    mounts = [
        f"mount -n --rbind {each} {each} && mount -n -o remount,bind,ro {each}"
        for each in map(shlex.quote, folders)
    ]
    as_before = ["unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}", *shell]
    script = " && ".join([*mounts, f"exec {shlex.join(as_before)}"])
    return shlex.join(["unshare", "--map-root-user", "--mount", "/bin/sh", "-c", script])
