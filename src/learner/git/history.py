"""What earlier commits hold, as only the git command can tell."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from learner import textfile
from learner.git.command import Git, GitError
from learner.git.repository import Repository
from learner.git.worktree import Worktree

_RECENT = ("-1000", "--no-show-signature", "-z")
_CHANGE = rb"\x01(\w+)\0\n:\d+ \d+ (\w+) (\w+) "
_TIMEOUT_SECONDS = 2
_UNKNOWN_NAME = 128


def head(repository: Repository) -> str:
    return Git(repository.root, "rev-parse", "-q", "--verify", "HEAD").line()


def branch(repository: Repository) -> str | None:
    """The branch that is checked out; None when HEAD is detached."""
    name = (textfile.read_text(f"{repository.git_dir}/HEAD") or "").strip()
    # With reftable, the file is a stand-in.
    if name.endswith("/.invalid"):
        name = "ref: " + Git(repository.root, "symbolic-ref", "-q", "HEAD").line()
    return name.partition("ref: refs/heads/")[2] or None


def cut_off(repository: Repository) -> set[str]:
    """The commits at which a shallow clone ends. Each seems to add every file."""
    return set((textfile.read_text(f"{repository.common_dir}/shallow") or "").split())


def files_at(repository: Repository, commit: str) -> dict[str, tuple[str, int]]:
    """Each file's blob and size; none if this clone does not have the commit."""
    try:
        entries = Git(repository.root, "ls-tree", "-r", "-l", "-z", commit).names()
    except GitError:
        return {}
    return {
        name: (fields[2], int(fields[3]))
        for facts, name in (entry.split("\t", 1) for entry in entries)
        if (fields := facts.split())[0].startswith("100") and fields[3].isdigit()
    }


def blob(repository: Repository, blob_id: str, limit: int) -> bytes | None:
    """None for one that is too large, or that a partial clone lacks: nothing is ever fetched."""
    data = bytearray()
    try:
        for chunk in Git(repository.root, "cat-file", "blob", blob_id).chunks():
            data += chunk
            if len(data) > limit:
                return None
    except GitError:
        return None
    return bytes(data)


def commit_at(repository: Repository, moment: float) -> str:
    """The latest commit that HEAD's line had at a time; empty if there was none."""
    return _printed(
        repository, "rev-list", "-1", "--first-parent", f"--before=@{int(moment)} +0000", "HEAD"
    ).strip()


def ever_had(repository: Repository, file: str) -> bool:
    return bool(_printed(repository, "rev-list", "-1", "--full-history", "HEAD", "--", file))


def added_on_other_branches(repository: Repository) -> set[str]:
    """The files that the latest unmerged branches have added since they parted from HEAD."""
    latest = ("--no-merged=HEAD", "--sort=-committerdate", "--count=20", "--format=%(objectname)")
    query = ("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "--merge-base", "HEAD")
    tips = _printed(repository, "for-each-ref", *latest, "refs/heads").split()
    return {name for tip in tips for name in _printed(repository, *query, tip).split("\0")}


def _printed(repository: Repository, *query: str) -> str:
    """Nothing where there is no commit to ask about, or no git."""
    try:
        return os.fsdecode(Git(repository.root, *query).output())
    except GitError:
        return ""


def versions_of(repository: Repository, file: str) -> list[tuple[str, str, str]]:
    """Newest first, each recent commit that changed a file, with its blob before and after."""
    options = ("--follow", "--raw", "--root", "--no-abbrev", "--format=%x01%H")
    log = Git(repository.root, "log", *options, *_RECENT, "--", file).output()
    return [(c.decode(), b.decode(), a.decode()) for c, b, a in re.findall(_CHANGE, log)]


def recent_changes(folder: str) -> list[tuple[str, list[str]]]:
    """Each recent commit's author, and the files below a folder that it changed, as named today."""
    # Exact renames need no file contents, which a partial clone would lack.
    options = ("--name-status", "-M100%", "--relative", "--no-merges", "--format=tformat:@%ae")
    try:
        fields = iter(Git(folder, "log", *options, *_RECENT).names())
    except GitError:
        return []
    commits: list[tuple[str, list[str]]] = []
    today: dict[str, str] = {}
    for status in map(str.strip, fields):
        if status.startswith("@"):
            commits.append((status[1:], []))
            continue
        path = next(fields, "")
        if status.startswith("R"):
            new = next(fields, "")
            today[path] = today.get(new, new)
        else:
            commits[-1][1].append(today.get(path, path))
    return commits


class Revision:
    """The commit that a question is asked at, from which an editor can follow its line.

    Git starts at once, to work while the anchor is parsed. Loading libgit2 takes longer.
    """

    def __init__(self, repository: Repository, files: Sequence[str]) -> None:
        self._files = files
        self._worktree = Worktree(repository)
        try:
            names = (f"HEAD:{file}" for file in files)
            self._git: Git | None = Git(repository.root, "rev-parse", "HEAD", *names)
        except GitError:
            self._git = None

    def fields(self) -> dict[str, object]:
        """An asked event's `commit` and `dirty`; neither if there is no commit or no git."""
        if self._git is None:
            return {}
        try:
            printed = self._git.output(timeout=_TIMEOUT_SECONDS, accept=(0, _UNKNOWN_NAME))
        except GitError:
            return {}
        # At a name that it does not know, git prints that name and stops.
        head, *blobs = printed.decode(errors="replace").split("\n")
        if len(head) not in (40, 64):
            return {}
        clean = all(
            blob in self._worktree.blob_ids(file, like=head)
            for file, blob in zip(self._files, blobs, strict=False)
        )
        return {"commit": head, "dirty": not clean}
