"""The code that a question is about: recognising it later, wherever in its file it has moved."""

from __future__ import annotations

# hashlib would load OpenSSL.
from _blake2 import blake2b
from typing import TYPE_CHECKING, NamedTuple

from learner import textfile
from learner.syntax.languages import language_of

if TYPE_CHECKING:
    from learner.syntax.functions import Function

UNCHANGED = "unchanged"
CHANGED = "changed"
GONE = "gone"

# Outside a function, a question is taken to be about its line and the rest of that paragraph.
_PASSAGE_LINES = 12
_PASSAGE_LIMIT = 2000
_WHITESPACE = b" \t\r\n\v\f"


class Anchor(NamedTuple):
    """`line` is 0 for a whole file. `size` counts the fingerprinted bytes."""

    file: str
    line: int = 0
    function: str = ""
    fingerprint: str = ""
    size: int = 0


class Location(NamedTuple):
    """Where an anchor's code is now. Lines count from 1, and are 0 when it is gone."""

    state: str
    first_line: int = 0
    last_line: int = 0


def fingerprint(code: bytes) -> str:
    """The same for code that differs only in whitespace."""
    return blake2b(code.translate(None, _WHITESPACE), digest_size=8).hexdigest()


def lines_of(source: bytes) -> list[bytes]:
    """A file's lines in UTF-8, numbered as the parser numbers them."""
    text = textfile.encode(textfile.decode(source))
    return text.removesuffix(b"\n").split(b"\n" if b"\n" in text else b"\r")


def code_of(function: Function, lines: list[bytes]) -> bytes:
    """The whole lines of a function, which are what its fingerprint is taken from."""
    return b"\n".join(lines[function.first_line - 1 : function.last_line])


def make(file: str, source: bytes, line: int = 0, last_line: int = 0) -> Anchor:
    """Anchor to the innermost function around a line, else to the passage that starts there.

    With `last_line` it is always a passage, and ends there.
    """
    lines = lines_of(source)
    around = [f for f in _functions(file, source, line) if f.first_line <= line <= f.last_line]
    if around and not last_line:
        name, code = around[-1].name, code_of(around[-1], lines)
    elif line:
        name, code = "", b"".join(lines[line - 1 : last_line or _passage_end(lines, line)])
    else:
        name, code = "", b"".join(lines)
    code = code.translate(None, _WHITESPACE)
    if line and not name:
        code = code[:_PASSAGE_LIMIT]
    return Anchor(file, line, textfile.storable(name), fingerprint(code), len(code))


def locate(anchor: Anchor, source: bytes | None) -> Location:
    """Find an anchor's code in its file's present bytes."""
    if source is None:
        return Location(GONE)
    lines = lines_of(source)
    if anchor.function:
        return _locate_function(anchor, source, lines)
    if not anchor.line:
        same = anchor.fingerprint in ("", fingerprint(b"".join(lines)))
        return Location(UNCHANGED if same else CHANGED, 1, len(lines))
    if anchor.size and (found := _locate_passage(anchor, lines)):
        return found
    if anchor.line > len(lines):
        return Location(GONE)
    # Nothing was fingerprinted for a question of the shell edition, so no change can be claimed.
    return Location(
        CHANGED if anchor.size else UNCHANGED, anchor.line, _passage_end(lines, anchor.line)
    )


def _functions(file: str, source: bytes, line: int) -> list[Function]:
    if not line or language_of(file, source) is None:
        return []
    from learner.syntax.functions import functions_in

    return functions_in(file, source)


def _passage_end(lines: list[bytes], line: int) -> int:
    end = line
    while end < min(len(lines), line + _PASSAGE_LINES - 1) and lines[end].strip():
        end += 1
    return end


def _locate_function(anchor: Anchor, source: bytes, lines: list[bytes]) -> Location:
    # Overloads share a name, and a function moved to another class has a new one.
    leaf = anchor.function.rpartition(".")[2]
    candidates = sorted(
        (f for f in _functions(anchor.file, source, 1) if f.name.rpartition(".")[2] == leaf),
        key=lambda f: (f.name != anchor.function, abs(f.first_line - anchor.line)),
    )
    for function in candidates:
        if fingerprint(code_of(function, lines)) == anchor.fingerprint:
            return Location(UNCHANGED, function.first_line, function.last_line)
    if candidates and candidates[0].name == anchor.function:
        return Location(CHANGED, candidates[0].first_line, candidates[0].last_line)
    return Location(GONE)


def _locate_passage(anchor: Anchor, lines: list[bytes]) -> Location | None:
    packed = [line.translate(None, _WHITESPACE) for line in lines]
    code, size = b"".join(packed), min(anchor.size, _PASSAGE_LIMIT)
    starts, offset = [], 0
    for number, line in enumerate(packed, 1):
        if line and fingerprint(code[offset : offset + size]) == anchor.fingerprint:
            starts.append(number)
        offset += len(line)
    if not starts:
        return None
    first = last = min(starts, key=lambda number: abs(number - anchor.line))
    while (size := size - len(packed[last - 1])) > 0 and last < len(packed):
        last += 1
    return Location(UNCHANGED, first, last)
