"""The paths that the developer lets the AI write, for one session. Light, for hooks."""

from __future__ import annotations

import os

from learner.errors import LearnerError
from learner.textfile import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository
    from learner.session.state import Session

MOST_GLOBS = 200
LONGEST_GLOB = 1000
_PART = "delegation"


def globs(session: Session, repository: Repository) -> list[str]:
    stored: list[str] = session.read(_PART).get(_key(repository), [])
    return stored


def covers(session: Session, repository: Repository, relative: str) -> bool:
    delegated = globs(session, repository)
    if not delegated:
        return False
    from learner.authorship.globs import matches

    return any(matches(glob, storable(relative)) for glob in delegated)


def add(session: Session, repository: Repository, written: list[str]) -> None:
    new = [storable(_glob(repository, text)) for text in written]
    with session.lock():
        wanted = list(dict.fromkeys([*globs(session, repository), *new]))
        if len(wanted) > MOST_GLOBS:
            raise LearnerError(
                f"A session can delegate {MOST_GLOBS} globs at most, so nothing was changed.\n"
                "Use a wider one, such as 'src/**'."
            )
        session.write(_PART, session.read(_PART) | {_key(repository): wanted})


def clear(session: Session, repository: Repository) -> None:
    if globs(session, repository):
        with session.lock():
            session.write(_PART, session.read(_PART) | {_key(repository): []})


def suggestion(relative: str) -> str:
    """The glob for a file's folder, or at the root for the file, quoted for the shell."""
    folder = os.path.dirname(relative)
    glob = f"{_literal(folder)}/**" if folder else f"./{_literal(relative)}"
    return "'" + glob.replace("'", "'\\''") + "'"


def _glob(repository: Repository, text: str) -> str:
    glob = (repository.relative(text) or "..") if os.path.isabs(text) else os.path.normpath(text)
    if not text.strip() or len(text) > LONGEST_GLOB or glob.partition("/")[0] == "..":
        raise LearnerError(
            f"{text[:80]!r} is not a glob inside {repository.root}, so nothing was changed.\n"
            f"Write it from the root, like 'tests/**', in {LONGEST_GLOB} characters at most."
        )
    if glob == ".":
        return "**"
    path = repository.absolute(glob)
    # `app/[id]` is a real folder more often than it is a class of letters.
    glob = _literal(glob) if os.path.lexists(path) else glob
    return f"{glob}/**" if os.path.isdir(path) or text.endswith("/") else glob


def _literal(path: str) -> str:
    return "".join(f"\\{letter}" if letter in "\\*?[" else letter for letter in path)


def _key(repository: Repository) -> str:
    return storable(repository.main_root)
