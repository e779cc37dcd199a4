"""Carrying a ledger of release 1.0 over. That kept a count of each line's fingerprint.

Lines are credited anew as soon as they are in the tree, and from then on are followed like any
others. Those of a branch that is not checked out wait for it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection

from learner import clock
from learner.authorship import ledger, lines
from learner.authorship.ledger_index import LedgerIndex
from learner.git import identity, renames
from learner.git.repository import Repository

# Fewer, such as an import and a brace, could be in any file.
_FEWEST_LINES = 4
# A line that this many of the missing files had tells none of them apart.
_COMMONPLACE = 20
_TELLING_BYTES = 12


def convert(
    repository: Repository,
    index: LedgerIndex,
    present: Collection[str],
    changed: Collection[str],
    read: Callable[[str], str],
) -> dict[str, str]:
    """Look in the `changed` files. Returns the present names of the missing files that it found."""
    waiting, carried = index.unconverted(), index.converted()
    missing = {old: counts for old, counts in waiting.items() if old not in present}
    uses = Counter(mark for counts in missing.values() for mark in counts)
    sought = {old: [mark for mark in c if uses[mark] < _COMMONPLACE] for old, c in missing.items()}
    candidates = ((file, list(_fingerprints(read(file)).values())) for file in changed if sought)
    moves = renames.follow(sought, candidates, fewest=_FEWEST_LINES)
    evidence = ledger.Evidence(
        agent="claude", source=ledger.CONVERTED, at=clock.now(), base=identity.head_of(repository)
    )
    entries = []
    for old, counts in waiting.items():
        if (file := moves.get(old, old)) in changed:
            text = read(file)
            numbers, rows = lines.numbers_of(counts, text), text.split("\n")
            # What is left over from an earlier time is mostly braces, which could be anybody's.
            if old not in carried or any(
                len(rows[n - 1].strip()) >= _TELLING_BYTES for n in numbers
            ):
                marks, own = _fingerprints(text), set(numbers)
                rest = "\n".join(row for n, row in enumerate(rows, 1) if n not in own)
                entry = ledger.entry_for(file, rest, text, evidence, own, whole=False)
                extra = {"removed": [], "was": old, "converted": [marks[n] for n in numbers]}
                entries += [entry | extra] if numbers else []
    ledger.append(repository, entries)
    index.catch_up()
    return moves


def _fingerprints(text: str) -> dict[int, str]:
    return {
        n: lines.fingerprint(row)
        for n, row in enumerate(lines.squeezed(text).split(b"\n"), 1)
        if row
    }
