"""Finding the repository around a path, from its files alone."""

from __future__ import annotations

import os

from learner import files, paths
from learner.errors import LearnerError

_POINTER_LIMIT = 64 * 1024


class Repository:
    """A working tree. All three paths are absolute, with links resolved."""

    __slots__ = ("common_dir", "git_dir", "root")

    def __init__(self, root: str, git_dir: str, common_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = common_dir

    @property
    def name(self) -> str:
        return os.path.basename(self.root)

    @property
    def main_root(self) -> str:
        """The checkout that a linked worktree belongs to; otherwise the root itself."""
        if self.common_dir == self.git_dir:
            return self.root
        return self.common_dir.removesuffix("/.git")

    def relative(self, path: str) -> str | None:
        """Where `path` really is below the root, or None if it, or a link in it, leads out."""
        real = os.path.realpath(path)
        if real == self.root or not paths.is_within(real, self.root):
            return None
        relative = real[len(self.root.rstrip("/")) + 1 :]
        if not os.path.lexists(f"{self.root}/.GIT"):
            return relative
        from learner.git.spelling import as_git_spells

        return as_git_spells(self.root, relative)

    def absolute(self, relative: str) -> str:
        return os.path.join(self.root, relative)


def find(path: str) -> Repository | None:
    """The innermost repository that holds a file or folder, which need not exist."""
    folder = os.path.realpath(path)
    while True:
        if git_dir := _git_dir_at(folder):
            common_dir = _pointed_at(f"{git_dir}/commondir", b"") or git_dir
            return Repository(folder, git_dir, common_dir)
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def require(path: str = ".") -> Repository:
    repository = find(path)
    if repository is None:
        raise LearnerError(
            f"{os.path.abspath(path)} is not inside a git repository.\n"
            "Go to one, or run `git init`, then try again."
        )
    return repository


def _git_dir_at(folder: str) -> str | None:
    entry = os.path.join(folder, ".git")
    if os.path.lexists(f"{entry}/HEAD"):
        return os.path.realpath(entry) if os.path.islink(entry) else entry
    # A linked worktree or a submodule has a file there that says where the real folder is.
    git_dir = _pointed_at(entry, b"gitdir:")
    return git_dir if git_dir and os.path.lexists(f"{git_dir}/HEAD") else None


def _pointed_at(pointer: str, prefix: bytes) -> str | None:
    if not os.path.isfile(pointer):
        return None
    content = files.read(pointer, limit=_POINTER_LIMIT) or b""
    if not content.startswith(prefix) or b"\0" in content:
        return None
    target = os.fsdecode(content[len(prefix) :].strip())
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))
