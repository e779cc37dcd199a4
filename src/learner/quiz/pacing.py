"""How often automatic questions come. One state serves every session and repository."""

from __future__ import annotations

from learner import clock, files, paths, versioned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.config.layers import Config

VERSION = 1
SKIPS_BEFORE_PAUSE = 2
PAUSE_SECONDS = 2 * 3600

_FRESH = {"v": VERSION, "last": 0, "day": "", "asked": 0, "skips": 0, "paused_until": 0}


def hindrance(config: Config) -> str | None:
    """Why no automatic question may be asked now; None if one may."""
    return _hindrance(_load(), config, clock.now())


def claim(config: Config) -> bool:
    """Count an automatic question, if one may be asked now."""
    if hindrance(config):
        return False
    with _lock():
        state, now = _load(), clock.now()
        if _hindrance(state, config, now):
            return False
        today = clock.local_date(now)
        asked = state["asked"] if state["day"] == today else 0
        _save(state | {"last": now, "day": today, "asked": asked + 1})
    return True


def note_answer() -> None:
    if _load()["skips"]:
        with _lock():
            _save(_load() | {"skips": 0})


def note_skip() -> bool:
    """Count a skip. Returns whether it was the one that pauses the questions."""
    with _lock():
        state = _load()
        pausing: bool = state["skips"] + 1 >= SKIPS_BEFORE_PAUSE
        if pausing:
            until = max(state["paused_until"], clock.now() + PAUSE_SECONDS)
            _save(state | {"skips": 0, "paused_until": until})
        else:
            _save(state | {"skips": state["skips"] + 1})
    return pausing


def pause(seconds: float) -> float:
    """Ask nothing for a while, or again from now on if `seconds` is 0. Returns the end."""
    until = clock.now() + seconds
    with _lock():
        _save(_load() | {"skips": 0, "paused_until": until if seconds else 0})
    return until


def paused_until() -> float | None:
    until: float = _load()["paused_until"]
    return until if until > clock.now() else None


def _hindrance(state: dict[str, Any], config: Config, now: float) -> str | None:
    if state["paused_until"] > now:
        return f"questions are paused until {clock.local_time(state['paused_until'])}"
    asked_today = state["asked"] if state["day"] == clock.local_date(now) else 0
    if asked_today >= config.dailyQuestions:
        return f"today's {config.dailyQuestions} questions (dailyQuestions) have been asked"
    # A last question that lies in the future means that the clock was put back.
    if 0 <= now - state["last"] < config.questionGapMinutes * 60:
        return (
            f"the last one came under {config.questionGapMinutes} minutes ago (questionGapMinutes)"
        )
    return None


def _path() -> str:
    return paths.data_file("pacing.json")


def _lock() -> files.Lock:
    return files.Lock(paths.data_file("pacing.lock"), wait=5)


def _load() -> dict[str, Any]:
    stored = versioned.read(_path(), VERSION, disposable=True) or {}
    return {
        name: stored[name] if isinstance(stored.get(name), _kind(fresh)) else fresh
        for name, fresh in _FRESH.items()
    }


def _kind(fresh: object) -> tuple[type, ...]:
    return (str,) if isinstance(fresh, str) else (int, float)


def _save(state: dict[str, Any]) -> None:
    versioned.write(_path(), VERSION, state, durable=False)
