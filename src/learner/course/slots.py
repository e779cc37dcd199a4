"""The steps that exercises go into, and `course insert`, which fills them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from learner import textfile
from learner.course import curriculum as curricula
from learner.course import exercises, markdown, tasks
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.curriculum import CHECKBOX, Curriculum, Step
from learner.course.folder import CURRICULUM, Course
from learner.course.manifest import Entry
from learner.course.proof import report as reports
from learner.course.tasks import Task
from learner.errors import LearnerError

_PENDING = re.compile(r"\bpending\b", re.IGNORECASE)
_ENDS_PENDING = re.compile(r"\bpending\W{0,10}$", re.IGNORECASE)


@dataclass
class Inserted:
    numbers: list[int] = field(default_factory=list)
    refusals: dict[int, str] = field(default_factory=dict)


def is_filled(curriculum: Curriculum, step: Step) -> bool:
    """Whether a link or a fenced block follows the marker, and no pending line does."""
    if step.body is None:
        return False
    if step.body.fenced or markdown.links_in(step.body):
        return True
    below = curriculum.document.lines[step.body.number : step.last_line]
    has_content = any(line.fenced or markdown.links_in(line) for line in below)
    return has_content and not _ENDS_PENDING.search(markdown.prose(step.text))


def own_copy_note(number: int) -> str:
    return f" (work in your own copy: `learner course start {number}`)"


def insert(course: Course) -> Inserted:
    """Fill the slot of every exercise that is ready. One that is not does not stop the rest."""
    curricula.load(course)
    result = Inserted()
    with course.locked():
        curriculum, manifest = curricula.load(course), manifests.load(course)
        known = exercises.notebooks(course, manifest)
        edits = []
        for number, entry in manifest.entries.items():
            try:
                step = _slot(course, curriculum, entry)
                if not is_filled(curriculum, step):
                    item = _item(course, entry, known.get(number))
                    edits.append(_replacing(course, curriculum, step, item))
                elif entry.status == "inserted":
                    continue
                elif not entry.inline:
                    _item(course, entry, known.get(number))
                result.numbers.append(number)
            except LearnerError as error:
                result.refusals[number] = str(error)
        # In this order, running it again after a kill in between finishes the work.
        if edits:
            curricula.write(course, CURRICULUM, curriculum.edited(edits))
        manifests.advance(course, dict.fromkeys(result.numbers, "inserted"), known)
    return result


def reword(course: Course, entry: Entry, task: Task) -> bool:
    """Give an inserted exercise new words, unless its step was edited. The course is locked."""
    try:
        curriculum, before = curricula.load(course), tasks.load(course, entry.number)
        line = _slot(course, curriculum, entry).body
    except LearnerError:
        return False
    if line is None:
        return False
    old, new = (
        _as_step(curriculum, line, tasks.block(each, entry.number, course.option))
        for each in (before, task)
    )
    if not curriculum.text.startswith(old, line.start):
        return curriculum.text.startswith(new, line.start)
    curricula.write(
        course, CURRICULUM, curriculum.edited([(line.start, line.start + len(old), new)])
    )
    return True


def _slot(course: Course, curriculum: Curriculum, entry: Entry) -> Step:
    found = [step for step in curriculum.steps if step.id == entry.step]
    if len(found) != 1:
        raise LearnerError(
            f"{course.shown(CURRICULUM)} has the marker <!-- step:{entry.step} --> "
            f"{len(found)} times.\n"
            f"Give it once, above `- [ ] Exercise {entry.number:02d} — pending`."
        )
    return found[0]


def _item(course: Course, entry: Entry, name: str | None) -> str:
    """What takes the place of the pending line. Refuses an exercise that is not ready."""
    block = course.read_text(exercises.inline_file(entry.number)) if entry.inline else None
    if block:
        return block.strip()
    if entry.emission == "project":
        task, report = tasks.load(course, entry.number), reports.load(course, entry.number)
        if objection := reports.objection(course, report, task.fingerprint, entry.number):
            raise LearnerError("\n".join(objection))
        return tasks.block(task, entry.number, course.option)
    if name is None:
        raise LearnerError(
            f"Exercise {entry.number} has not been written.\nRun `learner course scaffold` for it."
        )
    notebook = notebooks.load(course, name)
    report = reports.load(course, entry.number)
    if objection := reports.objection(course, report, notebook.fingerprint, entry.number):
        raise LearnerError("\n".join(objection))
    link = markdown.link(f"Exercise {entry.number:02d} — {notebook.title or entry.title}", name)
    return link + (own_copy_note(entry.number) if course.is_shared else "")


def _replacing(
    course: Course, curriculum: Curriculum, step: Step, item: str
) -> tuple[int, int, str]:
    line = step.body
    if line is None or not _PENDING.search(line.text):
        raise LearnerError(
            f"{course.shown(CURRICULUM)}:{step.line}: no pending line follows this marker, so "
            "nothing was replaced.\nPut `- [ ] Exercise — pending` on the line below it."
        )
    return line.start, line.start + len(line.text), _as_step(curriculum, line, item)


def _as_step(curriculum: Curriculum, line: markdown.Line, item: str) -> str:
    """An item with the checkbox and the margin of a step's first line."""
    checkbox = CHECKBOX.match(line.text)
    opening = checkbox[0] if checkbox else "- [ ] "
    indent = re.sub(r"[^>\t]", " ", opening[: opening.index("[")])
    first, *rest = item.split("\n")
    lines = [opening + first, *(indent + text if text else indent.rstrip() for text in rest)]
    return textfile.newline_of(curriculum.text).join(lines)
