"""The archive that people download, and the form of a Homebrew bottle."""

import gzip
import tarfile
from pathlib import Path

from freeze.stages import BuildError

from release.project import Project

LARGEST_DOWNLOAD = 40_000_000


def archive(project: Project, contents: Path, file: Path) -> Path:
    def without_the_builder(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = "root"
        entry.mtime = project.timestamp
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        return entry

    with (
        gzip.GzipFile(file, "wb", compresslevel=6, mtime=project.timestamp) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as tar,
    ):
        tar.add(contents, contents.name, filter=without_the_builder)
    if (size := file.stat().st_size) > LARGEST_DOWNLOAD:
        raise BuildError(f"{file} has {size:,} bytes; a download may have {LARGEST_DOWNLOAD:,}.")
    return file
