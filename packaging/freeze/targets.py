"""The platforms that the executable can be built for."""

import platform
from dataclasses import dataclass
from pathlib import Path

from freeze.stages import CHECKOUT

# The oldest systems that every library has a wheel for.
OLDEST_GLIBC = "2.28"
OLDEST_MACOS = "11.0"


@dataclass(frozen=True)
class Target:
    name: str
    rust_triple: str
    conda_subdir: str
    debian_architecture: str = ""

    @property
    def is_macos(self) -> bool:
        return self.name.startswith("macos")

    @property
    def is_foreign(self) -> bool:
        return self.name != this_machine()

    @property
    def processor(self) -> str:
        return self.rust_triple.partition("-")[0]

    @property
    def conda_triple(self) -> str:
        """What the names of conda-forge's compilers for this target start with."""
        return self.rust_triple.replace("unknown", "conda")

    @property
    def wheel_platform(self) -> str:
        """The newest wheels that will do, as uv's `--python-platform` names them."""
        manylinux = f"{self.processor}-manylinux_{OLDEST_GLIBC.replace('.', '_')}"
        return self.rust_triple if self.is_macos else manylinux

    @property
    def folder(self) -> Path:
        """Where this target's stages are kept."""
        return CHECKOUT / "build" / self.name

    @property
    def environment(self) -> dict[str, str]:
        """What uv, cargo and the C compiler must all be told."""
        return {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS} if self.is_macos else {}


TARGETS = {
    target.name: target
    for target in [
        Target("linux-x86_64", "x86_64-unknown-linux-gnu", "linux-64", "amd64"),
        Target("linux-arm64", "aarch64-unknown-linux-gnu", "linux-aarch64", "arm64"),
        Target("macos-arm64", "aarch64-apple-darwin", "osx-arm64"),
        Target("macos-x86_64", "x86_64-apple-darwin", "osx-64"),
    ]
}


def this_machine() -> str:
    system = platform.system().lower().replace("darwin", "macos")
    return f"{system}-{platform.machine().replace('aarch64', 'arm64')}"
