"""The platforms that the executable can be built for."""

import platform
from dataclasses import dataclass
from pathlib import Path

from freeze.stages import CHECKOUT

DEBIAN, STANDALONE = "debian", "standalone"

# The oldest macOS that every wheel and both standalone Pythons support.
OLDEST_MACOS = "11.0"


@dataclass(frozen=True)
class Target:
    name: str
    rust_triple: str
    wheel_platform: str
    """The newest wheels that will do, as uv's `--python-platform` names them."""
    python: str
    """Where Python comes from: `DEBIAN` or `STANDALONE`."""
    debian_architecture: str = ""

    @property
    def is_macos(self) -> bool:
        return self.name.startswith("macos")

    @property
    def is_foreign(self) -> bool:
        return self.name != this_machine()

    @property
    def multiarch(self) -> str:
        """Debian's name for the architecture, as in /usr/lib/x86_64-linux-gnu."""
        return self.rust_triple.replace("-unknown", "")

    @property
    def folder(self) -> Path:
        """Where this target's stages are kept."""
        suffix = "" if self.python == DEBIAN else f"-{self.python}"
        return CHECKOUT / "build" / f"{self.name}{suffix}"

    @property
    def environment(self) -> dict[str, str]:
        """What uv, cargo and the C compiler must all be told."""
        return {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS} if self.is_macos else {}

    def tool(self, name: str) -> str:
        """Name the `gcc` or the `strip` that works on this target's files."""
        return f"{self.multiarch}-{name}" if self.is_foreign else name


# Each target as it is released. Linux stays with Debian's Python until the other has really run.
TARGETS = {
    target.name: target
    for target in [
        Target(
            "linux-x86_64", "x86_64-unknown-linux-gnu", "x86_64-manylinux_2_28", DEBIAN, "amd64"
        ),
        Target(
            "linux-arm64", "aarch64-unknown-linux-gnu", "aarch64-manylinux_2_28", DEBIAN, "arm64"
        ),
        Target("macos-arm64", "aarch64-apple-darwin", "aarch64-apple-darwin", STANDALONE),
        Target("macos-x86_64", "x86_64-apple-darwin", "x86_64-apple-darwin", STANDALONE),
    ]
}


def this_machine() -> str:
    system = platform.system().lower().replace("darwin", "macos")
    return f"{system}-{platform.machine().replace('aarch64', 'arm64')}"
