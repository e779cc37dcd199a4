"""events.jsonl, the append-only log that editors tail. Its schema allows no other fields."""

from __future__ import annotations

import os

from learner import clock

NAME = "events.jsonl"
ASKED = "question.asked"
ANSWERED = "question.answered"
SKIPPED = "question.skipped"
ABANDONED = "question.abandoned"
PROMPT_LIMIT = 800
IMPORTED_PREFIX = "q_imp_"


def new_id(moment: float) -> str:
    compact = clock.stamp(moment).replace("-", "").replace(":", "")
    return f"q_{compact}_{os.urandom(4).hex()}"
