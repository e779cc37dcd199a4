"""The files of a Linux target that the build copies or links: this machine's, or downloaded."""

from pathlib import Path

from freeze import debian
from freeze.native import SYSTEM_LIBRARIES
from freeze.rust import DEBIAN_RUST
from freeze.stages import Stage
from freeze.targets import Target

_PYTHON = ["libpython3.11-dev", "libpython3.11-minimal", "libpython3.11-stdlib"]
_STATIC_LIBRARIES = ["libexpat1-dev", "zlib1g-dev"]


def sysroot(target: Target) -> Stage:
    if not target.is_foreign:
        return Stage(Path("/"), "")
    debian.install_cross_compiler(target)
    debian.install(*DEBIAN_RUST)
    # Rust takes only the standard library of its own very version.
    rust = f"libstd-rust-web-dev={debian.installed_version('rustc-web')}"
    packages = [*_PYTHON, *_STATIC_LIBRARIES, *SYSTEM_LIBRARIES.values(), rust]
    # When this machine takes a security update, so does the other architecture.
    updates = [f"{debian.installed_version(package)}" for package in packages if package != rust]
    folder = target.folder / "sysroot"
    return debian.unpacked(folder, target.debian_architecture, packages, *updates)
