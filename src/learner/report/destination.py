"""Where a report or an export is written."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Callable

from learner import files, paths
from learner.authorship import lines
from learner.errors import LearnerError
from learner.git.repository import Repository


def of_report(repository: Repository) -> str:
    """Outside the repository, so that nobody commits what they got wrong by accident."""
    checkout = lines.fingerprint(os.fsencode(repository.root))[:6]
    return f"{_reports()}/{repository.name[:50]}-{checkout}.html"


def write(path: str, data: bytes, tell: Callable[[str], None]) -> str:
    """Write a private file, never over the record, and return its absolute path.

    A file there that is not as Learner last wrote it is kept under another name, and `tell` hears.
    """
    real = os.path.realpath(path)
    in_record = paths.is_within(real, os.path.realpath(paths.data_dir()))
    if in_record and not paths.is_within(real, os.path.realpath(_reports())):
        raise LearnerError(f"{path} is inside Learner's own record.\nWrite it somewhere else.")
    if path.endswith("/") or (os.path.exists(real) and not os.path.isfile(real)):
        raise LearnerError(f"{path} is not an ordinary file.\nGive -o the name of a file.")
    receipt = f"{paths.cache_dir()}/outputs/{lines.fingerprint(os.fsencode(real))}"
    before = b"" if in_record else files.read(real)
    if before and before != data and files.read(receipt) != lines.fingerprint(before).encode():
        names = (f"{path}.bak{number or ''}" for number in itertools.count())
        kept = next(name for name in names if not os.path.lexists(name))
        files.write(kept, before, private=True)
        tell(f"{path} held something else, which is now in {kept}")
    files.write(path, data, private=True)
    with contextlib.suppress(LearnerError):
        files.write(receipt, lines.fingerprint(data).encode(), private=True, durable=False)
    return os.path.abspath(path)


def _reports() -> str:
    return paths.data_file("reports")
