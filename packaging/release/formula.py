"""The Homebrew formula, with the address and checksum of each archive that was really made."""

import string
from collections.abc import Iterator, Mapping
from pathlib import Path

from freeze.distribution import sha256
from freeze.stages import CHECKOUT

from release.project import Project

_TEMPLATE = CHECKOUT / "packaging/homebrew/learner.rb.in"
_PROCESSORS = {"arm64": "arm", "x86_64": "intel"}


def formula(project: Project, archives: Mapping[str, Path]) -> str:
    """Render the formula for `archives`, which maps the names of targets to files."""
    blocks = ["\n".join(_system(project, system, archives)) for system in ("macos", "linux")]
    return string.Template(_TEMPLATE.read_text()).substitute(
        summary=project.summary,
        homepage=f'  homepage "{project.address}"\n' if project.address else "",
        version=project.version,
        downloads="\n\n".join(filter(None, blocks)),
    )


def _system(project: Project, system: str, archives: Mapping[str, Path]) -> Iterator[str]:
    if not any(name.startswith(system) for name in archives):
        return
    yield f"  on_{system} do"
    for processor, block in _PROCESSORS.items():
        if archive := archives.get(f"{system}-{processor}"):
            yield f"    on_{block} do"
            yield f'      url "{_url(project, archive)}"'
            yield f'      sha256 "{sha256(archive)}"'
            yield "    end"
    yield "  end"


def _url(project: Project, archive: Path) -> str:
    if not project.address:
        return archive.resolve().as_uri()
    return f"{project.address}/releases/download/v{project.version}/{archive.name}"
