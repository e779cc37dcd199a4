"""What of a project goes into its copy."""

from __future__ import annotations

import os
import re
import stat
from dataclasses import dataclass, field

from learner import files, paths
from learner.errors import LearnerError
from learner.git import backend
from learner.git.repository import Repository

SIZE_LIMIT = 8 * 1024 * files.MEGABYTE
ENTRY_LIMIT = 1_000_000
DEPTH_LIMIT = 100
IGNORED_FILE_LIMIT = 100 * files.MEGABYTE

# History, caches and backups hold the code as it was, and some hold paths into the real tree.
_HISTORY = (".git", ".hg", ".jj", ".svn")
_CACHES = re.compile(
    r"__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|tox|nox|gradle|next|nyc_output|history"
    r"|idea|cache|vite|turbo|claude|DS_Store)|target|coverage|htmlcov|.*(?:~|\.orig|\.bak|\.sw[op])"
)
_MARKS_OF_BUILDS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-info", "project.assets.json")


@dataclass
class Tree:
    """Relative names, each folder before what it holds."""

    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class Inventory:
    """`sources` are the files that git knows or would add. `packages` are the installed ones:
    each `node_modules` and virtual environment, by its relative name.
    """

    def __init__(self, repository: Repository) -> None:
        self.root = repository.root
        self._size = self._entries = 0
        self._known = backend.consult(
            repository, lambda git: {*git.staged_files(), *git.suspects()}
        )
        self._known_folders = {
            name[:at] for name in self._known for at, letter in enumerate(name) if letter == "/"
        }
        self.packages: dict[str, Tree] = {}
        self.project = self._walk(self.root, in_package=False)
        self.sources = [name for name in self.project.files if name in self._known]

    def _walk(self, top: str, *, in_package: bool) -> Tree:
        tree = Tree()
        pending = [""]
        while pending:
            folder = pending.pop()
            for entry in _entries(f"{top}/{folder}"):
                name = folder + entry.name
                status = entry.stat(follow_symlinks=False)
                if not in_package and self._is_package(entry):
                    self.packages[name] = self._walk(os.path.realpath(entry), in_package=True)
                elif not in_package and self._is_left_out(entry, name, status.st_size):
                    continue
                elif entry.is_symlink():
                    tree.links.append(name)
                elif entry.is_dir():
                    tree.folders.append(name)
                    pending.append(f"{name}/")
                elif stat.S_ISREG(status.st_mode) and os.access(entry, os.R_OK):
                    tree.files.append(name)
                self._count(name, status.st_size)
        return tree

    def _is_package(self, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink():
            # A link that stays inside is met again as what it leads to.
            real = os.path.realpath(entry)
            if paths.is_within(real, self.root) or paths.is_within(self.root, real):
                return False
        return os.path.isdir(entry) and (entry.name == "node_modules" or is_environment(entry.path))

    def _is_left_out(self, entry: os.DirEntry[str], name: str, size: int) -> bool:
        if entry.name in (*_HISTORY, "__pycache__") or entry.path == paths.data_dir():
            return True
        if name in self._known or name in self._known_folders:
            return False
        return bool(
            _CACHES.fullmatch(entry.name)
            or size > IGNORED_FILE_LIMIT
            or any(os.path.exists(f"{entry.path}/{mark}") for mark in _MARKS_OF_BUILDS)
        )

    def _count(self, name: str, size: int) -> None:
        self._size += size
        self._entries += 1
        if self._size > SIZE_LIMIT or self._entries > ENTRY_LIMIT or name.count("/") > DEPTH_LIMIT:
            raise LearnerError(
                f"{self.root} is too large to copy for a drill: the limits are "
                f"{SIZE_LIMIT >> 30} GB, {ENTRY_LIMIT:,} files and {DEPTH_LIMIT} nested folders.\n"
                "Make a fresh clone with only what the tests need, and start the drill there."
            )


def is_environment(folder: str) -> bool:
    return os.path.isfile(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")


def files_in(folder: str, *, with_packages: bool = False) -> list[str]:
    """The files and links now in a copy, without what running its tests or git leaves behind."""
    found = []
    for parent, folders, names in os.walk(folder):
        skipped = {"__pycache__", ".pytest_cache", ".git"}
        if not with_packages:
            skipped |= {"node_modules", *(f for f in folders if is_environment(f"{parent}/{f}"))}
        folders[:] = [name for name in folders if name not in skipped]
        found += [f"{parent}/{name}"[len(folder) + 1 :] for name in names]
    return sorted(found)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except PermissionError:
        # Such as a container's volume, which the tests cannot read either.
        return []
