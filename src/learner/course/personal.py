"""`my-progress.json`: what one person has done in a course, which git ignores."""

from __future__ import annotations

import os

from learner import versioned
from learner.course.folder import OWN, Course
from learner.errors import LearnerError

NAME = f"{OWN}progress.json"
VERSION = 1
# The answers to `course init` that are about a person, not about the course.
ANSWERS = ("domain_familiarity", "framework_familiarity", "platform", "goal_notes")


class Personal:
    """Change and save it under the course's lock.

    `ticks` and `user` count in a shared course alone. `id` names the folder of its scratch copies.
    """

    def __init__(self, course: Course) -> None:
        self._course = course
        self._stored = versioned.read(course.path(NAME), VERSION) or {}
        match {"ticks": [], "user": {}, "id": os.urandom(6).hex()} | self._stored:
            case {"ticks": list(ticks), "user": dict(user), "id": str(name)} if name.isalnum():
                self.ticks, self.id = set(map(str, ticks)), name[:40]
                self.user = {key: str(value) for key, value in user.items()}
            case _:
                raise LearnerError(
                    f"{course.shown(NAME)} is not as Learner wrote it.\n"
                    "Correct it, or delete it to start the course again."
                )

    def save(self) -> None:
        self._course.keep_own_files_out_of_git()
        fields = self._stored | {"id": self.id, "ticks": sorted(self.ticks), "user": self.user}
        versioned.write(self._course.path(NAME), VERSION, fields)
