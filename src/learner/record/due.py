"""What is open and what is due, for those who are about to ask."""

from __future__ import annotations

import os
from collections.abc import Iterable

from learner import clock
from learner.config import layers
from learner.config.layers import Config
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.record import transaction, weak_spots
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.memory import WeakSpot
from learner.textfile import storable


def open_weak_spots(repository: Repository | None) -> list[WeakSpot]:
    """Every open weak spot: this repository's first, and of those the latest seen first."""
    with transaction.reading():
        return most_relevant_first(weak_spots.read(repository), repository)


def most_relevant_first(spots: list[WeakSpot], repository: Repository | None) -> list[WeakSpot]:
    here = WeakSpot("", repository.name if repository else "", "", "").key[0]
    return sorted(spots, key=lambda spot: (spot.key[0] == here, spot.seen))[::-1]


def cards_in(repository: Repository, files: Iterable[str] | None, limit: int = 5) -> list[Card]:
    """The longest overdue cards on some repo-relative files, or on the whole repository."""
    with transaction.reading():
        index, now = Index(), clock.now()
        scopes = [None] if files is None else [storable(file) for file in files]
        due = {row for file in scopes for row in index.due(now, file)}
        ours = {root for root in {row[2] for row in due} if is_here(root, repository)}
        ids = [card_id for _, card_id, root in sorted(due) if root in ours]
        return [card for card_id in ids[:limit] if (card := index.card(card_id))]


def is_disabled(root: str, config: Config) -> bool:
    """Whether a card's repository has been put under `disabledPaths` since."""
    return bool(root and config.disabledPaths) and layers.is_disabled(config.disabledPaths, root)


def repository_at(root: str, here: Repository | None) -> Repository | None:
    """Where a card's code is to be found, if anywhere."""
    if is_here(root, here):
        return here
    found = repositories.find(root) if os.path.isdir(root) else None
    return found if found and found.root == os.path.realpath(root) else None


def is_here(root: str, repository: Repository | None) -> bool:
    """Whether a card's root is this repository, perhaps as another machine had it."""
    if repository is None or not root:
        return False
    roots = (storable(repository.root), storable(repository.main_root))
    if root in roots:
        return True
    return os.path.basename(root) in map(os.path.basename, roots) and not os.path.isdir(root)
