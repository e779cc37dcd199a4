"""A Python distribution as the later stages expect it, whichever source it came from."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from freeze.stages import run

ARCHIVE = "python.tar.zst"
CHECKSUM = "python.sha256"
NATIVE_MODULES = "lib-dynload"
"""The folder of those modules of the standard library that are not compiled into libpython."""


def pack(folder: Path, description: dict[str, Any]) -> None:
    """Turn `folder`/python into `ARCHIVE` and its `CHECKSUM`."""
    (folder / "python/PYTHON.json").write_text(json.dumps(description, indent=1))
    run("tar", "--zstd", "-cf", ARCHIVE, "python", cwd=folder)
    shutil.rmtree(folder / "python")
    (folder / CHECKSUM).write_text(sha256(folder / ARCHIVE))
    (folder / NATIVE_MODULES).mkdir()


def sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
