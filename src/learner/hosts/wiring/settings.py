"""Editing an agent's JSON settings in place, as a tree that remembers its spelling.

Adding an item and then removing it gives back the text that was there before.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from learner import files, textfile
from learner.errors import LearnerError

SIZE_LIMIT = 8 * files.MEGABYTE
DEPTH_LIMIT = 100
_SPACE = " \t\r\n"
_KINDS = {"{": "an object, { }", "[": "a list, [ ]"}
_SPACES = re.compile(r"[ \t\r\n]*")
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^ \t\r\n,\]}]+')
_CLOSERS = {"{": "}", "[": "]"}


class Settings:
    """A settings file as it was read, and the edits made to it since.

    `found_empty` maps the place (`/hooks/Stop`) of each object or list that was empty until
    `add` filled it to the space between its brackets. Handed back in a later run, it tells
    `remove` which emptied containers are the user's own and so must stay.
    """

    def __init__(self, path: str, found_empty: dict[str, str] | None = None) -> None:
        self.path = path
        self.found_empty = dict(found_empty or {})
        self.original = files.read(path, limit=SIZE_LIMIT)
        self._text = textfile.decode(self.original or b"")
        if textfile.encode(self._text, like=self.original or b"") != (self.original or b""):
            raise LearnerError(f"{path} is damaged text.\nSave it as UTF-8, then try again.")
        newline = "\r\n" if "\r\n" in self._text else "\n"
        self.was_blank = not self._text.strip(_SPACE)
        text = "{}" + newline if self.was_blank else self._text
        self._check(text)
        start = len(text) - len(text.lstrip(_SPACE))
        root, end = parse(text, start)
        assert isinstance(root, Container)
        self._root, self._head, self._tail = root, text[:start], text[end:]
        first = root.items[0].before if root.items else "\n  "
        self._style = Style(newline, first.rpartition("\n")[2] if "\n" in first else "")
        self._unedited = root.text()
        self._made: set[str] = set()

    @property
    def changed(self) -> bool:
        return self._root.text() != self._unedited

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = _loads(self._root.text())
        return values

    def add(self, section: str, name: str, value: object) -> None:
        """Append to the list `section.name`, such as `permissions.allow`, making it if need be."""
        container, place = self._root, ""
        for key, opener in ((section, "{"), (name, "[")):
            item = container.find(key)
            if item is None:
                item = self._append(container, place, {} if opener == "{" else [], key)
                self._made.add(f"{place}/{key}")
            place = f"{place}/{key}"
            if isinstance(item.value, str) or item.value.opener != opener:
                raise LearnerError(
                    f"{self.path}:{self._line_of(container, item)}: "
                    f"{place[1:].replace('/', '.')} must be {_KINDS[opener]}.\n"
                    "Nothing was changed. Fix that line, then try again."
                )
            container = item.value
        self._append(container, place, value)

    def remove(self, route: tuple[str, ...], unwanted: Callable[[Any, list[Any]], bool]) -> None:
        """Drop elements from the lists at `route`, and then whatever held only those.

        A `*` in the route stands for every member or element. `unwanted` is given an element
        and, for each `*` above it, the member's name or the element's value.
        """
        self._remove(self._root, "", route, [], unwanted)

    def save(self, instead_of_nothing: str | None = None) -> None:
        """Write the edits. If no setting is left, `instead_of_nothing` is written, if given."""
        text = self._head + self._root.text() + self._tail
        if not self._root.items and instead_of_nothing is not None:
            text = instead_of_nothing
        if files.read(self.path, limit=SIZE_LIMIT) != self.original:
            raise LearnerError(f"Another program has just changed {self.path}.\nTry again.")
        files.write(self.path, textfile.encode(text, like=self.original or b""))

    def save_or_remove(self, was: str, blank_text: str) -> None:
        """Write the edits. With no setting left, be again what the file `was`: missing or blank."""
        if was == "missing" and not (self._root.items or os.path.islink(self.path)):
            files.remove(self.path)
        else:
            self.save(blank_text if was == "blank" else None)

    def _append(self, parent: Container, place: str, value: object, key: str | None = None) -> Item:
        if not parent.items and place not in self._made:
            self.found_empty[place] = parent.padding
        return parent.append(value, self._style, key)

    def _remove(
        self,
        container: Container,
        place: str,
        route: tuple[str, ...],
        above: list[Any],
        unwanted: Callable[[Any, list[Any]], bool],
    ) -> bool:
        """Returns whether the container has no reason left to exist."""
        if not route:
            removed = container.opener == "[" and container.remove(
                lambda item: unwanted(_value_of(item), above)
            )
        else:
            members = {item.key: item for item in container.items}
            shadowing = {item.key for item in container.items if members[item.key] is not item}
            spent = set()
            for item in container.items:
                in_list = item.key is None
                if isinstance(item.value, str) or route[0] not in ("*", item.key):
                    continue
                if not in_list and members[item.key] is not item:
                    continue
                step = [_value_of(item) if in_list else item.key] if route[0] == "*" else []
                below = f"{place}/{item.key or '*'}"
                emptied = self._remove(item.value, below, route[1:], above + step, unwanted)
                # Removing the later of two members would bring the earlier back to life.
                if emptied and (in_list or item.key not in shadowing):
                    spent.add(id(item))
            removed = container.remove(lambda item: id(item) in spent)
            if removed and place.endswith("/*"):
                # An element such as a hook group is nothing without its list.
                return True
        if removed and not container.items and place in self.found_empty:
            container.padding = self.found_empty[place]
            return False
        return removed and not container.items

    def _check(self, text: str) -> None:
        try:
            values = _loads(text)
            too_deep = _is_deeper(values, DEPTH_LIMIT)
        except RecursionError:
            too_deep = True
        except json.JSONDecodeError as error:
            raise LearnerError(
                f"{self.path}:{error.lineno} is not valid JSON ({error.msg}).\n"
                "Nothing was changed. Fix that line, then try again. "
                "JSON allows no comment and no trailing comma."
            ) from error
        if too_deep:
            raise LearnerError(
                f"{self.path} nests more than {DEPTH_LIMIT} levels deep.\n"
                "Nothing was changed. Flatten it, then try again."
            )
        if not isinstance(values, dict):
            raise LearnerError(
                f"{self.path}:1 does not hold a JSON object.\n"
                "Nothing was changed. Put its settings inside { }, then try again."
            )

    def _line_of(self, container: Container, item: Item) -> int:
        earlier = container.items[: [id(i) for i in container.items].index(id(item))]
        inside = "".join(i.text() for i in earlier) + item.before
        return self._text.count("\n", 0, container.offset) + inside.count("\n") + 1


def _loads(text: str) -> Any:
    def refuse(word: str) -> None:
        raise json.JSONDecodeError(f"{word} is not a JSON value", text, text.index(word))

    def whole_number(digits: str) -> float:
        # Python refuses to convert thousands of digits. The file keeps them all the same.
        return int(digits) if len(digits) < 100 else float(digits)

    return json.loads(text, parse_constant=refuse, parse_int=whole_number)


def _value_of(item: Item) -> Any:
    return _loads(item.value if isinstance(item.value, str) else item.value.text())


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


class Style(NamedTuple):
    """How the document is laid out. With no `indent`, it is all on one line."""

    newline: str
    indent: str


@dataclass(eq=False, repr=False)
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


@dataclass(eq=False, repr=False)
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
    before, at = _take(_SPACES, text, start + 1)
    if text[at] in "]}":
        container.padding = before
        return container, at + 1
    while True:
        key, value_start = _key_at(text, at) if container.opener == "{" else (None, at)
        value, end = parse(text, value_start, _margin(before, margin))
        after, end = _take(_SPACES, text, end)
        container.items.append(Item(before, key, text[at:value_start], value, after))
        if text[end] != ",":
            return container, end + 1
        before, at = _take(_SPACES, text, end + 1)


def _key_at(text: str, start: int) -> tuple[str, int]:
    written, end = _take(_SCALAR, text, start)
    _, colon = _take(_SPACES, text, end)
    return json.loads(written), _take(_SPACES, text, colon + 1)[1]


def _take(pattern: re.Pattern[str], text: str, start: int) -> tuple[str, int]:
    match = pattern.match(text, start)
    assert match is not None
    return match[0], match.end()


def _margin(before: str, outer: str) -> str:
    return before.rpartition("\n")[2] if "\n" in before else outer
