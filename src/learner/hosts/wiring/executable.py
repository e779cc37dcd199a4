"""The path by which hooks reach this program, and whether skills can reach it by name."""

import os
import shlex
import sys
from collections.abc import Iterator

from learner import textfile
from learner.errors import LearnerError

NAME = "learner"
_MOST_LINKS = 40


def stable_path() -> str:
    """The path that the user invoked, with links kept: those are what an upgrade repoints."""
    invoked = invoked_path()
    for candidate in _candidates(invoked):
        if _is_same_program(candidate, invoked) and textfile.storable(candidate) == candidate:
            return candidate
    raise LearnerError(
        f"Hooks and skills call this program `{NAME}`, but it is {invoked}.\n"
        f"Rename it to {NAME}, in a folder whose name is valid UTF-8, then try again."
    )


def path_problem(executable: str, path: str | None = None, remedy: str = "") -> str | None:
    """Why the `learner` that skills run, on this PATH or another, would not be `executable`."""
    found = _which(NAME, path)
    line = f'export PATH={shlex.quote(os.path.dirname(executable))}:"$PATH"'
    remedy = remedy or f"Add `{line}` to your shell's profile, then open a new terminal."
    if found is None:
        return f"`{NAME}` is not on the PATH, so the skills cannot work.\n{remedy}"
    if not _is_same_program(found, executable):
        return f"Skills would run {found}, while hooks run {executable}.\n{remedy}"
    return None


def invoked_path() -> str:
    """This program, under whichever of its names it was started."""
    name = sys.argv[0]
    found = name if "/" in name else _which(name)
    if getattr(sys, "frozen", False):
        # Whoever starts a program chooses its argv[0], which may name something else.
        trusted = found and _is_same_program(found, sys.executable)
        return os.path.abspath(found if found and trusted else sys.executable)
    if found and os.path.basename(found).startswith(NAME):
        return os.path.abspath(found)
    return f"{os.path.dirname(sys.executable)}/{NAME}"


def _candidates(path: str) -> Iterator[str]:
    for _ in range(_MOST_LINKS):
        folder = os.path.dirname(path)
        prefix, in_cellar, _ = folder.partition(f"/Cellar/{NAME}/")
        if in_cellar:
            # Homebrew deletes this folder at the next upgrade.
            yield from (f"{prefix}/bin/{NAME}", f"{prefix}/opt/{NAME}/bin/{NAME}")
        yield f"{folder}/{NAME}"
        if not os.path.islink(path):
            break
        path = os.path.normpath(os.path.join(os.path.realpath(folder), os.readlink(path)))
    if on_path := _which(NAME):
        yield os.path.abspath(on_path)


def _which(name: str, path: str | None = None) -> str | None:
    import shutil  # It loads three compressors, and `status` only asks what is wired.

    return shutil.which(name, path=path)


def _is_same_program(one: str, other: str) -> bool:
    if not (os.path.isfile(one) and os.path.isfile(other)):
        return False
    if os.path.samefile(one, other):
        return True
    # A wheel's three names are three scripts side by side, and an archive's may be copies.
    (folder, name), (other_folder, other_name) = (
        os.path.split(os.path.realpath(path)) for path in (one, other)
    )
    return folder == other_folder and {name, other_name} <= {
        NAME,
        f"{NAME}-install",
        f"{NAME}-uninstall",
    }
