"""The Stop's search for leftovers: in full, or only in what has changed since it found none."""

from __future__ import annotations

import os
import sys

from learner.cuts.marker import MARKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository
    from learner.git.survey import Survey

# With one of these, git's view depends on something that a survey does not watch.
_UNWATCHED_VARIABLES = ("LEARNER_GIT_BACKEND", "GIT_INDEX_FILE", "GIT_CONFIG_COUNT")


def leftovers_in(repository: Repository, seconds: float) -> list[str]:
    """Raises LearnerError if the search fails, or takes longer than `seconds`."""
    survey = _last_survey(repository)
    if survey and survey.is_clean(MARKER.encode()):
        return []
    from learner import deadline
    from learner.git import backend

    within = deadline.interrupt_after if backend.prefers_git(repository) else deadline.kill_after
    return within(seconds, lambda: _in_full(repository, survey))


def _last_survey(repository: Repository) -> Survey | None:
    if not getattr(sys, "frozen", False) or any(map(os.environ.get, _UNWATCHED_VARIABLES)):
        return None
    from learner.frozen import cache
    from learner.git.survey import Survey

    return Survey(repository, f"{cache.folder_in_use()}/surveys")


def _in_full(repository: Repository, survey: Survey | None) -> list[str]:
    from learner.guardrail import leftovers

    if survey:
        survey.prepare()
    found = leftovers.in_worktree(repository)
    if survey and not found:
        survey.keep()
    return found
