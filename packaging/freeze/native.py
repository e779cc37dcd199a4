"""Makes a group's native files small, and independent of the machine that they land on."""

import os
import re
import shutil
from pathlib import Path

from freeze.stages import BuildError, files_under, run
from freeze.targets import Target

_GLIBC = re.compile(r"(libc|libm|libdl|librt|libutil|libpthread)\.so\.\d+|ld-linux.*")


def is_native(file: Path) -> bool:
    return ".so" in file.suffixes


def strip_symbols(group: Path, target: Target) -> None:
    for file in filter(is_native, files_under(group)):
        # Stripping can break a file that patchelf has rearranged, as auditwheel has these.
        rearranged = file.parent.suffix == ".libs" or run("patchelf", "--print-rpath", file).strip()
        if not rearranged:
            run(target.tool("strip"), "--strip-unneeded", file)


def add_system_libraries(group: Path, target: Target) -> None:
    """Make the native files under `group` load on a machine that has glibc and nothing else."""
    libraries = group / "system.libs"
    pending = [file for file in files_under(group) if is_native(file)]
    shipped = {file.name for file in pending}
    while pending:
        file = pending.pop()
        needed = [
            name
            for name in run("patchelf", "--print-needed", file).split()
            if name not in shipped and not _GLIBC.fullmatch(name)
        ]
        for name in needed:
            if not (libraries / name).exists():
                libraries.mkdir(exist_ok=True)
                pending.append(Path(shutil.copy(_find(name, target), libraries / name)))
        if needed:
            rpath = run("patchelf", "--print-rpath", file).strip()
            ours = f"$ORIGIN/{os.path.relpath(libraries, file.parent)}"
            # RPATH, unlike RUNPATH, is searched before the user's LD_LIBRARY_PATH.
            run("patchelf", "--force-rpath", "--set-rpath", f"{rpath}:{ours}".lstrip(":"), file)


def _find(name: str, target: Target) -> Path:
    for parent in ("/usr/lib", "/lib"):
        if (path := Path(parent, target.multiarch, name)).exists():
            return path
    raise BuildError(f"{name} is not installed for {target.multiarch}.")
