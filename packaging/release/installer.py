"""The release's install.sh, which knows the checksum of each archive that was really made."""

from collections.abc import Mapping
from pathlib import Path

from freeze.distribution import sha256
from freeze.stages import CHECKOUT
from freeze.targets import OLDEST_GLIBC, OLDEST_MACOS

from release.project import Project

_SOURCE = CHECKOUT / "packaging/install"


def installer(project: Project, archives: Mapping[str, Path]) -> str:
    """Render the script for `archives`, which maps the names of targets to files."""
    values = {
        "VERSION": project.version,
        "DOWNLOADS": project.downloads or "",
        "CHECKSUMS": "\n".join(f"{name} {sha256(file)}" for name, file in archives.items()),
        "GLIBC": OLDEST_GLIBC,
        "MACOS": OLDEST_MACOS,
        "PLACE": (_SOURCE / "place.sh").read_text().partition("\n\n")[2].rstrip(),
    }
    script = (_SOURCE / "install.sh.in").read_text()
    for name, value in values.items():
        script = script.replace(f"@{name}@", value)
    return script
