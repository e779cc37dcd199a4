"""Which tracked files mention a name."""

from __future__ import annotations

from collections.abc import Collection

from learner.git import index
from learner.git.command import Git, GitError
from learner.git.repository import Repository

# Git reads every file of the kind, which in a larger tree would keep a question waiting.
_MOST_FILES = 20_000


def files_with(
    repository: Repository, words: Collection[str], endings: Collection[str]
) -> dict[str, set[str]]:
    """For each word, the files with one of the `endings` that hold it. Empty if git cannot say."""
    if not words or not endings or index.entry_count(repository.git_dir) > _MOST_FILES:
        return {}
    arguments = ["--no-literal-pathspecs", "grep", "--no-color", "--no-line-number", "--no-column"]
    arguments += ["--no-recurse-submodules", "--no-textconv", "-IFowz"]
    arguments += [*(f"-e{word}" for word in words), "--", *(f"*.{end}" for end in endings)]
    found: dict[str, set[str]] = {}
    try:
        said = Git(repository.root, *arguments).output(accept=(0, 1))
    except GitError:
        return found
    for row in said.decode(errors="replace").splitlines():
        file, _, word = row.rpartition("\0")
        found.setdefault(word, set()).add(file)
    return found
