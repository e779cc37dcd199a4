"""Crediting the edits in agents' transcripts of a repository."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from learner import files, paths
from learner.authorship import lines
from learner.authorship.ledger import Evidence
from learner.git import history, identity, walk
from learner.git.repository import Repository, find
from learner.scan import commits
from learner.scan.crediting import TRANSCRIPT, Credits, Tell
from learner.session.events import Edit

# Agents make their worktrees here, and have mostly removed them since.
_IN_A_WORKTREE = re.compile(r"\.(?:claude/worktrees|worktrees)/[^/]+/")


class Transcript(NamedTuple):
    """One that is not yet opened, with its host's ways to read it.

    `damage` counts the rows that `edits` had to pass over.
    """

    agent: str
    path: str
    started_in: Callable[[str], str]
    edits: Callable[[str], Iterator[tuple[float, Edit]]]
    damage: Callable[[str], int]


def credit(credits: Credits, transcripts: Sequence[Transcript], tell: Tell) -> None:
    project = _Project(credits)
    for done, transcript in enumerate(transcripts):
        tell(done, len(transcripts))
        try:
            if project.may_be_edited_from(transcript.started_in(transcript.path)):
                credits.read[TRANSCRIPT] += 1
                for at, edit in transcript.edits(transcript.path):
                    project.credit(transcript.agent, at or os.path.getmtime(transcript.path), edit)
                credits.skipped[TRANSCRIPT] += transcript.damage(transcript.path)
        except OSError:
            credits.skipped[TRANSCRIPT] += 1


class _Project:
    def __init__(self, credits: Credits) -> None:
        self._credits, self._repository = credits, credits.repository
        # The longest first, since a worktree may lie inside its checkout.
        self._roots = sorted(_folders_of(self._repository), key=len, reverse=True)
        self._file_at = lru_cache(maxsize=20_000)(self._find_file)
        self._files_at = lru_cache(maxsize=2)(partial(history.files_at, self._repository))

    def may_be_edited_from(self, folder: str) -> bool:
        """Whether a session began in the project or above it, and in no private place."""
        if not (os.path.isabs(folder) and _is_a_name(folder)):
            return False
        real = os.path.realpath(folder)
        is_near = any(paths.is_within(real, r) or paths.is_within(r, real) for r in self._roots)
        return is_near and not self._credits.is_private(real)

    def credit(self, agent: str, at: float, edit: Edit) -> None:
        if edit.after is None or not (file := self._file_at(edit.path)):
            return
        before, after = edit.before, edit.after
        if max(len(before), len(after)) > lines.SOURCE_LIMIT or "\0" in after:
            return
        if file.endswith(".ipynb"):
            before, after = map(lines.notebook_source, (before, after))
        if edit.whole and not before:
            # Not every transcript says what a file held before it was written over.
            before = self._committed(file, at)
        evidence = Evidence(agent=agent, source=TRANSCRIPT, at=at)
        self._credits.add(file, before, after, evidence, whole=edit.whole)

    def _find_file(self, path: str) -> str | None:
        if not (os.path.isabs(path) and _is_a_name(path)):
            return None
        real = os.path.realpath(path)
        root = next((root for root in self._roots if paths.is_within(real, root)), None)
        if root is None or self._credits.is_private(real):
            return None
        owner = find(real) if os.path.isdir(root) else None
        if owner and owner.common_dir != self._repository.common_dir:
            return None
        file = os.path.relpath(real, root)
        if worktree := _IN_A_WORKTREE.match(file):
            file = file[worktree.end() :]
        return file if self._credits.is_wanted(file) else None

    @cached_property
    def _timeline(self) -> list[tuple[int, str]]:
        return walk.timeline(self._repository)

    def _committed(self, file: str, at: float) -> str:
        # A commit in the same second may hold the edit itself.
        earlier = bisect_left(self._timeline, int(at), key=lambda row: row[0])
        found = self._files_at(self._timeline[earlier - 1][1]).get(file) if earlier else None
        return (found and commits.text_of(self._repository, file, found[0])) or ""


def _folders_of(repository: Repository) -> set[str]:
    """Its checkout and worktrees, and where Learner saw it before it was moved."""
    linked = f"{repository.common_dir}/worktrees"
    folders = {repository.root, repository.main_root}
    for name in files.names_in(linked):
        if pointer := os.fsdecode(files.read(f"{linked}/{name}/gitdir") or b"").strip():
            folders.add(os.path.dirname(os.path.realpath(os.path.join(linked, name, pointer))))
    return folders | {root for root in identity.of(repository).roots if not os.path.exists(root)}


def _is_a_name(path: str) -> bool:
    """No file has a NUL or half a character in its name."""
    return not re.search("[\0\ud800-\udc7f\udd00-\udfff]", path)
