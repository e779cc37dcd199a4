"""Requirements that name a package of the index: no options, paths or URLs."""

from __future__ import annotations

import re
from dataclasses import dataclass

NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,200}[A-Za-z0-9])?")
_VERSION = r"(?:===?|[<>]=?|[!~]=) *[A-Za-z0-9.*+!_-]+"
VERSIONS = re.compile(rf"{_VERSION}(?: *, *{_VERSION})*")
_REQUIREMENT = re.compile(
    rf"({NAME.pattern}) *+(?:\[([\w ,.-]*)\])? *+\(?({VERSIONS.pattern})?\)? *+"
    r"""(?:; *([\w .'"<>=!~()*-]+))?""",
    re.ASCII,
)
_LONGEST = 500


@dataclass(frozen=True)
class Requirement:
    name: str
    extras: tuple[str, ...] = ()
    versions: str = ""
    marker: str = ""

    def __str__(self) -> str:
        extras = f"[{','.join(self.extras)}]" if self.extras else ""
        return f"{self.name}{extras}{self.versions}" + (f"; {self.marker}" if self.marker else "")


def parse(text: str) -> Requirement | None:
    match = _REQUIREMENT.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not match:
        return None
    extras = tuple((match[2] or "").replace(",", " ").split())
    return Requirement(
        canonical(match[1]), extras, (match[3] or "").replace(" ", ""), match[4] or ""
    )


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def in_text(text: str) -> list[Requirement]:
    """The plain requirements in a requirements file."""
    lines = (re.split(r"#| --|\\", line)[0] for line in text.splitlines())
    return [requirement for line in lines if (requirement := parse(line))]


def combined(requirements: list[Requirement]) -> list[Requirement]:
    """One requirement for each name and marker, with all that was asked of it."""
    found: dict[tuple[str, str], Requirement] = {}
    for new in requirements:
        old = found.get((new.name, new.marker), new)
        extras = tuple(dict.fromkeys(old.extras + new.extras))
        versions = dict.fromkeys(filter(None, f"{old.versions},{new.versions}".split(",")))
        found[new.name, new.marker] = Requirement(new.name, extras, ",".join(versions), new.marker)
    return [found[key] for key in sorted(found)]
