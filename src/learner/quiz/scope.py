"""What a question may be about: a session's edits, a branch, one place, or what is not shown."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from learner.authorship import journal, lines, material, ranking, share, substance, weighing
from learner.authorship.ranking import Pick
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git import backend as backends
from learner.git import renames
from learner.git.backend import consult
from learner.git.repository import Repository
from learner.quiz import trigger
from learner.session.state import Session

if TYPE_CHECKING:
    from learner.authorship.weighing import Changes
    from learner.git.backend import Backend

_LINES = re.compile(r"([1-9]\d{0,8})(?:-(\d{1,9}))?")


def of_session(session: Session, repository: Repository, config: Config) -> list[Pick]:
    """The latest automatic question's share of the agent's edits, else the edits since."""
    pending = journal.between(session, journal.asked_up_to(session))
    return ranking.rank(repository, config, trigger.topic(session, repository)) or ranking.rank(
        repository, config, journal.surviving_in(repository, pending)
    )


def of_branch(
    repository: Repository, config: Config, base: str | None, most: int | None = weighing.MOST_FILES
) -> list[Pick]:
    """What has changed since HEAD parted from `base`, committed or not, in the `most` files."""

    def ask(backend: Backend) -> Changes:
        head = backend.resolve("HEAD")
        start = head if base is None else backends.fork_point(backend, base)[0]
        before = backend.files(start) if start else {}
        now = backend.files(head) if head and head != start else before
        changed = {
            *backend.suspects(),
            *(p for p in {*now, *before} if now.get(p) != before.get(p)),
        }
        worthy = [p for p in sorted(changed) if material.is_material(repository, p, config)]
        old = {
            path: lines.source_of(path, b"".join(backend.chunks(before[path]))) or ""
            if path in before
            else ""
            for path in sorted(worthy, key=substance.role_of)[:most]
        }
        gone = {p: text for p, text in old.items() if not os.path.lexists(repository.absolute(p))}
        new = (
            (path, _marks(lines.read_source(repository.absolute(path)) or ""))
            for path in old
            if gone and path not in before
        )
        moves = renames.follow({path: _marks(text) for path, text in gone.items()}, new, fewest=3)
        old |= {path: gone[former] for former, path in moves.items()}
        return {path: (None, text) for path, text in old.items()}

    return ranking.rank(repository, config, consult(repository, ask), most)


def of_unshown(repository: Repository, config: Config) -> tuple[list[Pick], bool]:
    """The places that the report finds most worth a question, or else the most central functions.

    The second value says that they are the latter.
    """
    places = share.all_places(repository, config)
    if picks := [pick for _, pick in ranking.most_worth_asking(repository, places)]:
        return picks, False
    from learner.quiz import central

    picks = central.functions(repository, config)
    return picks, bool(picks)


def of_place(repository: Repository, config: Config, place: str) -> list[Pick]:
    """One file, or a part of it, written `FILE:FUNCTION` or `FILE:FIRST-LAST`."""
    # Both a file's name and a function's, such as a route, may hold a colon.
    ends = [len(place), *(colon.start() for colon in re.finditer(":", place))]
    named = (place[:end] for end in ends)
    file = next(
        (f for f in named if os.path.isfile(f) or os.path.isfile(repository.absolute(f))),
        place[: ends[min(1, len(ends) - 1)]],
    )
    path = repository.relative(file if os.path.isfile(file) else repository.absolute(file))
    text = lines.read_source(repository.absolute(path)) if path else None
    if path is None or text is None:
        raise LearnerError(f"{file} is not a text file of {repository.root}.\nName one inside it.")
    if reason := material.exclusion(repository, path, config):
        raise LearnerError(f"{path} is {reason}.\nName another file.")
    part = place[len(file) + 1 :]
    spans = _spans(path, text, part)
    numbers = sorted({number for span in spans for number in span})
    picks = ranking.rank(repository, config, {path: (numbers, None)})
    ends = [numbers[0], numbers[-1]]
    if _LINES.fullmatch(part):
        # The report names a place by its first and last line, between which others may lie.
        mapped = share.places_of(repository, config, [path])
        if names := {p.function for p in mapped if [p.first_line, p.last_line] == ends}:
            picks = [pick for pick in picks if pick.function in names]
    picks.sort(key=lambda pick: bool(part) and pick.function != part)
    # What the person names is asked about, however slight it is.
    return picks or [Pick(path, "", numbers[0], numbers[-1], substance.role_of(path))]


def _spans(path: str, text: str, part: str) -> list[range]:
    from learner.syntax.functions import functions_in

    length = text.rstrip().count("\n") + 1
    if not part:
        return [range(1, length + 1)]
    if span := _LINES.fullmatch(part):
        if wanted := range(int(span[1]), min(int(span[2] or span[1]), length) + 1):
            return [wanted]
        raise LearnerError(f"{path} has no lines {part}.\nName some from 1 to {length}.")
    functions = functions_in(path, text.encode(errors="replace"))
    named = [f for f in functions if f.name == part or f.name.endswith("." + part)]
    if not named:
        known = ", ".join(f.name for f in functions[:30]) or "none"
        raise LearnerError(f"{path} has no function {part!r}.\nIts functions: {known}.")
    return [range(f.first_line, f.last_line + 1) for f in named]


def _marks(text: str) -> set[str]:
    return {row for line in text.split("\n") if len(row := line.strip()) > 3}
