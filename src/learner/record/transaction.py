"""Changing several files of the record together: all of them or none, whatever kills us.

New contents are first staged beside their files. Writing down the intent is the moment of
decision: before it nothing has changed, and after it whoever takes the lock next finishes the job.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from learner import files, paths, textfile, versioned
from learner.errors import LearnerError, explain
from learner.record import INTENT_FILE, log

VERSION = 1
TEXT_LIMIT = 64 * files.MEGABYTE

Span = Callable[[bytes], tuple[int, int]]
_SET_ASIDE = "\0set aside\0\n"


class Transaction:
    """Changes that wait for the end of `with transaction()`.

    A file is named relative to `$CFG/learner/`, or by an absolute path.
    """

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}
        self._replacements: dict[str, dict[str, Any]] = {}
        self._appends: dict[str, list[str]] = {}

    def read(self, name: str) -> str:
        """A file's text as edited so far, with its own line ends; empty if there is no file."""
        return textfile.decode(self._content(_resolved(name))[0])

    def edit(self, name: str, change: Callable[[str], str], *, leaving: Span | None = None) -> None:
        """Pass a file's text through `change`, but for the lines that `leaving` finds."""
        path = _resolved(name)
        data, seen = self._content(path)
        before, aside = _split(data, leaving)
        after = change(before)
        if after == before:
            return
        head, _, tail = after.partition(_SET_ASIDE) if aside else (after, "", "")
        self._contents[path] = b"".join(
            (textfile.encode(head, like=data), aside, textfile.encode(tail))
        )
        step = self._replacements.setdefault(path, {"path": path, "seen": seen, "edits": []})
        step["edits"].append([textfile.storable(before), textfile.storable(after)])

    def write(self, name: str, text: str) -> None:
        self.edit(name, lambda _: text)

    def append(self, name: str, entries: Iterable[log.Entry]) -> None:
        """Add entries to events.jsonl or cards.jsonl."""
        if lines := list(map(log.line_of, entries)):
            self._appends.setdefault(_resolved(name), []).extend(lines)

    def commit(self, *, durable: bool) -> None:
        if not self._contents and not self._appends:
            return
        appends = [
            {"path": path, "from": log.size_for_append(path), "lines": lines}
            for path, lines in self._appends.items()
        ]
        intent = {"v": VERSION, "appends": appends, "replacements": [*self._replacements.values()]}
        stored = _dumps(intent)
        try:
            for path, data in self._contents.items():
                _stage(path, data, durable=durable)
            files.write(paths.data_file(INTENT_FILE), stored, private=True, durable=durable)
        except LearnerError:
            for path in self._contents:
                files.remove(_staged(path))
            raise
        _finish(intent, durable=durable)

    def _content(self, path: str) -> tuple[bytes, list[int]]:
        seen = _signature(path)
        if path in self._contents:
            return self._contents[path], seen
        return files.read(path, limit=TEXT_LIMIT) or b"", seen


@contextmanager
def transaction(*, durable: bool = True) -> Iterator[Transaction]:
    """Hold the record's lock, and commit on leaving unless something was raised. Never nest it.

    Without `durable` the change survives a kill but perhaps not a power cut.
    """
    with files.Lock(paths.data_file("record.lock")):
        _recover()
        change = Transaction()
        yield change
        change.commit(durable=durable)


@contextmanager
def reading() -> Iterator[None]:
    """See the record whole. One that is missing or read-only is read without the lock."""
    if os.access(paths.data_dir(), os.W_OK):
        with transaction():
            yield
    else:
        yield


def read(name: str, *, leaving: Span | None = None) -> str:
    """A file's text, for use inside `reading()`."""
    return _split(files.read(_resolved(name), limit=TEXT_LIMIT) or b"", leaving)[0]


def _recover() -> None:
    path = paths.data_file(INTENT_FILE)
    data = files.read(path, limit=log.FILE_LIMIT)
    if data is None:
        return
    for intent in textfile.objects_in(data):
        _finish(_with_real_paths(versioned.checked(path, intent, VERSION)), durable=True)
    # An intent that a power cut tore decided nothing.
    files.remove(path)


def _resolved(name: str) -> str:
    # A record kept with someone's dotfiles is made of links, which must stay links.
    path = os.path.join(paths.data_dir(), name)
    return os.path.realpath(path) if os.path.islink(path) else path


def _split(data: bytes, leaving: Span | None) -> tuple[str, memoryview]:
    start, end = leaving(data) if leaving and textfile.encoding_of(data)[1] == "utf-8" else (0, 0)
    kept = data if start == end else data[:start] + _SET_ASIDE.encode() + data[end:]
    return textfile.decode(kept), memoryview(data)[start:end]


def _dumps(intent: dict[str, Any]) -> bytes:
    def stored(path: str) -> str:
        # Relative, so that a copy of the folder never writes to the original, and as Latin-1,
        # because JSON cannot hold a name that is not UTF-8.
        return os.fsencode(path.removeprefix(f"{paths.data_dir()}/")).decode("latin-1")

    return orjson.dumps(_with_paths(intent, stored))


def _with_real_paths(intent: dict[str, Any]) -> dict[str, Any]:
    return _with_paths(intent, lambda path: _resolved(os.fsdecode(path.encode("latin-1"))))


def _with_paths(intent: dict[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    return intent | {
        part: [step | {"path": convert(step["path"])} for step in intent.get(part, [])]
        for part in ("appends", "replacements")
    }


def _signature(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns]


def _staged(path: str) -> str:
    folder, name = os.path.split(path)
    return f"{folder}/.{name}.staged"


def _stage(path: str, data: bytes, *, durable: bool) -> None:
    try:
        files.make_dirs(os.path.dirname(path), private=True)
        # What an earlier kill left, or a link that a cloned repository planted.
        files.remove(_staged(path))
        descriptor = os.open(_staged(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if os.path.exists(path):
                os.fchmod(descriptor, os.stat(path).st_mode & 0o777)
            if durable:
                files.flush(descriptor)
    except OSError as error:
        raise explain(error, "write", path) from error


def _finish(intent: dict[str, Any], *, durable: bool) -> None:
    """Carry out an intent. Doing so twice changes nothing more."""
    try:
        for step in intent["appends"]:
            log.append_once(step["path"], step["lines"], after=step["from"], durable=durable)
        for step in intent["replacements"]:
            if os.path.exists(_staged(step["path"])):
                _replace(step["path"], step["seen"], step["edits"])
        files.remove(paths.data_file(INTENT_FILE))
    except LearnerError as error:
        raise LearnerError(
            f"{error}\nThe last change to the record is safe, and the next command completes it."
        ) from error


def _replace(path: str, seen: list[int], edits: list[list[str]]) -> None:
    if _signature(path) != seen and (data := files.read(path, limit=TEXT_LIMIT)) is not None:
        # The person has saved the file since we read it.
        if path == _resolved(paths.global_config()):
            # Lines of JSON cannot be carried over one by one, so their version stands.
            files.remove(_staged(path))
            return
        from learner.record.markdown import replay

        text = textfile.decode(data)
        for before, after in edits:
            text = replay(before, after, onto=text)
        files.write(_staged(path), textfile.encode(text, like=data), private=True)
    try:
        os.replace(_staged(path), path)
    except OSError as error:
        raise explain(error, "write", path) from error
