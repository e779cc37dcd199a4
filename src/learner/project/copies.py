"""The copy that a drill happens in. Nothing in it leads back to the real tree.

Installed packages are copied too: through a link, hard or soft, the tests' caches and the
person's own debugging would reach the originals.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import time

from learner import files, paths
from learner.git import creating
from learner.git.command import has_git_command
from learner.project.copy_contents import Inventory, Tree
from learner.project.isolation import Moves

# The files among installed packages that name their own folder, or an editable install's source.
_NAMES_PATHS = re.compile(
    r"pyvenv\.cfg|\.?bin/[^/]+|.*/site-packages/(?:[^/]+\.(?:pth|egg-link)|_[^/]+\.py"
    r"|[^/]+\.dist-info/direct_url\.json)"
)
_PACKAGE_CACHES = (".cache", ".vite", ".vitest")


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
