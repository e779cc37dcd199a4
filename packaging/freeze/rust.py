"""Finds a Rust toolchain that can build the launcher, and installs Debian's if there is none."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from freeze.stages import BuildError, run

# Older versions of cargo, Debian 12's default among them, cannot read the registry without git.
_OLDEST = (1, 70)
_DEBIAN_PACKAGES = ["cargo-web", "rustc-web"]


def rust_folder() -> Path:
    """Return the folder that holds `cargo` and `rustc`."""
    if not (folder := _find()) and shutil.which("apt-get"):
        _install()
        folder = _find()
    if not folder:
        raise BuildError(
            f"Building needs Rust {_OLDEST[0]}.{_OLDEST[1]} or newer. Install it with rustup or, on"
            f" Debian 12, with `apt install {' '.join(_DEBIAN_PACKAGES)}`, then build again."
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


def _install() -> None:
    print("Installing system packages:", *_DEBIAN_PACKAGES, file=sys.stderr)
    elevate = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    apt = [*elevate, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    # They conflict with Debian's older Rust, which is not ours to remove.
    install = ["install", "-y", "--no-install-recommends", "--no-remove", *_DEBIAN_PACKAGES]
    subprocess.run([*apt, *install], check=False, stdout=subprocess.DEVNULL)
