"""The command line of scripts/build."""

import argparse
import fcntl
import filecmp
import os
import shutil
import sys
from pathlib import Path

from freeze import oxidize
from freeze.distribution import debian_distribution
from freeze.groups import all_groups, library_groups
from freeze.launcher import launcher
from freeze.link import EXECUTABLE, link
from freeze.stages import CHECKOUT, BuildError
from freeze.targets import TARGETS, Target, this_machine
from freeze.wheels import wheels

_OTHER_NAMES = ["learner-install", "learner-uninstall"]


def main() -> None:
    parser = argparse.ArgumentParser("scripts/build", description="Build the Learner executable.")
    parser.add_argument("--target", default=this_machine(), help=", ".join(TARGETS))
    parser.add_argument("--output", type=Path, help="the folder to write into (default: dist)")
    parser.add_argument(
        "--main", type=Path, help="for tests: a file to freeze in place of learner/__main__.py"
    )
    arguments = parser.parse_args()
    if arguments.target not in TARGETS:
        parser.error(f"cannot build for {arguments.target}, only for {', '.join(TARGETS)}")
    if arguments.main and not arguments.output:
        parser.error("--main needs --output, so that dist/learner stays the real one")

    with (CHECKOUT / "build" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            executable = _build(TARGETS[arguments.target], arguments.main)
        except BuildError as error:
            sys.exit(str(error))
        _publish(executable, arguments.output or CHECKOUT / "dist")


def _build(target: Target, main_module: Path | None) -> Path:
    build = CHECKOUT / "build" / target.name
    # A test's executable gets its own last stages, and leaves the real ones up to date.
    last = build / "other-main" if main_module else build
    distribution = debian_distribution(build, target)
    interpreter = oxidize.interpreter(build, target, distribution)
    libraries = wheels(build, target)
    executable = link(
        last,
        target,
        interpreter=interpreter,
        launcher=launcher(build, target, interpreter),
        library=oxidize.library(build, target, distribution, libraries),
        groups=all_groups(build, library_groups(build, target, distribution, libraries)),
        program=oxidize.program(last, target, distribution, main_module),
    )
    return executable.folder / EXECUTABLE


def _publish(executable: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    published = output / EXECUTABLE
    if not (published.exists() and filecmp.cmp(executable, published)):
        # Whoever is running the old executable keeps it; nobody can start half of the new one.
        draft = output / f".{EXECUTABLE}.new"
        shutil.copy2(executable, draft)
        os.replace(draft, published)
    for name in _OTHER_NAMES:
        if not (output / name).is_symlink():
            (output / name).symlink_to(EXECUTABLE)


main()
