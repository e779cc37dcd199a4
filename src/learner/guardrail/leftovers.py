"""Which files hold a marker that is not committed content.

A file counts when it has a marker and its committed version has none, unless its exact bytes
are committed under another name. A file that equals that version cannot count, so only the
changed files are read.
"""

from __future__ import annotations

from learner.cuts import marker
from learner.git.backend import consult, fork_point
from learner.git.worktree import Worktree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.backend import Backend
    from learner.git.repository import Repository

_FEW = 4


def in_worktree(repository: Repository) -> list[str]:
    return consult(repository, lambda backend: _in_worktree(repository, backend))


def in_index(repository: Repository) -> list[str]:
    """What the next commit would add."""
    return consult(
        repository, lambda backend: _added(backend, backend.resolve("HEAD"), backend.staged_files())
    )


def on_branch(repository: Repository, base: str) -> list[str]:
    """What the commits since HEAD parted from `base` have added."""

    def ask(backend: Backend) -> list[str]:
        fork, head = fork_point(backend, base)
        return _added(backend, fork, backend.files(head))

    return consult(repository, ask)


def _in_worktree(repository: Repository, backend: Backend) -> list[str]:
    tree = Worktree(repository)
    suspects = set(backend.suspects(in_submodules=True))
    marked = sorted(path for path in suspects if marker.in_file(tree, path))
    head = backend.resolve("HEAD") if marked else None
    if head is None:
        return marked
    # Listing a large commit costs more than looking up a few paths in it.
    committed = backend.files(head) if len(marked) > _FEW else None
    fresh = [
        path
        for path in marked
        if not _blob_is_marked(
            backend, backend.blob_id(head, path) if committed is None else committed.get(path), path
        )
    ]
    if not fresh:
        return []
    known = set((committed or backend.files(head)).values())
    unknown = [path for path in fresh if known.isdisjoint(tree.blob_ids(path, like=head))]
    from learner.git.cli import converted_ids

    # With no git to ask, the file stays reported: a false alarm beats a missed hole.
    converted = converted_ids(repository.root, unknown)
    return [path for path in unknown if converted.get(path) not in known]


def _blob_is_marked(backend: Backend, blob_id: str | None, path: str) -> bool:
    return blob_id is not None and marker.in_chunks(backend.chunks(blob_id), path)


def _added(backend: Backend, commit: str | None, candidates: dict[str, str]) -> list[str]:
    committed = backend.files(commit) if commit else {}
    known = set(committed.values())
    return sorted(
        path
        for path, blob_id in candidates.items()
        if blob_id not in known
        and _blob_is_marked(backend, blob_id, path)
        and not _blob_is_marked(backend, committed.get(path), path)
    )
