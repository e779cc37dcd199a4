"""The Stop's search for leftovers: in full, or only in what has changed since it found none."""

from __future__ import annotations

import marshal

from learner import files
from learner.errors import LearnerError
from learner.git import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.claude.session import Session
    from learner.git.repository import Repository

# Past these, asking git is quicker: it knows which of the changed files are ignored.
MOST_CHANGED = 200
MOST_BYTES = 4 * files.MEGABYTE
_PART = "survey"


def leftovers_in(repository: Repository, session: Session, seconds: float) -> list[str]:
    """Raises LearnerError if the search fails, or takes longer than `seconds`."""
    if backend.prefers_git(repository):
        from learner import deadline

        return deadline.interrupt_after(seconds, lambda: _search(repository))
    if _is_still_clean(repository, session):
        return []
    from learner import deadline

    return deadline.kill_after(seconds, lambda: _survey_and_search(repository, session))


def _search(repository: Repository) -> list[str]:
    from learner.exercise import leftovers

    return leftovers.in_worktree(repository)


def _survey_and_search(repository: Repository, session: Session) -> list[str]:
    from learner.git import survey

    taken = survey.take(repository)
    found = _search(repository)
    try:
        if taken and not found:
            stored = marshal.dumps((repository.root, taken))
            files.write(session.path(_PART), stored, private=True, durable=False)
    except LearnerError:
        # With nowhere to keep the survey, the next search is a full one too.
        pass
    return found


def _is_still_clean(repository: Repository, session: Session) -> bool:
    from learner.exercise import marker
    from learner.git import survey
    from learner.git.worktree import Worktree

    try:
        root, taken = marshal.loads(files.read(session.path(_PART)) or b"")
    except (LearnerError, EOFError, ValueError, TypeError):
        return False
    changed = survey.changed_since(repository, taken) if root == repository.root else None
    if changed is None or len(changed) > MOST_CHANGED or sum(changed.values()) > MOST_BYTES:
        return False
    tree = Worktree(repository)
    return not any(marker.in_file(tree, path) for path in changed)
