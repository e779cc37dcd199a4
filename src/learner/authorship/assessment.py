"""How Claude's lines stand: the ledger and the record, joined to the files as they are now."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from learner import clock, textfile
from learner.authorship import ledger, lines, material, understanding
from learner.authorship.understanding import Place
from learner.config.layers import Config
from learner.git import renames
from learner.git import repository as repositories
from learner.git.backend import consult
from learner.git.command import GitError
from learner.git.repository import Repository
from learner.record import due, transaction
from learner.record.cards import Card
from learner.record.index import Index
from learner.record.vocabulary import VERDICTS
from learner.syntax.languages import ending_of

MOST_FILES_READ = 1000
# Fewer, such as an import and a brace, could be in any file.
FEWEST_LINES = 4
# A line that this many of the missing files had tells none of them apart.
_COMMONPLACE = 20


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

    def exists(file: str) -> bool:
        return os.path.isfile(repository.absolute(file))

    earlier = moved or {}
    moves = {old: new for old, new in earlier.items() if exists(new) and not exists(old)}
    names = None if only is None else _with_other_names(only, earlier)
    written = ledger.read(repository, names)
    if missing := {f: counts for f, counts in written.items() if not exists(f) and f not in moves}:
        moves |= _follow(repository, missing, config)
    if names is not None and (more := _with_other_names(names, moves) - names):
        names |= more
        written |= ledger.read(repository, more)
    places: dict[str, list[Place]] = {file: [] for file in (*written, *(names or ()))}
    for old in [old for old in written if old in moves]:
        counts = written.setdefault(moves[old], {})
        for mark, count in written.pop(old).items():
            counts[mark] = counts.get(mark, 0) + count
    cards, dues = answers_in(repository, {*places, *written}, moves) if written else ({}, {})
    now = clock.now()
    for file, counts in written.items():
        text = _material_text(repository, file, config)
        answers = cards.get(file, ())
        places[file] = understanding.places_in(file, text, counts, answers, now, dues)
    return Assessment(dict(sorted(places.items())), moves)


def is_ours(root: str, repository: Repository) -> bool:
    """Whether a card's root is this repository or, since they share a ledger, a worktree of it."""
    if due.is_here(root, repository):
        return True
    other = repositories.find(root) if os.path.isdir(root) else None
    return other is not None and other.main_root == repository.main_root


def _material_text(repository: Repository, file: str, config: Config) -> str:
    is_material = material.is_material(repository, file, config)
    return (is_material and lines.read_source(repository.absolute(file))) or ""


def _follow(
    repository: Repository, missing: Mapping[str, Mapping[str, int]], config: Config
) -> dict[str, str]:
    """For each missing file, the one that now holds Claude's lines of it."""

    def marks_in(file: str) -> list[str]:
        change = lines.change("", _material_text(repository, file, config), whole_files=False)
        return [lines.fingerprint(line) for line in change.added] if change else []

    uses = Counter(mark for counts in missing.values() for mark in counts if counts[mark])
    sought = {
        old: marks
        for old, counts in missing.items()
        if (marks := [mark for mark in counts if counts[mark] and uses[mark] < _COMMONPLACE])
    }
    candidates = ((file, marks_in(file)) for file in _candidates(repository, list(sought)))
    return renames.follow(sought, candidates, fewest=FEWEST_LINES)


def _candidates(repository: Repository, missing: list[str]) -> list[str]:
    """Files of the same name, of the same ending, then others; the latest touched first."""
    if not missing:
        return []
    try:
        listed = consult(repository, lambda git: {*git.staged_files(), *git.suspects()})
    except GitError:
        return []
    names, endings = set(map(os.path.basename, missing)), set(map(ending_of, missing))
    ranked = []
    for file in listed:
        path = repository.absolute(file)
        if textfile.storable(file) == file and os.path.isfile(path):
            # A rename changes the inode's time, though not the content's.
            likeness = (os.path.basename(file) in names, ending_of(file) in endings)
            ranked.append((likeness, os.stat(path).st_ctime_ns, file))
    return [file for *_, file in sorted(ranked, reverse=True)[:MOST_FILES_READ]]


def _with_other_names(files: Collection[str], moves: Mapping[str, str]) -> set[str]:
    present = {moves.get(file, file) for file in files}
    return {*files, *present, *(old for old, new in moves.items() if new in present)}


def answers_in(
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
