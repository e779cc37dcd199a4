"""Walking a whole history in bounded memory: its commits, and what some of them changed."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learner import files
from learner.git.command import Git, GitError
from learner.git.repository import Repository

LOG = ("log", "--no-show-signature", "--no-color", "--encoding=UTF-8")
COMMITS_PER_COMMAND = 200
# The reader sets the pace, and a long history is no fault.
_TIMEOUT_SECONDS = 24 * 3600
_MESSAGE_LIMIT = files.MEGABYTE
_PATCH = (
    *("-p", "-U12", "-M", "--root", "--full-index", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--no-ext-diff", "--no-textconv", "--no-notes", "--ignore-submodules"),
    *("--diff-algorithm=myers", "--indent-heuristic", "--inter-hunk-context=0"),
)
_HUNK = re.compile(rb"@@ -\S+ \+(\d+)")


class Entry(NamedTuple):
    """A commit that is no merge. `at` and `address` are its author's."""

    id: str
    parent: str
    at: int
    address: str
    message: str


@dataclass
class Patch:
    """One file's change: its hunks end to end, as the rows before and the rows after.

    `added` leads from each new line's number in the file to its number in `after`.
    """

    file: str = ""
    blobs: tuple[str, ...] = ()
    before: list[bytes] = field(default_factory=list)
    after: list[bytes] = field(default_factory=list)
    added: dict[int, int] = field(default_factory=dict)

    def take(self, sign: bytes, row: bytes, number: int) -> None:
        if sign != b"+":
            self.before.append(row)
        if sign != b"-":
            self.after.append(row)
        if sign == b"+":
            self.added[number] = len(self.after)


def commit_named(repository: Repository, name: str) -> str:
    """Empty if there is none."""
    query = ("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")
    return os.fsdecode(Git(repository.root, *query).output(accept=(0, 1, 128))).strip()


def entries(repository: Repository, *revisions: str) -> Iterator[Entry]:
    """Newest first."""
    form = "--format=%H%n%P%n%at%n%ae%n%B"
    git = Git(repository.root, *LOG, "--no-merges", "--no-notes", "-z", form, *revisions, "--")
    for record in records(git, b"\0", _MESSAGE_LIMIT):
        commit, parent, at, address, message = record.decode(errors="replace").split("\n", 4)
        yield Entry(commit, parent, int(at) if at.isdigit() else 0, address, message)


def ids(repository: Repository, *revisions: str) -> set[str]:
    git = Git(repository.root, "rev-list", *revisions, "--")
    return {row.decode() for row in records(git, b"\n", 100)}


def timeline(repository: Repository) -> list[tuple[int, str]]:
    """When HEAD's line of history reached each commit, in order."""
    query = ("rev-list", "--first-parent", "--timestamp", "--ignore-missing", "HEAD", "--")
    rows = (row.split() for row in records(Git(repository.root, *query), b"\n", 100))
    return sorted(((int(at), commit.decode()) for at, commit in rows), key=lambda row: row[0])


def patches(
    repository: Repository, commits: Sequence[str], is_wanted: Callable[[str], bool], limit: int
) -> Iterator[tuple[str, Patch | None]]:
    """The changes to wanted text files of at most `limit` bytes, each with its commit.

    None stands for a commit that git cannot show, as in a partial clone. Some may come twice.
    """
    git = Git(repository.root, *LOG, "--no-walk=unsorted", *_PATCH, "--format=%x01%H", *commits)
    try:
        yield from _parsed(records(git, b"\n", limit), is_wanted, limit)
    except GitError:
        if len(commits) == 1:
            yield commits[0], None
            return
        for commit in commits:
            yield from patches(repository, [commit], is_wanted, limit)


def records(git: Git, end: bytes, limit: int) -> Iterator[bytes]:
    """What a command prints, split at a byte. A record past the limit loses some of its middle."""
    held = bytearray()
    for chunk in git.chunks(timeout=_TIMEOUT_SECONDS):
        *whole, rest = chunk.split(end)
        if whole:
            whole[0] = bytes(held) + whole[0]
            held.clear()
            yield from whole
        if len(held) <= limit:
            held += rest


def _parsed(
    rows: Iterator[bytes], is_wanted: Callable[[str], bool], limit: int
) -> Iterator[tuple[str, Patch]]:
    commit, patch = "", Patch()
    number, room = None, limit
    for row in rows:
        # With diff.suppressBlankEmpty, an unchanged empty line has no sign.
        sign = row[:1] or b" "
        if number is not None and sign in b" +-":
            room -= len(row)
            if room >= 0:
                patch.take(sign, row[1:], number)
                number += sign != b"-"
        elif sign == b"\1" or row.startswith(b"diff "):
            if number is not None and room >= 0:
                yield commit, patch
            commit = row[1:].decode() if sign == b"\1" else commit
            patch, number, room = Patch(), None, limit
        elif hunk := _HUNK.match(row):
            if number is None and not (patch.blobs and is_wanted(patch.file)):
                room = -1
            number = int(hunk[1])
        elif row.startswith(b"index ") and not row.endswith(b" 120000"):
            patch.blobs = tuple(row.split()[1].decode().split(".."))
        elif row.startswith((b"--- ", b"+++ ")) and row[4:] != b"/dev/null":
            patch.file = _name(row[4:])
    if number is not None and room >= 0:
        yield commit, patch


def _name(written: bytes) -> str:
    """Git puts a tab after a name with a space, and quotes an unusual one as C does."""
    written = written.removesuffix(b"\t")
    if written.startswith(b'"'):
        written = codecs.escape_decode(written[1:-1])[0]
    return os.fsdecode(written[2:])
