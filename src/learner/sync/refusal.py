"""A refusal that a script or a skill can tell from the others."""

from __future__ import annotations

from learner.errors import LearnerError


class Refusal(LearnerError):
    """`reason` is a fixed word, such as `remote-ahead`, which `--json` prints."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Unsure(Refusal):
    """The request may or may not have been carried out."""
