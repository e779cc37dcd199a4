"""The backend that needs no git command."""

from __future__ import annotations

import os

from learner import files
from learner.frozen.shortcuts import open_repository
from learner.git import index, lfs, settings
from learner.git.command import has_git_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    from learner.git.cli import CliBackend
    from learner.git.repository import Repository

_LARGE_BLOB = 8 * files.MEGABYTE
_COMMIT = 1
_TREE_MODE = 0o040000
_KIND_MASK, _FILE_KIND = 0o170000, 0o100000


class Libgit2Backend:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._opened: Any = None

    @property
    def _handle(self) -> Any:
        if self._opened is None:
            self._opened = open_repository(self._repository.root)
        return self._opened

    def suspects(self, *, in_submodules: bool = False) -> list[str]:
        unwatched, ignore_files, submodules = index.special_paths(self._repository.git_dir)
        if not self._needs_git([*ignore_files, f"{self._repository.common_dir}/info/exclude"]):
            changed = list(self._handle.status())
            new_rules = [path for path in changed if path.endswith(".gitignore")]
            if not (self._needs_git(new_rules) or self._stopped_short(changed)):
                if in_submodules and submodules and has_git_command():
                    changed += self._git().files_in_vacated(submodules)
                return changed + unwatched
        return self._git().suspects(in_submodules=in_submodules)

    def ignored(self, folders: list[str]) -> list[str]:
        rule_files = {
            "/".join([*steps[:depth], ".gitignore"])
            for steps in (folder.split("/") for folder in folders)
            for depth in range(len(steps))
        }
        if self._needs_git([*rule_files, f"{self._repository.common_dir}/info/exclude"]):
            return self._git().ignored(folders)
        return [folder for folder in folders if self._handle.path_is_ignored(folder)]

    def _needs_git(self, ignore_files: list[str]) -> bool:
        """libgit2 reads `!` rules unlike git, both ways (libgit2 issues 4963, 7283 and 7284)."""
        for name in ignore_files:
            path = self._repository.absolute(name)
            rules = (files.read(path) or b"").splitlines() if os.path.isfile(path) else ()
            if any(rule.startswith(b"!") for rule in rules):
                return has_git_command()
        return False

    def _stopped_short(self, changed: list[str]) -> bool:
        """libgit2 stays out of any folder with a `.git`; git only if that is a repository."""
        folders = [self._repository.absolute(path[:-1]) for path in changed if path.endswith("/")]
        return not all(map(settings.signs_of_repository, folders)) and has_git_command()

    def resolve(self, revision: str) -> str | None:
        if revision == "HEAD" and self._handle.head_is_unborn:
            return None
        try:
            return str(self._handle.revparse_single(revision).peel(_COMMIT).id)
        except (KeyError, ValueError):
            return None

    def merge_base(self, one: str, other: str) -> str | None:
        base = self._handle.merge_base(one, other)
        return str(base) if base else None

    def files(self, commit: str) -> dict[str, str]:
        found = {}
        folders = [("", self._object(commit).tree)]
        while folders:
            prefix, tree = folders.pop()
            for entry in tree:
                path = prefix + os.fsdecode(entry.raw_name)
                if entry.filemode == _TREE_MODE:
                    folders.append((path + "/", entry))
                elif entry.filemode & _KIND_MASK == _FILE_KIND:
                    found[path] = str(entry.id)
        return found

    def blobs_in(self, commit: str, blob_ids: set[str]) -> set[str]:
        return blob_ids.intersection(self.files(commit).values())

    def staged_files(self, only: Collection[str] | None = None) -> dict[str, str]:
        # Status refuses a split or sparse index, which the plain reading below would get wrong.
        self._handle.status(untracked_files="no")
        staged = index.staged_files(self._repository.git_dir)
        return staged if only is None else {path: staged[path] for path in staged.keys() & only}

    def staged_changes(self) -> dict[str, str]:
        committed = self.files(head) if (head := self.resolve("HEAD")) else {}
        return dict(self.staged_files().items() - committed.items())

    def blob_id(self, commit: str, path: str) -> str | None:
        try:
            entry = self._object(commit).tree[path]
        except KeyError:
            return None
        return str(entry.id) if entry.filemode & _KIND_MASK == _FILE_KIND else None

    def chunks(self, blob_id: str) -> Iterable[bytes]:
        # libgit2 holds a blob whole, where git streams it.
        if self._handle.odb.read_header(blob_id)[1] > _LARGE_BLOB and has_git_command():
            return self._git().chunks(blob_id)
        return lfs.followed(self._repository, (self._object(blob_id).data,))

    def _git(self) -> CliBackend:
        from learner.git.cli import CliBackend

        return CliBackend(self._repository)

    def _object(self, object_id: str) -> Any:
        found = self._handle.git_object_lookup_prefix(object_id)
        if found is None:
            raise LookupError(f"{object_id} is not in the repository")
        return found
