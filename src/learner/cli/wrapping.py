"""Breaking text between words, where a terminal would break it at its edge."""

from __future__ import annotations

import re
import textwrap
import unicodedata

_NARROWEST = 20
_COMMAND = re.compile(r"`[^`]+`")
# textwrap counts characters and breaks at every space. These stand in, while it works, for a
# space that must hold and for a wide character's second column.
_HELD_SPACE, _SECOND_COLUMN = "\0", "\1"
_RESTORED = {ord(_HELD_SPACE): " ", ord(_SECOND_COLUMN): None}


def wrap(line: str, width: int) -> list[str]:
    """The rows of a line with no control codes, each with its indent.

    A path, or a command between backticks, stays whole so that it can be copied.
    """
    width = max(width, _NARROWEST)
    line = line.expandtabs(4)
    indent = " " * min(len(line) - len(line.lstrip(" ")), width // 2)

    def held(command: re.Match[str]) -> str:
        fits = len(indent + command[0]) < width
        return command[0].replace(" ", _HELD_SPACE) if fits else command[0]

    measured = "".join(
        letter + _SECOND_COLUMN * (unicodedata.east_asian_width(letter) in ("W", "F"))
        for letter in _COMMAND.sub(held, line)
    )
    rows = textwrap.wrap(
        measured, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [row.translate(_RESTORED) for row in rows] or [""]
