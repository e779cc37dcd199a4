"""The command line of scripts/package."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from freeze.distribution import sha256
from freeze.executable import build, obstacle
from freeze.link import EXECUTABLE
from freeze.stages import CHECKOUT, TOOLS, BuildError, run
from freeze.targets import TARGETS

from release import project as projects
from release.archive import archive
from release.contents import lay_out
from release.deb import deb
from release.formula import bottle, formula
from release.installer import installer
from release.project import Project

_CHECKSUMS = "SHA256SUMS"
_EARLIER_RELEASE = ["learner-*.tar.gz", "learner_*.deb", "learner-*.whl"]


def main() -> None:
    parser = argparse.ArgumentParser(
        "scripts/package",
        description="Make the archives, packages, bottles, formula, install.sh and wheel.",
    )
    parser.add_argument(
        "--target", action="append", choices=TARGETS, help="only this one; may be repeated"
    )
    parser.add_argument(
        "--executables",
        type=Path,
        metavar="FOLDER",
        help="package each FOLDER/TARGET/learner instead of building",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=CHECKOUT / "dist/release",
        help="the folder whose release this one replaces (default: dist/release)",
    )
    arguments = parser.parse_args()
    try:
        project = projects.read()
        projects.maintainer()  # Better to miss one now than after minutes of building.
        with tempfile.TemporaryDirectory() as folder:
            workshop = Path(folder)
            executables = _executables(arguments.target, arguments.executables, workshop)
            files = _release(project, executables, workshop, arguments.output)
    except BuildError as error:
        sys.exit(str(error))
    for file in files:
        print(f"{file.stat().st_size / 1e6:6.1f} MB  {file}")
    if left_out := [name for name in TARGETS if name not in executables]:
        print(f"Not in this release: {', '.join(left_out)}.")
    if not project.address:
        print("The project has no public address, so the formula and install.sh use these files.")


def _executables(names: list[str] | None, prebuilt: Path | None, workshop: Path) -> dict[str, Path]:
    if not prebuilt:
        names = names or [name for name, target in TARGETS.items() if not obstacle(target)]
        return {name: build(TARGETS[name], workshop / name) for name in names}
    files = {name: prebuilt / name / EXECUTABLE for name in names or TARGETS}
    found = {name: file for name, file in files.items() if file.is_file()}
    if not found or (names and found != files):
        missing = ", ".join(str(file) for name, file in files.items() if name not in found)
        raise BuildError(f"Missing: {missing}\nscripts/build --target TARGET makes each.")
    return found


def _release(
    project: Project, executables: dict[str, Path], workshop: Path, output: Path
) -> list[Path]:
    # Everything is made first, so that a failure leaves the last release whole.
    draft = workshop / "release"
    draft.mkdir()
    archives = {}
    for name, executable in executables.items():
        target = TARGETS[name]
        contents = lay_out(project, target, executable, workshop)
        archives[name] = output / archive(project, contents, draft / f"{contents.name}.tar.gz").name
        bottle(project, name, contents, draft)
        if target.debian_architecture:
            deb(project, target, contents, draft)
    run(
        *(TOOLS / "uv", "build", "--wheel", "--no-create-gitignore", "--python", sys.executable),
        *("--out-dir", draft, CHECKOUT),
    )
    output.mkdir(parents=True, exist_ok=True)
    for earlier in [file for pattern in _EARLIER_RELEASE for file in output.glob(pattern)]:
        earlier.unlink()
    files = [Path(shutil.move(file, output)) for file in sorted(draft.iterdir())]
    files.append(_write(output / "learner.rb", formula(project, archives, output)))
    files.append(_write(output / "install.sh", installer(project, archives)))
    files.append(_write(output / "VERSION", f"{project.version}\n"))
    checksums = "".join(f"{sha256(file)}  {file.name}\n" for file in files)
    return [*files, _write(output / _CHECKSUMS, checksums)]


def _write(file: Path, text: str) -> Path:
    file.write_text(text)
    return file


main()
