"""Git LFS commits a pointer to a file's content. This follows one without running LFS."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from learner.git.repository import Repository

_OPENING = b"version https://git-lfs.github.com/spec/v1\noid sha256:"
_CHUNK = 256 * 1024


def is_used(repository: Repository) -> bool:
    return os.path.isdir(f"{repository.common_dir}/lfs")


def pointer_to(content: Iterable[bytes]) -> bytes:
    import hashlib

    digest, size = hashlib.sha256(), 0
    for chunk in content:
        digest.update(chunk)
        size += len(chunk)
    return b"%s%s\nsize %d\n" % (_OPENING, digest.hexdigest().encode(), size)


def followed(repository: Repository, blob: Iterable[bytes]) -> Iterator[bytes]:
    """What a blob points at, if it is a pointer and that has been fetched; else the blob."""
    chunks = iter(blob)
    first = next(chunks, b"")
    name = first[len(_OPENING) : len(_OPENING) + 64]
    if first.startswith(_OPENING) and name.isalnum():
        oid = name.decode()
        path = f"{repository.common_dir}/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}"
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as stored:
                yield from iter(lambda: stored.read(_CHUNK), b"")
            return
    yield first
    yield from chunks
