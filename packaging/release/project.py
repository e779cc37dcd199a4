"""What every artifact says about the project, each fact read from its one place."""

import os
import re
import runpy
import subprocess
import time
import tomllib
from dataclasses import dataclass

from freeze.stages import CHECKOUT, BuildError

_ADDRESS = re.compile(r"https?://[\w.:/~%+-]+", re.ASCII)


@dataclass(frozen=True)
class Project:
    version: str
    summary: str
    address: str | None
    """The public repository, if there is one."""
    timestamp: int
    """The date of every file in the release: that of the last commit."""

    @property
    def downloads(self) -> str | None:
        """The address that the names of this release's files are appended to."""
        return self.address and f"{self.address}/releases/download/v{self.version}"


def read(pyproject: str | None = None) -> Project:
    settings = tomllib.loads(pyproject or (CHECKOUT / "pyproject.toml").read_text())
    address = settings["project"].get("urls", {}).get("Repository")
    if address is not None and not _ADDRESS.fullmatch(address):
        raise BuildError(f"project.urls.Repository in pyproject.toml is no web address: {address}")
    versioned = runpy.run_path(str(CHECKOUT / settings["tool"]["hatch"]["version"]["path"]))
    date = os.environ.get("SOURCE_DATE_EPOCH") or _git("log", "-1", "--format=%ct")
    return Project(
        version=versioned["__version__"],
        summary=settings["project"]["description"],
        address=address and address.rstrip("/").removesuffix(".git"),
        timestamp=int(date or time.time()),
    )


def maintainer() -> str:
    """Whoever makes the package answers for it, as Debian's own tools assume."""
    name = os.environ.get("DEBFULLNAME") or _git("config", "user.name")
    email = os.environ.get("DEBEMAIL") or _git("config", "user.email")
    if not (name and email):
        raise BuildError("A Debian package needs a maintainer. Set DEBFULLNAME and DEBEMAIL.")
    return f"{name} <{email}>"


def _git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=CHECKOUT, capture_output=True, text=True)
    return done.stdout.strip()
