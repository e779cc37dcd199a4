"""What Learner asks of a repository, and the choice of who answers."""

from __future__ import annotations

import os

from learner.errors import LearnerError
from learner.git import index
from learner.git.command import has_git_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from typing import Protocol, TypeVar

    from learner.git.repository import Repository

    Answer = TypeVar("Answer")

    class Backend(Protocol):
        """Paths are repo-relative. Links and submodules never count as files."""

        def suspects(self, *, in_submodules: bool = False) -> list[str]:
            """Every path that differs from HEAD or is new and not ignored, and perhaps others.

            `in_submodules` adds what lies in a submodule's folder that is no repository, where
            git's status never looks.
            """

        def ignored(self, folders: list[str]) -> list[str]:
            """Of folders with no tracked file, those that git surely passes over whole."""

        def resolve(self, revision: str) -> str | None:
            """The id of the commit that a revision names, if it names one."""

        def merge_base(self, one: str, other: str) -> str | None: ...

        def files(self, commit: str) -> dict[str, str]:
            """The blob id of each file in a commit."""

        def blobs_in(self, commit: str, blob_ids: set[str]) -> set[str]:
            """Those of some blobs that a commit has, under any name."""

        def staged_files(self, only: Collection[str] | None = None) -> dict[str, str]:
            """The blob id of each file in the index, or of `only` some."""

        def staged_changes(self) -> dict[str, str]:
            """The same, of the files that HEAD does not have as they are there."""

        def blob_id(self, commit: str, path: str) -> str | None: ...

        def chunks(self, blob_id: str) -> Iterable[bytes]:
            """A blob's content, also through LFS; nothing if a partial clone has not fetched it."""


# Past this many files, starting git costs less than libgit2's slower walk.
LARGE_INDEX = 1000
USUAL_BASES = ("origin/develop", "develop", "origin/main", "main", "origin/master", "master")
# libgit2 would not obey these.
_GIT_ONLY_VARIABLES = (
    *("GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT"),
)


def consult(repository: Repository, question: Callable[[Backend], Answer]) -> Answer:
    """Put a question to libgit2, or to the git command where that is quicker or the only way.

    `LEARNER_GIT_BACKEND=libgit2` or `=cli` allows only that one.
    """
    if not prefers_git(repository):
        from learner.git.libgit2 import Libgit2Backend

        try:
            return question(Libgit2Backend(repository))
        except LearnerError:
            raise
        except Exception:
            # It reports what it cannot read as GitError, KeyError, ValueError or OSError.
            if os.environ.get("LEARNER_GIT_BACKEND") == "libgit2":
                raise

    from learner.git.cli import CliBackend

    return question(CliBackend(repository))


def content(backend: Backend, blob_id: str, limit: int) -> bytes | None:
    """A blob whole, or None if it is larger than the limit."""
    data = bytearray()
    for chunk in backend.chunks(blob_id):
        data += chunk
        if len(data) > limit:
            return None
    return bytes(data)


def prefers_git(repository: Repository) -> bool:
    forced = os.environ.get("LEARNER_GIT_BACKEND")
    if forced in ("libgit2", "cli"):
        return forced == "cli"
    suits = index.entry_count(repository.git_dir) > LARGE_INDEX or any(
        name in os.environ for name in _GIT_ONLY_VARIABLES
    )
    return suits and has_git_command()


def usual_base(backend: Backend) -> str | None:
    return next((name for name in USUAL_BASES if backend.resolve(name)), None)


def fork_point(backend: Backend, base: str) -> tuple[str, str]:
    """The last commit that HEAD shares with `base`, and HEAD itself."""
    head, other = backend.resolve("HEAD"), backend.resolve(base)
    if other is None or head is None:
        raise LearnerError(
            f"{base if other is None else 'HEAD'!r} names no commit in this repository.\n"
            "Check its spelling, or fetch it first."
        )
    fork = backend.merge_base(head, other)
    if fork is None:
        raise LearnerError(
            f"HEAD and {base!r} share no history here.\n"
            "In a shallow clone, run `git fetch --unshallow` first."
        )
    return fork, head
