"""The arithmetic: the writing score, the index of each axis and the profile."""

from __future__ import annotations

from learner.pilot.logbook import AXES, ENOUGH_SCORES, JUDGED_AXES, Row

WINDOW = 10
NO_PROFILE = "not enough data yet"
PROFILES = {
    "Pilot": "you set the course, check the work and push back",
    "Co-pilot": "you check the work and push back",
    "Observer": "you check the work, but seldom push back",
    "Backseat": "you push back more than you check",
    "Cargo": "you give little direction and take what comes",
    "Passenger": "you name a destination and mostly take what comes",
}


def writing_score(developer: int | None, claude: int) -> int | None:
    """From the lines that each wrote."""
    if developer is None or developer == claude == 0:
        return None
    if developer == 0 and claude > 50:
        return 0
    if developer > claude:
        return 4
    return 1 + (developer * 10 >= claude) + (developer * 10 >= claude * 4)


def scores_of(rows: list[Row], axis: str) -> list[int]:
    return [score for row in rows if (score := row.scores[axis]) is not None]


def index(scores: list[int]) -> int | None:
    """The mean of the latest scores, from 0 to 100, with a half rounded up."""
    latest = scores[-WINDOW:]
    if len(latest) < ENOUGH_SCORES:
        return None
    return (sum(latest) * 50 + len(latest)) // (2 * len(latest))


def of_rows(rows: list[Row]) -> dict[str, int | None]:
    return {axis: index(scores_of(rows, axis)) for axis in AXES}


def profile(indices: dict[str, int | None]) -> str | None:
    direction, verification, contradiction = (indices[axis] for axis in JUDGED_AXES)
    if direction is None or verification is None or contradiction is None:
        return None
    if min(direction, verification, contradiction) >= 70:
        return "Pilot"
    if verification >= 50:
        return "Co-pilot" if contradiction >= 50 else "Observer"
    if contradiction >= 50:
        return "Backseat"
    return "Cargo" if direction < 25 and contradiction < 25 else "Passenger"


def as_text(rows: list[Row]) -> dict[str, str]:
    """The Index section of the logbook."""
    indices = of_rows(rows)
    texts = {
        axis: f"— ({len(scores_of(rows, axis))} of {ENOUGH_SCORES} scores)"
        if value is None
        else str(value)
        for axis, value in indices.items()
    }
    return texts | {"profile": profile(indices) or NO_PROFILE}
