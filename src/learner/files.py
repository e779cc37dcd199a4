"""Reading with limits, and writing so that a kill leaves the old bytes or the new."""

import os
import stat
import time

from learner.errors import LearnerError, explain

MEGABYTE = 1024 * 1024
LOCK_WAIT_SECONDS = 30.0


def read(path: str, *, limit: int = 256 * MEGABYTE) -> bytes | None:
    """The bytes of a file, or None if there is none. Never waits on a pipe or a device."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise explain(error, "read", path) from error
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise LearnerError(f"{path} is not an ordinary file.\nMove it away, then try again.")
        if status.st_size > limit:
            raise LearnerError(
                f"{path} is over {limit / MEGABYTE:g} MB, the most that Learner reads there.\n"
                "Make it smaller, then try again."
            )
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()
    except OSError as error:
        raise explain(error, "read", path) from error
    finally:
        os.close(descriptor)


def write(
    path: str, data: bytes | list[bytes], *, private: bool = False, durable: bool = True
) -> None:
    """Replace a file atomically, making its folders. It keeps its mode, and a link stays a link.

    `private` gives a new file mode 0600. Without `durable` the write survives a kill but
    perhaps not a power cut, which is enough for scratch state and much quicker.
    """
    target = os.path.realpath(path) if os.path.islink(path) else path
    folder = os.path.dirname(target) or "."
    temporary = f"{folder}/.learner-{os.urandom(6).hex()}.tmp"
    try:
        make_dirs(folder, private=private)
        try:
            previous = os.stat(target)
        except FileNotFoundError:
            previous = None
        mode = 0o600 if private or previous else 0o666
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines(data if isinstance(data, list) else [data])
            file.flush()
            if previous:
                _copy_attributes(file.fileno(), target)
                _copy_ownership(file.fileno(), previous)
            if durable:
                flush(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        if os.path.lexists(temporary):
            os.unlink(temporary)
        raise explain(error, "write", path) from error
    if durable:
        sync_folder(folder)


def append_line(path: str, line: bytes, *, durable: bool = True) -> None:
    """Add a line to a private log in one write, starting afresh after a torn last line."""
    try:
        make_dirs(os.path.dirname(path), private=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            size = os.fstat(descriptor).st_size
            torn = size > 0 and os.pread(descriptor, 1, size - 1) != b"\n"
            rest = (b"\n" if torn else b"") + line + b"\n"
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            if durable:
                flush(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise explain(error, "write", path) from error


def make_dirs(folder: str, *, private: bool = False) -> None:
    if os.path.isdir(folder):
        return
    make_dirs(os.path.dirname(os.path.abspath(folder)), private=private)
    try:
        os.mkdir(folder, 0o700 if private else 0o777)
    except FileExistsError:
        if not os.path.isdir(folder):
            raise


def remove(path: str) -> None:
    """Remove a file, a link or a whole folder, if it is there. Links are never followed."""
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            for name in os.listdir(path):
                remove(f"{path}/{name}")
            os.rmdir(path)
        else:
            os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise explain(error, "remove", path) from error


def names_in(folder: str) -> list[str]:
    """The sorted names in a folder; none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise explain(error, "read", folder) from error


class Lock:
    """`with Lock(path):` keeps other processes out. The system frees it when its holder dies.

    `path` is a file, made if need be, or an existing folder. `shared` holders admit each other.
    """

    __slots__ = ("_descriptor", "_path", "_shared", "_wait")

    def __init__(self, path: str, *, wait: float = LOCK_WAIT_SECONDS, shared: bool = False) -> None:
        self._path = path
        self._wait = wait
        self._shared = shared

    def __enter__(self) -> None:
        import fcntl

        try:
            make_dirs(os.path.dirname(self._path), private=True)
            flags = os.O_RDONLY if os.path.isdir(self._path) else os.O_RDWR | os.O_CREAT
            self._descriptor = os.open(self._path, flags, 0o600)
        except OSError as error:
            raise explain(error, "write", self._path) from error
        kind = fcntl.LOCK_SH if self._shared else fcntl.LOCK_EX
        deadline = time.monotonic() + self._wait
        while True:
            try:
                fcntl.flock(self._descriptor, kind | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                if time.monotonic() > deadline:
                    os.close(self._descriptor)
                    raise LearnerError(
                        f"Another Learner command has held {self._path} for {self._wait:g} s.\n"
                        "Let it finish, then try again."
                    ) from None
                time.sleep(0.005)

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)


def flush(descriptor: int) -> None:
    """Make what was written outlast a power cut."""
    import fcntl

    # On macOS, fsync leaves the bytes in the drive's own cache.
    if full := getattr(fcntl, "F_FULLFSYNC", None):
        try:
            fcntl.fcntl(descriptor, full)
            return
        except OSError:
            pass  # Network file systems refuse it.
    os.fsync(descriptor)


def _copy_attributes(descriptor: int, source: str) -> None:
    try:
        # Python has these calls on Linux alone.
        names = os.listxattr(source) if hasattr(os, "listxattr") else []
    except OSError:
        return
    for name in names:
        try:
            os.setxattr(descriptor, name, os.getxattr(source, name))
        except OSError:
            continue  # Some are only root's to set.


def _copy_ownership(descriptor: int, previous: os.stat_result) -> None:
    try:
        os.fchown(descriptor, previous.st_uid, previous.st_gid)
    except OSError:
        # Only root may give a file away, and some file systems have no owners.
        pass
    os.fchmod(descriptor, stat.S_IMODE(previous.st_mode))


def sync_folder(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        # The rename has happened, and some file systems cannot sync a folder.
        return
