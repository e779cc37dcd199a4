"""Reading a long JSON Lines file a piece at a time."""

from __future__ import annotations

import orjson

from learner import files, textfile
from learner.record import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

_CHUNK_BYTES = files.MEGABYTE
# Past this many names, parsing every line is quicker than searching for each.
_MOST_SEARCHES = 24


def entries_in(
    path: str, offset: int = 0, *, naming: Collection[str] | None = None
) -> Iterator[log.Entry]:
    """The objects of a JSON Lines file; with `naming`, at least those that hold such a string."""
    needles = None
    # Writers of JSON differ in how they spell what is not ASCII.
    if naming is not None and len(naming) <= _MOST_SEARCHES and all(map(str.isascii, naming)):
        needles = [orjson.dumps(name) for name in naming]
    size = _CHUNK_BYTES
    while chunk := log.bytes_from(path, offset, size):
        end = chunk.rfind(b"\n") + 1 if len(chunk) == size else len(chunk)
        if not end and size < log.FILE_LIMIT:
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
