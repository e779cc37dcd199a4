"""How true the map is over a real history: `python -m benchmarks.replay GIT_DIR...`.

Half of the latest commits, chosen by their ids, are replayed as an agent's edits. The map of the
final tree is then compared, line by line, with an oracle that follows every commit, the person's
too, through git's own diff. History does not say which of two equal lines is the new one, so
`git blame` is shown beside it as a second opinion. It all happens in a throwaway home.

That oracle gives a committer the lines that it reverts, and those that it only wraps in a hunk
where anything else changes. A mended one, which does neither, is shown too. The target is held
against the first.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from learner.authorship import ledger, lines, material, share
from learner.config import layers
from learner.git import repository
from learner.syntax.languages import name_of

COMMITS = 400
TARGET = 98
# Git's own threshold for a block that has moved.
_MOVED_LETTERS = 20
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_ALL, _MENDED, _AGREED, _BLAME = _COMPARISONS = (
    "the map against the oracle",
    "the map against the mended oracle",
    "the first, where git blame agrees with it",
    "git blame against the oracle",
)
Owners = dict[str, list[bool]]


def git(folder: str, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True).stdout


def is_code(file: str) -> bool:
    return bool(name_of(file)) and not material.floor_exclusion(file)


def words_in(row: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s'\",;()]", row)


class Change:
    """One file in one commit. `hunks` are pairs of ranges of rows, before and after."""

    def __init__(self, folder: str, names: list[str], blobs: list[str]) -> None:
        self.old_name, self.name = names[0], names[-1]
        contents = (git(folder, "cat-file", "blob", blob) for blob in blobs)
        self.before, self.after = (lines.source_of(self.name, data) or "" for data in contents)
        self.old, self.new = self.before.split("\n"), self.after.split("\n")
        self.hunks = [(range(len(self.old)), range(len(self.new)))]
        if self.before and self.after:
            diff = git(folder, "diff", "-U0", "-w", "--histogram", *blobs).decode(errors="replace")
            self.hunks = [(_rows(a, b), _rows(c, d)) for a, b, c, d in _HUNK.findall(diff)]


def _rows(start: str, count: str) -> range:
    first = int(start) - (count != "0")
    return range(first, first + int(count or 1))


def changes_in(folder: str, parent: str, commit: str) -> list[Change]:
    printed = git(folder, "diff-tree", "-r", "-z", "-M", parent, commit).decode(errors="replace")
    fields, changes = iter(printed.split("\0")[:-1]), []
    for facts in fields:
        *_, old, new, status = facts.split()
        names = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
        changes += [Change(folder, names, [old, new])] if is_code(names[-1]) else []
    return changes


def follow(owners: Owners, changes: list[Change], *, by_agent: bool) -> None:
    """A row keeps its owner if it stays, is only laid out anew, or moves in a block."""
    removed: list[tuple[list[str], bool]] = []
    added: list[tuple[list[str], list[bool], int]] = []
    for change in changes:
        old, new = owners.pop(change.old_name, []) + [False] * len(change.old), list[bool]()
        at = 0
        for gone, come in change.hunks:
            new += old[at : gone.start]
            at = gone.stop
            words = [(word, old[row]) for row in gone for word in words_in(change.old[row])]
            if words and [w for w, _ in words] == [
                w for r in come for w in words_in(change.new[r])
            ]:
                for row in come:
                    count = len(words_in(change.new[row]))
                    own, words = [owner for _, owner in words[:count]], words[count:]
                    new.append(2 * sum(own) >= count if own else old[gone.start])
                continue
            new += [by_agent] * len(come)
            removed += [(words_in(change.old[r]), old[r]) for r in gone if change.old[r].strip()]
            added += [(words_in(change.new[r]), new, r) for r in come if change.new[r].strip()]
            removed.append((["end of the removed"], False))
            added.append((["end of the added"], new, 0))
        new += old[at : len(change.old)]
        owners[change.name] = new
    sides = [" ".join(row[0]) for row in removed], [" ".join(row[0]) for row in added]
    starts: dict[str, list[int]] = {}
    for i, row in enumerate(sides[0]):
        starts.setdefault(row, []).append(i)
    used, j = set[int](), 0
    while j < len(added):
        size, i = 0, 0
        for start in starts.get(sides[1][j], [])[:50]:
            n = 0
            while start + n not in used and sides[0][start + n] == sides[1][j + n]:
                n += 1
            size, i = max((size, i), (n, start))
        if sum(map(str.isalnum, "".join(sides[1][j : j + size]))) < _MOVED_LETTERS:
            j += 1
            continue
        for (_, owner), (_, new, row) in zip(removed[i : i + size], added[j:], strict=False):
            new[row] = owner
        used.update(range(i, i + size))
        j += size


def follow_mended(
    owners: Owners, changes: list[Change], earlier: dict[int, list[bool]], *, by_agent: bool
) -> None:
    """`earlier` has the owners of each version that a file has had."""
    olds = [owners.get(change.old_name, []) + [False] * len(change.old) for change in changes]
    follow(owners, changes, by_agent=by_agent)
    for change, old in zip(changes, olds, strict=True):
        earlier.setdefault(hash((change.old_name, change.before)), old)
        for gone, come in change.hunks:
            for row, was in _only_wrapped(change, gone, come):
                owners[change.name][row] = old[was]
        if reverted := earlier.get(hash((change.name, change.after))):
            owners[change.name] = list(reverted)


def _only_wrapped(change: Change, gone: range, come: range) -> Iterator[tuple[int, int]]:
    """The new rows of a hunk that have the very words of whole old rows, each with its old row."""
    old = [(word, row) for row in gone for word in words_in(change.old[row])]
    new = [(word, row) for row in come for word in words_in(change.new[row])]

    def is_break(words: list[tuple[str, int]], at: int) -> bool:
        return at in (0, len(words)) or words[at - 1][1] != words[at][1]

    matcher = SequenceMatcher(None, [word for word, _ in old], [word for word, _ in new])
    for i, j, size in matcher.get_matching_blocks():
        breaks = [n for n in range(size + 1) if is_break(old, i + n) and is_break(new, j + n)]
        same = range(breaks[0], breaks[-1]) if breaks else range(0)
        if sum(len(old[i + n][0]) for n in same) >= _MOVED_LETTERS:
            for n in same:
                # Rows such as `)` have no words, and go with the word before them.
                following = new[j + n + 1][1] if j + n + 1 < len(new) else come.stop
                yield from ((row, old[i + n][1]) for row in range(new[j + n][1], following))


def replay(folder: str) -> tuple[Owners, Owners, set[str]]:
    """Returns each oracle's verdict on each row, and the commits that were the agent's."""
    home, owners, agents = repository.require(folder), Owners(), set()
    mended, earlier = Owners(), dict[int, list[bool]]()
    log = git(folder, "log", "--first-parent", f"-{COMMITS}", "--reverse", "--format=%H %P")
    history = [row.split() for row in log.decode().splitlines() if len(row.split()) > 1]
    for day, (commit, parent, *_) in enumerate(history, 1):
        changes, by_agent = changes_in(folder, parent, commit), int(commit[-1], 16) % 2 == 0
        follow(owners, changes, by_agent=by_agent)
        follow_mended(mended, changes, earlier, by_agent=by_agent)
        if by_agent:
            agents.add(commit)
            evidence = ledger.Evidence(agent="claude", source="edit", at=day * 86400, base=parent)
            ledger.append(
                home, [ledger.entry_for(c.name, c.before, c.after, evidence) for c in changes]
            )
    return owners, mended, agents


def verdicts(folder: str) -> Iterator[tuple[bool, ...]]:
    """Whether the map, the two oracles and blame give each non-blank line to the agent."""
    owners, mended, agents = replay(folder)
    home = repository.require(folder)
    mapped = share.agents_lines(home, layers.load(home))
    for file in filter(is_code, git(folder, "ls-files", "-z").decode().split("\0")):
        blamed = git(folder, "blame", "--first-parent", "-w", "-ls", "--root", "--", file)
        rows = (lines.read_source(f"{folder}/{file}") or "").split("\n")
        own, truer = (each.get(file, []) + [False] * len(rows) for each in (owners, mended))
        for at, (row, blame) in enumerate(zip(rows, blamed.split(b"\n"), strict=False)):
            if row.strip():
                is_mapped = at + 1 in mapped.get(file, ())
                yield is_mapped, own[at], truer[at], blame[:40].decode() in agents


def scores(pairs: Counter[tuple[bool, bool]]) -> tuple[float, float]:
    right = pairs[True, True]
    return 100 * right / (right + pairs[True, False]), 100 * right / (right + pairs[False, True])


def show(title: str, found: Counter[tuple[bool, ...]]) -> float:
    """`found` counts lines by the verdicts of the map, the two oracles and blame."""
    pairs = {name: Counter[tuple[bool, bool]]() for name in _COMPARISONS}
    for (mapped, oracle, mended, blame), count in found.items():
        pairs[_ALL][mapped, oracle] += count
        pairs[_MENDED][mapped, mended] += count
        pairs[_AGREED][mapped, oracle] += count * (oracle == blame)
        pairs[_BLAME][blame, oracle] += count
    agents = sum(count for verdict, count in found.items() if verdict[1])
    print(f"{title}: {agents:,} of {found.total():,} lines are the agent's")
    for name, counts in pairs.items():
        precision, recall = scores(counts)
        print(f"  {name:<44}precision {precision:.1f}%, recall {recall:.1f}%", flush=True)
    return min(scores(pairs[_ALL]))


def main(sources: list[str]) -> int:
    total: Counter[tuple[bool, ...]] = Counter()
    for source in sources:
        with tempfile.TemporaryDirectory() as home:
            for name in ("HOME", "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME"):
                os.environ[name] = home
            git(home, "clone", "-q", "--shared", os.path.abspath(source), "tree")
            found = Counter(verdicts(f"{home}/tree"))
        if not any(verdict[1] for verdict in found):
            sys.exit(f"{source} has no lines to compare. Is it a whole clone, with source files?")
        show(source, found)
        total += found
    return int(show("In all", total) < TARGET)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
