"""Running other programs: always within a time limit, and leaving nothing behind."""

from __future__ import annotations

import os
import time

from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

OUTPUT_LIMIT = 1024 * 1024
# The `signal` module would bring `enum` into a hook.
SIGKILL = 9


class Finished:
    """How a program ended. `output` is stdout and stderr together, cut to its last megabyte."""

    __slots__ = ("code", "output", "timed_out")

    def __init__(self, code: int, output: str, *, timed_out: bool) -> None:
        self.code = code
        self.output = output
        self.timed_out = timed_out

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.timed_out


def run(
    command: Sequence[str],
    *,
    timeout: float,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> Finished:
    """Run a program in a process group of its own, which is killed when it ends or overruns."""
    import select
    import subprocess
    import tempfile

    with tempfile.TemporaryFile() as feed:
        feed.write(stdin)
        feed.seek(0)
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=feed,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise LearnerError(
                f"Cannot run {command[0]}: {error.strerror}.\n"
                "Check that it is installed and on your PATH."
            ) from error
    assert child.stdout is not None
    output = bytearray()
    deadline = time.monotonic() + timeout
    ended = timed_out = False
    try:
        # The end of the pipe is not the end of the program: a daemon that it started keeps
        # the pipe open, and a program may close the pipe and go on.
        while not (timed_out := time.monotonic() > deadline):
            if select.select([child.stdout], [], [], 0 if ended else 0.05)[0]:
                chunk = os.read(child.stdout.fileno(), 65536)
                output += chunk
                del output[:-OUTPUT_LIMIT]
                if chunk:
                    continue
                time.sleep(0.001)
            if ended:
                break
            ended = child.poll() is not None
    finally:
        try:
            os.killpg(child.pid, SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass
        child.stdout.close()
        child.wait()
    return Finished(child.returncode, output.decode(errors="replace"), timed_out=timed_out)


def birthmark(pid: int) -> str | None:
    """What tells a running process from a later one with its number; None if it has ended."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.readall().rpartition(b")")[2].split()
        return None if fields[0] in (b"Z", b"X") else fields[19].decode()
    except OSError:
        pass
    # Without /proc, as on macOS, the number alone has to do.
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return None
    except PermissionError:
        pass
    return ""
