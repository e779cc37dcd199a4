"""Makes a group's native files small, and independent of the Linux that they land on."""

import os
import re
import shutil
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

from freeze.stages import BuildError, files_under
from freeze.targets import OLDEST_GLIBC
from freeze.toolchain import Toolchain

_GLIBC = re.compile(r"(libc|libm|libdl|librt|libutil|libpthread)\.so\.\d+|ld-linux.*")


def is_native(file: Path) -> bool:
    return ".so" in file.suffixes or file.suffix == ".dylib"


def make_portable(group: Path, tools: Toolchain, packages: Path) -> None:
    """Make the native files under `group` load on a machine that has glibc and nothing else."""
    libraries = group / "system.libs"
    pending = [file for file in files_under(group) if is_native(file)]
    shipped = {file.name for file in pending}
    while pending:
        file = pending.pop()
        require_oldest_glibc(file)
        # auditwheel points a wheel's files at its `.libs`. Stripping can break what it rearranged.
        rpath = tools.run("patchelf", "--print-rpath", file).strip()
        audited = file.parent != libraries and ".libs" in f"{file.parent.suffix} {rpath}"
        if not audited:
            tools.run("strip", "--strip-unneeded", file)
            tools.run("patchelf", "--remove-rpath", file)
        needed = [
            name
            for name in tools.run("patchelf", "--print-needed", file).split()
            if name not in shipped and not _GLIBC.fullmatch(name)
        ]
        for name in needed:
            if not (libraries / name).exists():
                libraries.mkdir(exist_ok=True)
                pending.append(Path(shutil.copy(_find(name, file, packages), libraries / name)))
        if needed:
            ours = f"$ORIGIN/{os.path.relpath(libraries, file.parent)}"
            both = f"{rpath}:{ours}" if audited and rpath else ours
            # RPATH, unlike RUNPATH, is searched before the user's LD_LIBRARY_PATH.
            tools.run("patchelf", "--force-rpath", "--set-rpath", both, file)


def require_oldest_glibc(file: Path) -> None:
    with file.open("rb") as stream:
        wanted = [
            version.name.removeprefix("GLIBC_")
            for section in ELFFile(stream).iter_sections()
            if isinstance(section, GNUVerNeedSection)
            for _, versions in section.iter_versions()
            for version in versions
            if version.name.startswith("GLIBC_")
        ]
    for version in wanted:
        # One that is no number, such as ABI_DT_RELR, marks a recent feature of the loader.
        if not version[0].isdigit() or _numbers(version) > _numbers(OLDEST_GLIBC):
            raise BuildError(f"{file} needs glibc {version}, but must run on {OLDEST_GLIBC}.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _find(library: str, user: Path, packages: Path) -> Path:
    for found in packages.glob(f"*/lib/{library}"):
        if found.exists():
            return found
    raise BuildError(f"{user.name} needs {library}. Add its package in requirements/conda/.")
