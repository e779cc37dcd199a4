"""Where else git keeps versions of a file: branches, stashes and the index. Needs the command."""

from __future__ import annotations

from learner.git import identity
from learner.git.command import Git
from learner.git.repository import find

_MOST_BRANCHES = 30


def ask_refs(root: str) -> Git:
    newest = ("--sort=-committerdate", "--format=%(objectname) %(refname)")
    return Git(root, "for-each-ref", *newest, "refs/heads", "refs/stash")


def tips(root: str, asked: Git | None = None) -> list[str]:
    """The commits that could be checked out now: HEAD first, the newest branches, the stashes."""
    listed = (asked or ask_refs(root)).line()
    refs = {name: commit for commit, _, name in (row.partition(" ") for row in listed.split("\n"))}
    branches = [commit for name, commit in refs.items() if name.startswith("refs/heads/")]
    stashed = [commit for commit, _ in _stashes(root)] if "refs/stash" in refs else []
    head = identity.head_of(repository) if (repository := find(root)) else ""
    return list(dict.fromkeys([*head.split(), *branches[:_MOST_BRANCHES], *stashed]))


def tips_before(root: str, moment: float) -> list[str]:
    """The same at an earlier time, as far as the commits' dates tell."""
    found = (Git(root, "rev-list", "-1", f"--until=@{int(moment)}", tip) for tip in tips(root))
    return [commit for git in found for commit in git.line().split()]


def ask_staged_id(root: str, file: str) -> Git:
    return Git(root, "rev-parse", "-q", "--verify", f":0:{file}")


def bases_of_head(root: str, old_tips: list[str]) -> list[str]:
    """The newest commits in HEAD's history that `old_tips` had already."""
    query = ("rev-list", "--ignore-missing", "--boundary", "HEAD", "--not", *old_tips, "--")
    listed = Git(root, *query).line().split()
    return [commit[1:] for commit in listed if commit[0] == "-"] if listed else ["HEAD"]


def set_aside(root: str) -> list[tuple[str, str]]:
    """The commits of work that HEAD lacks, each with its name: `branch topic`, `stash@{0}`."""
    query = ("--no-merged=HEAD", "--format=%(objectname) branch %(refname:lstrip=2)", "refs/heads")
    rows = Git(root, "for-each-ref", *query).line().splitlines()
    found = [(commit, name) for commit, _, name in (row.partition(" ") for row in rows)]
    return found + _stashes(root)


def files_differing_in(root: str, commit: str, text: str) -> list[str]:
    """The files in which a commit has `text` more or less often than HEAD has."""
    return Git(root, "diff-tree", "-r", "-z", "--name-only", f"-S{text}", "HEAD", commit).names()


def is_committed(root: str, file: str, content: bytes, *, timeout: float) -> bool:
    """Whether the file had exactly this content in the history of a branch or a tag."""
    import hashlib  # It loads OpenSSL, which a cut can do without.

    algorithm = Git(root, "rev-parse", "--show-object-format").line()
    blob_id = hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()
    search = ("--branches", "--tags", "--no-show-signature", f"--find-object={blob_id}")
    return bool(Git(root, "log", "-1", "--format=%H", *search, "--", file).output(timeout=timeout))


def _stashes(root: str) -> list[tuple[str, str]]:
    if not Git(root, "rev-parse", "-q", "--verify", "refs/stash").line():
        return []
    query = ("--walk-reflogs", "--format=%H %P", "--no-show-signature", f"-{_MOST_BRANCHES}")
    rows = Git(root, "log", *query, "refs/stash", "--").line().splitlines()
    # After the commit that a stash was made on come its index and its untracked files.
    return [
        (commit, f"stash@{{{number}}}")
        for number, (stash, _, *parts) in enumerate(map(str.split, rows))
        for commit in (stash, *parts)
    ]
