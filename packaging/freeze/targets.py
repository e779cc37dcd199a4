"""The platforms that the executable can be built for."""

import platform
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str
    rust_triple: str
    multiarch: str
    """Debian's name for the architecture, as in /usr/lib/x86_64-linux-gnu."""
    wheel_platform: str
    """The newest wheels that will do, as uv's `--python-platform` names them."""

    def tool(self, name: str) -> str:
        """Name the `gcc` or the `strip` that works on this target's files."""
        return f"{self.multiarch}-{name}"


TARGETS = {
    target.name: target
    for target in [
        Target(
            name="linux-x86_64",
            rust_triple="x86_64-unknown-linux-gnu",
            multiarch="x86_64-linux-gnu",
            wheel_platform="x86_64-manylinux_2_28",
        ),
    ]
}


def this_machine() -> str:
    system = platform.system().lower().replace("darwin", "macos")
    return f"{system}-{platform.machine().replace('aarch64', 'arm64')}"
