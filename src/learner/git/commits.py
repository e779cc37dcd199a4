"""Recent commits, with how much each changed in which file."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from learner.git.command import Git, GitError
from learner.git.repository import Repository

_FORMAT = "--format=%x01%H%x02%B%x02"
_OPTIONS = ("--no-merges", "--no-renames", "--no-show-signature", "--no-ext-diff", "--no-textconv")
_COUNTS = re.compile(r"(\d+)\t(\d+)\t([^\0]+)\0")


class Commit(NamedTuple):
    id: str
    message: str
    changed: dict[str, int]  # the lines added and removed in each text file

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def recent(repository: Repository, most: int, start: str = "HEAD", skip: int = 0) -> list[Commit]:
    """Newest first. Empty if there is no such commit, or a partial clone lacks its files."""
    which = (f"-{most}", f"--skip={skip}", "--end-of-options", start)
    query = ("log", *_OPTIONS, "--numstat", "-z", _FORMAT, *which)
    try:
        log = Git(repository.root, *query, "--").output()
    except GitError:
        return []
    found = []
    for commit, message, counts in re.findall(rb"\x01(\w+)\x02([^\x02]*)\x02([^\x01]*)", log):
        changed = {name: int(a) + int(b) for a, b, name in _COUNTS.findall(os.fsdecode(counts))}
        found.append(Commit(commit.decode(), message.decode(errors="replace").strip(), changed))
    return found
