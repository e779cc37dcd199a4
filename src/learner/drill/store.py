"""Where drills are kept: `drills/ID.json` with the answer, and the copy below `drills/ID/`."""

from __future__ import annotations

import dataclasses
import hashlib
import os
from dataclasses import dataclass

from learner import files, paths, versioned
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.project import copies

VERSION = 2


@dataclass
class Secret:
    """The bug. `near` is the first and last line of the last hint.

    A bug from the history has the `commit` that fixed it, its `message`, and the `fix` as a diff.
    The broken function's `code` and the test's `failure` are for its card.
    """

    file: str
    line: int
    function: str
    kind: str
    original: str
    planted: str
    near: list[int]
    commit: str = ""
    message: str = ""
    fix: str = ""
    code: str = ""
    failure: str = ""


@dataclass
class Drill:
    """`outcome` is open, passed, revealed or abandoned.

    `tests` has a fingerprint for each file that a fix must leave alone, and `settings` names the
    runners' settings files. `untouched` is what `footprint` gave when the person got the folder.
    """

    id: str
    root: str
    name: str
    started: float
    seed: int
    command: str
    patience: float
    moves: dict[str, str]
    output: str
    tests: dict[str, str]
    settings: list[str]
    untouched: str
    secret: Secret
    hints: int = 0
    outcome: str = "open"

    @property
    def folder(self) -> str:
        return f"{place(self.id)}/{self.name}"

    @property
    def origin(self) -> str:
        return "history" if self.secret.commit else "planted"

    def save(self) -> None:
        versioned.write(place(f"{self.id}.json"), VERSION, dataclasses.asdict(self))


def place(name: str = "") -> str:
    return os.path.join(os.path.realpath(paths.data_dir()), "drills", name).rstrip("/")


def lock() -> files.Lock:
    """Hold this from reading a drill until it is written."""
    return files.Lock(place("lock"))


def everything() -> tuple[list[Drill], list[str]]:
    """The drills, oldest first, and a message for each that cannot be read."""
    found, problems = [], []
    for name in files.names_in(place()):
        try:
            found += [load(name.removesuffix(".json"))] if name.endswith(".json") else []
        except LearnerError as error:
            problems.append(str(error))
    return sorted(found, key=lambda drill: drill.started), problems


def load(drill_id: str) -> Drill:
    path = place(f"{drill_id}.json")
    stored = versioned.read(path, VERSION) if drill_id.isalnum() else None
    if stored is None:
        raise LearnerError(f"There is no drill {drill_id}.\n`learner drill list` shows them all.")
    stored.pop("v", None)
    try:
        stored.update(id=drill_id, secret=Secret(**stored["secret"]))
        return Drill(**stored)
    except (KeyError, TypeError) as error:
        raise LearnerError(
            f"{path} is damaged.\nDelete it, and {place(drill_id)} once you have what you need."
        ) from error


def nearby(drills: list[Drill]) -> list[Drill]:
    """Those of the current folder, or of its repository; outside any, all of them."""
    here = os.getcwd()
    repository = repositories.find(here)
    return [d for d in drills if paths.is_within(here, place(d.id))] or [
        d for d in drills if repository is None or d.root == repository.root
    ]


def select(drill_id: str | None, *, or_ended: bool = False) -> Drill:
    """The drill with this id; else the one of the current folder, or of its repository."""
    drills, problems = ([load(drill_id)], []) if drill_id else everything()
    if not drill_id:
        drills = nearby(drills)
    still_open = [drill for drill in drills if drill.outcome == "open"]
    if len(still_open) > 1:
        listed = "".join(f"  {drill.id}  {drill.root}\n" for drill in still_open)
        raise LearnerError(f"Several drills are open:\n{listed}Give the id of one.")
    if still_open or (drills and or_ended and not problems):
        return (still_open or drills)[-1]
    ended = f"Drill {drills[-1].id} has ended." if drills else "No drill is open here."
    raise LearnerError("\n".join(problems) or f"{ended}\nStart one with `learner drill start`.")


def footprint(folder: str) -> str:
    """Changes whenever a file in a copy does, or something is committed or stashed there."""
    digest = hashlib.sha256()
    names = copies.files_in(folder, with_packages=True)
    names += [f".git/logs/{name}" for name in copies.files_in(f"{folder}/.git/logs")]
    for name in names:
        status = os.lstat(f"{folder}/{name}")
        digest.update(b"%s\0%d\0%d\0" % (os.fsencode(name), status.st_size, status.st_mtime_ns))
    return digest.hexdigest()


def size_on_disk() -> int:
    """Of all drills, in bytes."""
    walked = (os.path.join(top, name) for top, _, names in os.walk(place()) for name in names)
    return sum(os.lstat(path).st_blocks * 512 for path in walked)
