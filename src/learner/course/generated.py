"""`internals/scaffold.json`: what `course scaffold` wrote, so that it replaces only its own."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass

from learner import files, textfile, versioned
from learner.course import markdown
from learner.course.folder import NOTEBOOKS, OWN, README, Course
from learner.course.notebook import digest
from learner.errors import LearnerError

RECORD = "internals/scaffold.json"
VERSION = 1
_SHARED = (
    f"This course is shared, so leave the notebooks here as they are. Yours are in "
    f"`../{OWN}{NOTEBOOKS}/`, which `learner course env` or `learner course start N` fills."
)


@dataclass(frozen=True)
class Summary:
    """What the README and the environment need to know of one notebook."""

    title: str
    goal: str
    type: str
    minutes: int
    notebook: str
    dependencies: list[str]


class Generated:
    """Read and saved under the course's lock."""

    def __init__(self, course: Course) -> None:
        self._course = course
        stored = versioned.read(course.path(RECORD), VERSION, key="version") or {}
        try:
            self._digests: dict[str, str] = dict(stored.get("files", {}))
            self.exercises = {
                int(number): Summary(
                    title=str(item["title"]),
                    goal=str(item["goal"]),
                    type=str(item["type"]),
                    minutes=int(item["minutes"]),
                    notebook=str(item["notebook"]),
                    dependencies=list(map(str, item["dependencies"])),
                )
                for number, item in stored.get("exercises", {}).items()
            }
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise LearnerError(
                f"{course.shown(RECORD)} is not as `learner course scaffold` left it.\n"
                "Restore it from git, or delete it and scaffold the exercises again."
            ) from error

    def is_ours(self, name: str) -> bool:
        """Whether the file is there, just as it was written."""
        return name in self._digests and self._digests[name] == self._digest_of(name)

    def write(self, name: str, text: str) -> bool:
        """Write a file unless someone else made or changed it. True if it now holds `text`."""
        current = self._digest_of(name)
        if current != digest(text):
            if current and not self.is_ours(name):
                return False
            self._course.write(name, text.encode())
        self._digests[name] = digest(text)
        return True

    def write_readme(self, open_command: str) -> None:
        if not self.exercises:
            return
        rows = [
            f"| {number} | {markdown.link(s.title, os.path.relpath(s.notebook, NOTEBOOKS))} "
            f"| {s.type} | {s.minutes} | {markdown.escaped(s.goal)} |"
            for number, s in sorted(self.exercises.items())
        ]
        parts = [
            "# Exercises",
            "First install the notebooks' environment with `learner course env`. To open them, "
            "run this in this folder:",
            markdown.fenced(open_command, "sh"),
            "In an editor, choose the Python in this folder's `.venv` as the kernel. Once you have "
            "saved an answer, `learner course check N` grades it and ticks its step.",
            *[_SHARED] * self._course.is_shared,
            "## Sequence",
            "Do them in order: each builds on those before it.",
            "\n".join(["| # | Exercise | Type | Minutes | Goal |", "|---|---|---|---|---|", *rows]),
        ]
        self.write(README, "\n\n".join(parts) + "\n")

    def withdraw(self, name: str) -> None:
        if self.is_ours(name):
            files.remove(self._course.path(name))
            del self._digests[name]

    def save(self) -> None:
        exercises = {
            str(number): asdict(self.exercises[number]) for number in sorted(self.exercises)
        }
        record = {"version": VERSION, "files": self._digests, "exercises": exercises}
        self._course.write_json(RECORD, record)

    def _digest_of(self, name: str) -> str:
        text = self._course.read_text(name)
        return "" if text is None else digest(textfile.storable(text))
