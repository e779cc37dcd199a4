"""learner.json: a key that they changed wins, but privacy can only tighten."""

from __future__ import annotations

from typing import Any

from learner import paths
from learner.config import layers
from learner.config.keys import KEYS
from learner.errors import LearnerError
from learner.sync.snapshot import is_personal

_DISABLED = "disabledPaths"


def changes(base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """The new value of each key that changes, or None where it goes back to its default."""
    before, here, there = map(_usable, (base, ours, theirs))
    changed = {
        name: there.get(name)
        for name in before | there
        if name != _DISABLED and there.get(name) not in (before.get(name), here.get(name))
    }
    listed = _disabled_paths(here.get(_DISABLED, []))
    if added := [path for path in _disabled_paths(there.get(_DISABLED, [])) if path not in listed]:
        # Replacing a list that we cannot read would drop whatever it meant to protect.
        for key, value in ours.items():
            if _name(key) == _DISABLED and value is not None:
                _disabled_paths(value)
        changed[_DISABLED] = _disabled_paths([*listed, *dict.fromkeys(added)])
    return changed


def applied(ours: dict[str, Any], changed: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: value for key, value in ours.items() if key in changed or _name(key) not in changed
    }
    return {
        key: value
        for key, value in (kept | changed).items()
        if value is not None or key not in changed
    }


def _usable(stored: dict[str, Any]) -> dict[str, Any]:
    """The values that would be in force, by their proper names, and the keys that we lack."""
    usable = {}
    for key, value in stored.items():
        name = _name(key)
        try:
            if value is not None and not is_personal(key):
                if name in KEYS:
                    KEYS[name].read(value)
                usable[name] = value
        except ValueError:
            continue
    return usable


def _name(key: str) -> str:
    return layers.canonical_name(key) or key


def _disabled_paths(value: object) -> list[str]:
    try:
        listed = KEYS[_DISABLED].read(value)
    except ValueError as expected:
        raise LearnerError(
            f"{_DISABLED} must be {expected}, here and once merged, so nothing was changed.\n"
            f"Fix it in {paths.global_config()}, then try again."
        ) from None
    assert isinstance(listed, list)
    return listed
