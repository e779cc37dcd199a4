"""What a file with none of an exercise's holes proves. Mostly nothing.

The holes may be on another branch, in a stash or in an editor's buffer. So the file counts as
filled only on evidence: something stands in each hole, git did not hold that before the cut, and
git does not hold the holes somewhere else.
"""

from __future__ import annotations

from learner import textfile
from learner.cuts import in_git
from learner.cuts.snapshot import Exercise
from learner.fill.merge import Merge
from learner.session.reply import listed

_MOST_NAMED = 3


class Evidence:
    def __init__(self, exercise: Exercise, data: bytes) -> None:
        self._exercise, self._data = exercise, data
        self.merge = Merge.of(exercise, data)
        # Git never sees a scratch copy.
        aside = [] if exercise.copy else in_git.holes_set_aside(exercise)
        earlier = [] if exercise.copy else in_git.earlier_versions(exercise)
        self._is_known = aside is not None and earlier is not None
        # The branches and stashes that hold the holes, in words; empty if none does.
        self.set_aside = listed(aside or [], _MOST_NAMED)
        self._is_earlier_version = any(is_same(version, data) for version in earlier or ())
        self.has_earlier_answers = self._is_earlier_version or (
            not self.merge.unclear()
            and any(Merge.of(exercise, v).answers() == self.merge.answers() for v in earlier or ())
        )

    @property
    def doubt(self) -> str:
        """Why what stands in the holes may not be the person's answer; empty if nothing says so."""
        if self.set_aside:
            return f"its holes are in {self.set_aside}"
        return "git held that code before the cut" if self.has_earlier_answers else ""

    def has_the_original(self) -> bool:
        """Whether the code that was cut is in place, and git has dropped no uncommitted work."""
        is_short = self._is_earlier_version and not self._exercise.is_whole_in(self._data)
        return self.merge.grade() == "ok" and not is_short

    def is_filled(self) -> bool:
        """Whether nothing is left to do: each hole has a new answer, or its original code."""
        if not self._is_known or self.set_aside:
            return False
        return self.has_the_original() or (all(self.merge.answers()) and not self.doubt)

    def is_committed(self) -> bool:
        return not self._exercise.copy and is_same(in_git.committed(self._exercise), self._data)

    def grade(self) -> str:
        """The verdict when nobody gives one. Code that git may have written earns nothing."""
        grade = self.merge.grade()
        if self.doubt:
            return "skip"
        if grade != "ok" or self._exercise.copy:
            return grade
        held = self.is_committed() or is_same(in_git.staged(self._exercise), self._data)
        return "skip" if held else grade


def is_same(one: bytes | None, other: bytes) -> bool:
    """Whether two versions of a file differ in blanks at most, as after a formatter."""
    return one is not None and "".join(textfile.decode(one).split()) == "".join(
        textfile.decode(other).split()
    )
