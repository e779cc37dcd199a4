"""How Claude's lines stand: the ledger and the record, joined to the files as they are now."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from learner import clock
from learner.authorship import ledger, lines, material, understanding
from learner.authorship.understanding import Place
from learner.config.layers import Config
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.record import due, transaction
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.vocabulary import VERDICTS


class Assessment(NamedTuple):
    """`places` has every name that was looked at. `moved` gives a missing file's present name."""

    places: dict[str, list[Place]]
    moved: dict[str, str]


def of_files(
    repository: Repository,
    config: Config,
    only: Collection[str] | None = None,
    moved: Mapping[str, str] | None = None,
) -> Assessment:
    """Assess every file in the ledger, or `only` some. `moved` is what was found earlier."""

    def is_material(file: str) -> bool:
        return material.is_material(repository, file, config)

    def exists(file: str) -> bool:
        return os.path.isfile(repository.absolute(file))

    earlier = moved or {}
    moves = {old: new for old, new in earlier.items() if exists(new) and not exists(old)}
    names = None if only is None else _with_other_names(only, earlier)
    written = ledger.read(repository, names)
    if missing := {f: counts for f, counts in written.items() if not exists(f) and f not in moves}:
        from learner.authorship import renames

        moves |= renames.follow(repository, missing, is_material)
    if names is not None and (more := _with_other_names(names, moves) - names):
        names |= more
        written |= ledger.read(repository, more)
    places: dict[str, list[Place]] = {file: [] for file in (*written, *(names or ()))}
    for old in [old for old in written if old in moves]:
        counts = written.setdefault(moves[old], {})
        for mark, count in written.pop(old).items():
            counts[mark] = counts.get(mark, 0) + count
    cards, dues = _answers(repository, {*places, *written}, moves) if written else ({}, {})
    now = clock.now()
    for file, counts in written.items():
        text = lines.read_source(repository.absolute(file)) if is_material(file) else None
        answers = cards.get(file, ())
        places[file] = understanding.places_in(file, text or "", counts, answers, now, dues)
    return Assessment(dict(sorted(places.items())), moves)


def is_ours(root: str, repository: Repository) -> bool:
    """Whether a card's root is this repository or, since they share a ledger, a worktree of it."""
    if due.is_here(root, repository):
        return True
    other = repositories.find(root) if os.path.isdir(root) else None
    return other is not None and other.main_root == repository.main_root


def _with_other_names(files: Collection[str], moves: Mapping[str, str]) -> set[str]:
    present = {moves.get(file, file) for file in files}
    return {*files, *present, *(old for old, new in moves.items() if new in present)}


def _answers(
    repository: Repository, files: set[str], moves: Mapping[str, str]
) -> tuple[dict[str, list[Card]], dict[str, float]]:
    """The graded cards of each file, oldest first, and when those that were right are due."""
    belongs = cache(lambda root: is_ours(root, repository))
    by_file: dict[str, list[Card]] = {}
    with transaction.reading():
        index = Index()
        graded = [
            card
            for card in index.anchored_in(files)
            if card.verdict in VERDICTS and belongs(card.root)
        ]
        dues = index.due_times({card.key for card in graded if card.verdict == "ok"})
    for card in sorted(graded, key=lambda card: card.closed_at):
        if card.anchor:
            by_file.setdefault(moves.get(card.anchor.file, card.anchor.file), []).append(card)
    return by_file, dues
