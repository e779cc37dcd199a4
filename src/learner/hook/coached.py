"""Whose coach a tool call answers to. While every coach is off, nothing of it is imported."""

from __future__ import annotations

import os

from learner import paths
from learner.config import layers
from learner.git import repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.session.events import Event

    Coached = tuple[repository.Repository, layers.Config]


def of(event: Event, home: repository.Repository | None, config: layers.Config) -> Coached | None:
    """`home` if its coach is on, else the session's project, as `home` may be its submodule."""
    if home and config.disabled:
        return None
    if home and config.coach and config.active:
        return home, config
    for folder in (event.cwd, os.environ.get("CLAUDE_PROJECT_DIR")):
        if not folder or (home and paths.is_within(folder, home.root)):
            continue
        project = repository.find(folder)
        if project and (theirs := layers.load(project)).coach and theirs.active:
            return project, theirs
    return None
