"""Text and JSON as people really save them: with a BOM, with CRLF, in UTF-16."""

from __future__ import annotations

import orjson

from learner import files
from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARKS = (
    (b"\xef\xbb\xbf", "utf-8"),
    (b"\xff\xfe\0\0", "utf-32-le"),
    (b"\0\0\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte order mark that `data` starts with, if any, and the codec that it names."""
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return mark, codec
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """The text without its BOM. Line ends and stray bytes stay, so `encode` undoes it."""
    mark, codec = encoding_of(data)
    return data[len(mark) :].decode(codec, "surrogateescape" if codec == "utf-8" else "replace")


def encode(text: str, *, like: bytes = b"") -> bytes:
    """`text` with the BOM and in the encoding of the bytes `like`."""
    mark, codec = encoding_of(like)
    return mark + text.encode(codec, "surrogateescape" if codec == "utf-8" else "replace")


def as_utf8(data: bytes) -> bytes:
    """A file without its BOM and in UTF-8, stray bytes kept."""
    mark, codec = encoding_of(data)
    return data[len(mark) :] if codec == "utf-8" else decode(data).encode()


def newline_of(text: str) -> str:
    """The line end that lines added to `text` should have."""
    if "\r\n" in text:
        return "\r\n"
    return "\r" if "\r" in text and "\n" not in text else "\n"


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_plain_headings(markdown: str) -> str:
    """On a Mac, the key that types `#` often turns the space after it into a no-break one."""
    return markdown.replace("#\xa0", "# ")


def storable(text: str) -> str:
    """`text` with undecodable bytes shown as U+FFFD, since JSON cannot hold them."""
    if text.isascii():
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        return "".join("\ufffd" if "\ud800" <= letter <= "\udfff" else letter for letter in text)
    return text


def read_text(path: str, *, limit: int = 64 * files.MEGABYTE) -> str | None:
    """A file as clean text with `\\n` line ends, or None if there is none."""
    data = files.read(path, limit=limit)
    return None if data is None else with_plain_newlines(decode(data))


def read_object(path: str, *, limit: int = 16 * files.MEGABYTE) -> dict[str, Any] | None:
    """The JSON object in a file: None if there is no file, and empty if the file is."""
    data = files.read(path, limit=limit)
    if data is None:
        return None
    text = decode(data)
    if not text.strip():
        return {}
    try:
        value = orjson.loads(encode(text))
    except orjson.JSONDecodeError as error:
        raise LearnerError(
            f"{path}:{error.lineno} is not valid JSON ({error.msg}).\n"
            "Fix that line, then try again."
        ) from error
    if not isinstance(value, dict):
        raise LearnerError(f"{path} does not hold a JSON object.\nPut its settings inside {{ }}.")
    return value


def objects_in(data: bytes) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file. Blank and torn lines are passed over."""
    found = []
    for line in data.removeprefix(b"\xef\xbb\xbf").splitlines():
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            continue
        if isinstance(value, dict):
            found.append(value)
    return found
