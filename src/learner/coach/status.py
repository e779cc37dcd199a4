"""The coach's part of `learner status`."""

from __future__ import annotations

from learner.coach import delegation, scratch
from learner.config.layers import Config
from learner.git.repository import Repository
from learner.session import state as sessions


def part(repository: Repository | None, config: Config) -> tuple[dict[str, str], dict[str, object]]:
    """The line by its label, and the `--json` field."""
    is_on = config.coach and config.active
    session = sessions.current()
    delegated = delegation.globs(session, repository) if is_on and session and repository else []
    watching = bool(is_on and repository and scratch.watcher(repository))
    if is_on:
        line = f"on, {'watching' if watching else 'not watching'}"
        line += f"; the AI may write {', '.join(delegated)}" if delegated else ""
    else:
        line = "set on, but silent while automatic questions are off" if config.coach else "off"
    return {"Coach": line}, {"coach": {"on": is_on, "watching": watching, "delegated": delegated}}
