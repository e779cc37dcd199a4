"""Starting, checking, watching and resetting an exercise, whichever kind it is."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from learner import files
from learner.course import curriculum as curricula
from learner.course import exercises, grading, sharing, tasks, workspace
from learner.course import manifest as manifests
from learner.course.folder import Course
from learner.course.grading import Grade
from learner.course.manifest import Entry
from learner.course.proof.validate import Options
from learner.course.sharing import Moved
from learner.course.tasks import Task
from learner.course.web import ticks
from learner.errors import LearnerError
from learner.project import copies
from learner.syntax import languages

_POLL_SECONDS = 0.3
Tell = Callable[[str], None]


@dataclass(frozen=True)
class Started:
    """`files` are those to change, each with its line or 0. A notebook has no `task`."""

    number: int
    folder: str
    files: dict[str, int]
    task: Task | None = None
    tests: list[str] = field(default_factory=list)
    command: str = ""


def start(course: Course, number: int, tell: Tell) -> Started:
    manifest = manifests.load(course)
    if _in_real_code(manifest.entries.get(number)):
        work = workspace.start(course, number, tell)
        task = tasks.load(course, number)
        return Started(number, work.folder, work.lines, task, work.tests, work.command)
    notebook = sharing.own_notebook(course, exercises.notebook_of(course, manifest, number))
    folder, name = os.path.split(course.path(notebook.name))
    return Started(number, folder, {name: 0})


def check(
    course: Course, number: int, options: Options, tell: Tell, answer: str | None = None
) -> Grade:
    """A pass ticks the exercise's step, unless it was an `answer` that was tried."""
    manifest = manifests.load(course)
    entry = manifest.entries.get(number)
    if not (entry and _in_real_code(entry)):
        grade = grading.grade(course, manifest, number, options, answer)
    elif answer is None:
        grade = workspace.grade(course, entry, options.test_seconds, tell)
    else:
        raise LearnerError(
            f"Exercise {number} is done in a copy of the project.\nLeave out --answer."
        )
    steps = {step.id for step in curricula.load_if_any(course).tasks}
    if not (grade.passed and answer is None and entry and entry.step in steps):
        return grade
    ticks.tick(course, entry.step)
    return replace(grade, step=entry.step)


def watch(
    course: Course, number: int | None, options: Options, tell: Tell
) -> Iterator[Started | tuple[int, Grade | LearnerError]]:
    """Check at each save, and after a pass go on to the next exercise. Ends after the last."""
    number = number or _next(course, 0)
    while number:
        yield (started := start(course, number, tell))
        while True:
            saved = _saved(started, own=True)
            try:
                result: Grade | LearnerError = check(course, number, options, tell)
            except LearnerError as error:
                result = error
            # The tests may write files of their own, but a save while they ran still counts.
            seen = _saved(started, own=False) | saved
            yield number, result
            if isinstance(result, Grade) and result.passed:
                break
            while _saved(started, own=False) == seen:
                time.sleep(_POLL_SECONDS)
        number = _next(course, number)


def reset(course: Course, number: int | None) -> Moved:
    moved, entries = Moved(), manifests.load(course).entries
    for each, entry in entries.items():
        if number in (None, each) and _in_real_code(entry):
            try:
                work = workspace.find(course, each)
            except LearnerError:
                work = None
            if work and not work.is_untouched:
                moved.answers.append(each)
                for name in work.given:
                    data = files.read(f"{work.folder}/{name}") or b""
                    # Under its own ending, the project's tools would take it for source.
                    moved.set_aside(course, f"exercise-{each:02d}/{name}.txt", data)
            if kept := workspace.set_aside(course, each):
                moved.notes.append(f"Your whole copy for exercise {each} is kept in {kept}")
    sharing.reset(course, number, moved)
    # A browser may hold ticks that never reached the disk.
    steps = [step.id for step in curricula.load(course).tasks]
    one = [entry.step for each, entry in entries.items() if each == number]
    ticks.refresh(course, changed=one if number else steps)
    return moved


def _in_real_code(entry: Entry | None) -> bool:
    return entry is not None and entry.emission == "project"


def _next(course: Course, after: int) -> int | None:
    """The first exercise with checks that is not ticked, looking on from one before going back."""
    entries = {entry.step: entry for entry in manifests.load(course).entries.values()}
    steps = [step for step in curricula.load(course).tasks if step.id in entries]
    numbers = [entries[step.id].number for step in steps]
    at = numbers.index(after) + 1 if after in numbers else 0
    waiting = (entries[step.id] for step in steps[at:] + steps[:at] if not step.done)
    ready = (entry for entry in waiting if not entry.inline and entry.status == "inserted")
    return next((entry.number for entry in ready if entry.number != after), None)


def _saved(started: Started, *, own: bool) -> dict[str, tuple[int, int]]:
    """When the exercise's `own` files were last written, or all the source around them too."""
    around = () if own or not started.task else copies.files_in(started.folder)
    found = {}
    for name in {*started.files, *filter(languages.name_of, around)}:
        try:
            status = os.stat(f"{started.folder}/{name}")
        except OSError:
            continue  # An editor is just replacing it.
        found[name] = status.st_mtime_ns, status.st_size
    return found
