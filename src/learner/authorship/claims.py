"""Which lines of a text the edits of one file account for.

The file's trail decides first, since it knows each row's place. Runs then account for what the
trail has lost: code that was laid out anew, moved, or brought back by an undo or a checkout.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache

from learner.authorship.ledger_index import LedgerIndex, Written
from learner.syntax import tracing
from learner.syntax.tracing import Run, Text


class Claims:
    """`owners` has the run that wrote each line, and `found` where the runs that were sought stand.

    Where the text is `another` file's, all runs are sought, for their surroundings.
    """

    def __init__(self, index: LedgerIndex, file: str, text: Text, *, another: bool = False) -> None:
        self._text, self._written = text, index.written_in(file)
        self._unmoved = cache(lambda label: index.without_moved(file, self._written[label - 1]))
        # Labels count the runs from 1. These are of the edits that the trail has followed.
        self._labels: dict[int, list[int]] = defaultdict(list)
        for label, each in enumerate(self._written, 1):
            self._labels[each.edit].append(label)
        self._unspent = cache(self._marks_of)
        trail = index.trail_of(file)
        is_akin = not another or trail.may_be_half_of(text)
        self._since = trail.since_in(text) if is_akin else []
        if another and 2 * sum(map(bool, self._since)) <= min(len(text.rows), len(trail.since)):
            self._since = [0] * len(text.rows)
        self._followed = self._by_trail()
        sought = range(1, len(self._written) + 1) if another else self._worth_seeking()
        traces = tracing.trace(text, [self._written[label - 1].run for label in sought])
        found = {label: at for label, at in zip(sought, traces, strict=True) if at}
        self.found = [(self._written[label - 1], at) for label, at in found.items()]
        self.owners: dict[int, Written] = {
            number: self._written[label - 1]
            for number, label in self._with_bare_lines(self._by_runs(found)).items()
        }

    def _marks_of(self, edit: int) -> Counter[int]:
        return Counter([m for label in self._labels[edit] for m in self._unmoved(label).written()])

    def _by_trail(self) -> dict[int, int]:
        """An outline's checksums are short, so a row must also have the marks that were written."""
        rows: dict[int, list[int]] = defaultdict(list)
        for mark, number in zip(self._text.marks, self._text.numbers, strict=True):
            if self._since[number - 1] > 0:
                rows[number].append(mark)
        owners = {}
        for number, marks in rows.items():
            unspent = self._unspent(edit := self._since[number - 1])
            own = [mark for mark in marks if unspent[mark] > 0]
            if own == marks or 2 * tracing.weight_of(own) >= tracing.weight_of(marks):
                owners[number] = self._labels[edit][0]
                for mark in own:
                    unspent[mark] -= 1
        return owners

    def _worth_seeking(self) -> list[int]:
        """Most old runs have been written over. One matters if a piece that it wrote is left, or
        if it leads into a piece that no run wrote, and so may have been laid out anew.
        """
        marks, numbers = self._text.marks, self._text.numbers
        wrote = [each.run.written() for each in self._written]
        ever = set[int]().union(*wrote)
        left = [at for at, number in enumerate(numbers) if number not in self._followed]
        strange = [at for at in left if marks[at] not in ever]
        near = {mark for at in strange for mark in marks[max(at - 1, 0) : at + 2]}
        heads = {tracing.head_of(marks[at]) for at in strange}
        near.update([m for each in self._written for m in each.run.marks if m & 0xFFFF in heads])
        unfollowed = {marks[at] for at in left}
        return [
            label
            for label, (each, own) in enumerate(zip(self._written, wrote, strict=True), 1)
            if not near.isdisjoint(each.run.marks)
            or not (unfollowed if each.edit else self._text.places.keys()).isdisjoint(own)
        ]

    def _by_runs(self, found: dict[int, tracing.Found]) -> dict[int, int]:
        """The last to claim a line has it, and what is known outranks what is likely."""

        def rank(label: int) -> tuple[bool, int]:
            return not self._written[label - 1].evidence.likely, label

        runs = ((n, self._as_lost(n, found[n]), found[n]) for n in sorted(found, key=rank))
        owners = tracing.owners_of(self._text, runs)
        for number, label in self._followed.items():
            owners[number] = max(label, owners.get(number, label), key=rank)
        return owners

    def _as_lost(self, label: int, found: tracing.Found) -> Run:
        """A run, less what still stands elsewhere, and what would fall on rows that were there."""
        run, edit = self._unmoved(label), self._written[label - 1].edit
        if not edit:
            return run
        kinds, unspent = bytearray(run.kinds), self._unspent(edit)
        for at, start in found.items():
            number = self._text.number_at(start)
            if unspent[run.marks[at]] <= 0 or number in self._followed or self._had(edit, number):
                kinds[at] = 0
        return Run(bytes(kinds), run.marks)

    def _had(self, edit: int, number: int) -> bool:
        return 0 < abs(self._since[number - 1]) <= edit

    def _with_bare_lines(self, owners: dict[int, int]) -> dict[int, int]:
        """A line such as `);` has no marks, so the trail needs its neighbours to vouch for it."""
        filled, has_piece = self._text.with_bare_lines(owners), set(self._text.numbers)
        for number, edit in enumerate(self._since if owners else (), 1):
            if number in has_piece or not edit:
                continue
            beside = [
                n in owners
                for n in (number - 1, number + 1)
                if n in has_piece and self._since[n - 1] == edit
            ]
            if edit > 0 and beside and all(beside):
                filled[number] = self._labels[edit][0]
            elif number in filled and (edit < 0 or beside):
                claimant = self._written[filled[number] - 1].edit
                if self._had(claimant, number):
                    del filled[number]
        return filled
