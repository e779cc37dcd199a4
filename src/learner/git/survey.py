"""The state of a small working tree, to tell later which files have changed without asking git.

Loading libgit2 takes longer than looking at a few hundred files. A survey stands only while
everything that git's view depends on is as it was: HEAD, the index, and each file of settings
or ignore rules. When in doubt it says so, and git is asked.
"""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from learner.git.repository import Repository

    Stamp = tuple[int, int, int] | None
    # Git's own files by absolute path, the ignored folders, and the working files.
    Survey = tuple[dict[str, Stamp], set[str], dict[str, Stamp]]

MOST_FILES = 20_000
_FEW = 100
# A file written within one tick of its last change keeps its time, and FAT's tick is 2 s.
_SETTLED_NANOSECONDS = 2_000_000_000
_UNSETTLED = (0, 0, 0)
_RULE_FILES = (".gitignore", ".gitattributes")


def take(repository: Repository) -> Survey | None:
    """Call it before reading the tree, so that a change made meanwhile is seen next time."""
    from learner.git import index, settings
    from learner.git.backend import consult

    settled = time.time_ns() - _SETTLED_NANOSECONDS
    own = {path: _stamp(path) for path in settings.files_that_steer(repository)}
    tracked = index.folders(repository.git_dir, repository.common_dir)
    if tracked is None:
        return None
    ignored: set[str] = set()

    def enter(folder: str) -> bool:
        parent = folder.rpartition("/")[0]
        # Only the top of an untracked subtree is asked about: a question may cost a process.
        asked = folder not in tracked and (parent in tracked or folder.endswith("node_modules"))
        asked = asked and not _is_slight(repository.absolute(folder))
        if asked and consult(repository, lambda backend: backend.is_ignored(folder)):
            ignored.add(folder)
        return folder not in ignored

    working = _walk(repository.root, enter)
    if working is None:
        return None
    own |= {repository.absolute(p): s for p, s in working.items() if p.endswith(_RULE_FILES)}
    if any(stamp and stamp[2] > settled for stamp in own.values()):
        return None
    return own, ignored, {p: _UNSETTLED if s and s[2] > settled else s for p, s in working.items()}


def changed_since(repository: Repository, survey: Survey) -> dict[str, int] | None:
    """The size of each file that is new or may have changed; None if the survey has lapsed."""
    own, ignored, before = survey
    if any(_stamp(path) != stamp for path, stamp in own.items()):
        return None
    working = _walk(repository.root, lambda folder: folder not in ignored)
    if working is None:
        return None
    changed = {path: s[1] for path, s in working.items() if s and s != before.get(path)}
    # Git looks into a folder again once it has stopped being a repository of its own.
    unnested = any(path.endswith("/.git") for path in before.keys() - working.keys())
    return None if unnested or any(path.endswith(_RULE_FILES) for path in changed) else changed


def _walk(root: str, enter: Callable[[str], bool]) -> dict[str, Stamp] | None:
    found: dict[str, Stamp] = {}
    prefixes = [""]
    try:
        while prefixes and len(found) <= MOST_FILES:
            prefix = prefixes.pop()
            # By its descriptor, so that the system need not find the folder again for each file.
            folder = os.open(f"{root}/{prefix}", os.O_RDONLY | os.O_DIRECTORY)
            try:
                for entry in list(os.scandir(folder)):
                    path = prefix + entry.name
                    if entry.name == ".git":
                        found[path] = None
                    elif not entry.is_dir(follow_symlinks=False):
                        status = entry.stat(follow_symlinks=False)
                        found[path] = (status.st_ino, status.st_size, status.st_ctime_ns)
                    elif enter(path):
                        found[path + "/"] = None
                        prefixes.append(path + "/")
            finally:
                os.close(folder)
    except OSError:
        return None
    return found if len(found) <= MOST_FILES else None


def _is_slight(folder: str) -> bool:
    """Whether a folder, such as `__pycache__`, is quicker to look at than to ask about."""
    with os.scandir(folder) as entries:
        return all(n < _FEW and not e.is_dir(follow_symlinks=False) for n, e in enumerate(entries))


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
