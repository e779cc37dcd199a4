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
        return words

    def answer_in(self, original: bytes) -> str:
        start, end = self.answer
        return textfile.encode(textfile.decode(original))[start:end].decode(errors="replace")

    def line_in(self, lines: list[str]) -> int | None:
        """The first line, from 1, that still has this hole's marker or its placeholder."""
        for number, line in enumerate(lines, 1):
            if line.rstrip().endswith(self.marker) or _has_word(line, self.placeholder):
                return number
        return None


class Exercise:
    """`file` is relative to `root`. `owner` is a session's id, or None for the person."""

    def __init__(self, folder: str, fields: dict[str, Any]) -> None:
        self.folder = folder
        self._stored: dict[str, bytes | None] = {}
        self.id: str = fields["id"]
        self.root = _unpacked(fields["root"])
        self.file = _unpacked(fields["file"])
        # Other files that hold the holes which `file` has lost: it was renamed or copied.
        self.strays = [_unpacked(stray) for stray in fields.get("strays", ())]
        self.function: str | None = fields["function"]
        self.copy: bool = fields["copy"]
        self.mode: int = fields["mode"]
        self.holes = [Hole(hole) for hole in fields["holes"]]
        # How often the original itself says the marker's word.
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

    @property
    def path(self) -> str:
        """The file with the holes in it."""
        if self.copy:
            return f"{self.folder}/copy/{os.path.basename(self.file)}"
        return os.path.join(self.root, self.file)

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

    def current(self) -> bytes | None:
        """The file as it is now; None if it is gone."""
        return _content(self.path)

    def has_hole_in(self, data: bytes) -> bool:
        """Whether a version of the file still has a marker or a placeholder of this exercise."""
        return textfile.decode(data).count(MARKER) > self.mentions or self.has_own_hole_in(data)

    def has_own_hole_in(self, data: bytes) -> bool:
        """The same, but a marker must have the very words that were written."""
        lines = [line for line in lines_of(textfile.decode(data)) if "LEARNER" in line]
        return any(hole.line_in(lines) for hole in self.holes)

    def has_hole(self) -> bool:
        return self.has_hole_in(self.current() or b"")

    def files_with_holes(self) -> list[str]:
        """The absolute paths that still have a hole of this exercise, its own file first."""
        places = [self.path, *(os.path.join(self.root, stray) for stray in self.strays)]
        return [path for path in places if self.has_hole_in(_content(path) or b"")]

    def may_have_moved(self) -> bool:
        """Whether its markers have left its file. A file of that name proves nothing."""
        text = textfile.decode(self.current() or b"")
        return not any(hole.marker in text for hole in self.holes)

    def move_to(self, root: str, file: str) -> None:
        self.root, self.file = root, file
        self.strays = [stray for stray in self.strays if stray != file]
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

    def is_live(self, now: float) -> bool:
        """Whether its owner is still there and it saw activity lately. If not, it is abandoned."""
        if self.owner_is_gone():
            return False
        if now - self.active_at < LIVE_SECONDS:
            return True
        try:
            written = os.stat(self.path).st_mtime
        except OSError:
            return False
        return abs(now - written) < LIVE_SECONDS and not self.is_untouched()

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


def _content(path: str) -> bytes | None:
    return files.read(path) if os.path.isfile(path) else None


def _has_word(line: str, word: str) -> bool:
    # Placeholders end in a number, and hole 1 must not be found in hole 12.
    return bool(word) and any(not rest[:1].isdigit() for rest in line.split(word)[1:])


def _packed(path: str) -> str | dict[str, str]:
    return path if textfile.storable(path) == path else {"hex": os.fsencode(path).hex()}


def _unpacked(stored: str | dict[str, str]) -> str:
    return stored if isinstance(stored, str) else os.fsdecode(bytes.fromhex(stored["hex"]))
