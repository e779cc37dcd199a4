"""Which files hold a marker that is not committed content.

A file counts when it has a marker and its committed version has none, unless its exact bytes
are committed under another name. A file that equals that version cannot count, so only the
changed files are read.
"""

from __future__ import annotations

from learner.cuts import marker
from learner.git.backend import consult, fork_point
from learner.git.command import has_git_command
from learner.git.worktree import Worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.backend import Backend
    from learner.git.repository import Repository

_FEW = 20


def in_worktree(repository: Repository) -> list[str]:
    return consult(repository, lambda backend: _in_worktree(repository, backend))


def in_index(repository: Repository) -> list[str]:
    """What the next commit would add."""
    return consult(repository, lambda git: among_staged(repository, git, git.staged_changes()))


def among_staged(repository: Repository, backend: Backend, changes: dict[str, str]) -> list[str]:
    found = _among_blobs(backend, backend.resolve("HEAD"), changes)
    tree = Worktree(repository)
    unseen = [path for path in changes.keys() - found if marker.in_file(tree, path)]
    if not (unseen and has_git_command()):
        return found
    from learner.git.cli import filtered

    # What a filter made of a file, such as a cipher, cannot be read. The file stands in for it.
    return sorted(found + filtered(repository.root, unseen))


def on_branch(repository: Repository, base: str) -> list[str]:
    """What the commits since HEAD parted from `base` have added."""

    def ask(backend: Backend) -> list[str]:
        fork, head = fork_point(backend, base)
        changes = backend.files(head).items() - backend.files(fork).items()
        return _among_blobs(backend, fork, dict(changes))

    return consult(repository, ask)


def _in_worktree(repository: Repository, backend: Backend) -> list[str]:
    tree = Worktree(repository)
    suspects = set(backend.suspects(in_submodules=True))
    marked = sorted(path for path in suspects if marker.in_file(tree, path))
    head = backend.resolve("HEAD") if marked else None
    if head is None:
        return marked
    ids = {path: tree.blob_ids(path, like=head) for path in _unmarked_in(backend, head, marked)}
    if ids:
        from learner.git.cli import converted_ids

        # With no git to ask, the file stays reported: a false alarm beats a missed hole.
        for path, blob_id in converted_ids(repository.root, list(ids)).items():
            ids[path].add(blob_id)
    return _unknown_to(backend, head, ids)


def _among_blobs(backend: Backend, commit: str | None, blobs: dict[str, str]) -> list[str]:
    marked = sorted(path for path in blobs if _blob_is_marked(backend, blobs[path], path))
    if commit is None:
        return marked
    fresh = _unmarked_in(backend, commit, marked)
    return _unknown_to(backend, commit, {path: {blobs[path]} for path in fresh})


def _unmarked_in(backend: Backend, commit: str, paths: list[str]) -> list[str]:
    # Listing a large commit costs more than looking up a few paths in it.
    if len(paths) > _FEW:
        blobs = list(map(backend.files(commit).get, paths))
    else:
        blobs = [backend.blob_id(commit, path) for path in paths]
    return [p for p, b in zip(paths, blobs, strict=True) if not _blob_is_marked(backend, b, p)]


def _unknown_to(backend: Backend, commit: str, ids: dict[str, set[str]]) -> list[str]:
    """The paths whose content, by any of its ids, is not in a commit under another name."""
    known = backend.blobs_in(commit, set().union(*ids.values())) if ids else set()
    return [path for path in ids if known.isdisjoint(ids[path])]


def _blob_is_marked(backend: Backend, blob_id: str | None, path: str) -> bool:
    return blob_id is not None and marker.in_chunks(backend.chunks(blob_id), path)
