"""Requirements that name a package of the index: no options, paths or URLs."""

from __future__ import annotations

import re

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from learner.errors import LearnerError

_LONGEST = 500


def parse(text: str) -> Requirement | None:
    try:
        found = Requirement(text.strip()) if len(text) <= _LONGEST else None
    except (ValueError, SyntaxError, RecursionError):
        return None
    # A marker may quote anything, and pip would read a new line or an option out of it.
    if found is None or found.url or not str(found).isprintable() or " -" in str(found):
        return None
    found.name = canonicalize_name(found.name)
    return found


def in_text(text: str) -> list[Requirement]:
    """The plain requirements in a requirements file."""
    lines = (re.split(r"#| --|\\", line)[0] for line in text.splitlines())
    return [requirement for line in lines if (requirement := parse(line))]


def checked(listed: list[object], source: str) -> list[str]:
    """A project's own requirements, which may name a URL, as arguments of an installer."""
    try:
        return [str(Requirement(str(text))) for text in listed]
    except ValueError as error:
        cause = str(error).partition("\n")[0]
        raise LearnerError(f"{source} has a faulty dependency: {cause}.\nCorrect it.") from error


def combined(requirements: list[Requirement]) -> list[Requirement]:
    """One requirement for each name and marker, with all that was asked of it."""
    found: dict[tuple[str, str], Requirement] = {}
    for new in requirements:
        both = found.setdefault((new.name, str(new.marker or "")), Requirement(str(new)))
        both.extras |= new.extras
        both.specifier &= new.specifier
    return [found[key] for key in sorted(found)]
