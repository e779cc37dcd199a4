"""All the stages of one target, in order."""

import fcntl
import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from freeze import oxidize
from freeze.conda_python import conda_distribution, packages
from freeze.groups import all_groups, library_groups
from freeze.launcher import launcher
from freeze.link import EXECUTABLE, link
from freeze.stages import BuildError
from freeze.standalone_python import standalone_distribution
from freeze.targets import Target, this_machine
from freeze.toolchain import toolchain
from freeze.wheels import wheels

OTHER_NAMES = ["learner-install", "learner-uninstall"]


def build(target: Target, output: Path, main_module: Path | None = None) -> Path:
    """Write the executable and its other names into `output`, and return the executable."""
    if reason := obstacle(target):
        raise BuildError(f"Cannot build {target.name} here. {reason}")
    with turn(target):
        return publish(_run_stages(target, main_module), output)


def obstacle(target: Target) -> str | None:
    """Say why this machine cannot build `target`, if it cannot."""
    both_are_linux = not target.is_macos and this_machine().startswith("linux")
    if target.is_foreign and not both_are_linux:
        return f"Build it on a {target.name} machine."
    return None


@contextmanager
def turn(target: Target) -> Iterator[None]:
    """Wait until nobody else is using the target's stages."""
    target.folder.mkdir(parents=True, exist_ok=True)
    with (target.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def publish(executable: Path, output: Path) -> Path:
    output.mkdir(parents=True, exist_ok=True)
    published = output / EXECUTABLE
    if not (published.exists() and filecmp.cmp(executable, published)):
        # Whoever is running the old executable keeps it; nobody can start half of the new one.
        draft = output / f".{EXECUTABLE}.new"
        shutil.copy2(executable, draft)
        draft.chmod(0o755)
        os.replace(draft, published)
    for name in OTHER_NAMES:
        if not (output / name).is_symlink():
            (output / name).symlink_to(EXECUTABLE)
    return published


def _run_stages(target: Target, main_module: Path | None) -> Path:
    # A test's executable gets its own last stages, and leaves the real ones up to date.
    last = target.folder / "other-main" if main_module else target.folder
    tools = toolchain(target)
    if target.is_macos:
        shared, distribution = None, standalone_distribution(target)
    else:
        shared = packages(target)
        distribution = conda_distribution(target, tools, shared)
    interpreter = oxidize.interpreter(tools, distribution)
    libraries = wheels(target)
    executable = link(
        last,
        tools,
        distribution=distribution,
        interpreter=interpreter,
        launcher=launcher(tools, interpreter),
        library=oxidize.library(tools, distribution, libraries),
        groups=all_groups(target, library_groups(tools, shared, distribution, libraries)),
        program=oxidize.learner("program", last, tools, distribution, main_module),
        commands=oxidize.learner("commands", last, tools, distribution, main_module),
    )
    return executable.folder / EXECUTABLE
