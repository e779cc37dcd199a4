"""The scratch copy in which a person does an exercise in the real code, and grading it there."""

from __future__ import annotations

import difflib
import hashlib
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import islice

from learner import caller, clock, files, paths, textfile, versioned
from learner.config import layers
from learner.course import markdown, mistakes, tasks
from learner.course.folder import Course
from learner.course.grading import Grade
from learner.course.manifest import Entry
from learner.course.personal import Personal
from learner.course.proof import real_code
from learner.course.proof import report as reports
from learner.course.tasks import Start, Task
from learner.errors import LearnerError
from learner.project import copies, isolation, testfiles
from learner.project.reach import Suite
from learner.project.testrun import TestRun

VERSION = 1
_STATE = "exercise.json"
Tell = Callable[[str], None]


@dataclass
class Workspace:
    """It holds no answer. `given` has the digest of each file to change, as it was handed out.

    `lines` says where in each the work is. `is_sound` is set once the real code was seen to pass.
    `wider` runs every test that may reach the code, once the nearest ones pass.
    """

    folder: str
    fingerprint: str
    command: str
    moves: dict[str, str]
    given: dict[str, str]
    lines: dict[str, int]
    tests: list[str]
    harness: dict[str, str]
    settings: list[str]
    is_sound: bool = False
    wider: str = ""

    @property
    def is_untouched(self) -> bool:
        return all(_digest(f"{self.folder}/{name}") == old for name, old in self.given.items())

    def save(self) -> None:
        versioned.write(f"{os.path.dirname(self.folder)}/{_STATE}", VERSION, asdict(self))


def find(course: Course, number: int) -> Workspace | None:
    path = f"{_home(course, number)}/{_STATE}"
    stored = versioned.read(path, VERSION)
    try:
        found = stored and Workspace(**{k: v for k, v in stored.items() if k != "v"})
    except TypeError as error:
        raise LearnerError(f"{path} is damaged.\nRun `learner course reset {number}`.") from error
    return found if found and os.path.isdir(found.folder) else None


def start(course: Course, number: int, tell: Tell) -> Workspace:
    """Runs no project code. One that is there already is left as it is."""
    task = tasks.load(course, number)
    with course.locked():
        Personal(course).save()
    home = _home(course, number)
    with files.Lock(f"{home}.lock", wait=real_code.SECONDS):
        found = find(course, number)
        if found and found.fingerprint == task.fingerprint:
            return found
        begin, inventory = tasks.start_of(course, task), real_code.inventory_of(course)
        suite = Suite(inventory)
        command, tests = _tests(course, number, task, begin, suite)
        wider = _wider(course, task, begin, suite)
        if found:
            tell(f"The exercise has changed. Your old copy is now {set_aside(course, number)}")
        elif os.path.exists(f"{home}/{_STATE}"):
            set_aside(course, number)
        # With no state in it, it is what a killed start left, and nobody has been told of it.
        copies.remove(home)
        copy = copies.Copy(inventory, f"{home}/{course.repository.name}", f"{home}/.master", tell)
        copy.make()
        for name, data in begin.given.items():
            files.write(f"{copy.master}/{name}", data, durable=False)
        # Afresh, so that the copy's own history starts without the answer.
        copy.renew()
        copies.remove(copy.master)
        command, names = copy.moves.command(command), copies.files_in(copy.folder)
        made = Workspace(
            copy.folder,
            task.fingerprint,
            command,
            copy.moves.places,
            {name: _digest(f"{copy.folder}/{name}") for name in begin.given},
            # Finding the place is a part of a replay.
            {name: 0 if task.commit else begin.place(name)[0] for name in begin.given},
            tests,
            testfiles.fingerprints(copy.folder, inventory.sources, command),
            testfiles.settings_among(names),
            wider=copy.moves.command(wider),
        )
        made.save()
    return made


def set_aside(course: Course, number: int) -> str | None:
    """Move an exercise's copy out of the way, whole, and return where it went."""
    home = _home(course, number)
    if not os.path.isdir(home):
        return None
    kept = f"{home}-{clock.stamp(clock.now()).replace(':', '-')}-{os.urandom(2).hex()}"
    os.rename(home, kept)
    return kept


def grade(course: Course, entry: Entry, seconds: float, tell: Tell) -> Grade:
    layers.load_enabled(course.repository)
    number, task = entry.number, tasks.load(course, entry.number)
    work = find(course, number)
    if work is None or work.fingerprint != task.fingerprint:
        raise LearnerError(
            f"Exercise {number} has {'changed' if work else 'not been started'}.\n"
            f"Run `learner course start {number}`, and work in the folder that it names."
        )
    added = {*testfiles.settings_among(copies.files_in(work.folder))} - {*work.settings}
    if changed := sorted({*testfiles.changed(work.folder, work.harness, work.command), *added}):
        raise LearnerError(
            f"The tests have changed, so nothing was graded: {', '.join(changed[:5])}.\n"
            f"Undo that in {work.folder}, where `git diff` shows it, or run "
            f"`learner course reset {number}`, which saves your answer and starts again."
        )
    tell(f"Running {', '.join(work.tests) or task.test or work.command}")
    run = isolation.run(work.command, work.folder, isolation.Moves(work.moves), seconds)
    if not run.passed and not work.is_sound:
        _require_sound(course, number, task, work, seconds, tell)
    if run.passed and work.wider not in ("", work.command):
        run = _widened(course, task, work, seconds, tell) or run
    is_untouched = work.is_untouched and not run.passed
    # A save in the middle of a line shows no misunderstanding.
    if run.built and not is_untouched:
        _note(course, entry, task, run)
    cases = [
        {"ok": False, "check": case.name, "expected": None, "got": case.message}
        for case in run.failures
    ]
    where = ", ".join(f"{work.folder}/{name}" for name in work.given)
    printed = "" if run.passed or (cases and run.built) else run.tail(30)
    cases += [{"ok": True}] * sum(case.outcome == "passed" for case in run.cases)
    return Grade(run.passed, _verdict(run, task, seconds), where, is_untouched, printed, cases)


def _require_sound(
    course: Course, number: int, task: Task, work: Workspace, seconds: float, tell: Tell
) -> None:
    """Nobody is told that they are wrong until the real code is seen to pass on this machine."""
    tell("Making sure, once, that these tests pass on the real code on this machine")
    with real_code.prover(course, seconds, tell) as prover:
        begin = tasks.start_of(course, task)
        run = prover.copy.run(_tests(course, number, task, begin, prover.suite)[0], seconds)
        is_newly_installed = any(
            not os.path.exists(f"{work.folder}/{name}") for name in prover.copy.inventory.installed
        )
    if not run.passed:
        raise LearnerError(
            f"Your answer is not at fault. {real_code.objection(run)}\nSet the project up in "
            f"{course.root}, as the course says. If that does not help, run "
            f"{caller.phrase('/learn')} to update it."
        )
    if is_newly_installed:
        raise LearnerError(
            "Your copy was made before the project's packages were installed.\nRun "
            f"`learner course reset {number}`, which saves your work, and start it again."
        )
    work.is_sound = True
    work.save()


def _widened(
    course: Course, task: Task, work: Workspace, seconds: float, tell: Tell
) -> TestRun | None:
    """Nothing proved the wider tests, so a failure counts only if the real code is free of it."""
    tell("The nearest tests pass. Running the others that may reach this code")
    run = isolation.run(work.wider, work.folder, isolation.Moves(work.moves), seconds)
    if run.passed:
        return run
    with real_code.prover(course, seconds, tell) as prover:
        wider = _wider(course, task, tasks.start_of(course, task), prover.suite)
        real = prover.copy.run(wider, seconds) if wider else None
    if real is None or not (real.passed or real.failures):
        return None
    broken = {case.name for case in real.failures}
    run = replace(run, cases=tuple(case for case in run.cases if case.name not in broken))
    return run if real.passed or run.failures else None


def _wider(course: Course, task: Task, begin: Start, suite: Suite) -> str:
    ways = real_code.selections(course, suite, task, begin)
    return next((each.command for each in ways if each.scope == "wide"), "")


def _note(course: Course, entry: Entry, task: Task, run: TestRun) -> None:
    try:
        begin = tasks.start_of(course, task)
    except LearnerError:
        # The code has gone since the copy was made, so there is nothing to bring back.
        return
    file = next(iter(begin.real))
    given, real = (textfile.decode(side[file]).splitlines() for side in (begin.given, begin.real))
    change = "\n".join(islice(difflib.unified_diff(given, real, lineterm="", n=2), 2, None))
    question = mistakes.Question(
        mistakes.concept_of(entry),
        entry.section,
        f"Exercise {entry.number}: {task.title}\n\n{task.description}",
        markdown.fenced(textfile.storable(change), "diff"),
        file,
        begin.place(file)[1],
        code_is_answer=True,
    )
    mistakes.note_attempt(course, question, passed=run.passed)


def _tests(
    course: Course, number: int, task: Task, begin: Start, suite: Suite
) -> tuple[str, list[str]]:
    """The command for the tests that were proven, as this machine spells it, and their files."""
    proof = reports.current_proof(reports.load(course, number), task.fingerprint)
    if not (proof and proof["passed"]):
        raise LearnerError(
            f"Exercise {number} is not proven, so its tests are not known.\n"
            f"Run `learner course validate {number}`."
        )
    tests = [course.from_top(str(name)) for name in proof.get("tests", ())]
    # The nearest tests were narrowed to those that lead to the function, and wider ones were not.
    narrowed_to = {"near": task.function, real_code.CHANGED: begin.function}
    function = narrowed_to.get(str(proof.get("scope")), "")
    chosen = suite.select(next(iter(begin.real)), tests, function)
    ways = [chosen] if chosen else list(real_code.selections(course, suite, task, begin))
    if not ways:
        raise LearnerError(
            "No way to run the project's tests was found here.\n"
            "Set the project up as the course says, then try again."
        )
    return ways[-1].command, list(ways[-1].tests)


def _verdict(run: TestRun, task: Task, seconds: float) -> str:
    if run.passed:
        real = f"`git show {task.commit[:10]}`" if task.commit else f"the project's {task.file}"
        return f"Tests can miss a mistake, so compare your answer with the real one: {real}"
    if run.status == "timed_out":
        return f"The tests were still running after {seconds:g} s."
    return "The tests fail." if run.built else "The code does not build."


def _home(course: Course, number: int) -> str:
    """Outside the repository, where the project's own tools would find a second set of tests."""
    return paths.data_file(f"courses/{Personal(course).id}/exercise-{number:02d}")


def _digest(path: str) -> str:
    return hashlib.sha256((files.read(path) or b"").replace(b"\r\n", b"\n")).hexdigest()[:24]
