"""The copy that a drill happens in. Nothing in it leads back to the real tree.

Installed packages are copied too: through a link, hard or soft, the tests' caches and the
person's own debugging would reach the originals.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import stat
import time
from dataclasses import dataclass, field

from learner import files, paths
from learner.errors import LearnerError
from learner.git import backend, creating
from learner.git.command import has_git_command
from learner.git.repository import Repository
from learner.project.isolation import Moves, is_environment, prepare

# The files among installed packages that name their own folder, or an editable install's source.
_NAMES_PATHS = re.compile(
    r"pyvenv\.cfg|\.?bin/[^/]+|.*/site-packages/(?:[^/]+\.(?:pth|egg-link)|_[^/]+\.py"
    r"|[^/]+\.dist-info/direct_url\.json)"
)
_PACKAGE_CACHES = (".cache", ".vite", ".vitest")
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


def remove(path: str) -> None:
    """Remove a copy or a part of one, even folders that a build made read-only."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, 0o700)
        for name in files.names_in(path):
            remove(f"{path}/{name}")
    files.remove(path)


def _copy_files(tree: Tree, source: str, target: str) -> None:
    files.make_dirs(target, private=True)
    for name in tree.folders:
        os.makedirs(f"{target}/{name}", exist_ok=True)
    for name in tree.files:
        status = os.stat(f"{source}/{name}")
        copied = shutil.copyfile(f"{source}/{name}", f"{target}/{name}")
        os.chmod(copied, status.st_mode & 0o777 | 0o600)
        # Python trusts a package's compiled files only while the times match.
        os.utime(copied, ns=(status.st_atime_ns, status.st_mtime_ns))


def _aliases(root: str) -> list[str]:
    """The root as the shell spells it, when the person came in through a link."""
    spelled = os.environ.get("PWD", "")
    while len(spelled) > 1 and spelled.startswith("/"):
        if os.path.realpath(spelled) == root:
            return [spelled]
        spelled = os.path.dirname(spelled)
    return []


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


class Copy:
    """`folder` is laid out from a `master`, so that it can be made anew without a trace."""

    def __init__(self, inventory: Inventory, folder: str, master: str) -> None:
        self.folder = folder
        self.master = master
        self._inventory = inventory
        places = {inventory.root: folder}
        for name in inventory.packages:
            places[os.path.realpath(f"{inventory.root}/{name}")] = f"{folder}/{name}"
        self.moves = Moves(places | dict.fromkeys(_aliases(inventory.root), folder))

    def make(self) -> None:
        root = self._inventory.root
        _copy_files(self._inventory.project, root, self.master)
        for name in self._inventory.project.files:
            if os.path.basename(name).startswith(".env"):
                self._repoint(f"{self.master}/{name}")
        for name, tree in self._inventory.packages.items():
            real, target = os.path.realpath(f"{root}/{name}"), f"{self.folder}/{name}"
            _copy_files(tree, real, target)
            self._copy_links(tree, real, target)
            for file in filter(_NAMES_PATHS.fullmatch, tree.files):
                self._repoint(f"{target}/{file}")
        self.renew()
        prepare(root, self.folder, self.moves)

    def renew(self) -> None:
        """Write every file again in order, so that no time and no inode sets one apart."""
        project, sources = self._inventory.project, set(self._inventory.sources)
        self._clear("")
        _copy_files(project, self.master, self.folder)
        self._copy_links(project, self._inventory.root, self.folder)
        now = int(time.time()) - 1
        for name in (*project.files, *project.folders):
            # What was built is dated before its sources, so that it is built again.
            moment = now if name in sources else now - 3600
            os.utime(f"{self.folder}/{name}", (moment, moment))
        self._start_history()

    def _clear(self, prefix: str) -> None:
        for entry in files.names_in(f"{self.folder}/{prefix}"):
            name = prefix + entry
            path = f"{self.folder}/{name}"
            if name in self._inventory.packages:
                for cache in _PACKAGE_CACHES:
                    remove(f"{path}/{cache}")
            elif any(package.startswith(f"{name}/") for package in self._inventory.packages):
                self._clear(f"{name}/")
            else:
                remove(path)

    def _copy_links(self, tree: Tree, source: str, target: str) -> None:
        for name in tree.links:
            link, real = f"{target}/{name}", os.path.realpath(f"{source}/{name}")
            text = os.readlink(f"{source}/{name}")
            if moved := self.moves.path(real):
                inside = not text.startswith(("/", "../" * (name.count("/") + 1)))
                if not (inside and os.path.normpath(text) == text):
                    text = os.path.relpath(moved, os.path.dirname(link))
                os.symlink(text, link)
            elif not paths.is_within(self._inventory.root, real):
                os.symlink(real, link)

    def _repoint(self, path: str) -> None:
        if os.path.getsize(path) > files.MEGABYTE or b"\0" in (data := files.read(path) or b""):
            return
        text = self.moves.text(os.fsdecode(data))
        if text == os.fsdecode(data):
            return
        first, _, rest = text.partition("\n")
        if first.startswith(f"#!{self.folder}") and (" " in self.folder or len(first) > 127):
            # The kernel cannot run such a line. This one reads the same to sh and to Python.
            text = f"#!/bin/sh\n'''exec' {shlex.quote(first[2:])} \"$0\" \"$@\"\n' '''\n{rest}"
        files.write(path, os.fsencode(text), durable=False)

    def _start_history(self) -> None:
        """One commit, so that `git diff` shows the person's own changes and nothing else."""
        if has_git_command() and not creating.start_history(self.folder, self._inventory.sources):
            # The drill works without it.
            remove(f"{self.folder}/.git")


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
