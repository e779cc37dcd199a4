"""Keeping the AI's hands off the code while the coach is on. Light, for hooks."""

from __future__ import annotations

import os

from learner import paths
from learner.authorship import material
from learner.coach import delegation
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.config.layers import Config
    from learner.git.repository import Repository
    from learner.session.reply import Reply
    from learner.session.state import Session


def reserved(session: Session, repository: Repository, config: Config, path: str) -> str | None:
    """The repo-relative name of a file, if only the developer may write it."""
    relative = repository.relative(path)
    if (
        relative is None
        # Claude's plans and memory, when the home folder is a repository.
        or paths.is_within(path, paths.claude_dir())
        or material.exclusion(repository, relative, config)
        or delegation.covers(session, repository, relative)
        or material.is_course_file(repository, relative)
    ):
        return None
    return relative


def before_edit(
    session: Session, reply: Reply, repository: Repository, config: Config, path: str
) -> None:
    real = os.path.realpath(path)
    if real == os.path.realpath(paths.global_config()) or any(
        name.endswith(paths.project_config("")) for name in (path, real)
    ):
        from learner.coach import decisions

        reply.ask_person(decisions.QUESTION)
    elif not reply.denials and (relative := reserved(session, repository, config, path)):
        reply.deny(
            f"Learner's coach is on: the developer writes {listed([relative], 1)}, and you "
            "review. Do not write it another way or paste the finished code: say what has to "
            "change and where. Only if they ask you to write it, run "
            f"`learner coach delegate {delegation.suggestion(relative)}`, which they must approve."
        )


def report(reply: Reply, slipped: list[str]) -> None:
    """Say that a shell command wrote files which the gate would have refused."""
    names = listed(slipped, 5)
    reply.notify(f"🧑‍🏫 Coach: the AI's command changed {names}. That is not counted as yours.")
    reply.tell_model(
        f"Learner's coach is on, and that command changed {names}, which the developer writes. "
        "Make no more such edits. Tell them what you changed, and ask whether to undo it."
    )
