"""JSON that remembers its spelling, so that an edit changes no other byte.

Adding an item and then removing it gives back the text that was there before.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

_SPACE = re.compile(r"[ \t\r\n]*")
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^ \t\r\n,\]}]+')
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(frozen=True)
class Style:
    """How the document is laid out. With no `indent`, it is all on one line."""

    newline: str
    indent: str


@dataclass
class Item:
    """A member of an object or an element of an array, with the space on both sides."""

    before: str
    key: str | None
    label: str
    value: Container | str
    after: str

    def text(self) -> str:
        value = self.value if isinstance(self.value, str) else self.value.text()
        return f"{self.before}{self.label}{value}{self.after}"


@dataclass
class Container:
    """An object or an array. `padding` is what stands between its brackets while it is empty."""

    opener: str
    offset: int
    margin: str
    items: list[Item]
    padding: str = ""

    def text(self) -> str:
        inside = ",".join(item.text() for item in self.items) if self.items else self.padding
        return f"{self.opener}{inside}{_CLOSERS[self.opener]}"

    def find(self, key: str) -> Item | None:
        """Of two members with one name the last counts, as it does for Claude Code."""
        return next((item for item in reversed(self.items) if item.key == key), None)

    def append(self, value: object, style: Style, key: str | None = None) -> Item:
        if self.items:
            last = self.items[-1]
            before, after, last.after = last.before, last.after, ""
        elif style.indent:
            after = style.newline + self.margin
            before = after + style.indent
        else:
            before = after = ""
        on_own_line = "\n" in before
        margin = _margin(before, self.margin)
        text = json.dumps(value, ensure_ascii=False, indent=style.indent if on_own_line else None)
        parsed, _ = parse(text.replace("\n", style.newline + margin), 0, margin)
        label = "" if key is None else f"{json.dumps(key)}: "
        self.items.append(Item(before, key, label, parsed, after))
        return self.items[-1]

    def remove(self, unwanted: Callable[[Item], bool]) -> bool:
        """Drop the items that `unwanted` picks, and return whether there were any."""
        kept = [item for item in self.items if not unwanted(item)]
        if len(kept) == len(self.items):
            return False
        if kept:
            kept[0].before = self.items[0].before
            kept[-1].after = self.items[-1].after
        self.items = kept
        return True


def parse(text: str, start: int, margin: str = "") -> tuple[Container | str, int]:
    """The value at `start` of text known to be valid JSON, and where it ends."""
    if text[start] not in _CLOSERS:
        return _take(_SCALAR, text, start)
    container = Container(text[start], start, margin, [])
    before, at = _take(_SPACE, text, start + 1)
    if text[at] in "]}":
        container.padding = before
        return container, at + 1
    while True:
        key, value_start = _key_at(text, at) if container.opener == "{" else (None, at)
        value, end = parse(text, value_start, _margin(before, margin))
        after, end = _take(_SPACE, text, end)
        container.items.append(Item(before, key, text[at:value_start], value, after))
        if text[end] != ",":
            return container, end + 1
        before, at = _take(_SPACE, text, end + 1)


def _key_at(text: str, start: int) -> tuple[str, int]:
    written, end = _take(_SCALAR, text, start)
    _, colon = _take(_SPACE, text, end)
    return json.loads(written), _take(_SPACE, text, colon + 1)[1]


def _take(pattern: re.Pattern[str], text: str, start: int) -> tuple[str, int]:
    match = pattern.match(text, start)
    assert match is not None
    return match[0], match.end()


def _margin(before: str, outer: str) -> str:
    return before.rpartition("\n")[2] if "\n" in before else outer
