"""`disabledPaths`: folders under which Learner does nothing at all."""

import os

from learner import paths


def covers(disabled_paths: list[str], folder: str) -> bool:
    """Whether a folder, given with its links resolved, is one of the entries or lies below one."""
    return any(_covers(os.path.expanduser(entry), folder) for entry in disabled_paths)


def _covers(entry: str, folder: str) -> bool:
    if not os.path.isabs(entry):
        return False
    if paths.is_within(folder, os.path.realpath(entry)):
        return True
    # Where the file system ignores letter case or Unicode form, one folder has many spellings.
    same_depth = "/".join(folder.split("/")[: os.path.normpath(entry).count("/") + 1])
    try:
        return os.path.samefile(entry, same_depth)
    except OSError:
        return False
