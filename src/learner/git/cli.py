"""The backend for large repositories, and for those that libgit2 cannot read."""

from __future__ import annotations

import os

from learner import files, paths
from learner.git import index, settings
from learner.git.command import Git, GitError, in_batches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from learner.git.repository import Repository

# How `ls-files -v` tags the untracked, the assumed unchanged and the skipped.
_SUSPECT_TAGS = (b"\0? ", b"\0h ", b"\0S ", b"\0s ")
_MISSING_OBJECT = 128


def files_in(folder: str) -> list[str]:
    """The files below a folder that git tracks or would, named from that folder."""
    return sorted(set(Git(folder, "ls-files", "-zco", "--exclude-standard").names()))


def attributes_set(folder: str, paths: list[str], *names: str) -> dict[str, str]:
    """For each path that has one of these attributes, the last that it has."""
    told = os.fsdecode(in_batches(folder, ("check-attr", "-z", *names, "--"), paths)).split("\0")
    rows = zip(told[::3], told[1::3], told[2::3], strict=False)
    return {path: name for path, name, value in rows if value in ("set", "true")}


def converted_ids(folder: str, paths: list[str]) -> dict[str, str]:
    """The ids after the conversions that only git can make, such as `working-tree-encoding`."""
    try:
        printed = in_batches(folder, ("hash-object", "--"), paths).decode()
    except GitError:
        return {}
    return dict(zip(paths, printed.split(), strict=False))


class CliBackend:
    def __init__(self, repository: Repository) -> None:
        self._root = repository.root
        self._git_dir = repository.git_dir
        self._env = {}
        if os.path.exists(f"{repository.git_dir}/info/sparse-checkout"):
            # Merely reading a sparse index makes git write tree objects. They go elsewhere.
            scratch = f"{paths.cache_dir()}/git-objects"
            files.make_dirs(scratch, private=True)
            real = f"{repository.common_dir}/objects".replace("\\", "\\\\").replace('"', '\\"')
            self._env[b"GIT_OBJECT_DIRECTORY"] = os.fsencode(scratch)
            self._env[b"GIT_ALTERNATE_OBJECT_DIRECTORIES"] = os.fsencode(f'"{real}"')

    def suspects(self, *, in_submodules: bool = False) -> list[str]:
        # These are the two halves of `git status`, run side by side. Unlike status, they also
        # name the files that git has been told to take on trust.
        listing = self._git("ls-files", "-zv", "--cached", "--others", "--exclude-standard")
        changes = self._git("diff-index", "-z", "--name-only", "--ignore-submodules", "HEAD", "--")
        try:
            listed = b"\0" + listing.output()
        except BaseException:
            changes.abandon()
            raise
        try:
            changed = changes.names()
        except GitError:
            if self.resolve("HEAD"):
                raise
            changed = [os.fsdecode(entry[2:]) for entry in listed.split(b"\0") if entry]
        for tag in _SUSPECT_TAGS:
            changed += [os.fsdecode(part.partition(b"\0")[0]) for part in listed.split(tag)[1:]]
        if in_submodules and index.may_list_submodule(self._git_dir):
            changed += self.files_in_vacated([p for f, p in self._staged() if f[:3] == "160"])
        return changed

    def files_in_vacated(self, submodules: list[str]) -> list[str]:
        no_index = {b"GIT_INDEX_FILE": os.fsencode(f"{self._git_dir}/no such index")}
        query = ("ls-files", "-z", "--others", "--exclude-standard", "--")
        return [
            path
            for folder in filter(self._is_vacated, submodules)
            for path in Git(self._root, *query, folder, env=no_index).names()
        ]

    def ignored(self, folders: list[str]) -> list[str]:
        # This command takes plain paths only, and refuses to be told that they are plain.
        # With the index, it would refuse a folder inside a submodule.
        query = ("--no-literal-pathspecs", "-c", "core.quotePath=false", "check-ignore")
        told = in_batches(self._root, (*query, "--no-index"), ["./" + name for name in folders])
        printed = set(os.fsdecode(told).split("\n"))
        # A name that git still quotes is not found here, and so is looked into.
        return [folder for folder in folders if "./" + folder in printed]

    def resolve(self, revision: str) -> str | None:
        query = ("rev-parse", "-q", "--verify", "--end-of-options", revision + "^{commit}")
        return self._git(*query).line() or None

    def merge_base(self, one: str, other: str) -> str | None:
        return self._git("merge-base", one, other).line() or None

    def files(self, commit: str) -> dict[str, str]:
        return self._tree("-r", commit)

    def staged_files(self) -> dict[str, str]:
        return {
            path: facts.split()[1]
            for facts, path in self._staged()
            if facts.startswith("100") and facts.endswith(" 0")
        }

    def blob_id(self, commit: str, path: str) -> str | None:
        return self._tree(commit, "--", "./" + path).get(path)

    def chunks(self, blob_id: str) -> Iterable[bytes]:
        return self._git("cat-file", "blob", blob_id).chunks(accept=(0, _MISSING_OBJECT))

    def _git(self, *arguments: str) -> Git:
        return Git(self._root, *arguments, env=self._env)

    def _staged(self) -> list[tuple[str, str]]:
        """The mode, id and stage of each entry of the index, and its path."""
        rows = (row.partition("\t") for row in self._git("ls-files", "-zs").names())
        return [(facts, path) for facts, _, path in rows]

    def _is_vacated(self, submodule: str) -> bool:
        folder = f"{self._root}/{submodule}"
        has_content = os.access(folder, os.R_OK) and bool(files.names_in(folder))
        return has_content and not settings.signs_of_repository(folder)

    def _tree(self, *arguments: str) -> dict[str, str]:
        rows = (row.partition("\t") for row in self._git("ls-tree", "-z", *arguments).names())
        return {path: facts.split()[2] for facts, _, path in rows if facts.startswith("100")}
