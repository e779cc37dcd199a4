"""Starting a drill: copy the project, see its tests pass, plant a bug."""

from __future__ import annotations

import functools
import os
import random
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from learner import clock, files, paths
from learner.config import layers
from learner.config.layers import Config
from learner.drill import planting, store, wording
from learner.drill.store import Drill, Secret
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.project import copies, testfiles, testrun
from learner.project.bugs import Bug, Source
from learner.project.copy_contents import Inventory
from learner.textfile import storable

_MASTER = ".master"
_HINT_LINES = 6


def start(
    file: str | None, command: str, seed: int | None, timeout: float, tell: Callable[[str], None]
) -> Drill:
    """Return the new drill, or raise and leave nothing of it."""
    repository = repositories.require(file or ".")
    config = layers.load_enabled(repository)
    wanted = _wanted(repository, file, config, command) if file else None
    seed = random.randrange(1_000_000) if seed is None else seed
    with files.Lock(store.place("start.lock"), wait=1), _new_place(repository) as drill_id:
        tell("Copying the project")
        project = Inventory(repository)
        home = store.place(drill_id)
        copy = copies.Copy(project, f"{home}/{repository.name}", f"{home}/{_MASTER}/files", tell)
        copy.make()

        names = [wanted] if wanted else project.sources
        names = [n for n in names if not planting.objection(repository, n, config, command)]
        chance = random.Random(seed)
        choices = planting.Candidates(repository, copy.master, names, chance)
        if command:
            command, names = copy.moves.command(command), choices.names
        else:
            command, names = _detect(copy, choices.names)
        planter = planting.Planter(copy, command, tell)
        planter.confirm_passing(timeout)
        ordered = choices.in_order(names, most_by_claude=planting.MOST_TRIES // 2)
        source, bug, run = planter.plant(ordered)

        tests = testfiles.fingerprints(copy.master, project.sources, command)
        # What the tests themselves rewrite cannot be held against a fix.
        for name in testfiles.changed(copy.folder, tests, command):
            del tests[name]
        copies.remove(copy.master)
        drill = Drill(
            id=drill_id,
            root=repository.root,
            name=repository.name,
            started=clock.now(),
            seed=seed,
            command=storable(command),
            patience=planter.patience,
            moves=copy.moves.places,
            output=wording.excerpt(run),
            tests=tests,
            settings=testfiles.settings_among(copies.files_in(copy.folder)),
            untouched=store.footprint(copy.folder),
            secret=_secret(source, bug, chance),
        )
        drill.save()
        for name in copy.shares:
            tell(f"{name} in the copy leads to your real files, so change nothing there.")
        return drill


def _wanted(repository: Repository, file: str, config: Config, command: str) -> str:
    relative = repository.relative(file)
    if relative is None or not os.path.isfile(file):
        reason: str | None = f"not a file in {repository.root}"
    else:
        reason = planting.objection(repository, relative, config, command)
    if reason or relative is None:
        raise LearnerError(
            f"No bug can go into {file}: it is {reason}.\nName a source file, or none at all."
        )
    return relative


@contextmanager
def _new_place(repository: Repository) -> Iterator[str]:
    """A new drill's id. Its folder goes again unless the drill is saved, even after a kill."""
    _refuse_second(repository)
    for name in files.names_in(store.place()):
        # Only a folder that was never handed over has a master in it.
        if os.path.isdir(store.place(f"{name}/{_MASTER}")):
            _settle(name)
    # Some people keep their Claude configuration in git.
    files.write(store.place(".gitignore"), b"/*\n", private=True, durable=False)
    drill_id = os.urandom(4).hex()
    files.make_dirs(store.place(f"{drill_id}/{_MASTER}"), private=True)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield drill_id
    finally:
        _settle(drill_id)
        signal.signal(signal.SIGTERM, before)


def _settle(drill_id: str) -> None:
    home = store.place(drill_id)
    if os.path.exists(f"{home}.json"):
        copies.remove(f"{home}/{_MASTER}")
        return
    for name in sorted(files.names_in(home), key=lambda name: name == _MASTER):
        copies.remove(f"{home}/{name}")
    files.remove(home)


def _refuse_second(repository: Repository) -> None:
    if paths.is_within(repository.root, store.place()):
        raise LearnerError("This is a drill's copy.\nGo back to the project to start another.")
    if storable(repository.root) != repository.root:
        raise LearnerError(f"The path {repository.root} is not valid UTF-8.\nRename that folder.")
    for drill in store.everything()[0]:
        if drill.root == repository.root and drill.outcome == "open":
            raise LearnerError(
                f"Drill {drill.id} is still open, in {drill.folder}\n"
                "End it first, with `learner drill check`, `reveal` or `abandon`."
            )


def _detect(copy: copies.Copy, names: list[str]) -> tuple[str, list[str]]:
    """The tests of the first file that has some, and the files that share them."""

    @functools.cache
    def command_for(folder: str, ending: str) -> str | None:
        return testrun.detect(copy.folder, os.path.join(folder, f"file{ending}"))

    commands = {n: command_for(os.path.dirname(n), os.path.splitext(n)[1]) for n in names}
    if command := next(filter(None, commands.values()), None):
        return command, [name for name in names if commands[name] == command]
    if command := testrun.detect(copy.folder):
        return command, names
    raise LearnerError(
        "No tests were found, and a drill needs them to prove the bug and the fix.\n"
        "Give their command with --test."
    )


def _secret(source: Source, bug: Bug, chance: random.Random) -> Secret:
    # The line must not always be the middle of the hint's range.
    first = max(1, bug.line - chance.randrange(_HINT_LINES))
    last = min(first + _HINT_LINES - 1, max(bug.line, len(source.planted(bug).splitlines())))
    original, planted = source.lines_around(bug)
    return Secret(source.file, bug.line, bug.function, bug.kind, original, planted, [first, last])
