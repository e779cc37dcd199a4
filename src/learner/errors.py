"""The one error that users see, and the log for the ones that they should not have to."""

import os
import sys
import time

from learner import caller, paths

LOG_LIMIT = 128 * 1024


class LearnerError(Exception):
    """A refusal or a failure. The message names the thing, the cause and the remedy."""


def explain(error: OSError, action: str, path: str) -> LearnerError:
    """Turn a failed system call into a message, e.g. `explain(error, "write", path)`."""
    import errno

    remedies = {
        errno.ENOSPC: "Free some disk space",
        errno.EDQUOT: "Free some disk space",
        errno.EFBIG: "Raise the file size limit",
        errno.EROFS: caller.if_sandboxed or "Make that folder writable",
        errno.EACCES: "Check the permissions of the file and its folder",
        errno.EPERM: caller.if_sandboxed or "Check the permissions of the file and its folder",
    }
    remedy = remedies.get(error.errno or 0, "Check that path")
    cause = error.strerror or error
    return LearnerError(f"Cannot {action} {path}: {cause}.\n{remedy}, then try again.")


def log_failure(where: str) -> None:
    """Add the exception being handled to the log that `learner doctor` reads. Never raises."""
    try:
        import traceback

        error = sys.exception()
        summary = " ".join(f"{type(error).__name__}: {error}".split())[:500]
        frames = "".join(traceback.format_tb(error.__traceback__ if error else None))
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        _append_capped(f"{stamp} {where}: {summary}\n{frames[-4000:]}")
    except Exception:
        # A full disk must not turn a logged failure into a second one.
        return


def _append_capped(entry: str) -> None:
    path = paths.failure_log()
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "r+b") as log:
        if log.seek(0, os.SEEK_END) > LOG_LIMIT:
            log.seek(-LOG_LIMIT // 2, os.SEEK_END)
            recent = log.read().partition(b"\n")[2]
            log.truncate(0)
            log.write(recent)
        log.write(entry.encode(errors="backslashreplace"))
