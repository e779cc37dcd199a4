"""The moves of HEAD, which alone tell a pull or a checkout from the person's own commits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from learner import files
from learner.git.command import Git, GitError
from learner.git.repository import Repository

if TYPE_CHECKING:
    from learner.git.backend import Backend

_BY_JJ = "export from jj"
_DEEPEST_STACK = 200


class _Move(NamedTuple):
    """`since` is the time of the move before."""

    old: str
    new: str
    email: str
    since: int
    action: str

    @property
    def kind(self) -> str:
        if self.action.startswith("commit") and not self.action.startswith("commit (merge)"):
            return "commit"
        return "jj" if self.action == _BY_JJ else "other"


def size(repository: Repository) -> int:
    return os.path.getsize(_path(repository)) if os.path.isfile(_path(repository)) else 0


def arrivals(repository: Repository, backend: Backend, offset: int) -> Iterator[tuple[str, str]]:
    """Pairs of commits whose difference came from elsewhere, since the log had that `size`."""
    for kind, grouped in groupby(_moves(repository, offset), key=lambda move: move.kind):
        run = list(grouped)
        if kind == "other":
            yield run[0].old, run[-1].new
        for move in run if kind == "jj" else ():
            # jj logs every move alike, so its commits have to tell.
            footing = _footing(repository, move)
            if footing == move.new:
                yield move.old, move.new
            elif footing:
                yield backend.merge_base(move.old, footing) or "", footing


def _moves(repository: Repository, offset: int) -> Iterator[_Move]:
    position, head, since = 0, "", 0
    for line in (files.read(_path(repository)) or b"").split(b"\n"):
        facts, _, action = line.decode(errors="replace").partition("\t")
        words = facts.split(" ")
        if len(words) >= 5 and words[-2].isdecimal():
            # When jj takes HEAD off a branch, it logs no old commit.
            old = words[0] if words[0].strip("0") else head
            if position >= offset:
                yield _Move(old, words[1], words[-3].strip("<>"), since, action)
            head, since = words[1], int(words[-2])
        position += len(line) + 1


def _footing(repository: Repository, move: _Move) -> str | None:
    """The commit beneath those that the person has made or rewritten since the move before."""
    options = ("--first-parent", "--no-show-signature", f"-{_DEEPEST_STACK}")
    try:
        log = Git(repository.root, "log", *options, "-z", "--format=%H %ct %ce", move.new, "--")
        rows = [row.split(" ", 2) for row in log.names()]
    except GitError:
        return None
    return next((c for c, at, email in rows if email != move.email or int(at) < move.since), None)


def _path(repository: Repository) -> str:
    return f"{repository.git_dir}/logs/HEAD"
