"""The libraries of requirements/runtime.txt, installed for the target."""

import csv
import sys
from pathlib import Path

from freeze.stages import CHECKOUT, TOOLS, Stage, run, stage
from freeze.targets import Target

_REQUIREMENTS = CHECKOUT / "requirements" / "runtime.txt"


def wheels(target: Target) -> Stage:
    def make(folder: Path) -> None:
        run(
            *(TOOLS / "uv", "pip", "install", "--no-deps", "--link-mode", "copy"),
            *("--python", sys.executable, "--python-platform", target.wheel_platform),
            *("--target", folder, "--requirement", _REQUIREMENTS),
            env=target.environment,
        )

    return stage(target.folder / "wheels", [_REQUIREMENTS, repr(target)], make)


def installed_files(folder: Path) -> dict[str, list[str]]:
    """Map each installed library's name to its files, relative to `folder`."""
    libraries = {}
    for record in sorted(folder.glob("*.dist-info/RECORD")):
        rows = csv.reader(record.read_text().splitlines())
        libraries[record.parent.name.partition("-")[0].lower()] = sorted(row[0] for row in rows)
    return libraries
