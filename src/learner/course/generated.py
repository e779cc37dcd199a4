"""`internals/scaffold.json`: what `course scaffold` wrote, so that it replaces only its own."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from learner import files, textfile, versioned
from learner.course.folder import Course
from learner.course.notebook import digest
from learner.errors import LearnerError

RECORD = "internals/scaffold.json"
VERSION = 1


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

    def adopt(self, name: str) -> None:
        """Own a file again after a tool that Learner ran has changed it."""
        self._digests[name] = self._digest_of(name)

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
