"""backups/TIME/: the files that a pull may change, as they were before it."""

from __future__ import annotations

import os
import re

from learner import clock, files, paths
from learner.errors import explain
from learner.record import log
from learner.sync.snapshot import CONFIG, LOGS, PAGES, path_of
from learner.sync.state import State

KEPT = 10
_NAME = re.compile(r"[\dT-]{19}Z(?:-\d+)?")


def make(stored: State) -> str:
    """Returns the new folder. Only our own old backups go, never the shell edition's."""
    root = paths.data_file("backups")
    unfinished = f"{root}/.unfinished"
    name = stamp = clock.stamp(clock.now()).replace(":", "-")
    number = 1
    while os.path.lexists(f"{root}/{name}"):
        number += 1
        name = f"{stamp}-{number}"
    files.remove(unfinished)
    try:
        files.make_dirs(unfinished, private=True)
        for kept in (*PAGES, *LOGS, CONFIG):
            if (data := files.read(path_of(kept), limit=log.FILE_LIMIT)) is not None:
                files.write(f"{unfinished}/{kept}", data, private=True)
        os.rename(unfinished, f"{root}/{name}")
    except OSError as error:
        raise explain(error, "write", root) from error
    names = [*(old for old in stored.backups if old != name and _NAME.fullmatch(old)), name]
    for old in names[:-KEPT]:
        files.remove(f"{root}/{old}")
    stored.backups = names[-KEPT:]
    return f"{root}/{name}"
