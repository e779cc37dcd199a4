"""Reading working files as git would: through no link, and never from a pipe or a device."""

from __future__ import annotations

import os
import stat

from learner.git import lfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from learner.git.repository import Repository

CHUNK = 256 * 1024
_SMALL = 64 * 1024
_OPEN = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY


class Worktree:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._real_folders = {"": True}

    def content_if_small(self, relative: str) -> bytes | None:
        """A file in three system calls; None if it is large. Empty for all that is not a file."""
        if not self._is_real_folder(relative.rpartition("/")[0]):
            return b""
        try:
            descriptor = os.open(f"{self._repository.root}/{relative}", _OPEN)
        except OSError:
            return b""
        try:
            # Reading at a position fails on a pipe or a terminal, and takes nothing from them.
            content = os.pread(descriptor, _SMALL, 0)
        except OSError:
            return None
        finally:
            os.close(descriptor)
        return content if len(content) < _SMALL else None

    def chunks(self, relative: str) -> Iterator[bytes]:
        """A file's content; nothing for whatever is not a readable, ordinary file."""
        if not self._is_real_folder(relative.rpartition("/")[0]):
            return
        try:
            descriptor = os.open(f"{self._repository.root}/{relative}", _OPEN)
        except OSError:
            return
        try:
            status = os.fstat(descriptor)
            # Reading no further than this size also ends the reading of a log that is growing.
            left = status.st_size if stat.S_ISREG(status.st_mode) else 0
            while left > 0 and (chunk := os.read(descriptor, min(left, CHUNK))):
                left -= len(chunk)
                yield chunk
        finally:
            os.close(descriptor)

    def blob_ids(self, relative: str, *, like: str) -> set[str]:
        """The ids that a file has as a blob, as it is, with LF line ends and through LFS.

        `like` is any id from this repository, and tells which hash it uses.
        """
        import hashlib

        forms: list[Callable[[str], Iterable[bytes]]] = [self.chunks, self._chunks_with_lf]
        if lfs.is_used(self._repository):
            pointer = lfs.pointer_to(self.chunks(relative))
            forms.append(lambda _: [pointer])
        ids = set()
        for content in forms:
            digest = hashlib.sha1() if len(like) == 40 else hashlib.sha256()
            digest.update(b"blob %d\0" % sum(map(len, content(relative))))
            for chunk in content(relative):
                digest.update(chunk)
            ids.add(digest.hexdigest())
        return ids

    def _chunks_with_lf(self, relative: str) -> Iterator[bytes]:
        held = b""
        for chunk in self.chunks(relative):
            joined = held + chunk
            held = b"\r" if joined.endswith(b"\r") else b""
            yield joined.removesuffix(held).replace(b"\r\n", b"\n")
        yield held

    def _is_real_folder(self, folder: str) -> bool:
        if folder not in self._real_folders:
            path = f"{self._repository.root}/{folder}"
            self._real_folders[folder] = (
                self._is_real_folder(folder.rpartition("/")[0])
                and os.path.isdir(path)
                and not os.path.islink(path)
            )
        return self._real_folders[folder]
