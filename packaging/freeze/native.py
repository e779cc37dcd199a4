"""Makes a group's native files small, and independent of the machine that they land on."""

import os
import re
import shutil
from pathlib import Path

from freeze.stages import BuildError, files_under, run
from freeze.targets import Target

SYSTEM_LIBRARIES = {
    "libcrypto.so.3": "libssl3",
    "libffi.so.8": "libffi8",
    "libgcc_s.so.1": "libgcc-s1",
    "libsqlite3.so.0": "libsqlite3-0",
    "libssl.so.3": "libssl3",
    "libstdc++.so.6": "libstdc++6",
    "libz.so.1": "zlib1g",
}
"""Every library that may be copied from the system, with the Debian package that holds it."""

_GLIBC = re.compile(r"(libc|libm|libdl|librt|libutil|libpthread)\.so\.\d+|ld-linux.*")


def is_native(file: Path) -> bool:
    return ".so" in file.suffixes or file.suffix == ".dylib"


def strip_symbols(group: Path, target: Target) -> None:
    for file in filter(is_native, files_under(group)):
        # Stripping can break a file that patchelf has rearranged, as auditwheel has these.
        rearranged = file.parent.suffix == ".libs" or run("patchelf", "--print-rpath", file).strip()
        if not rearranged:
            run(target.tool("strip"), "--strip-unneeded", file)


def add_system_libraries(group: Path, target: Target, sysroot: Path) -> None:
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
                original = _find(name, target, sysroot)
                if not original or name not in SYSTEM_LIBRARIES:
                    raise BuildError(
                        f"{file.name} needs {name}. Install it, and list it in SYSTEM_LIBRARIES."
                    )
                pending.append(Path(shutil.copy(original, libraries / name)))
        if needed:
            rpath = run("patchelf", "--print-rpath", file).strip()
            ours = f"$ORIGIN/{os.path.relpath(libraries, file.parent)}"
            # RPATH, unlike RUNPATH, is searched before the user's LD_LIBRARY_PATH.
            run("patchelf", "--force-rpath", "--set-rpath", f"{rpath}:{ours}".lstrip(":"), file)


def system_library_dates(target: Target, sysroot: Path) -> str:
    """Make a text that changes with a security update of any of the `SYSTEM_LIBRARIES`."""
    found = [_find(name, target, sysroot) for name in SYSTEM_LIBRARIES]
    return " ".join(f"{file.stat().st_mtime_ns}" for file in found if file)


def _find(name: str, target: Target, sysroot: Path) -> Path | None:
    folders = [f"usr/lib/{target.multiarch}", f"lib/{target.multiarch}", "usr/lib64", "usr/lib"]
    return next(filter(Path.exists, (sysroot / folder / name for folder in folders)), None)
