"""What is open and what is due, for those who are about to ask."""

from __future__ import annotations

import os
from collections.abc import Iterable

from learner import clock
from learner.config import layers
from learner.config.layers import Config
from learner.git import identity
from learner.git.repository import Repository
from learner.record import transaction, weak_spots
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.memory import WeakSpot
from learner.textfile import storable


def open_weak_spots(repository: Repository | None) -> list[WeakSpot]:
    """Every open weak spot: this repository's first, and of those the latest seen first."""
    with transaction.reading():
        name = Index().name_of(repository) if repository else ""
        return most_relevant_first(weak_spots.read(repository), name)


def most_relevant_first(spots: list[WeakSpot], name: str) -> list[WeakSpot]:
    here = WeakSpot("", name, "", "").key[0]
    return sorted(spots, key=lambda spot: (spot.key[0] == here, spot.seen))[::-1]


def cards_in(repository: Repository, files: Iterable[str] | None, limit: int = 5) -> list[Card]:
    """The longest overdue cards on some repo-relative files, or on the whole repository."""
    with transaction.reading():
        index, now = Index(), clock.now()
        scopes = [None] if files is None else [storable(file) for file in files]
        due = {row for file in scopes for row in index.due(now, file)}
        ours = {root for root in {row[2] for row in due} if is_here(root, repository)}
        # In the order of `Index.due`, which `review` follows.
        rows = sorted(due, key=lambda row: (-row[0], row[1]), reverse=True)
        ids = [card_id for _, card_id, root in rows if root in ours]
        return [card for card_id in ids[:limit] if (card := index.card(card_id))]


def is_disabled(home: str, config: Config) -> bool:
    """Whether a card's repository has been put under `disabledPaths` since."""
    root = home.rpartition("\n")[0]
    if not (root and config.disabledPaths):
        return False
    own = _project_of(home)
    roots = [root, *(r for project in identity.every() if project.id == own for r in project.roots)]
    return any(layers.is_disabled(config.disabledPaths, each) for each in roots)


def repository_at(home: str, here: Repository | None) -> Repository | None:
    """Where a card's code is to be found, if anywhere."""
    if is_here(home, here):
        return here
    own = _project_of(home)
    return identity.checkout_of(own, home.rpartition("\n")[0]) if own else None


def is_here(home: str, repository: Repository | None) -> bool:
    """Whether a card is of this project, whichever worktree, folder or machine it was asked in."""
    if repository is None or not home:
        return False
    ours = identity.of(repository).id
    if own := _project_of(home):
        return own == ours
    # Of an older card whose folder is gone, only the name is known.
    names = map(os.path.basename, map(storable, (repository.root, repository.main_root)))
    return os.path.basename(home.rpartition("\n")[0]) in names


def _project_of(home: str) -> str:
    root, _, sign = home.rpartition("\n")
    return identity.id_behind(root, sign) if root else ""
