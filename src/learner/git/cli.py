"""The backend for large repositories, and for those that libgit2 cannot read."""

from __future__ import annotations

import os

from learner import files, paths
from learner.git import index, lfs, settings
from learner.git.command import Git, GitError, in_batches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from learner.git.repository import Repository

# How `ls-files -v` tags the untracked, the assumed unchanged and the skipped.
_SUSPECT_TAGS = (b"\0? ", b"\0h ", b"\0S ", b"\0s ")
_MISSING_OBJECT = 128
# Git compares every entry of the index with every path that it is given.
_FEW_PATHS = 20


def files_in(folder: str, *, untracked: bool = True) -> list[str]:
    """The files below a folder that git tracks or would, named from that folder."""
    return sorted(set(ask_files_in(folder, untracked=untracked).names()))


def ask_files_in(folder: str, *, untracked: bool = True) -> Git:
    return Git(folder, "ls-files", "-zco" if untracked else "-zc", "--exclude-standard")


def attributes_set(folder: str, paths: list[str], *names: str) -> dict[str, str]:
    """For each path that has one of these attributes, the last that it has."""
    rows = _attributes(folder, paths, names)
    return {path: name for path, name, value in rows if value in ("set", "true")}


def filtered(folder: str, paths: list[str]) -> list[str]:
    """The paths that are staged through a filter whose work Learner cannot undo."""
    rows = _attributes(folder, paths, ("filter",))
    return [path for path, _, name in rows if name not in ("unspecified", "unset", "set", "lfs")]


def _attributes(
    folder: str, paths: list[str], names: tuple[str, ...]
) -> Iterable[tuple[str, str, str]]:
    told = os.fsdecode(in_batches(folder, ("check-attr", "-z", *names, "--"), paths)).split("\0")
    return zip(told[::3], told[1::3], told[2::3], strict=False)


def converted_ids(folder: str, paths: list[str]) -> dict[str, str]:
    """The ids after the conversions that only git can make, such as `working-tree-encoding`."""
    try:
        printed = in_batches(folder, (*_no_filters(folder), "hash-object", "--"), paths).decode()
    except GitError:
        return {}
    return dict(zip(paths, printed.split(), strict=False))


def _no_filters(folder: str) -> list[str]:
    """Options for a command that may read working files, so that it runs no clean filter.

    A filter is anybody's program, and that of LFS writes into the repository.
    """
    query = ("config", "-z", "--name-only", "--get-regexp", r"^filter\..+\.")
    keys = os.fsdecode(Git(folder, *query).output(accept=(0, 1))).split("\0")[:-1]
    # `-c` would end a key at its first `=`. The variable is one that `Git` sets to nothing.
    return [
        word
        for key in dict.fromkeys(keys)
        for word in (
            ("--config-env", f"{key}=GIT_ALLOW_PROTOCOL") if "=" in key else ("-c", f"{key}=")
        )
    ]


class CliBackend:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._root = repository.root
        self._git_dir = repository.git_dir
        self._env = {}
        # The mode, blob before, blob after and path of what was last found to differ from HEAD.
        self._changes: list[tuple[str, str, str, str]] | None = None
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
        try:
            # Git reads a file that is as new as the index, to see whether it has changed.
            query = ("diff-index", "-z", "--no-abbrev", "--ignore-submodules", "HEAD", "--")
            changes = self._git(*_no_filters(self._root), *query)
        except BaseException:
            listing.abandon()
            raise
        try:
            listed = b"\0" + listing.output()
        except BaseException:
            changes.abandon()
            raise
        try:
            changed = [path for *_, path in self._note_changes(changes)]
        except GitError:
            if self.resolve("HEAD"):
                raise
            changed = [os.fsdecode(entry[2:]) for entry in listed.split(b"\0") if entry]
        for tag in _SUSPECT_TAGS:
            changed += [os.fsdecode(part.partition(b"\0")[0]) for part in listed.split(tag)[1:]]
        if in_submodules and index.may_list_submodule(self._git_dir):
            rows = (b"\0" + self._git("ls-files", "-zs").output()).split(b"\x00160000 ")[1:]
            names = (row.partition(b"\0")[0].partition(b"\t")[2] for row in rows)
            changed += self.files_in_vacated(list(map(os.fsdecode, names)))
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

    def blobs_in(self, commit: str, blob_ids: set[str]) -> set[str]:
        if len(blob_ids) > _FEW_PATHS:
            return blob_ids.intersection(self.files(commit).values())
        if self._are_new(commit, blob_ids):
            return set()
        listing = self._git("ls-tree", "-rz", commit).output()
        return {each for each in blob_ids if b" blob %s\t" % each.encode() in listing}

    def staged_files(self, only: Collection[str] | None = None) -> dict[str, str]:
        named = ["./" + path for path in only] if only and len(only) <= _FEW_PATHS else []
        return {
            path: facts.split()[1]
            for facts, path in self._staged(*named)
            if facts.startswith("100") and facts.endswith(" 0") and (only is None or path in only)
        }

    def staged_changes(self) -> dict[str, str]:
        if not self.resolve("HEAD"):
            return self.staged_files()
        rows = self._note_changes(
            self._git("diff-index", "-z", "--cached", "--no-abbrev", "HEAD", "--")
        )
        return {path: new for mode, old, new, path in rows if mode[:3] == "100" and new != old}

    def blob_id(self, commit: str, path: str) -> str | None:
        return self._tree(commit, "--", "./" + path).get(path)

    def chunks(self, blob_id: str) -> Iterable[bytes]:
        blob = self._git("cat-file", "blob", blob_id).chunks(accept=(0, _MISSING_OBJECT))
        return lfs.followed(self._repository, blob)

    def _git(self, *arguments: str) -> Git:
        return Git(self._root, *arguments, env=self._env)

    def _note_changes(self, diff: Git) -> list[tuple[str, str, str, str]]:
        fields = diff.names()
        rows = zip(map(str.split, fields[::2]), fields[1::2], strict=True)
        self._changes = [(mode, old, new, path) for (_, mode, old, new, _), path in rows]
        return self._changes

    def _are_new(self, commit: str, blob_ids: set[str]) -> bool:
        """True spares listing HEAD, all of whose blobs are in the index or among the changes."""
        if self._changes is None or "GIT_INDEX_FILE" in os.environ:
            return False
        entries = index.most_entries_with(self._git_dir, blob_ids)
        if entries is None or commit != self.resolve("HEAD"):
            return False
        olds, news = ([row[side] for row in self._changes] for side in (1, 2))
        return all(each not in olds and entries[each] <= news.count(each) for each in blob_ids)

    def _staged(self, *only: str) -> list[tuple[str, str]]:
        """The mode, id and stage of each entry of the index, and its path."""
        rows = (row.partition("\t") for row in self._git("ls-files", "-zs", "--", *only).names())
        return [(facts, path) for facts, _, path in rows]

    def _is_vacated(self, submodule: str) -> bool:
        folder = f"{self._root}/{submodule}"
        has_content = os.access(folder, os.R_OK) and bool(files.names_in(folder))
        return has_content and not settings.signs_of_repository(folder)

    def _tree(self, *arguments: str) -> dict[str, str]:
        rows = (row.partition("\t") for row in self._git("ls-tree", "-z", *arguments).names())
        return {path: facts.split()[2] for facts, _, path in rows if facts.startswith("100")}
