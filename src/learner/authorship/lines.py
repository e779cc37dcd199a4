"""Lines as fingerprints: blind to layout, so that a formatter changes nobody's authorship."""

from __future__ import annotations

# hashlib would load OpenSSL, which takes as long as a whole hook.
from _blake2 import blake2b

from learner import files, textfile
from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SOURCE_LIMIT = 4 * files.MEGABYTE
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_BLANKS = b" \t\r\f\v"


class Change:
    """The lines that one edit added and removed, and the whole file before it, if that is known."""

    __slots__ = ("added", "before", "removed")

    def __init__(self, added: list[bytes], removed: list[bytes], before: str | None) -> None:
        self.added = added
        self.removed = removed
        self.before = before


def read_source(path: str) -> str | None:
    """A file's text, and of a notebook its cells'. None if it is missing, binary or too large."""
    try:
        data = files.read(path, limit=SOURCE_LIMIT)
    except LearnerError:
        return None
    return None if data is None else source_of(path, data)


def source_of(path: str, data: bytes) -> str | None:
    text = textfile.decode(data)
    if "\0" in text:
        return None
    return notebook_source(text) if path.endswith(".ipynb") else text


def notebook_source(text: str) -> str:
    import orjson

    try:
        return "\n".join("".join(cell["source"]) for cell in orjson.loads(text)["cells"])
    except (ValueError, KeyError, TypeError):
        return text


def change(before: str, after: str, *, whole_files: bool = True) -> Change | None:
    """What turned one text into the other; None if only the layout differs."""
    old, new = squeezed(before), squeezed(after)
    if old.replace(b"\n", b"") == new.replace(b"\n", b""):
        return None
    old_lines, new_lines = old.split(b"\n"), new.split(b"\n")
    return Change(
        _surplus(new_lines, old_lines),
        _surplus(old_lines, new_lines),
        before if whole_files else None,
    )


def fingerprint(line: bytes) -> str:
    return blake2b(line.rstrip(b",;"), digest_size=6).hexdigest()


def fingerprint_of_file(text: str) -> str:
    return fingerprint(squeezed(text).replace(b"\n", b""))


def numbers_of(counts: dict[str, int], text: str) -> list[int]:
    """The lines of `text`, from 1, that have the counted fingerprints.

    Where a line such as `}` occurs more often than it is counted, those nearest to the
    unambiguous lines are taken.
    """
    places: dict[str, list[int]] = {}
    for number, line in enumerate(squeezed(text).split(b"\n"), 1):
        if line and counts.get(mark := fingerprint(line), 0) > 0:
            places.setdefault(mark, []).append(number)
    sure = sorted(n for mark, found in places.items() if len(found) <= counts[mark] for n in found)
    chosen = list(sure)
    for mark, found in places.items():
        if len(found) > counts[mark]:
            chosen += sorted(found, key=lambda n: _distance(n, sure))[: counts[mark]]
    return sorted(chosen)


def blanked(old: str, *, unless_in: str, or_among: set[str]) -> str:
    """`old` with only those lines that are in another text, or have one of some fingerprints."""
    staying = set(squeezed(unless_in).split(b"\n"))
    rows = zip(old.split("\n"), squeezed(old).split(b"\n"), strict=True)
    return "\n".join(row * (bare in staying or fingerprint(bare) in or_among) for row, bare in rows)


def tally(counts: dict[str, int], marks: Iterable[str], step: int) -> None:
    for mark in marks:
        counts[mark] = counts.get(mark, 0) + step


def _distance(number: int, others: list[int]) -> tuple[float, float]:
    from _bisect import bisect_left

    index = bisect_left(others, number)
    below = number - others[index - 1] if index else float("inf")
    above = others[index] - number if index < len(others) else float("inf")
    # Such a line more often closes what stands before it than opens what follows.
    return min(below, above + 0.5), below


def squeezed(text: str) -> bytes:
    return text.removeprefix("\ufeff").encode(errors="replace").translate(_ONE_QUOTE, _BLANKS)


def _surplus(lines: list[bytes], others: list[bytes]) -> list[bytes]:
    available: dict[bytes, int] = {}
    for line in others:
        available[line] = available.get(line, 0) + 1
    surplus = []
    for line in lines:
        if available.get(line):
            available[line] -= 1
        elif line:
            surplus.append(line)
    return surplus


def counted(text: str, numbers: Iterable[int]) -> dict[str, int]:
    """How many of some lines have each fingerprint."""
    rows, counts = squeezed(text).split(b"\n"), dict[str, int]()
    tally(counts, (fingerprint(rows[n - 1]) for n in numbers if n <= len(rows)), 1)
    return counts
