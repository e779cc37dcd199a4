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

    # On macOS a forked child may not use CoreFoundation, as libgit2 does, once threads have run.
    forks = not backend.prefers_git(repository) and sys.platform != "darwin"
    within = deadline.kill_after if forks else deadline.interrupt_after
    return within(seconds, lambda: _in_full(repository, survey))


def _last_survey(repository: Repository) -> Survey | None:
    if not getattr(sys, "frozen", False) or any(map(os.environ.get, _UNWATCHED_VARIABLES)):
        return None
    from learner.frozen import cache
    from learner.git.survey import Survey

    return Survey(repository, f"{cache.folder_in_use()}/surveys")


def _in_full(repository: Repository, survey: Survey | None) -> list[str]:
    found = []
    if survey:
        survey.prepare()
    if not (survey and survey.is_mostly_untracked() and survey.read_the_rest(MARKER.encode())):
        from learner.guardrail import leftovers

        found = leftovers.in_worktree(repository)
    if survey and not found:
        survey.keep()
    return found
