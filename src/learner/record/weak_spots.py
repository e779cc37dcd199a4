"""The open weak spots, in memory.md and in a project's own file from the beta."""

from __future__ import annotations

from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.record import beta, memory, transaction
from learner.record.memory import WeakSpot
from learner.record.transaction import Transaction
from learner.record.vocabulary import fold, one_line


def read(repository: Repository | None) -> list[WeakSpot]:
    """All of them, oldest line first. Call it while holding the record's lock."""
    spots = memory.parse(transaction.read(memory.NAME))
    if repository and (path := beta.path_of(repository, beta.MEMORY)):
        local = memory.parse(transaction.read(path))
        spots = [*(spot._replace(repo=repository.name) for spot in local), *spots]
    return list({spot.key: spot for spot in spots}.values())


def on(spots: list[WeakSpot], repo: str, concept: str) -> list[WeakSpot]:
    """Those about a concept in a repository. An untagged one belongs to every repository."""
    tag, name = WeakSpot("", repo, concept, "").key
    return [spot for spot in spots if spot.key in ((tag, name), ("", name))]


def named(spots: list[WeakSpot], repo: str, text: str) -> list[WeakSpot]:
    """Those that `text` names, by their concept or their whole line, in `repo` for choice."""
    line = memory.parse(f"- {one_line(text).removeprefix('- ')}")
    for where, concept in [(repo, text), *((spot.repo, spot.concept) for spot in line)]:
        if found := on(spots, where, concept):
            return found
    wanted = fold(text)
    if elsewhere := [spot for spot in spots if fold(spot.concept) == wanted]:
        return elsewhere[-1:]
    raise LearnerError(
        f"No open weak spot reads {one_line(text)[:200]!r}, so nothing was recorded.\n"
        "Copy its text from `learner status`, or leave --weak-spot out."
    )


def close(change: Transaction, repository: Repository | None, spots: list[WeakSpot]) -> None:
    if not spots:
        return
    change.edit(memory.NAME, lambda text: memory.remove(text, spots))
    if path := beta.path_of(repository, beta.MEMORY):
        untagged = [spot._replace(repo="") for spot in spots]
        change.edit(path, lambda text: memory.remove(text, untagged))
