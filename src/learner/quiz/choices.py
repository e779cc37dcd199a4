"""The choices of a question, in an order that says nothing about which is right."""

from __future__ import annotations

import os
from collections.abc import Sequence

from learner.errors import LearnerError

LABELS = "ABCDEFGH"


def shuffled(choices: Sequence[str]) -> list[str]:
    wanted = list(dict.fromkeys(choice.strip() for choice in choices))
    if choices and not (2 <= len(wanted) <= len(LABELS) and all(wanted)):
        raise LearnerError(
            f"A question takes 2 to {len(LABELS)} different choices, or none.\n"
            "Give one --choice for each."
        )
    # Importing `random` would cost more than the rest of this module.
    return sorted(wanted, key=lambda _: os.urandom(8))


def labelled(choices: Sequence[str]) -> list[str]:
    return [f"{label}. {choice}" for label, choice in zip(LABELS, choices, strict=False)]
