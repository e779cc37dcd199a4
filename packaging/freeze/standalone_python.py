"""Python for macOS: a pinned python-build-standalone, less the modules that Learner leaves out."""

import json
import shutil
import urllib.parse
import urllib.request
from pathlib import Path

from freeze import distribution
from freeze.stages import CHECKOUT, BuildError, Stage, stage
from freeze.targets import Target

LICENCES = "licences"
DOWNLOADS = CHECKOUT / "build" / "downloads"

# The last release whose PYTHON.json has version 7, the only one that PyOxidizer 0.24 reads.
_RELEASE = "20240909"
_VERSION = "3.11.10"
_RELEASES = "https://github.com/astral-sh/python-build-standalone/releases/download"

# The `lto` builds hold LLVM bitcode, which only a matching linker takes; these hold machine code.
# The checksums are as recorded in default_python_distributions.rs of ntamas/PyOxidizer, b32d2ce2.
_BUILDS = {
    "macos-arm64": ("pgo", "f3b3fb3e92cabbbc8242f76ecb79b20768a63c631388308f19842eb2a77378b5"),
    "macos-x86_64": ("pgo", "3d1c7ab28290db013c41d1e543737d50ec4686f72ff4e46fe63106e48ef5857d"),
}

# Here every native module is compiled in. These are the ones that Linux goes without.
_LEFT_OUT = (
    *("_bz2", "_crypt", "_ctypes_test", "_curses", "_dbm", "_gdbm", "_hashlib", "_lsprof", "_lzma"),
    *("_test", "_tkinter", "_uuid", "_xx", "audioop", "nis", "ossaudiodev", "readline", "xx"),
)


def standalone_distribution(target: Target) -> Stage:
    """Make the distribution, and a folder of the `LICENCES` of all that it holds."""
    flavour, checksum = _BUILDS[target.name]
    name = f"cpython-{_VERSION}+{_RELEASE}-{target.rust_triple}-{flavour}-full.tar.zst"

    def make(folder: Path) -> None:
        url = f"{_RELEASES}/{_RELEASE}/{urllib.parse.quote(name)}"
        repack(download(url, DOWNLOADS / name, checksum), folder)

    return stage(target.folder / "distribution", [checksum, Path(distribution.__file__)], make)


def download(url: str, file: Path, checksum: str) -> Path:
    """Fetch `file`, unless it is there already, and check it."""
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}.part")
        try:
            with urllib.request.urlopen(url, timeout=60) as answer, draft.open("wb") as stream:
                shutil.copyfileobj(answer, stream)
        except OSError as error:
            raise BuildError(
                f"Cannot download {url}: {error}\nPut that file in {file.parent}, then build again."
            ) from None
        draft.rename(file)
    if (found := distribution.sha256(file)) != checksum:
        file.unlink()
        raise BuildError(
            f"{file} had the checksum {found}, not the pinned {checksum}.\n"
            "It has been deleted. Build again."
        )
    return file


def repack(archive: Path, folder: Path) -> None:
    distribution.unpack(archive, folder)
    root = folder / "python"
    description = json.loads((root / "PYTHON.json").read_text())
    modules = description["build_info"]["extensions"]
    for name in [name for name in modules if name.startswith(_LEFT_OUT)]:
        del modules[name]
    # This one serves only CPython's own build, and defines a function that getpath.o defines too.
    core = description["build_info"]["core"]
    core["objs"] = [name for name in core["objs"] if not name.endswith("/getpath_noop.o")]
    # PyOxidizer would take pip and setuptools for part of the standard library.
    for name in ("site-packages", "test", "ctypes/test", "unittest/test"):
        shutil.rmtree(root / description["python_paths"]["stdlib"] / name, ignore_errors=True)
    shutil.copytree(root / "licenses", folder / LICENCES)
    distribution.pack(folder, description)
