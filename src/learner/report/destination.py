"""Where a report or an export is written."""

from __future__ import annotations

import os

from learner import files, paths
from learner.authorship import lines
from learner.errors import LearnerError
from learner.git.repository import Repository


def of_report(repository: Repository) -> str:
    """Outside the repository, so that nobody commits what they got wrong by accident."""
    checkout = lines.fingerprint(os.fsencode(repository.root))[:6]
    return f"{_reports()}/{repository.name[:50]}-{checkout}.html"


def write(path: str, data: bytes) -> str:
    """Write a private file, never over the record, and return its absolute path."""
    real = os.path.realpath(path)
    in_record = paths.is_within(real, os.path.realpath(paths.data_dir()))
    if in_record and not paths.is_within(real, os.path.realpath(_reports())):
        raise LearnerError(f"{path} is inside Learner's own record.\nWrite it somewhere else.")
    if path.endswith("/") or (os.path.exists(real) and not os.path.isfile(real)):
        raise LearnerError(f"{path} is not an ordinary file.\nGive -o the name of a file.")
    files.write(path, data, private=True)
    return os.path.abspath(path)


def _reports() -> str:
    return paths.data_file("reports")
