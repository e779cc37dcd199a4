"""Starting a drill: copy the project, see its tests pass, plant a bug."""

from __future__ import annotations

import difflib
import hashlib
import os
import random
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from learner import clock, files, paths, textfile
from learner.config import layers
from learner.config.layers import Config
from learner.drill import candidates, planting, store, wording, working
from learner.drill.candidates import Candidate
from learner.drill.store import Drill, Secret
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.project import copies, isolation, testfiles
from learner.project.copy_contents import Inventory
from learner.project.reach import Suite
from learner.project.testrun import TestRun
from learner.record import excerpt
from learner.textfile import storable

_MASTER = ".master"
_HINT_LINES = 6
_MOST_FAILURE = 1000
_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:(?:change-?log|changes|history|news|release[-_]?notes)"
    r"|(?:\.changeset|changelog\.d|news(?:fragments)?)/[^/]+?)(?:\.(?:md|rst|txt|adoc))?$"
)


def start(
    file: str | None,
    command: str,
    origin: str | None,
    seed: int | None,
    timeout: float,
    tell: Callable[[str], None],
) -> Drill:
    """Return the new drill, or raise and leave nothing of it."""
    repository = repositories.require(file or ".")
    config = layers.load_enabled(repository)
    wanted = _wanted(repository, file, config, command) if file else None
    is_repeat = seed is not None
    seed = random.randrange(1_000_000) if seed is None else seed
    chance = random.Random(seed)
    with _new_place(repository) as drill_id:
        tell("Copying the project")
        project, home = Inventory(repository), store.place(drill_id)
        copy = copies.Copy(project, f"{home}/{repository.name}", f"{home}/{_MASTER}/files", tell)
        copy.make()
        suite = Suite(project, copy.folder, command)
        names = [wanted] if wanted else project.sources
        names = [n for n in names if not candidates.objection(repository, n, config, command)]
        drilled = () if is_repeat else suite.drilled
        choices = candidates.Candidates(repository, config, suite, names, chance, drilled)
        planter = planting.Planter(copy, suite, timeout, tell)
        found = planter.find(choices.in_order(origin), choices.repeats, origin)
        bug, command = found.candidate, copy.moves.command(found.selection.command)
        tests = _hand_over(copy, bug, command)
        run = found.run
        if run.seconds < planting.QUICK_SECONDS:
            run = copy.run(command, found.patience)
        if not run.failed_a_test:
            raise LearnerError(wording.FLAKY)
        copies.remove(copy.master)
        secret = _secret(repository, bug, run, chance)
        drill = Drill(
            id=drill_id,
            root=repository.root,
            name=repository.name,
            started=clock.now(),
            seed=seed,
            command=storable(command),
            patience=found.patience,
            moves=copy.moves.places,
            output=wording.excerpt(run),
            tests=tests,
            settings=testfiles.settings_among(copies.files_in(copy.folder)),
            untouched=store.footprint(copy.folder),
            secret=secret,
        )
        isolation.write_test_script(copy.folder, command)
        drill.save()
        suite.drilled |= {bug.key: drill_id}
        suite.remember(bug.file, bug.function, found.selection)
        for name in copy.shares:
            tell(f"Change nothing inside the copy's {name}: it leads to your real files.")
        return drill


def _hand_over(copy: copies.Copy, bug: Candidate, command: str) -> dict[str, str]:
    """Lay the copy out anew with the bug in it. Returns the fingerprints of its tests."""
    sources = copy.inventory.sources
    # What the tests themselves rewrite cannot be held against a fix.
    tests = testfiles.fingerprints(copy.master, sources, command)
    for name in testfiles.changed(copy.folder, tests, command):
        del tests[name]
    # A changelog would tell what the fix was.
    told = [name for name in sources if bug.fix and _CHANGELOG.search(name) and name not in tests]
    for name, data in (dict.fromkeys(told, b"") | bug.changes).items():
        files.write(f"{copy.master}/{name}", data, durable=False)
    copy.renew()
    return tests


def _wanted(repository: Repository, file: str, config: Config, command: str) -> str:
    relative = repository.relative(file)
    if relative is None or not os.path.isfile(file):
        reason: str | None = f"not a file in {repository.root}"
    else:
        reason = candidates.objection(repository, relative, config, command)
    if reason or relative is None:
        raise LearnerError(
            f"No bug can go into {file}: it is {reason}.\nName a source file, or none at all."
        )
    return relative


@contextmanager
def _new_place(repository: Repository) -> Iterator[str]:
    """A new drill's id. Its folder goes again unless the drill is saved, even after a kill."""
    key = hashlib.sha256(os.fsencode(repository.root)).hexdigest()[:16]
    drill_id = os.urandom(4).hex()
    with ExitStack() as held:
        held.enter_context(files.Lock(store.place(f"start-{key}.lock"), wait=1))
        _refuse_second(repository)
        working.expire()
        held.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with files.Lock(store.place("start.lock")):
            for name in files.names_in(store.place()):
                # Only a folder that was never handed over has a master, which its start locks.
                if os.path.isdir(master := store.place(f"{name}/{_MASTER}")):
                    with suppress(LearnerError), files.Lock(master, wait=0):
                        _settle(name)
            # Some people keep their Claude configuration in git.
            files.write(store.place(".gitignore"), b"/*\n", private=True, durable=False)
            files.make_dirs(master := store.place(f"{drill_id}/{_MASTER}"), private=True)
            held.enter_context(files.Lock(master))
            held.callback(_settle, drill_id)
        yield drill_id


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


def _secret(repository: Repository, bug: Candidate, run: TestRun, chance: random.Random) -> Secret:
    # The line must not always be the middle of the hint's range.
    first = max(1, bug.line - chance.randrange(_HINT_LINES))
    last = min(first + _HINT_LINES - 1, max(bug.line, len(bug.changes[bug.file].splitlines())))
    texts = storable(bug.original), storable(bug.planted)
    secret = Secret(bug.file, bug.line, bug.function, bug.kind, *texts, [first, last])
    secret.code = storable(excerpt.put_to_person(bug.file, bug.changes[bug.file], bug.line))
    said = [f"{case.name}: {case.message}" for case in run.failures if case.message]
    secret.failure = said[0][:_MOST_FAILURE] if said else wording.glimpse(wording.excerpt(run))
    if bug.fix:
        secret.commit, secret.message = bug.fix.commit.id, bug.fix.commit.message
        for name, data in bug.changes.items():
            today = files.read(repository.absolute(name)) or b""
            sides = [textfile.decode(each).splitlines() for each in (data, today)]
            lines = difflib.unified_diff(sides[0], sides[1], name, name, lineterm="")
            secret.fix += storable("\n".join(lines) + "\n")
    return secret
