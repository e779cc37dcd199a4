"""Starting the git command so that it only reads: no locks, no network, no project code."""

from __future__ import annotations

import os
import time

from learner.errors import LearnerError
from learner.process import SIGKILL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

TIMEOUT_SECONDS = 60.0
_PATHS_PER_COMMAND = 500

_OPTIONS = (
    "--no-optional-locks",
    "--literal-pathspecs",
    *("-c", "diff.autoRefreshIndex=false"),
    *("-c", "core.fsmonitor="),
    *("-c", "core.hooksPath=/dev/null"),
    *("-c", "core.safecrlf=false"),
    *("-c", "core.bigFileThreshold=8m"),
    # A partial clone would fetch a missing object, and GIT_NO_LAZY_FETCH needs git 2.44.
    *("-c", "protocol.allow=never"),
)
# A git hook that calls Learner inherits these, and they would outrank the folder that we name.
_LOCATION_VARIABLES = (b"GIT_DIR", b"GIT_WORK_TREE", b"GIT_COMMON_DIR", b"GIT_PREFIX")


class GitError(LearnerError):
    """Git could not be started, failed, or overran."""


def has_git_command() -> bool:
    folders = os.environ.get("PATH", os.defpath).split(":")
    return any(os.access(f"{folder}/git", os.X_OK) for folder in folders)


def in_batches(folder: str, query: tuple[str, ...], paths: list[str]) -> bytes:
    """What a command prints for more paths than one command line holds."""
    starts = range(0, len(paths), _PATHS_PER_COMMAND)
    batches = (Git(folder, *query, *paths[at : at + _PATHS_PER_COMMAND]) for at in starts)
    return b"".join(git.output(accept=(0, 1)) for git in batches)


class Git:
    """A running git command. It works while its caller does, until the output is asked for.

    `subprocess` would cost a hook more to import than git takes to answer.
    """

    __slots__ = ("_arguments", "_errors", "_output", "_pid", "_root")

    def __init__(self, root: str, *arguments: str, env: dict[bytes, bytes] | None = None) -> None:
        self._root = root
        self._arguments = arguments
        environment = {k: os.environb[k] for k in os.environb if k not in _LOCATION_VARIABLES}
        environment.update({b"GIT_NO_LAZY_FETCH": b"1", b"GIT_ALLOW_PROTOCOL": b"", **(env or {})})
        self._output, output_end = os.pipe()
        self._errors, errors_end = os.pipe()
        try:
            self._pid = os.posix_spawnp(
                "git",
                ["git", "-C", root, *_OPTIONS, *arguments],
                environment,
                file_actions=[
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                    (os.POSIX_SPAWN_DUP2, output_end, 1),
                    (os.POSIX_SPAWN_DUP2, errors_end, 2),
                ],
            )
        except OSError as error:
            os.close(self._output)
            os.close(self._errors)
            raise GitError(
                f"Reading {root} needs the git command, which did not start: {error.strerror}.\n"
                "Install git, then try again."
            ) from error
        finally:
            os.close(output_end)
            os.close(errors_end)

    def chunks(
        self, *, timeout: float = TIMEOUT_SECONDS, accept: tuple[int, ...] = (0,)
    ) -> Iterator[bytes]:
        """Stream what git prints. Raises GitError unless it exits with a code in `accept`."""
        import select

        deadline = time.monotonic() + timeout
        waiting = [self._output, self._errors]
        complaint = b""
        try:
            while waiting:
                ready = select.select(waiting, [], [], max(0, deadline - time.monotonic()))[0]
                if not ready:
                    raise self._failure(f"it took over {timeout:g} s")
                for pipe in ready:
                    chunk = os.read(pipe, 65536)
                    if not chunk:
                        waiting.remove(pipe)
                    elif pipe == self._output:
                        yield chunk
                    else:
                        complaint = (complaint + chunk)[-2000:]
        finally:
            if waiting:
                os.kill(self._pid, SIGKILL)
            status = self._reap()
        if os.waitstatus_to_exitcode(status) not in accept:
            raise self._failure(complaint.decode(errors="replace").strip() or "it gave no reason")

    def abandon(self) -> None:
        """End a command whose output will not be read."""
        os.kill(self._pid, SIGKILL)
        self._reap()

    def output(self, *, timeout: float = TIMEOUT_SECONDS, accept: tuple[int, ...] = (0,)) -> bytes:
        return b"".join(self.chunks(timeout=timeout, accept=accept))

    def line(self) -> str:
        """The one line of a query, empty when git answers "no such thing" with exit 1."""
        return os.fsdecode(self.output(accept=(0, 1)).removesuffix(b"\n"))

    def names(self) -> list[str]:
        """The entries of `-z` output."""
        return os.fsdecode(self.output()).split("\0")[:-1]

    def _reap(self) -> int:
        os.close(self._output)
        os.close(self._errors)
        return os.waitpid(self._pid, 0)[1]

    def _failure(self, cause: str) -> GitError:
        words = [word for word in self._arguments if word != "-c" and "=" not in word]
        return GitError(
            f"`git {' '.join(words[:3])}` failed in {self._root}: {cause}\n"
            "Check that `git status` works there, then try again."
        )
