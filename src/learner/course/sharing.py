"""One course for many people: moving what is personal out of it, and starting again."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from learner import clock, files, textfile
from learner.course import compose, exercises, personal, slots
from learner.course import curriculum as curricula
from learner.course import manifest as manifests
from learner.course import notebook as notebooks
from learner.course.folder import CONFIG, CURRICULUM, NOTEBOOKS, OWN, PAGE, Course
from learner.course.generated import Generated
from learner.course.notebook import Notebook
from learner.course.personal import Personal
from learner.course.proof import report as reports
from learner.course.python import environment
from learner.errors import LearnerError
from learner.git.cli import files_in
from learner.syntax.facts import upwards

SAVED = f"{OWN}saved"
_OURS = re.compile(
    r"[\w-]+\.md|internals/[\w./-]+|notebooks/(?:[\w-]+\.(?:ipynb|md)|requirements\.txt)"
)
_NOT_DATA = re.compile(r"\..*|.*\.ipynb|__pycache__|README\.md|requirements\.txt|.*\.(?:lock|toml)")


@dataclass
class Moved:
    """What became the person's own, or was set aside in the folder `saved`."""

    ticks: list[str] = field(default_factory=list)
    answers: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    saved: str | None = None

    def set_aside(self, course: Course, name: str, data: bytes) -> None:
        if self.saved is None:
            stamp = clock.stamp(clock.now()).replace(":", "-")
            names = (f"{SAVED}/{stamp}{f'-{n}' if n > 1 else ''}" for n in range(1, 10**6))
            self.saved = next(name for name in names if not os.path.lexists(course.path(name)))
            course.write(f"{SAVED}/.gitignore", b"*\n")
        course.write(f"{self.saved}/{name}", data)


def share(course: Course) -> Moved:
    """Each thing reaches its new place before it leaves the old, so a kill loses nothing."""
    course.require_config()
    curricula.load(course)
    result = Moved()
    with course.locked():
        shared = replace(course, config=_shared_config(course))
        known = exercises.notebooks(course, manifests.load(course))
        loaded = {number: notebooks.load(course, name) for number, name in known.items()}
        curriculum = curricula.parse(course.read(CURRICULUM) or b"")
        own = Personal(course)
        result.ticks = [step.id for step in curriculum.tasks if step.done]
        own.ticks = {*result.ticks, *(own.ticks if course.is_shared else ())}
        own.user |= {key: text for key in personal.ANSWERS if (text := course.setting("user", key))}
        own.save()
        clean = {number: _untouched(course, number, loaded[number], result) for number in loaded}
        for number, notebook in loaded.items():
            if notebook.content != clean[number]:
                _make_own(shared, number, notebook, result)
        course.write_json(CONFIG, shared.config)
        for number, notebook in loaded.items():
            if notebook.content != clean[number]:
                course.write(notebook.name, notebooks.as_text(clean[number]).encode())
        _write_for_all(shared, curriculum, set(known))
        # The page holds the ticks too.
        if os.path.isfile(page := os.path.join(course.folder, PAGE)):
            os.replace(page, shared.path(PAGE))
        if known:
            generated = Generated(shared)
            result.notes += environment.write_files(shared, generated)
            generated.write_readme(environment.OPEN_COMMAND)
            generated.save()
        result.notes += _make_paths_relative(shared)
        result.notes += _keep_in_git(shared)
    return result


def reset(course: Course, number: int | None, result: Moved) -> None:
    """Untick the steps, or one exercise's, and take the answers out of the notebooks."""
    curricula.load(course)
    with course.locked():
        manifest, curriculum = manifests.load(course), curricula.load(course)
        known = exercises.notebooks(course, manifest)
        entry = manifest.entries.get(number or 0)
        if number and not entry and number not in known:
            raise LearnerError(f"This course has no exercise {number}.\nNothing was changed.")
        done = {step.id for step in curriculum.tasks if step.done}
        result.ticks = sorted(done if number is None else done & {entry.step if entry else ""})
        if result.ticks:
            result.set_aside(course, CURRICULUM, curriculum.data)
        for each, name in known.items():
            if number in (None, each) and (data := course.read(course.own(name))):
                notebook = notebooks.load(course, course.own(name))
                model = notebooks.load(course, name)
                if (clean := _untouched(course, each, model, result)) != notebook.content:
                    result.set_aside(course, os.path.basename(name), data)
                    course.write(notebook.name, notebooks.as_text(clean).encode())
                    result.answers.append(each)
        if result.ticks and course.is_shared:
            own = Personal(course)
            own.ticks -= {*result.ticks}
            own.save()
        elif result.ticks:
            course.write(CURRICULUM, curriculum.ticked(done - {*result.ticks}))


def own_notebook(course: Course, name: str) -> Notebook:
    """The person's copy of a notebook, made or brought up to date if the course is shared."""
    model = notebooks.load(course, name)
    if not course.is_shared:
        return model
    own = course.own(name)
    with course.locked():
        course.keep_own_files_out_of_git()
        _copy_data(course)
        content = compose.untouched(model, model.untouched_scaffold)
        if os.path.exists(course.path(own)):
            old = notebooks.load(course, own)
            if old.stamp == model.stamp or not (old.stamp and model.stamp):
                return old
            content = compose.merged(content, old)[0]
        course.write(own, notebooks.as_text(content).encode())
    return notebooks.load(course, own)


def own_notebooks(course: Course) -> None:
    for name in exercises.notebooks(course, manifests.read(course)).values():
        if course.is_shared and os.path.exists(course.path(name)):
            own_notebook(course, name)


def _shared_config(course: Course) -> dict[str, Any]:
    user, repo = (course.config.get(group) for group in ("user", "repo"))
    user, repo = (part if isinstance(part, dict) else {} for part in (user, repo))
    return course.config | {
        "user": user | dict.fromkeys(personal.ANSWERS, ""),
        "repo": repo | {"root": os.path.relpath(course.root, course.folder)},
        "shared": True,
    }


def _untouched(course: Course, number: int, notebook: Notebook, result: Moved) -> dict[str, Any]:
    scaffold = notebook.untouched_scaffold
    if scaffold is None:
        scaffold = (reports.proof_in(reports.load(course, number)) or {}).get("scaffold")
    if not isinstance(scaffold, str):
        scaffold = None
        result.notes.append(
            f"{course.shown(notebook.name)} keeps no copy of its empty answer cell. "
            "If an answer is in that cell, take it out by hand."
        )
    written = notebook.stamp.get("written")
    authored = (cell for cell in notebook.cells if cell.role not in notebooks.LEARNERS_ROLES)
    if isinstance(written, dict):
        result.notes += [
            f"{course.shown(notebook.name)}: {cell.name} was edited, and stays so. If that was "
            "no correction, delete the cell and run `learner course scaffold` again."
            for cell in authored
            if notebooks.digest(cell.source) not in written.values()
        ]
    return compose.untouched(notebook, scaffold)


def _make_own(shared: Course, number: int, notebook: Notebook, result: Moved) -> None:
    own, data = shared.own(notebook.name), shared.read(notebook.name) or b""
    before = shared.read(own)
    if before not in (None, data) and notebook.is_unanswered:
        # It was only run, or holds a note, so the person's own copy is the one that counts.
        result.set_aside(shared, os.path.basename(own), data)
        return
    if before is not None and before != data:
        result.set_aside(shared, os.path.basename(own), before)
    shared.write(own, data)
    result.answers += [number] * (not notebook.is_unanswered)


def _write_for_all(shared: Course, curriculum: curricula.Curriculum, numbers: set[int]) -> None:
    """No ticks, and beside each notebook's link the way to one's own copy."""
    entries = manifests.load(shared).entries
    notes = {entries[n].step: slots.own_copy_note(n) for n in numbers & entries.keys()}
    edits = [
        (end := step.body.start + len(step.body.text), end, notes[step.id])
        for step in curriculum.steps
        if step.id in notes and step.body and "course start" not in step.text
        if slots.is_filled(curriculum, step) and not step.body.fenced
    ]
    curricula.write(shared, CURRICULUM, curriculum.edited(edits))


def _make_paths_relative(course: Course) -> Iterator[str]:
    """Rewrite this checkout's path in the documents, and name the other files that hold it."""
    top = re.escape(course.repository.root) + r"(?![\w.-])"
    for name in _committed(course):
        data = course.read(name, limit=notebooks.SIZE_LIMIT) or b""
        text = changed = textfile.decode(data)
        if name.endswith(".md"):
            up = os.path.relpath(course.repository.root, os.path.dirname(course.path(name)))
            changed = re.sub(top, ".", re.sub(rf"(?<=\]\(){top}", up, text))
        if changed != text:
            course.write(name, textfile.encode(changed, like=data))
        if re.search(rf"{top}|{re.escape(os.path.expanduser('~').rstrip('/') or '~~')}/", changed):
            yield f"{course.shown(name)} names a folder of this machine. Take that out by hand."


def _keep_in_git(course: Course) -> Iterator[str]:
    """A rule of the project's, such as `.conf*`, would leave a clone with part of the course."""
    ours = {name for name in _committed(course) if _OURS.fullmatch(name)}
    ignored = ours - {*files_in(course.folder)}
    if CURRICULUM in ignored:
        yield f"Git ignores {course.shown()}/. Take it out of .gitignore or .git/info/exclude."
    elif ignored:
        # Git does not look into an ignored folder, so those above each file are named too.
        names = {place for name in ignored for place in upwards(name) if place}
        lines = (course.read_text(".gitignore") or "").splitlines()
        lines += sorted({f"!/{name}" for name in names} - {*lines})
        course.write(".gitignore", textfile.encode("\n".join([*lines, ""])))


def _committed(course: Course) -> Iterator[str]:
    for parent, folders, names in os.walk(course.folder):
        folders[:] = [name for name in folders if not name.startswith((".", OWN))]
        for name in names:
            path = f"{parent}/{name}"
            is_text = name.endswith((".md", ".json", ".ipynb", ".txt"))
            if is_text and not name.startswith(OWN) and not os.path.islink(path):
                yield os.path.relpath(path, course.folder)


def _copy_data(course: Course) -> None:
    """The files that notebooks open beside them. Through a link, a cell could change those."""
    for name in files.names_in(course.path(NOTEBOOKS)):
        source, target = f"{course.path(NOTEBOOKS)}/{name}", f"{OWN}{NOTEBOOKS}/{name}"
        if _NOT_DATA.fullmatch(name) or os.path.islink(source):
            continue
        if os.path.isdir(source) and not os.path.lexists(course.path(target)):
            shutil.copytree(source, course.path(target), symlinks=True)
        elif not os.path.lexists(course.path(target)):
            course.write(target, files.read(source) or b"")
