"""Work that is given up on after a time limit."""

from __future__ import annotations

import marshal
import os
import time

from learner.errors import LearnerError, log_failure
from learner.process import SIGKILL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")


class _Overrun(BaseException):
    """Not an Exception, so that the work cannot take it for a failure of its own."""


def interrupt_after(seconds: float, work: Callable[[], Result]) -> Result:
    """For work that spends its time in Python or in waiting. Raises LearnerError."""
    # The `signal` module would bring `enum` with it.
    signal: Any = __import__("_signal")

    def overrun(*_: object) -> None:
        raise _Overrun

    signal.signal(signal.SIGALRM, overrun)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return work()
    except _Overrun:
        raise _too_slow(seconds) from None
    except Exception as error:
        raise LearnerError(_logged(error)) from error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def kill_after(seconds: float, work: Callable[[], Result]) -> Result:
    """For work inside C, which only a kill stops. It is forked, so its result is plain data."""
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
            os.killpg(pid, SIGKILL)
            raise _too_slow(seconds)
    finally:
        os.close(results)
    if not data:
        raise LearnerError("it was killed, or crashed")
    result: Result
    failure, result = marshal.loads(data)
    if failure:
        raise LearnerError(failure)
    return result


def _too_slow(seconds: float) -> LearnerError:
    return LearnerError(f"it took over {seconds:g} s")


def _logged(error: Exception) -> str:
    log_failure("hook Stop")
    return str(error) or repr(error)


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
            outcome = (_logged(error), None)
        with open(results, "wb") as pipe:
            pipe.write(marshal.dumps(outcome))
    finally:
        os._exit(0)
