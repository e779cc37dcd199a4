"""Finds a Rust toolchain that can build the launcher, and installs Debian's if there is none."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from freeze import debian
from freeze.stages import BuildError, run

DEBIAN_RUST = ["cargo-web", "rustc-web"]

# Older versions of cargo, Debian 12's default among them, cannot read the registry without git.
_OLDEST = (1, 70)


def cargo(
    *arguments: str, cwd: Path, debians: bool = False, env: Mapping[str, str] | None = None
) -> str:
    """Run cargo. `debians` insists on Debian's, which goes with Debian's standard libraries."""
    folder = Path("/usr/bin") if debians else _toolchain()
    path = os.pathsep.join([str(folder), *os.get_exec_path()])
    return run(folder / "cargo", *arguments, cwd=cwd, env={"PATH": path, **(env or {})})


def _toolchain() -> Path:
    if not (folder := _find()) and debian.is_bookworm():
        debian.install(*DEBIAN_RUST)
        folder = _find()
    if not folder:
        raise BuildError(
            f"Building needs Rust {_OLDEST[0]}.{_OLDEST[1]} or newer. "
            "Install it with rustup, then build again."
        )
    return folder


def _find() -> Path | None:
    for folder in [*map(Path, os.get_exec_path()), Path.home() / ".cargo" / "bin"]:
        try:
            version = re.search(r"(\d+)\.(\d+)", run(folder / "cargo", "--version"))
        except (BuildError, OSError):
            continue
        if version and (int(version[1]), int(version[2])) >= _OLDEST:
            return folder
    return None
