"""What the developer's work is measured against: the tree at the last review, at first HEAD."""

from __future__ import annotations

import os
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from learner import files
from learner.authorship import ledger
from learner.coach import scratch
from learner.git.backend import consult
from learner.git.repository import Repository

if TYPE_CHECKING:
    from learner.git.backend import Backend


class Baseline(NamedTuple):
    """A commit, the texts of the files that differed from it, and how long two logs were.

    `ledger_size` is None when the baseline is a bare commit, whose moment in the ledger is unknown.
    """

    commit: str | None
    texts: dict[str, str]
    reflog_size: int
    ledger_size: int | None = None


def load(repository: Repository) -> Baseline:
    """The stored baseline. If there is none, HEAD becomes it, so that later commits count."""
    stored = scratch.of(repository).read("baseline")
    if stored.keys() == set(Baseline._fields):
        return Baseline(**stored)
    fresh = at(repository, consult(repository, lambda backend: backend.resolve("HEAD")))
    save(repository, fresh)
    return fresh


def at(repository: Repository, commit: str | None) -> Baseline:
    return Baseline(commit, {}, _size(_reflog(repository)))


def save(repository: Repository, baseline: Baseline) -> None:
    scratch.of(repository).write("baseline", baseline._asdict())


def ledger_size(repository: Repository) -> int:
    return _size(ledger.path_of(repository))


def arrivals(repository: Repository, baseline: Baseline, backend: Backend) -> dict[str, str]:
    """The blob of each file that a pull, merge, rebase or checkout has brought since.

    Only the reflog tells those moves of HEAD from the developer's own commits.
    """
    log = (files.read(_reflog(repository)) or b"")[baseline.reflog_size :]
    moves = [line.partition("\t") for line in log.decode(errors="replace").split("\n") if line]
    brought: dict[str, str] = {}
    for is_own, run in groupby(moves, key=lambda move: _is_commit(move[2])):
        ids = [facts.split(" ")[:2] for facts, _, _ in run]
        if not is_own:
            before, after = (blobs_of(backend, commit) for commit in (ids[0][0], ids[-1][-1]))
            brought |= {path: blob for path, blob in after.items() if before.get(path) != blob}
    return brought


def blobs_of(backend: Backend, commit: str | None) -> dict[str, str]:
    found = backend.resolve(commit) if commit and commit.strip("0") else None
    return backend.files(found) if found else {}


def _is_commit(action: str) -> bool:
    return action.startswith("commit") and not action.startswith("commit (merge)")


def _reflog(repository: Repository) -> str:
    return f"{repository.git_dir}/logs/HEAD"


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
