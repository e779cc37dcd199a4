"""A scratch copy of the project, from which broken code cannot reach the real one."""

from __future__ import annotations

import glob
import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property

from learner import files, paths
from learner.errors import LearnerError
from learner.git import creating
from learner.git.command import has_git_command
from learner.git.repository import Repository
from learner.project import fence, isolation, testrun
from learner.project.copy_contents import PACKAGE_CACHES, Inventory, Tree, is_writable_data
from learner.project.isolation import Moves, is_environment
from learner.project.testrun import TestRun
from learner.syntax import languages
from learner.syntax.facts import text_in

# The files among installed packages that name their own folder, or an editable install's source.
_NAMES_PATHS = re.compile(
    r"pyvenv\.cfg|\.?bin/[^/]+|.*/site-packages/(?:[^/]+\.(?:pth|egg-link)|_[^/]+\.py"
    r"|[^/]+\.dist-info/direct_url\.json)"
)
_LEAVES_THE_COPY = re.compile(
    r"(?<![\w./-])(?:install|link|deploy|publish\w*|--target-dir)(?![\w./-])"
)
_MOST_NAMED = 3


class Copy:
    """The project in `folder`. What its tests need goes beside it, so its parent is ours too.

    With a `master`, the folder is laid out from there, and can be made anew without a trace.
    `tell` hears of each way out that cannot be closed, before the first run that could take it.
    """

    def __init__(
        self,
        inventory: Inventory,
        folder: str,
        master: str = "",
        tell: Callable[[str], None] = lambda text: None,
    ) -> None:
        self.folder, self.master, self.inventory = folder, master, inventory
        self._tell = tell
        self._told: set[str] = set()
        root = inventory.root
        places = {real: real for real in self._shared_from_outside()}
        if paths.is_within(root, inventory.main_root) and inventory.installed:
            places[inventory.main_root] = folder
        for name, real in (inventory.followed | inventory.installed).items():
            places[real] = os.path.normpath(f"{folder}/{name}")
        self.moves = Moves(places | dict.fromkeys([root, *_aliases(root)], folder))
        self.is_fenced = fence.holds(self.moves.originals(folder))

    def make(self) -> None:
        first = self.master or self.folder
        _copy_files(self.inventory.project, self.inventory.root, first)
        self._repoint_settings(first)
        for name, tree in self.inventory.packages.items():
            target = os.path.normpath(f"{self.folder}/{name}")
            _copy_files(tree, tree.top, target)
            self._copy_links(tree, target)
            for file in filter(_NAMES_PATHS.fullmatch, tree.files):
                self._repoint(f"{target}/{file}")
        self.renew() if self.master else self._finish()
        isolation.prepare(self.inventory.root, self.folder, self.moves)

    def renew(self) -> None:
        """Write every file again in order, so that no time and no inode sets one apart."""
        self._clear("")
        _copy_files(self.inventory.project, self.master, self.folder)
        self._finish()

    def write(self, file: str, data: bytes) -> None:
        target = f"{self.folder}/{file}"
        if not paths.is_within(os.path.realpath(target), self.folder):
            raise LearnerError(f"{file} leads out of {self.inventory.root}.\nChoose another file.")
        files.write(target, data, durable=False)

    def warn_of(self, command: str) -> None:
        """Name each way in which a command could reach the real project, once."""
        for warning in self._warnings(command):
            if warning not in self._told:
                self._told.add(warning)
                self._tell(warning)

    def run(self, command: str, timeout: float) -> TestRun:
        """Run a command, whose paths may be the real project's, from the top of the copy."""
        self.warn_of(command)
        for language in languages.every():
            language.seed(self.inventory.root, command, isolation.build_folder(self.folder))
        return isolation.run(self.moves.command(command), self.folder, self.moves, timeout)

    @property
    def shares(self) -> list[str]:
        """The names in the copy behind which the originals lie."""
        linked = list(self.inventory.too_large) if self.is_fenced else []
        return [name for name, tree in self.inventory.packages.items() if tree.shared] + linked

    def _shared_from_outside(self) -> Iterator[str]:
        yield from self.inventory.too_large.values()
        for tree in self.inventory.packages.values():
            for real in (os.path.realpath(f"{tree.top}/{name}") for name in tree.links):
                ours = (tree.top, self.inventory.main_root, self.inventory.root)
                if os.path.isdir(real) and not any(paths.is_within(real, top) for top in ours):
                    yield real

    def _warnings(self, command: str) -> Iterator[str]:
        if word := _LEAVES_THE_COPY.search(command):
            yield f"`{word[0]}` in the test command may put broken code outside the copy."
        for language in languages.every():
            for pattern in language.user_settings:
                for path in glob.glob(os.path.expanduser(pattern)):
                    if language.outputs and re.search(language.outputs[1], text_in(path)):
                        yield f"{path} names a build folder, which will get the broken code."
        if self.is_fenced:
            return
        for name in self.inventory.too_large:
            yield f"{name} is left out of the copy: it leads out of the project, to over 100 MB."
        for name in self.shares:
            yield f"The copy shares the packages in {name}, and the tests could write into them."
        if named := self._naming_the_project:
            yield f"The tests could reach the real project, whose path is in {', '.join(named)}."

    @cached_property
    def _naming_the_project(self) -> list[str]:
        code = filter(languages.name_of, self.inventory.sources)
        texts = ((name, text_in(f"{self.folder}/{name}")) for name in code)
        return [name for name, text in texts if self.moves.text(text) != text][:_MOST_NAMED]

    def _finish(self) -> None:
        project, sources = self.inventory.project, set(self.inventory.sources)
        self._copy_links(project, self.folder)
        now = time.time()
        for name in (*project.files, *project.folders):
            # What was built is dated before its sources, so that it is built again.
            moment = now if name in sources else now - 3600
            os.utime(f"{self.folder}/{name}", (moment, moment))
        # One commit, so that `git diff` shows the person's own changes and nothing else.
        if has_git_command() and not creating.start_history(self.folder, self.inventory.sources):
            remove(f"{self.folder}/.git")

    def _clear(self, prefix: str) -> None:
        for entry in files.names_in(f"{self.folder}/{prefix}"):
            name = prefix + entry
            path = f"{self.folder}/{name}"
            if name in self.inventory.installed:
                for cache in PACKAGE_CACHES:
                    remove(f"{path}/{cache}")
            elif any(package.startswith(f"{name}/") for package in self.inventory.installed):
                self._clear(f"{name}/")
            else:
                remove(path)

    def _copy_links(self, tree: Tree, target: str) -> None:
        for name in tree.shared:
            os.symlink(f"{tree.top}/{name}", f"{target}/{name}")
        for name in tree.links:
            link, real = f"{target}/{name}", os.path.realpath(f"{tree.top}/{name}")
            moved = self.moves.path(real)
            if moved == real:
                is_package = tree is not self.inventory.project
                if (is_package or self.is_fenced) and not paths.is_within(self.folder, real):
                    os.symlink(real, link)
            elif moved:
                text = os.readlink(f"{tree.top}/{name}")
                inside = not text.startswith(("/", "../" * (name.count("/") + 1)))
                if not (inside and os.path.normpath(text) == text):
                    text = os.path.relpath(moved, os.path.dirname(link))
                os.symlink(text, link)
            elif os.path.isfile(real) and is_writable_data(real):
                shutil.copy(real, link)
            # A write through a link that leads to nothing would create the file.
            elif os.path.exists(real) and not os.path.isdir(real):
                os.symlink(real, link)

    def _repoint_settings(self, top: str) -> None:
        """Point `.env` files at the copy, and a build that writes to a fixed place beside it."""
        outputs = [each.outputs for each in languages.every() if each.outputs]
        build = isolation.build_folder(self.folder)
        for name in self.inventory.project.files:
            base = os.path.basename(name)
            patterns = [pattern for names, pattern in outputs if re.fullmatch(names, base)]
            if patterns or base.startswith(".env"):
                self._repoint(f"{top}/{name}", patterns[0] if patterns else "", build)

    def _repoint(self, path: str, outputs: str = "", build: str = "") -> None:
        if os.path.getsize(path) > files.MEGABYTE or b"\0" in (data := files.read(path) or b""):
            return
        text = self.moves.text(os.fsdecode(data))

        def beside(found: re.Match[str]) -> str:
            is_moved = found.string.startswith(self.folder, found.end())
            return found[0] if is_moved else f"{found[0]}{build}/"

        text = re.sub(outputs, beside, text) if outputs else text
        if text == os.fsdecode(data):
            return
        first, _, rest = text.partition("\n")
        if first.startswith(f"#!{self.folder}") and (" " in self.folder or len(first) > 127):
            # The kernel cannot run such a line. This one reads the same to sh and to Python.
            text = f"#!/bin/sh\n'''exec' {shlex.quote(first[2:])} \"$0\" \"$@\"\n' '''\n{rest}"
        files.write(path, os.fsencode(text), durable=False)


@contextmanager
def scratch(
    repository: Repository | Inventory,
    leave_out: Collection[str] = (),
    *,
    without_built: bool = False,
    tell: Callable[[str], None] = lambda text: None,
) -> Iterator[Copy]:
    """A copy in a temporary folder. `without_built` leaves out ignored folders such as `dist`."""
    project = repository
    if not isinstance(project, Inventory):
        project = Inventory(project, leave_out, without_built=without_built)
    with testrun.dying_tidily():
        home = os.path.realpath(tempfile.mkdtemp(prefix="learner-copy-"))
        try:
            copy = Copy(project, f"{home}/{os.path.basename(project.root)}", tell=tell)
            copy.make()
            yield copy
        finally:
            remove(home)


def remove(path: str) -> None:
    """Remove a copy or a part of one, even folders that a build made read-only."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, 0o700)
        for name in files.names_in(path):
            remove(f"{path}/{name}")
    files.remove(path)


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
