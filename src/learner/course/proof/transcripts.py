"""Blocks that show a command with its output, and running them to see that it is so.

One is run if it stands in a checkpoint, or if `run` follows its language. A `console` block has
commands after `$ `, and a Python one has them after `>>> `.
"""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from learner import files, versioned
from learner.course import curriculum as curricula
from learner.course.folder import CHEATSHEET, CURRICULUM, Course
from learner.course.notebook import digest
from learner.course.proof import real_code
from learner.course.proof import report as reports
from learner.course.python import project
from learner.git.cli import files_in
from learner.project import isolation, testfiles
from learner.project.copies import Copy
from learner.syntax import languages

NAME = "internals/validation/transcripts.json"
VERSION = 1
_END = "\x1elearner-exit:"
# A command goes on to the end of its here-document, or through the lines that start with `>`.
_COMMAND = re.compile(
    r"""^\$ (?:(.*<<['"]?(\w++).*\n(?!>)(?:.*\n)*?\2$)|(.*(?:\n>(?: .*)?$)*))\n?""", re.MULTILINE
)
_LEFT_OUT = re.compile(r"\s*(?:\.\.\.|…)\s*")


@dataclass(frozen=True)
class Transcript:
    """`failure` is empty if it held when it ran, and None if it has not run on today's code."""

    document: str
    line: int
    step: str
    code: str
    failure: str | None = None

    @property
    def key(self) -> str:
        return digest(self.code)


def read(course: Course) -> list[Transcript]:
    found = list(_found(course))
    stored = versioned.read(course.path(NAME), VERSION, key="version", disposable=True) or {}
    if not found or not reports.is_sealed(stored) or not isinstance(stored.get("results"), dict):
        return found
    is_current = stored.get("code") == _code_digest(course)
    results = {key: str(f) for key, f in stored["results"].items() if f or is_current}
    return [replace(each, failure=results.get(each.key)) for each in found]


def run(
    course: Course, copy: Copy, python: str, seconds: float, tell: Callable[[str], None]
) -> list[Transcript]:
    """In order and in one copy, so that one may use what an earlier one has built."""
    code, done = _code_digest(course), []
    for each in _found(course):
        tell(f"Running the block at {each.document}:{each.line}")
        done.append(replace(each, failure=_failure(course, copy, each.code, python, seconds)))
    stored = {"version": VERSION, "code": code, "results": {t.key: t.failure for t in done}}
    course.write_json(NAME, stored | {"seal": reports.seal(stored)})
    return done


def _found(course: Course) -> Iterator[Transcript]:
    for name in (CURRICULUM, CHEATSHEET):
        document = curricula.parse(course.read(name) or b"")
        for fence in document.document.fences:
            step = document.step_at(fence.first)
            is_wanted = "run" in fence.info.lower().split()[1:] or (step and step.box is None)
            if is_wanted and fence.code.lstrip().startswith(("$ ", ">>> ")):
                code = "\n".join(line.rstrip() for line in fence.code.strip().split("\n"))
                yield Transcript(name, fence.first, step.id if step else "", code)


def _failure(course: Course, copy: Copy, code: str, python: str, seconds: float) -> str:
    script = f"{os.path.dirname(copy.folder)}/transcript"
    if code.startswith(">>> "):
        files.write(f"{script}.txt", f"{code}\n".encode(errors="replace"), durable=False)
        roots = shlex.quote(copy.moves.text(":".join(project.import_roots(course.root))))
        doctest = "-m doctest -o ELLIPSIS -o NORMALIZE_WHITESPACE"
        command = f'PYTHONPATH="$PYTHONPATH":{roots} {shlex.quote(python)} {doctest}'
        steps = [(f"{command} {shlex.quote(script)}.txt", "")]
    else:
        parts = _COMMAND.split(code)[1:]
        steps = [
            (whole or re.sub(r"\n> ?", "\n", prompted), stated)
            for whole, prompted, stated in zip(parts[::4], parts[2::4], parts[3::4], strict=True)
        ]
    text = "".join(f"{command}\nprintf '{_END}%s:' $?\n" for command, _ in steps)
    files.write(script, text.encode(errors="replace"), durable=False)
    # From a file, so that no flag is added to a test runner, which would change its output.
    shell = real_code.from_project(course, f"sh {shlex.quote(script)}")
    ran = isolation.run(shell, copy.folder, copy.moves, seconds)
    printed = ran.output.replace(copy.folder, ".").replace(script, "block")
    results = re.split(rf"{_END}(\d+):", printed)
    for index, (command, stated) in enumerate(steps):
        shown = "It" if code.startswith(">>> ") else f"`{command.splitlines()[0][:80]}`"
        got = "\n".join(results[2 * index].strip().split("\n")[-15:])[-1500:]
        if 2 * index + 1 == len(results):
            return f"{shown} did not end within {seconds:g} s, or ended the shell."
        # A command that is shown to fail must be shown with its words, and not just `...`.
        if results[2 * index + 1] != "0" and not _LEFT_OUT.sub("", stated).strip():
            return f"{shown} fails:\n{got}"
        if stated.strip() and not _says(results[2 * index], stated):
            return f"{shown} prints something else:\n{got}"
    return ""


def _says(got: str, stated: str) -> bool:
    """Spacing aside, with `...` for anything."""
    rest = " ".join(got.split())
    first, *others = _LEFT_OUT.split(" ".join(stated.split()))
    if not others or not rest.startswith(first):
        return rest == first
    rest = rest[len(first) :]
    for piece in others[:-1]:
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) :]
    return rest.endswith(others[-1])


def _code_digest(course: Course) -> str:
    """A command may reach any of the project's code, so a change to any of it counts."""
    own, whole = os.path.relpath(course.folder, course.root) + "/", hashlib.sha256()
    for name in sorted(files_in(course.root)):
        is_code = languages.name_of(name) or testfiles.is_harness(name) or name.endswith(".sh")
        if is_code and not name.startswith(own):
            mark = reports.source_digest(course, f"{course.root}/{name}")
            whole.update(os.fsencode(f"{name}\0{mark}"))
    return whole.hexdigest()[:32]
