"""`course scaffold`: from specs to notebooks, keeping whatever a learner has written in them."""

from __future__ import annotations

import os
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

from learner.course import compose, exercises, slots, tasks
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import CURRICULUM, MANIFEST, NOTEBOOKS, Course
from learner.course.generated import Generated, Summary
from learner.course.manifest import Entry
from learner.course.python import environment, profile
from learner.course.spec import TARGETS, Spec
from learner.course.tasks import Task
from learner.errors import LearnerError

_NOTEBOOK_MINUTES = 20


@dataclass
class Scaffolded:
    """`files` maps each exercise's file to `written`, `updated`, `unchanged` or `kept`."""

    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def scaffold(course: Course, specs: list[Spec]) -> Scaffolded:
    course.require_config()
    result = Scaffolded()
    with course.locked():
        manifest = manifests.load(course)
        generated = Generated(course)
        known = exercises.notebooks(course, manifest)
        specs = [_placed(course, spec, manifest.entries.get(spec.number)) for spec in specs]
        # Everything that can be refused is worked out before the first write.
        writes, paths, reworded = {}, {}, []
        for spec in specs:
            if (entry := manifest.entries.get(spec.number)) is None:
                result.notes.append(
                    f"Exercise {spec.number} has no entry in the manifest yet. Add one to "
                    f"{course.shown(MANIFEST)}, or it cannot be proven or started."
                )
            if spec.emission != "notebook":
                task = _task(course, spec) if spec.emission == "project" else None
                name, writes[name] = _without_notebook(course, spec, task)
                result.files[name] = "written"
                if entry and entry.status == "inserted" and course.read_text(name) != writes[name]:
                    reworded.append((entry, task))
                continue
            name = paths[spec.number] = known.get(spec.number) or _new_name(spec)
            if content := _notebook(course, spec, name, result):
                writes[name] = notebooks.as_text(content)
            generated.exercises[spec.number] = Summary(
                spec.title,
                spec.goal,
                spec.exercise_type,
                spec.estimated_minutes,
                name,
                spec.dependencies,
            )
        if paths:
            for number in generated.exercises.keys() - known.keys() - paths.keys():
                del generated.exercises[number]
            result.notes += environment.write_files(course, generated)
            generated.write_readme(environment.OPEN_COMMAND)
            generated.save()
        course.keep_own_files_out_of_git()
        for entry, task in reworded:
            if not (task and slots.reword(course, entry, task)):
                result.notes.append(
                    f"Exercise {entry.number} is in the curriculum already. To replace it, put "
                    "its pending line back and run `learner course insert`."
                )
        for name, text in writes.items():
            course.write(name, text.encode())
        manifests.advance(course, {spec.number: "scaffolded" for spec in specs}, paths)
    return result


def _placed(course: Course, spec: Spec, entry: Entry | None) -> Spec:
    """The spec with its section and emission settled. The manifest has the last word."""
    runnable, has_target = profile.has_notebooks(course), bool(spec.function or spec.commit)
    emission = "project" if has_target else spec.emission or ("notebook" if runnable else "inline")
    emission, section = (
        (entry.emission, entry.section) if entry else (emission, spec.curriculum_section)
    )
    if has_target != (emission == "project"):
        raise LearnerError(
            f"Exercise {spec.number} has `emission: {emission}`, which does not fit its spec.\n"
            f"`emission: project` in the manifest goes with one of {TARGETS} in the spec."
        )
    if emission == "notebook" and not runnable:
        raise LearnerError(
            f"Exercise {spec.number} is planned as a notebook, but the project is not Python.\n"
            "Give it `emission: project` or `inline` in the manifest, then try again."
        )
    if emission == "inline" and not spec.scaffold_code:
        raise LearnerError(
            f"Exercise {spec.number} is inline and has no `scaffold_code`.\n"
            "Put there the code that the learner reads or runs, then try again."
        )
    minutes = spec.estimated_minutes or (_NOTEBOOK_MINUTES if emission == "notebook" else 0)
    return replace(spec, emission=emission, curriculum_section=section, estimated_minutes=minutes)


def _without_notebook(course: Course, spec: Spec, task: Task | None) -> tuple[str, str]:
    """The name and the text of the file that holds the exercise."""
    if task:
        return tasks.name_for(spec.number), tasks.as_text(task)
    block = compose.inline_block(spec, course.setting("repo", "language"))
    return exercises.inline_file(spec.number), block


def _task(course: Course, spec: Spec) -> Task:
    task = Task(spec.title, spec.goal, spec.task_description, spec.hints, spec.test)
    if spec.commit:
        task = replace(task, commit=tasks.commit_of(course, spec.commit).id)
    else:
        path = course.repository.absolute(tasks.in_repository(course, spec.file))
        task = replace(task, file=os.path.relpath(path, course.root), function=spec.function)
    tasks.start_of(course, task)
    return task


def _new_name(spec: Spec) -> str:
    plain = unicodedata.normalize("NFKD", spec.title).lower()
    words = re.sub(r"[^a-z0-9\s-]", "", plain).replace("-", " ").split()
    stem = "-".join([f"exercise-{spec.number:02d}", *words])[:80].rstrip("-")
    return f"{NOTEBOOKS}/{stem}.ipynb"


def _notebook(course: Course, spec: Spec, name: str, result: Scaffolded) -> dict[str, Any] | None:
    """What the notebook's file should hold, or None to leave it as it is."""
    if not name.endswith(".ipynb") or name in result.files:
        raise LearnerError(
            f"The manifest puts exercise {spec.number} in {name}.\n"
            "Give it a `notebook_path` of its own that ends in .ipynb, then try again."
        )
    back = os.path.relpath(course.path(CURRICULUM), os.path.dirname(course.path(name)))
    fresh = compose.new_notebook(spec, back)
    if not os.path.exists(course.path(name)):
        result.files[name] = "written"
        return fresh
    old = notebooks.load(course, name)
    if old.untouched_scaffold is None:
        result.files[name] = "kept"
        result.notes.append(
            f"{course.shown(name)} was not written by Learner and may hold answers, so it was "
            "left as it is. Move it away to have it written afresh."
        )
        return None
    content, kept = compose.merged(fresh, old)
    if kept:
        result.notes.append(f"{course.shown(name)}: kept the edits in {', '.join(kept)}.")
    result.files[name] = "unchanged" if content == old.content else "updated"
    return None if content == old.content else content
