"""Which files are worth a question: all in the repository, minus a floor and `untrackGlobs`."""

from __future__ import annotations

import os

from learner.protected import is_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.config.layers import Config
    from learner.git.repository import Repository

_FLOOR_FOLDERS = frozenset(
    (
        *("node_modules", "build", "dist", "out", "target", "vendor", ".git", ".gradle"),
        *("__pycache__", ".venv", "coverage", "__snapshots__"),
    )
)
_GENERATED_ENDINGS = (".lock", ".snap", ".lockb", ".lockfile", ".lock.json", ".lock.hcl")
_GENERATED_PARTS = (".min.", ".generated.")
_GENERATED_NAMES = ("go.sum", "go.work.sum", "npm-shrinkwrap.json", "learner.local.json")
# `package-lock.json` is generated, but `file-lock.ts` is somebody's source.
_LOCK_FORMATS = ("json", "jsonc", "yaml", "yml", "toml", "xml", "txt", "hcl")


def is_material(repository: Repository, relative: str, config: Config) -> bool:
    """The whole test, for a name that git or the ledger gave, which may now be a link."""
    return (
        not exclusion(repository, relative, config)
        and not is_course_file(repository, relative)
        and repository.relative(repository.absolute(relative)) == relative
    )


def exclusion(repository: Repository, relative: str, config: Config) -> str | None:
    """Why a repo-relative path is not material, to follow "it is"; None when it is material."""
    return floor_exclusion(relative) or _glob_exclusion(repository, relative, config.untrackGlobs)


def floor_exclusion(relative: str) -> str | None:
    *folders, name = relative.split("/")
    for folder in folders:
        if folder in _FLOOR_FOLDERS or folder.lower() == ".git":
            return f"inside {folder}/, which is always excluded"
    if is_secret(name):
        return "a file that may hold secrets"
    if (
        name.endswith(_GENERATED_ENDINGS)
        or name in _GENERATED_NAMES
        or any(part in name for part in _GENERATED_PARTS)
        or name.partition("-lock.")[2] in _LOCK_FORMATS
    ):
        return "a lock file or a generated file"
    return None


def is_course_file(repository: Repository, relative: str) -> bool:
    """Whether a path lies in a folder that `/learn` wrote."""
    folder = os.path.dirname(relative)
    while folder:
        if os.path.exists(f"{repository.root}/{folder}/internals/.config.json"):
            return True
        folder = os.path.dirname(folder)
    return False


def _glob_exclusion(repository: Repository, relative: str, patterns: list[str]) -> str | None:
    if not patterns:
        return None
    from learner.authorship.globs import matches

    absolute = repository.absolute(relative)
    reason = None
    for entry in patterns:
        pattern = entry.removeprefix("!")
        # The shell edition split an entry at spaces and tried the pieces on the absolute path.
        if matches(pattern.removeprefix("./"), relative) or any(
            matches(piece, absolute) for piece in {pattern, *pattern.split()}
        ):
            reason = None if entry.startswith("!") else f"matched by {entry!r} in untrackGlobs"
    return reason
