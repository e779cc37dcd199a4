"""The groups of files that the executable unpacks on demand. `learner.frozen.cache` reads them.

Each library is one group, and so is each native module of the standard library.
"""

import hashlib
import marshal
import os
import py_compile
import shutil
import zlib
from pathlib import Path, PurePath

from freeze.distribution import NATIVE_MODULES
from freeze.native import is_native, make_portable
from freeze.stages import CHECKOUT, Stage, files_under, stage
from freeze.targets import Target
from freeze.toolchain import Toolchain
from freeze.wheels import installed_files

GROUPS = "groups"

_BUNDLED = ["skills", "hooks", "extensions", "web", "package.json"]

# click is in the executable's memory, and only cffi's compiler uses pycparser.
_UNUSED_LIBRARIES = {"click", "pycparser"}
_UNUSED_FOLDERS = {"bin", "share", "tests", "test", "benchmarks", "sboms"}
_UNUSED_SUFFIXES = {".pyi", ".pyx", ".pxd", ".pxi", ".c", ".h", ".typed"}
_UNUSED_NAMES = {"RECORD", "INSTALLER", "REQUESTED", "WHEEL"}


def library_groups(
    tools: Toolchain, shared: Stage | None, distribution: Stage, wheels: Stage
) -> Stage:
    """Make a folder of `.packed` groups, each beside the files that it holds.

    `shared` has the shared libraries for Linux. A wheel for macOS needs only what every Mac has,
    and any edit would break its signatures.
    """

    def make(folder: Path) -> None:
        for module in (distribution.folder / NATIVE_MODULES).iterdir():
            name = module.name.partition(".")[0]
            (folder / name).mkdir()
            shutil.copy(module, folder / name)
        for name, files in installed_files(wheels.folder).items():
            if name not in _UNUSED_LIBRARIES:
                for file in filter(_is_used, map(PurePath, files)):
                    _copy_or_compile(wheels.folder, file, folder / name)
        for group in sorted(folder.iterdir()):
            if shared:
                make_portable(group, tools, shared.folder)
            _pack(group, _top_level_modules(group))

    helper = Path(__file__).with_name("native.py")
    return stage(tools.target.folder / "library-groups", [distribution, wheels, helper], make)


def all_groups(target: Target, libraries: Stage) -> Stage:
    """Join the libraries' groups and the checkout's own files into the one file `GROUPS`."""

    def make(folder: Path) -> None:
        bundled = folder / "bundled"
        bundled.mkdir()
        for file in (file for name in _BUNDLED for file in files_under(CHECKOUT / name)):
            copy = bundled / file.relative_to(CHECKOUT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
        _pack(bundled, [])
        _join([*sorted(libraries.folder.glob("*.packed")), folder / "bundled.packed"], folder)

    sources = [CHECKOUT / name for name in _BUNDLED]
    return stage(target.folder / "groups", [libraries, *sources], make)


def _is_used(file: PurePath) -> bool:
    return (
        _UNUSED_FOLDERS.isdisjoint(file.parts[:-1])
        and not file.parts[0].endswith(".data")
        and file.suffix not in _UNUSED_SUFFIXES
        and file.name not in _UNUSED_NAMES
    )


def _copy_or_compile(source: Path, file: PurePath, group: Path) -> None:
    (group / file).parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".py":
        py_compile.compile(
            str(source / file),
            cfile=f"{group / file}c",
            dfile=str(file),
            doraise=True,
            invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
        )
    else:
        shutil.copy(source / file, group / file)


def _top_level_modules(group: Path) -> list[str]:
    return sorted(
        entry.name.partition(".")[0]
        for entry in group.iterdir()
        if (entry.name.isidentifier() if entry.is_dir() else entry.suffix in (".pyc", ".so"))
    )


def _pack(group: Path, modules: list[str]) -> None:
    listing, data = [], bytearray()
    for file in files_under(group):
        content = file.read_bytes()
        start = len(data)
        data += zlib.compress(content, 8)
        executable = is_native(file) or os.access(file, os.X_OK)
        listing.append((str(file.relative_to(group)), len(content), executable, start, len(data)))
    # Format 2 shares no objects, so equal listings are equal bytes, with one digest.
    packed = (modules, marshal.dumps(listing, 2), bytes(data))
    group.with_name(f"{group.name}.packed").write_bytes(marshal.dumps(packed))


def _join(packed_groups: list[Path], folder: Path) -> None:
    """Write the catalogue, then every listing, then all data: a warm start reads no data page."""
    groups, providers = {}, {}
    listings, contents = bytearray(), bytearray()
    for packed in packed_groups:
        modules, listing, data = marshal.loads(packed.read_bytes())
        digest = hashlib.sha256(listing + data).hexdigest()[:16]
        groups[packed.stem] = (digest, len(listings), len(contents))
        providers.update(dict.fromkeys(modules, packed.stem))
        listings += listing
        contents += data
    catalogue = marshal.dumps((groups, providers, len(listings)), 2)
    header = len(catalogue).to_bytes(4, "little")
    (folder / GROUPS).write_bytes(header + catalogue + listings + contents)
