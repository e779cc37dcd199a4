"""The curriculum's markers, against each other and against the manifest."""

from __future__ import annotations

import re
from collections.abc import Iterator

from learner.course import markdown, slots
from learner.course.curriculum import ANCHOR, MARKER, Curriculum, Step
from learner.course.failure import Failure
from learner.course.folder import CURRICULUM, MANIFEST, Course
from learner.course.manifest import Entry, Manifest

_EXERCISE_SLUG = re.compile(r"exercise-\d+")
_LIKE_A_MARKER = re.compile(r"\s*+<!--\s*+step\s*+:", re.IGNORECASE)


def empty(course: Course, curriculum: Curriculum) -> Iterator[Failure]:
    if not curriculum.tasks:
        remedy = "Write steps, each a `<!-- step:SECTION:slug -->` line above a `- [ ]` line."
        yield Failure("empty", course.shown(CURRICULUM), 1, "The course has no steps.", remedy)


def sections_of(curriculum: Curriculum) -> set[str]:
    """The sections that have a heading or an anchor."""
    anchors = {name.removeprefix("s") for name in ANCHOR.findall(curriculum.text)}
    return anchors | {section.id for section in curriculum.sections}


def check(course: Course, curriculum: Curriculum, manifest: Manifest) -> Iterator[Failure]:
    file = course.shown(CURRICULUM)
    for line in curriculum.document.lines:
        if not line.fenced and _LIKE_A_MARKER.match(line.text) and not MARKER.match(line.text):
            remedy = "Write `<!-- step:1.2:kebab-case-slug -->` on a line of its own."
            yield Failure("marker", file, line.number, "This marker is malformed.", remedy)
    entries = {entry.step: entry for entry in manifest.entries.values()}
    sections = sections_of(curriculum)
    first_lines: dict[str, int] = {}
    for step in curriculum.steps:
        if first_lines.setdefault(step.id, step.line) != step.line:
            message = f"The marker {step.id} is a duplicate of line {first_lines[step.id]}."
            yield Failure("marker", file, step.line, message, "Give one of them another slug.")
        is_slot = step.id in entries or bool(_EXERCISE_SLUG.fullmatch(step.slug))
        unplanned = is_slot and step.id not in entries and not manifest.failures
        if orphaned := _orphaned(step, sections, unplanned=unplanned):
            cause, remedy = orphaned
            message = f"The marker {step.id} is orphaned: {cause}."
            yield Failure("marker", file, step.line, message, remedy)
        if is_slot and step.body:
            yield from _slot(course, curriculum, step, step.body, entries.get(step.id))
    for step_id, entry in entries.items():
        if step_id not in first_lines:
            message = f"The curriculum has no marker for the slot of exercise {entry.number}."
            remedy = f"Add `<!-- step:{step_id} -->` above a pending line, then insert it."
            yield Failure("marker", course.shown(MANIFEST), entry.line_of("slot"), message, remedy)


def _orphaned(step: Step, sections: set[str], *, unplanned: bool) -> tuple[str, str] | None:
    if step.body is None:
        return "no step follows it", "Write the step below it, or remove it."
    if step.section not in sections:
        remedy = f"Correct the marker, or add the heading `### Section {step.section}: …`."
        return f"there is no Section {step.section}", remedy
    if unplanned:
        return "no manifest entry has this section and slot", "Add the entry, or remove the step."
    return None


def _slot(
    course: Course, curriculum: Curriculum, step: Step, body: markdown.Line, entry: Entry | None
) -> Iterator[Failure]:
    file = course.shown(CURRICULUM)
    if not slots.is_filled(curriculum, step):
        message = f"{step.id} is still pending: neither a link nor a fenced block follows it."
        yield Failure("pending", file, body.number, message, "Run `learner course insert`.")
    elif entry and not entry.inline and entry.notebook_path:
        lines = curriculum.document.lines[step.line : step.last_line]
        linked = {course.resolve(link.path) for line in lines for link in markdown.links_in(line)}
        if course.resolve(entry.notebook_path) not in (*linked, None):
            message = f"{step.id} does not link to its notebook, {entry.notebook_path}."
            yield Failure("link", file, body.number, message, "Correct the link or the manifest.")
