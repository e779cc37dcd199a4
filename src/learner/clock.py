"""The time, as seconds since the epoch. `LEARNER_NOW` replaces it."""

import os
import time

from learner.errors import LearnerError


def now() -> float:
    fixed = os.environ.get("LEARNER_NOW")
    if not fixed:
        return time.time()
    try:
        return parse(fixed)
    except ValueError:
        raise LearnerError(
            f"LEARNER_NOW is {fixed!r}, which is not an ISO time.\n"
            "Unset it, or write it like 2026-03-02T09:15:00Z."
        ) from None


def parse(text: str) -> float:
    """Read an ISO date or time, taken as UTC when it has no zone. Raises ValueError."""
    from datetime import UTC, datetime

    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def stamp(moment: float) -> str:
    """`2026-03-02T09:15:00Z`, the form of every stored time."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def local_date(moment: float) -> str:
    """`2026-03-02`, on the person's own calendar."""
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def local_time(moment: float) -> str:
    """`09:15` today, and `2026-03-02 09:15` on any other day."""
    day = "" if local_date(moment) == local_date(now()) else local_date(moment) + " "
    return day + time.strftime("%H:%M", time.localtime(moment))
