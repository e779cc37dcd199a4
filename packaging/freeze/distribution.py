"""A Python distribution as the later stages expect it, whichever source it came from."""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path
from typing import Any

import zstandard

ARCHIVE = "python.tar.zst"
CHECKSUM = "python.sha256"
NATIVE_MODULES = "lib-dynload"
"""The folder of those modules of the standard library that are not compiled into libpython."""


def pack(folder: Path, description: dict[str, Any]) -> None:
    """Turn `folder`/python into `ARCHIVE` and its `CHECKSUM`."""
    (folder / "python/PYTHON.json").write_text(json.dumps(description, indent=1))
    # Not the system's tar: Apple's adds `._` members, at which PyOxidizer stops, and has no zstd.
    with (
        zstandard.open(folder / ARCHIVE, "wb") as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as tar,
    ):
        tar.add(folder / "python", "python")
    shutil.rmtree(folder / "python")
    (folder / CHECKSUM).write_text(sha256(folder / ARCHIVE))
    (folder / NATIVE_MODULES).mkdir()


def unpack(archive: Path, folder: Path) -> None:
    with zstandard.open(archive, "rb") as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        tar.extractall(folder, filter="tar")


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
