"""All the stages of one target, in order."""

import fcntl
import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from freeze import debian, oxidize
from freeze.debian_python import debian_distribution
from freeze.groups import all_groups, library_groups
from freeze.launcher import launcher
from freeze.link import EXECUTABLE, link
from freeze.stages import BuildError
from freeze.standalone_python import standalone_distribution
from freeze.sysroot import sysroot
from freeze.targets import DEBIAN, Target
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
    if target.python != DEBIAN:
        return f"Build it on a {target.name} machine." if target.is_foreign else None
    if target.is_macos:
        return "Debian has no Python for macOS: use --python standalone."
    return None if debian.is_bookworm() else "Debian's Python needs a Debian 12 machine."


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
    root = sysroot(target)
    if target.python == DEBIAN:
        distribution = debian_distribution(target, root)
    else:
        distribution = standalone_distribution(target)
    interpreter = oxidize.interpreter(target, distribution)
    libraries = wheels(target)
    executable = link(
        last,
        target,
        interpreter=interpreter,
        launcher=launcher(target, root, interpreter),
        library=oxidize.library(target, distribution, libraries),
        groups=all_groups(target, library_groups(target, root, distribution, libraries)),
        program=oxidize.learner("program", last, target, distribution, main_module),
        commands=oxidize.learner("commands", last, target, distribution, main_module),
    )
    return executable.folder / EXECUTABLE
