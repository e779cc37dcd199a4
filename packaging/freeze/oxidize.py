"""The four runs of PyOxidizer that pyoxidizer.bzl describes."""

import shutil
from pathlib import Path

from freeze.distribution import ARCHIVE, CHECKSUM
from freeze.stages import CHECKOUT, TOOLS, Stage, run, stage
from freeze.toolchain import Toolchain

RESOURCES = "packed-resources"

_RECIPE = CHECKOUT / "pyoxidizer.bzl"
_SOURCE = CHECKOUT / "src" / "learner"


def interpreter(tools: Toolchain, distribution: Stage) -> Stage:
    def make(folder: Path) -> None:
        _oxidize(folder, tools, distribution, "interpreter", folder)

    return stage(tools.target.folder / "interpreter", [_RECIPE, distribution], make)


def library(tools: Toolchain, distribution: Stage, wheels: Stage) -> Stage:
    def make(folder: Path) -> None:
        _oxidize(folder, tools, distribution, "library", wheels.folder)

    return stage(tools.target.folder / "library", [_RECIPE, distribution, wheels], make)


def learner(
    part: str, build: Path, tools: Toolchain, distribution: Stage, main: Path | None
) -> Stage:
    """Pack a part of Learner, with the file `main` in place of `learner/__main__.py` if given."""

    def make(folder: Path) -> None:
        package = folder / "source" / "learner"
        shutil.copytree(_SOURCE, package, ignore=shutil.ignore_patterns("__pycache__"))
        if main:
            shutil.copy(main, package / "__main__.py")
        _oxidize(folder, tools, distribution, part, package.parent)

    return stage(build / part, [_RECIPE, distribution, _SOURCE, main or ""], make)


def _oxidize(
    folder: Path, tools: Toolchain, distribution: Stage, part: str, packages: Path
) -> None:
    # PyOxidizer works in a build folder beside its recipe, and unpacks the distribution there.
    # Keeping that folder with the distribution saves unpacking it for every part.
    workshop = distribution.folder
    shutil.copy(_RECIPE, workshop)
    variables: dict[str, str | Path] = {
        "part": part,
        "distribution": distribution.folder / ARCHIVE,
        "sha256": (distribution.folder / CHECKSUM).read_text(),
        "packages": packages,
    }
    triple = tools.target.rust_triple
    settings = {"PYOXIDIZER_CACHE_DIR": str(workshop / "cache")}
    if tools.target.is_macos:
        # Left to search, PyOxidizer wants an SDK that still lists macOS 10.9, and none does.
        settings["SDKROOT"] = run("xcrun", "--sdk", "macosx", "--show-sdk-path").strip()
    tools.run(
        str(TOOLS / "pyoxidizer"),
        *("--system-rust", "build", "--release", "--target-triple", triple),
        *(word for name, value in variables.items() for word in ("--var", name, value)),
        cwd=workshop,
        env=settings,
    )
    for product in (workshop / "build" / triple / "release" / "resources").iterdir():
        product.rename(folder / product.name)
