"""Following a file's rows from one edit to the next, to tell equal lines apart by their places.

An *outline* is a file as an edit left it, with a short checksum for each row. A *trail* is the
latest outline, with the edit at which each of its rows was first seen.
"""

from __future__ import annotations

from binascii import a2b_base64, b2a_base64

from learner.syntax import alignment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from learner.syntax.tracing import Text

# Each edit stores a whole outline, so a longer file would fill the ledger.
MOST_ROWS = 10_000


def fields_for(text: Text, written: Collection[int]) -> dict[str, Any]:
    """An entry's `outline`, and the first and last line of each passage that it `wrote`."""
    if len(text.rows) > MOST_ROWS:
        return {}
    wrote: list[list[int]] = []
    for number in sorted(written):
        if not wrote or wrote[-1][1] != number - 1:
            wrote.append([number, number])
        wrote[-1][1] = number
    return {"outline": b2a_base64(text.outline, newline=False).decode(), "wrote": wrote}


class Trail:
    """`since` has each row's edit: its number if it wrote the row, and else that negated."""

    def __init__(self, outline: bytes = b"", since: Sequence[int] = ()) -> None:
        self.outline, self.since = outline, since

    def after(self, entry: dict[str, Any], edit: int) -> Trail | None:
        """None if the entry has no outline, or a damaged one."""
        try:
            outline = a2b_base64(entry["outline"])
            rows = _rows(outline)
            passages = [range(first - 1, last) for first, last in entry["wrote"]]
        except (KeyError, TypeError, ValueError):
            return None
        keys = list(rows.keys)
        if any(not 0 <= passage.start < passage.stop <= len(keys) for passage in passages):
            return None
        for passage in passages:
            keys[passage.start : passage.stop] = [None] * len(passage)
        since = self._carried(alignment.Rows(keys, rows.depths), -edit)
        for passage in passages:
            since[passage.start : passage.stop] = [edit] * len(passage)
        return Trail(outline, since)

    def since_in(self, text: Text) -> list[int]:
        """The same for each row of a text; 0 for one that the outline lacks."""
        return self._carried(_rows(text.outline), 0) if self.since else [0] * len(text.rows)

    def may_be_half_of(self, text: Text) -> bool:
        """A quick test of whether half of the shorter one could be in the other."""
        one, other = (set(memoryview(each).cast("H")) for each in (self.outline, text.outline))
        return 2 * len(one & other) > min(len(one), len(other))

    def _carried(self, rows: alignment.Rows, other: int) -> list[int]:
        since = list(self.since)
        for old, new in reversed(alignment.hunks(_rows(self.outline), rows)):
            since[old.start : old.stop] = [other] * len(new)
        return since


def _rows(outline: bytes) -> alignment.Rows:
    """A blank row's checksum is 0, and that is all that an outline tells of the layout."""
    keys = memoryview(outline).cast("H").tolist()
    return alignment.Rows(keys, bytes([0 if key else alignment.BLANK for key in keys]))
