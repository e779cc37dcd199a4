"""The files that every form of the release holds, laid out as in the archive."""

import shutil
import sys
import time
from pathlib import Path

from freeze.executable import publish, turn
from freeze.stages import CHECKOUT, Stage, run, stage
from freeze.targets import TARGETS, Target, this_machine
from freeze.wheels import wheels

from release.notices import NOTICES, notices
from release.project import Project

_HERE = Path(__file__).parent


def lay_out(project: Project, target: Target, executable: Path, parent: Path) -> Path:
    folder = parent / f"learner-{project.version}-{target.name}"
    publish(executable, folder)
    with turn(TARGETS[this_machine()]):
        shutil.copytree(_manual(project).folder, folder, dirs_exist_ok=True)
    with turn(target):
        (folder / NOTICES).write_text(notices(target), encoding="utf-8")
    shutil.copy(CHECKOUT / "README.md", folder)
    return folder


def _manual(project: Project) -> Stage:
    libraries = wheels(TARGETS[this_machine()])
    date = time.strftime("%Y-%m-%d", time.gmtime(project.timestamp))

    def make(folder: Path) -> None:
        path = f"{_HERE.parent}:{CHECKOUT / 'src'}:{libraries.folder}"
        run(sys.executable, "-BP", "-m", "release.manual", folder, date, env={"PYTHONPATH": path})

    inputs: list[Stage | Path | str] = [libraries, CHECKOUT / "src", _HERE / "manual.py", date]
    return stage(CHECKOUT / "build/release/manual", inputs, make)
