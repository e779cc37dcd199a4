"""Debian's packages: installed on the build machine, or unpacked for another architecture."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from freeze.stages import BuildError, Stage, run, stage
from freeze.targets import Target

# The machine's sources and proxy, with a state of our own: dpkg never learns of the architecture.
_PRIVATE_APT = """\
Dir::State "{folder}";
Dir::State::status "/dev/null";
Dir::Cache "{folder}";
APT::Architecture "{architecture}";
#clear APT::Architectures;
APT::Architectures {{ "{architecture}"; }};
APT::Sandbox::User "root";
Acquire::Languages "none";
#clear Acquire::IndexTargets::deb::DEP-11;
#clear APT::Update;
"""


def is_bookworm() -> bool:
    try:
        return platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm"
    except OSError:
        return False


def installed_version(package: str) -> str | None:
    try:
        said = run("dpkg-query", "-W", "-f", "${db:Status-Status} ${Version}\n", package).split()
    except BuildError:
        return None
    return said[1] if said[0] == "installed" else None


def install(*packages: str) -> None:
    missing = [package for package in packages if not installed_version(package)]
    if not missing:
        return
    print("Installing system packages:", *missing, file=sys.stderr)
    elevate = ["sudo"] if os.geteuid() and shutil.which("sudo") else []
    apt = [*elevate, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=False)
    # Debian's newer Rust conflicts with its older one, which is not ours to remove.
    run(*apt, "install", "-y", "--no-install-recommends", "--no-remove", *missing)


def install_cross_compiler(target: Target) -> None:
    compiler = f"gcc-{target.multiarch.replace('_', '-')}"
    install(compiler, f"libc6-dev-{target.debian_architecture}-cross")


def unpacked(folder: Path, architecture: str, packages: Iterable[str], *inputs: str) -> Stage:
    """Download `packages`, without what they depend on, and unpack them all into `folder`."""
    wanted = sorted(set(packages))

    def make(folder: Path) -> None:
        state = folder / "apt"
        (state / "lists/partial").mkdir(parents=True)
        settings = state / "apt.conf"
        settings.write_text(_PRIVATE_APT.format(folder=state, architecture=architecture))
        # A source other than Debian's may well lack the architecture. The download will tell.
        subprocess.run(["apt-get", "-c", settings, "update"], check=False, capture_output=True)
        run("apt-get", "-c", settings, "download", *wanted, cwd=state)
        for package in state.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder)
        shutil.rmtree(state)

    return stage(folder, [architecture, *wanted, *inputs], make)
