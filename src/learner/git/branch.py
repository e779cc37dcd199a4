"""Where the current branch began."""

from __future__ import annotations

from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.backend import Backend

USUAL_BASES = ("origin/develop", "develop", "origin/main", "main", "origin/master", "master")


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
