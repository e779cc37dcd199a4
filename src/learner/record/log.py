"""What events.jsonl and cards.jsonl share: one JSON object a line, known by its id and type."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import orjson

from learner import clock, files, paths, textfile, versioned
from learner.errors import explain

VERSION = 1
FILE_LIMIT = 1024 * files.MEGABYTE
_RECENT_BYTES = 4096
_TAIL_BYTES = 256
# Leaves room to add an interval before the calendar ends.
_YEAR_9000 = 221_845_392_000

Entry = dict[str, Any]
_CHUNK_BYTES = files.MEGABYTE
# Past this many names, parsing every line is quicker than searching for each.
_MOST_SEARCHES = 24


def entry(type_: str, question_id: str, moment: float, **fields: object) -> Entry:
    return {"v": VERSION, "type": type_, "id": question_id, "ts": clock.stamp(moment), **fields}


def optional(**fields: object) -> Entry:
    """The fields that have a value: an optional field is left out, never null."""
    return {name: value for name, value in fields.items() if value}


def line_of(item: Entry) -> str:
    line = orjson.dumps(item).decode()
    # JSON allows these in a string, but some readers of a log take them for line ends.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def parse(data: bytes, path: str) -> list[Entry]:
    """The entries of a log. Torn lines are passed over, and a newer format is refused."""
    entries = []
    for item in textfile.objects_in(data):
        versioned.checked(path, item, VERSION)
        if (
            isinstance(item.get("id"), str)
            and isinstance(item.get("type"), str)
            and _is_dated(item)
        ):
            entries.append(item)
    return entries


def read(name: str) -> list[Entry]:
    path = paths.data_file(name)
    return parse(files.read(path, limit=FILE_LIMIT) or b"", path)


def missing(have: Iterable[Entry], offered: Iterable[Entry]) -> list[Entry]:
    """The offered entries that a log lacks, each once, in their order."""
    known = {(item["id"], item["type"]) for item in have}
    new = []
    for item in offered:
        if (item["id"], item["type"]) not in known:
            known.add((item["id"], item["type"]))
            new.append(item)
    return new


def bytes_from(path: str, offset: int, count: int = FILE_LIMIT) -> bytes:
    try:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(offset)
            return file.read(max(0, min(count, size - offset)))
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise explain(error, "read", path) from error


def tail(path: str, offset: int) -> bytes:
    """The last bytes before an offset. While they stay the same, a log has only grown."""
    return bytes_from(path, max(0, offset - _TAIL_BYTES), min(offset, _TAIL_BYTES))


def size_for_append(path: str) -> int:
    """A log's size. Refuses one that cannot be written, or that a newer Learner has written."""
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        try:
            size = os.fstat(descriptor).st_size
            recent = os.pread(descriptor, _RECENT_BYTES, max(0, size - _RECENT_BYTES))
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        return 0
    except OSError as error:
        raise explain(error, "write", path) from error
    parse(recent, path)
    return size


def append_once(path: str, lines: list[str], *, after: int, durable: bool) -> None:
    """Append the lines that are not already there, past the offset `after`."""
    written = set(bytes_from(path, after).splitlines())
    if wanted := [line for line in map(str.encode, lines) if line not in written]:
        files.append_line(path, b"\n".join(wanted), durable=durable)


def is_plausible(moment: float) -> bool:
    return 0 <= moment < _YEAR_9000


def _is_dated(item: Entry) -> bool:
    try:
        return is_plausible(clock.parse(item["ts"]))
    except (KeyError, TypeError, ValueError):
        return False


def entries_in(
    path: str, offset: int = 0, *, naming: Collection[str] | None = None
) -> Iterator[Entry]:
    """The objects of a JSON Lines file; with `naming`, at least those that hold such a string."""
    needles = None
    # Writers of JSON differ in how they spell what is not ASCII.
    if naming is not None and len(naming) <= _MOST_SEARCHES and all(map(str.isascii, naming)):
        needles = [orjson.dumps(name) for name in naming]
    size = _CHUNK_BYTES
    while chunk := bytes_from(path, offset, size):
        end = chunk.rfind(b"\n") + 1 if len(chunk) == size else len(chunk)
        if not end and size < FILE_LIMIT:
            size *= 2
            continue
        offset += end or len(chunk)
        yield from textfile.objects_in(
            chunk[:end] if needles is None else _lines_with(needles, chunk, end)
        )


def _lines_with(needles: list[bytes], data: bytes, end: int) -> bytes:
    found = {}
    for needle in needles:
        stop = 0
        while (at := data.find(needle, stop, end)) >= 0:
            start, stop = data.rfind(b"\n", 0, at) + 1, data.find(b"\n", at) + 1 or end
            found[start] = data[start:stop]
    return b"".join(found[start] for start in sorted(found))
