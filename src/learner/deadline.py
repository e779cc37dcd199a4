"""Work that is given up on after a time limit, even inside a C call or on a hung disk."""

from __future__ import annotations

import marshal
import os
import time

from learner.errors import LearnerError, log_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

_SIGKILL = 9


def within(seconds: float, work: Callable[[], Result]) -> Result:
    """Run `work` in a forked process, and return its plain-data result. Raises LearnerError."""
    import select

    results, results_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        _work_and_exit(work, results_end)
    os.close(results_end)
    end = time.monotonic() + seconds
    data = b""
    try:
        while select.select([results], [], [], max(0, end - time.monotonic()))[0]:
            if not (chunk := os.read(results, 65536)):
                break
            data += chunk
        else:
            os.killpg(pid, _SIGKILL)
            raise LearnerError(f"it took over {seconds:g} s")
    finally:
        os.close(results)
    if not data:
        raise LearnerError("it was killed, or crashed")
    result: Result
    failure, result = marshal.loads(data)
    if failure:
        raise LearnerError(failure)
    return result


def _work_and_exit(work: Callable[[], Any], results: int) -> None:
    try:
        # A group of its own takes any git that it starts down with it. The client waits for
        # the hook's pipes to close, so a process that cannot be killed must not hold them.
        os.setpgid(0, 0)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        try:
            outcome = ("", work())
        except Exception as error:
            log_failure(getattr(work, "__qualname__", "work"))
            outcome = (str(error) or repr(error), None)
        with open(results, "wb") as pipe:
            pipe.write(marshal.dumps(outcome))
    finally:
        os._exit(0)
