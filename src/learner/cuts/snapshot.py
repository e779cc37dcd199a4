"""One fill exercise as it is kept on disk, and what can be told from it. Hooks import this.

A snapshot is a folder with `exercise.json`, the `original` bytes, the `cut` bytes and, once
there are any, the attempts. docs/exercises.md describes the fields.
"""

from __future__ import annotations

import os

from learner import files, textfile, versioned
from learner.cuts.marker import MARKER
from learner.errors import LearnerError
from learner.session import state as sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FORMAT = 1
LIVE_SECONDS = 30 * 60
MANIFEST = "exercise.json"
# A stamp is cut to whole seconds, and two machines that share a folder disagree a little.
_CLOCK_SLACK_SECONDS = 60
# A file is 4 MB at most when it is cut, and an editor may save it in a wider encoding.
_LARGEST_FILE = 16 * files.MEGABYTE
_PLACEHOLDER = "LEARNER_HOLE_"


class Mark:
    """A line with a marker or a placeholder. `tag` is the id in that marker, or the one above."""

    __slots__ = ("line", "tag", "text")

    def __init__(self, line: int, text: str, tag: str | None) -> None:
        self.line = line
        self.text = text
        self.tag = tag


class Hole:
    """Lines `original[0]:original[1]` of the original became lines `cut[0]:cut[1]`, from 0."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.kind: str = fields["kind"]
        # The whole comment, which no other line of the cut file equals.
        self.marker: str = fields["marker"]
        # The undefined name that stands for the code; empty in a file that is never run.
        self.placeholder: str = fields["placeholder"]
        self.original: list[int] = fields["original"]
        self.cut: list[int] = fields["cut"]
        # Where the removed code lies in the original as UTF-8, in bytes.
        self.answer: list[int] = fields["answer"]
        self.hints_given: int = fields.get("hints_given", 0)

    @property
    def hint(self) -> str:
        words = self.marker.partition(f"{MARKER}: ")[2]
        for closer in (" */", " *)", " #}", " -->"):
            words = words.removesuffix(closer)
        return words.removesuffix(f" [{_tag_in(words)}]")

    def answer_in(self, original: bytes) -> str:
        start, end = self.answer
        return textfile.as_utf8(original)[start:end].decode(errors="replace")

    def is_on(self, line: str) -> bool:
        return line.rstrip().endswith(self.marker) or _has_word(line, self.placeholder)

    def line_in(self, lines: list[str]) -> int | None:
        """The first line, from 1, that still has this hole's marker or its placeholder."""
        return next((number for number, line in enumerate(lines, 1) if self.is_on(line)), None)


class Exercise:
    """`file` is relative to `root`. `owner` is a session's id, or None for the person."""

    def __init__(self, folder: str, fields: dict[str, Any]) -> None:
        self.folder = folder
        self._stored: dict[str, bytes | None] = {}
        self.id: str = fields["id"]
        self.root = _unpacked(fields["root"])
        self.file = _unpacked(fields["file"])
        # Other files in which its holes were seen. This says where to look, and proves nothing.
        self.strays = [_unpacked(stray) for stray in fields.get("strays", ())]
        self.function: str | None = fields["function"]
        self.copy: bool = fields["copy"]
        self.mode: int = fields["mode"]
        self.holes = [Hole(hole) for hole in fields["holes"]]
        # How often the original itself says the marker's word. Only Learner 1.0.0 reads this.
        self.mentions: int = fields["mentions"]
        self.cut_at = float(fields["cut_at"])
        self.active_at = float(fields.get("active_at", self.cut_at))
        self.owner: str | None = fields.get("owner")
        # The owner's process, which tells the session that cut from the same one resumed.
        self.client: dict[str, Any] = fields.get("client", {})
        self.owner_ended: bool = fields.get("owner_ended", False)
        self.question: str | None = fields.get("question")
        # The original of a hole was shown while that hole was still open.
        self.revealed: bool = fields.get("revealed", False)
        # Fingerprints of the tests that were seen to pass with the holes open.
        self.unnoticed_by: list[str] = list(fields.get("unnoticed_by", ()))
        self.outcome: str | None = fields.get("outcome")
        # When it ended, every line of the original stood in the file.
        self.put_back: bool = fields.get("put_back", self.outcome == "restored")
        # What git held at the cut: the commits, HEAD first, and the file's blob in the index.
        self.tips: list[str] | None = fields.get("tips")
        self.staged: str = fields.get("staged", "")
        # What the start of a session last said of it, since its holes went out of sight.
        self.announced: str = fields.get("announced", "")

    @property
    def path(self) -> str:
        """The file with the holes in it."""
        if self.copy:
            return f"{self.folder}/copy/{os.path.basename(self.file)}"
        return os.path.join(self.root, self.file)

    @property
    def is_open(self) -> bool:
        return os.path.basename(os.path.dirname(self.folder)) == "open"

    @property
    def tag(self) -> str:
        return tag_of(self.id)

    @property
    def restore_command(self) -> str:
        return f"learner fill restore {self.id}"

    @property
    def original(self) -> bytes:
        return self.stored("original")

    @property
    def cut(self) -> bytes:
        return self.stored("cut")

    def stored(self, name: str) -> bytes:
        """A file of the snapshot. None of them changes, so each is read once."""
        data = self._stored[name] = self._stored.get(name) or files.read(f"{self.folder}/{name}")
        if data is None:
            raise LearnerError(
                f"{self.folder}/{name} is missing, so {self.file} was left as it is.\n"
                f"Put it back from a backup, or run `learner fill done {self.id}`."
            )
        return data

    def answers(self) -> list[str]:
        """What each hole took out. Many exercises may be asked, so the original is not kept."""
        answers = [hole.answer_in(self.original) for hole in self.holes]
        self._stored.pop("original", None)
        return answers

    def current(self) -> bytes | None:
        """The file as it is now; None if it is gone."""
        return content_of(self.path)

    def own(self, marks: list[Mark]) -> list[Mark]:
        """The marks that are this exercise's, given that the file is. `identity` decides that."""
        tagged = [mark for mark in marks if mark.tag == self.id]
        # With its tagged marker still there, the same placeholder elsewhere is someone else's.
        lines = [mark.text for mark in tagged if MARKER not in mark.text]
        holes = [hole for hole in self.holes if not hole.line_in(lines)]
        loose = {m.line for m in marks if m.tag is None and any(h.is_on(m.text) for h in holes)}
        placeholders = {mark.line for mark in marks if MARKER not in mark.text} & loose
        # A marker straight above one of its placeholders is its own, in whatever words.
        return [
            mark
            for mark in marks
            if mark.tag == self.id
            or mark.line in loose
            or (mark.tag is None and MARKER in mark.text and mark.line + 1 in placeholders)
        ]

    def has_hole_in(self, data: bytes) -> bool:
        """Whether a version of its file still has a marker or a placeholder of this exercise."""
        return bool(self.own(marks_in(data)))

    def has_hole(self) -> bool:
        return self.has_hole_in(self.current() or b"")

    def is_whole_in(self, data: bytes) -> bool:
        """Whether a version of its file has every line of the original."""
        return _lines_in(files.read(f"{self.folder}/original") or b"") <= _lines_in(data)

    def resembles(self, data: bytes | None) -> bool:
        """Whether a file has most of the lines around the holes. This is never proof."""
        around = {line for line in _lines_in(self.cut) if "LEARNER" not in line}
        return data is not None and len(around & _lines_in(data)) * 2 >= len(around)

    def move_to(self, root: str, file: str) -> None:
        # Another branch may still have the holes under the old name.
        self.strays = sorted({*self.strays, self.file} - {file})
        self.root, self.file = root, file
        self.save()

    def is_untouched(self) -> bool:
        return self.current() == self.cut

    def owner_is_gone(self) -> bool:
        if self.owner is None:
            return False
        # A session that began before Learner was installed has no known process.
        if self.owner_ended or not self.client:
            return self.owner_ended
        session = sessions.Session(self.owner)
        return session.read("client") != self.client or not session.is_running()

    def is_live(self, now: float, places: list[str] | None = None) -> bool:
        """Whether it is open, its owner is still there and it saw activity lately.

        An edit counts in `places`, the files with its holes, or else in its own file.
        """
        if not self.is_open or self.owner_is_gone():
            return False
        if _is_recent(self.active_at, now):
            return True
        for path in places or [self.path]:
            try:
                data = content_of(path) if _is_recent(os.stat(path).st_mtime, now) else None
                if data and data != self.cut and (not places or self.has_hole_in(data)):
                    return True
            except (LearnerError, OSError):
                continue
        return False

    def take_over(self) -> None:
        """Give it to whoever runs this command: a session, or the person at a terminal."""
        session = sessions.current()
        self.owner = session.id if session else None
        self.client = session.read("client") if session and session.is_running() else {}
        self.owner_ended = False

    def save_attempt(self, data: bytes) -> str:
        """Keep a version of the file, once, and return its name in the snapshot."""
        ending = os.path.splitext(self.file)[1]
        number = 1
        while files.read(f"{self.folder}/attempt-{number}{ending}") not in (None, data):
            number += 1
        files.write(f"{self.folder}/attempt-{number}{ending}", data, private=True)
        return f"attempt-{number}{ending}"

    def save(self) -> None:
        fields = {**vars(self), "root": _packed(self.root), "file": _packed(self.file)}
        fields["strays"] = [_packed(stray) for stray in self.strays]
        fields["holes"] = [vars(hole) for hole in self.holes]
        del fields["folder"], fields["_stored"]
        versioned.write(f"{self.folder}/{MANIFEST}", FORMAT, fields)


def load(folder: str) -> Exercise | None:
    """The exercise in a folder; None if it holds none. Refuses a damaged or newer one."""
    manifest = f"{folder}/{MANIFEST}"
    fields = versioned.read(manifest, FORMAT)
    if fields is None:
        return None
    try:
        return Exercise(folder, fields)
    except (KeyError, TypeError, ValueError) as error:
        raise LearnerError(
            f"{manifest} is damaged ({error!r}).\n"
            f"The file as it was before the cut is {folder}/original: copy it back by hand."
        ) from error


def lines_of(text: str) -> list[str]:
    """The lines with their ends, counted as an editor and the parser count them."""
    newline = "\n" if "\n" in text else "\r"
    *whole, last = text.split(newline)
    return [line + newline for line in whole] + ([last] if last else [])


def content_of(path: str) -> bytes | None:
    return files.read(path, limit=_LARGEST_FILE) if os.path.isfile(path) else None


def tag_of(exercise_id: str) -> str:
    """What ends each marker of an exercise."""
    return f"[{exercise_id}]"


def marks_in(data: bytes) -> list[Mark]:
    text = textfile.decode(data)
    if "LEARNER" not in text:
        return []
    lines, marks, tag = lines_of(text), [], None
    for number, line in enumerate(lines, 1):
        if MARKER in line:
            # A formatter may have wrapped the comment.
            below = "".join(lines[number : number + 1])
            tag = _tag_in(line) or (None if "LEARNER" in below else _tag_in(below))
        if MARKER in line or _PLACEHOLDER in line:
            marks.append(Mark(number, line, tag))
        if _PLACEHOLDER in line:
            tag = None
    return marks


def _is_recent(moment: float, now: float) -> bool:
    """A time in the future was noted by a clock that was wrong."""
    return -_CLOCK_SLACK_SECONDS < now - moment < LIVE_SECONDS


def _tag_in(line: str) -> str | None:
    ids = (rest[:8] for rest in reversed(line.split("[")[1:]) if rest[8:9] == "]")
    return next((word for word in ids if not word.strip("0123456789abcdef")), None)


def _lines_in(data: bytes) -> set[str]:
    return {line.strip() for line in textfile.decode(data).splitlines()} - {""}


def _has_word(line: str, word: str) -> bool:
    # Placeholders end in a number, and hole 1 must not be found in hole 12.
    return bool(word) and any(not rest[:1].isdigit() for rest in line.split(word)[1:])


def _packed(path: str) -> str | dict[str, str]:
    return path if textfile.storable(path) == path else {"hex": os.fsencode(path).hex()}


def _unpacked(stored: str | dict[str, str]) -> str:
    return stored if isinstance(stored, str) else os.fsdecode(bytes.fromhex(stored["hex"]))
