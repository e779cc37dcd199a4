"""One name for a file, where the file system ignores letter case and Unicode form, as on macOS."""

import os
import sys


def as_git_spells(root: str, relative: str) -> str:
    """Spell a path below a working tree's root as git lists it. What does not exist stays as is."""
    path = root
    for name in relative.split("/"):
        path = f"{path}/{_as_stored(path, name)}"
    stored = path[len(root) + 1 :]
    if sys.platform != "darwin" or stored.isascii():
        return stored
    import unicodedata

    # There git composes every name, by core.precomposeUnicode.
    return unicodedata.normalize("NFC", stored)


def _as_stored(folder: str, name: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names or not os.path.lexists(f"{folder}/{name}"):
        return name
    return next((other for other in names if _folded(other) == _folded(name)), name)


def _folded(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()
