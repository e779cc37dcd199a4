"""What of a project goes into its copy."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from learner import files, paths
from learner.errors import LearnerError
from learner.git import backend
from learner.git.repository import Repository
from learner.project.isolation import is_environment
from learner.syntax.facts import text_in

SIZE_LIMIT = 8 * 1024 * files.MEGABYTE
ENTRY_LIMIT = 1_000_000
DEPTH_LIMIT = 100
# For an ignored file, and for all that one link out of the project leads to.
IGNORED_LIMIT = 100 * files.MEGABYTE
# Installed packages are copied up to this size, and shared beyond it.
PACKAGES_LIMIT = 8 * files.MEGABYTE
_BLOCK = 4096

# History, caches and backups hold the code as it was, and some hold paths into the real tree.
_HISTORY = (".git", ".hg", ".jj", ".svn")
_CACHES = re.compile(
    r"__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|tox|nox|gradle|next|nyc_output|history"
    r"|idea|cache|vite|turbo|claude|DS_Store)|target|coverage|htmlcov|.*(?:~|\.orig|\.bak|\.sw[op])"
)
PACKAGE_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_BUILT = ("build", "dist", "lib", "out")
_MARKS_OF_BUILDS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-info", "project.assets.json")
# The folders that lead to installed packages, and are no package themselves.
_HOLDS_PACKAGES = re.compile(r"\.?bin|@[^/]+|lib(?:/(?:python|pypy)[^/]*(?:/site-packages)?)?")
_LARGEST_SCRIPT = 64 * 1024


@dataclass
class Tree:
    """Names below `top`, each folder before what it holds. `shared` ones become links to it."""

    top: str
    folders: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)


class Inventory:
    """`sources` are the files that git knows or would add.

    `installed` has each `node_modules` and virtual environment, `followed` each link out of the
    project whose content is copied, and `too_large` each other such link: all by their names in
    the copy, with their real paths.
    """

    def __init__(
        self,
        repository: Repository,
        leave_out: Collection[str] = (),
        *,
        without_built: bool = False,
    ) -> None:
        self.root, self.main_root = repository.root, repository.main_root
        self._leave_out, self._without_built = leave_out, without_built
        self._size = self._entries = 0
        self._known = backend.consult(
            repository, lambda git: {*git.staged_files(), *git.suspects()}
        )
        self._known_folders = {
            name[:at] for name in self._known for at, letter in enumerate(name) if letter == "/"
        }
        self.installed: dict[str, str] = {}
        self.followed: dict[str, str] = {}
        self.too_large: dict[str, str] = {}
        self.project = self._walk_project()
        self.sources = [
            n for n in self.project.files if n in self._known and n not in self.followed
        ]
        self._look_above()

    @cached_property
    def packages(self) -> dict[str, Tree]:
        return {name: self._walk_packages(real) for name, real in self.installed.items()}

    def _walk_project(self) -> Tree:
        tree, pending = Tree(self.root), [""]
        while pending:
            folder = pending.pop()
            for entry in _entries(f"{self.root}/{folder}"):
                name = folder + entry.name
                if self._is_package(entry):
                    self.installed[name] = os.path.realpath(entry)
                elif self._is_left_out(entry, name):
                    continue
                elif entry.is_symlink() and not self._follows(name, os.path.realpath(entry)):
                    tree.links.append(name)
                elif self._add(tree, entry, name):
                    pending.append(f"{name}/")
        return tree

    def _follows(self, name: str, real: str) -> bool:
        """Whether what a link leads to is copied in its place, so that no write gets out."""
        inside = (self.root, *self.followed.values())
        if any(paths.is_within(real, each) for each in inside) or paths.is_within(self.root, real):
            return False
        if not is_writable_data(real):
            return False
        fits = _fits(real, IGNORED_LIMIT)
        (self.followed if fits else self.too_large)[name] = real
        return fits

    def _walk_packages(self, top: str) -> Tree:
        tree, pending = Tree(top), [("", _fits(top, PACKAGES_LIMIT))]
        while pending:
            folder, whole = pending.pop()
            for entry in _entries(f"{top}/{folder}"):
                name = folder + entry.name
                if name in PACKAGE_CACHES:
                    continue
                if entry.is_symlink():
                    tree.links.append(name)
                elif _HOLDS_PACKAGES.fullmatch(name) and self._add(tree, entry, name):
                    pending.append((f"{name}/", whole))
                elif not (whole or self._must_be_copied(entry)):
                    tree.shared.append(name)
                elif self._add(tree, entry, name):
                    pending.append((f"{name}/", True))
        return tree

    def _must_be_copied(self, entry: os.DirEntry[str]) -> bool:
        """Whether something installed may name the project's folder, or load its packages."""
        if not entry.is_dir():
            return entry.stat().st_size <= _LARGEST_SCRIPT
        if os.path.exists(f"{entry.path}/direct_url.json"):
            return True
        # Node looks for what a package needs beside the package's real folder.
        manifest = text_in(f"{entry.path}/package.json") if self._workspaces else ""
        needs = "".join(re.findall(r'"(?:d|peerD)ependencies"\s*:\s*\{[^}]*', manifest))
        return any(f'"{name}"' in needs for name in self._workspaces)

    @cached_property
    def _workspaces(self) -> list[str]:
        """The project's own packages that are linked into a `node_modules`."""
        return [
            entry.path[len(top) + 1 :]
            for top in self.installed.values()
            for outer in _entries(top)
            for entry in (_entries(outer.path) if outer.name[0] == "@" else [outer])
            if entry.is_symlink()
            and paths.is_within(real := os.path.realpath(entry), self.main_root)
            and "/node_modules/" not in real
        ]

    def _look_above(self) -> None:
        """A worktree inside its checkout finds that checkout's packages, and so must its copy."""
        if self.root == self.main_root or not paths.is_within(self.root, self.main_root):
            return
        for entry in filter(self._is_package, _entries(self.main_root)):
            if not os.path.lexists(f"{self.root}/{entry.name}"):
                self.installed[entry.name] = os.path.realpath(entry)
            elif entry.name == "node_modules":
                self.installed["../node_modules"] = os.path.realpath(entry)

    def _is_package(self, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink():
            # A link that stays inside is met again as what it leads to.
            real = os.path.realpath(entry)
            if paths.is_within(real, self.root) or paths.is_within(self.root, real):
                return False
        return os.path.isdir(entry) and (entry.name == "node_modules" or is_environment(entry.path))

    def _is_left_out(self, entry: os.DirEntry[str], name: str) -> bool:
        if entry.name in (*_HISTORY, "__pycache__") or entry.path == paths.data_dir():
            return True
        if name in self._known or name in self._known_folders:
            return name in self._leave_out
        return bool(
            name in self._leave_out
            or _CACHES.fullmatch(entry.name)
            or (self._without_built and entry.name in _BUILT)
            or entry.stat(follow_symlinks=False).st_size > IGNORED_LIMIT
            or any(os.path.exists(f"{entry.path}/{mark}") for mark in _MARKS_OF_BUILDS)
        )

    def _add(self, tree: Tree, entry: os.DirEntry[str], name: str) -> bool:
        """Note a file or a folder, and say whether it is a folder."""
        status = entry.stat()
        self._size += status.st_size
        self._entries += 1
        if self._size > SIZE_LIMIT or self._entries > ENTRY_LIMIT or name.count("/") > DEPTH_LIMIT:
            raise LearnerError(
                f"{self.root} is too large to copy for a drill: the limits are "
                f"{SIZE_LIMIT >> 30} GB, {ENTRY_LIMIT:,} files and {DEPTH_LIMIT} nested folders.\n"
                "Make a fresh clone with only what the tests need, and start the drill there."
            )
        if entry.is_dir():
            tree.folders.append(name)
        elif stat.S_ISREG(status.st_mode) and os.access(entry, os.R_OK):
            tree.files.append(name)
        return entry.is_dir()


def is_writable_data(path: str) -> bool:
    """Whether a test could spoil it. Devices and programs, such as a venv's Python, stay links."""
    if os.path.isdir(path):
        return True
    if not (os.path.isfile(path) and os.access(path, os.W_OK)):
        return False
    with open(path, "rb") as file:
        return not file.read(4).startswith((b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"))


def _fits(top: str, limit: int) -> bool:
    """Whether a file or a folder takes at most `limit` on disk. It stops counting there."""
    size, pending = os.path.getsize(top), [top] if os.path.isdir(top) else []
    while pending and size <= limit:
        for entry in _entries(pending.pop()):
            size += max(_BLOCK, entry.stat(follow_symlinks=False).st_size)
            pending += [entry.path] if entry.is_dir(follow_symlinks=False) else []
    return size <= limit


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (PermissionError, NotADirectoryError):
        # Such as a container's volume, which the tests cannot read either.
        return []
