"""A tick goes into the curriculum and into its page, so that the page is never behind."""

from __future__ import annotations

import os
from collections.abc import Collection

from learner.course import curriculum as curricula
from learner.course.curriculum import Curriculum
from learner.course.folder import PAGE, Course
from learner.course.web import state
from learner.errors import LearnerError


def tick(course: Course, step: str, *, done: bool = True) -> Curriculum:
    curriculum = curricula.tick(course, step, done=done)
    try:
        refresh(course, changed=[step.strip().lower()])
    except LearnerError as error:
        raise LearnerError(
            f"{step} was {'ticked' if done else 'unticked'}, but {course.shown(PAGE)} does not "
            f"show it. {error}"
        ) from error
    return curriculum


def refresh(course: Course, *, changed: Collection[str] = ()) -> None:
    """Put the curriculum's ticks into its page, if it has one. Takes the course's lock."""
    if not os.path.lexists(course.path(PAGE)):
        return
    with course.locked():
        html, curriculum = state.written(course), curricula.load(course)
        facts = state.facts_in(html)
        if facts.get("edition") == state.edition(curriculum):
            facts |= state.state(course, curriculum, facts, changed)
            course.write(PAGE, state.with_facts(html, facts).encode())
            return
    # Rendering loads slow libraries and maps the project, which most ticks are spared.
    from learner.course.web import page

    page.write(course, changed=changed)
