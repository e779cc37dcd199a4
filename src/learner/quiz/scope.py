"""What a question may be about: repo-relative files, each with the lines that matter."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from learner.authorship import journal, lines, material, share, understanding
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git import backend as backends
from learner.git.backend import consult
from learner.git.repository import Repository
from learner.quiz import trigger
from learner.session.state import Session

if TYPE_CHECKING:
    from learner.git.backend import Backend

Scope = dict[str, list[int]]

MOST_FILES_READ = 300
MOST_FILES = trigger.MOST_FILES["synthesis"]


def of_session(session: Session, repository: Repository) -> Scope:
    """The latest automatic question's share of Claude's edits, else the edits since."""
    pending = journal.between(session, session.read("quiz").get("stop", 0))
    return trigger.topic(session, repository) or journal.surviving_in(repository, pending)


def of_branch(repository: Repository, config: Config, base: str | None) -> Scope:
    """All that has changed since HEAD parted from `base`, committed or not. Largest first."""

    def ask(backend: Backend) -> Scope:
        head = backend.resolve("HEAD")
        start = head if base is None else backends.fork_point(backend, base)[0]
        before = backend.files(start) if start else {}
        now = backend.files(head) if head and head != start else before
        changed = {*backend.suspects(), *(p for p in now if now[p] != before.get(p))}
        worthy = [p for p in sorted(changed) if material.is_material(repository, p, config)]
        scope = {}
        for path in worthy[:MOST_FILES_READ]:
            old = b"".join(backend.chunks(before[path])) if path in before else b""
            if (numbers := _changed_lines(repository, path, old)) is not None:
                scope[path] = numbers
        return dict(sorted(scope.items(), key=lambda item: -len(item[1]))[:MOST_FILES])

    return consult(repository, ask)


def of_unshown(repository: Repository, config: Config) -> Scope:
    """The places of Claude's that the report finds most worth a question."""
    scope: Scope = {}
    for place in understanding.most_worth_asking(share.all_places(repository, config)):
        span = range(place.first_line, place.last_line + 1)
        scope[place.file] = sorted({*scope.get(place.file, ()), *span})
    return scope


def usual_base(repository: Repository) -> str | None:
    return consult(repository, backends.usual_base)


def of_place(repository: Repository, config: Config, place: str) -> Scope:
    """One file, or one function in it, written `FILE:FUNCTION`."""
    from learner.syntax.functions import functions_in

    whole_file = os.path.isfile(place) or os.path.isfile(repository.absolute(place))
    file, _, name = (place, "", "") if whole_file or ":" not in place else place.rpartition(":")
    path = repository.relative(file if os.path.isfile(file) else repository.absolute(file))
    text = lines.read_source(repository.absolute(path)) if path else None
    if path is None or text is None:
        raise LearnerError(f"{file} is not a text file of {repository.root}.\nName one inside it.")
    if reason := material.exclusion(repository, path, config):
        raise LearnerError(f"{path} is {reason}.\nName another file.")
    if not name:
        return {path: list(range(1, text.rstrip().count("\n") + 2))}
    functions = functions_in(path, text.encode(errors="replace"))
    named = [f for f in functions if f.name == name or f.name.endswith("." + name)]
    if not named:
        known = ", ".join(f.name for f in functions[:30]) or "none"
        raise LearnerError(f"{path} has no function {name!r}.\nIts functions: {known}.")
    return {path: sorted({n for f in named for n in range(f.first_line, f.last_line + 1)})}


def _changed_lines(repository: Repository, path: str, old: bytes) -> list[int] | None:
    text = lines.read_source(repository.absolute(path))
    change = None if text is None else lines.change(lines.source_of(path, old) or "", text)
    if text is None or change is None:
        return None
    added: dict[str, int] = {}
    lines.tally(added, map(lines.fingerprint, change.added), 1)
    return lines.numbers_of(added, text)
