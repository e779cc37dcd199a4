"""The notice that Pilot needs consent to, and the places that it must stay out of."""

import os

from learner.config import disabled, layers
from learner.errors import LearnerError
from learner.git import repository

NOTICE = """\
Pilot scores how you steer the AI. While it is on:

- It reads Claude Code's transcript of each session that ends, in every repository and outside \
them, for the messages that you typed and for counts of Claude's edits. It stops reading where \
a conversation enters anything under disabledPaths.
- To be scored, a digest of your messages is sent to the model, in a later session that may be in \
another repository. That digest then stays in Claude Code's own transcript of the later session, \
which Learner cannot erase. Obvious secrets are masked first, but not every secret is obvious.
- It keeps the counts, the scores and a quote of up to 200 characters for each score, on this \
machine only. They are never synced.

`learner pilot off` stops it, and `learner pilot forget --all` removes the quotes."""

_REMEMBERED = 20_000


class PrivatePlaces:
    """Call it with an absolute path: it tells whether Pilot must stay out."""

    __slots__ = ("_disabled_paths", "_known")

    def __init__(self) -> None:
        self._disabled_paths = layers.load(None).disabledPaths
        self._known: dict[str, bool] = {}

    def __call__(self, path: str) -> bool:
        if path not in self._known:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            try:
                self._known[path] = self._decide(path)
            except ValueError:
                # No file has a name with a NUL or half a character in it.
                return False
            except LearnerError:
                return True
        return self._known[path]

    def _decide(self, path: str) -> bool:
        if disabled.covers(self._disabled_paths, os.path.realpath(path)):
            return True
        found = repository.find(path)
        if found is None:
            return False
        if path != found.root:
            return self(found.root)
        config = layers.load(found)
        return config.disabled or not config.pilotEnabled


def require_allowed_here() -> None:
    """Refuse to open transcripts while Pilot is off, or from inside a private place."""
    config = layers.load(None)
    if not config.pilotEnabled:
        advice = config.problems[0] if config.unreadable else "`learner pilot on` turns it on."
        raise LearnerError(f"Pilot is off, so no transcript is opened.\n{advice}")
    if PrivatePlaces()(os.getcwd()):
        raise LearnerError(
            f"{os.getcwd()} is under disabledPaths or has Pilot off, so nothing is scored here.\n"
            "Run this in another folder."
        )
