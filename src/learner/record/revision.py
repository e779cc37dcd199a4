"""The commit that a question was asked at, from which an editor can follow its line."""

from __future__ import annotations

from collections.abc import Sequence

from learner.git.command import Git, GitError
from learner.git.repository import Repository
from learner.git.worktree import Worktree

_TIMEOUT_SECONDS = 2
_UNKNOWN_NAME = 128


class Revision:
    """Starts git at once, to work while the anchor is parsed. Loading libgit2 takes longer."""

    def __init__(self, repository: Repository, files: Sequence[str]) -> None:
        self._files = files
        self._worktree = Worktree(repository)
        try:
            names = (f"HEAD:{file}" for file in files)
            self._git: Git | None = Git(repository.root, "rev-parse", "HEAD", *names)
        except GitError:
            self._git = None

    def fields(self) -> dict[str, object]:
        """An asked event's `commit` and `dirty`; neither if there is no commit or no git."""
        if self._git is None:
            return {}
        try:
            printed = self._git.output(timeout=_TIMEOUT_SECONDS, accept=(0, _UNKNOWN_NAME))
        except GitError:
            return {}
        # At a name that it does not know, git prints that name and stops.
        head, *blobs = printed.decode(errors="replace").split("\n")
        if len(head) not in (40, 64):
            return {}
        clean = all(
            blob in self._worktree.blob_ids(file, like=head)
            for file, blob in zip(self._files, blobs, strict=False)
        )
        return {"commit": head, "dirty": not clean}
