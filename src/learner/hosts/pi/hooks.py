"""Pi has the skills and the chooser, and no hooks."""

from __future__ import annotations


def enter() -> None: ...


def read(name: str, payload: object) -> None: ...
