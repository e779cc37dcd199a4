"""Which project a repository is, wherever it lies and from whichever worktree it is seen.

Nothing may be written into a repository, so `projects.json` keeps what tells each from the others.
"""

from __future__ import annotations

import os

from learner import files, paths, versioned
from learner.errors import LearnerError
from learner.git.repository import find
from learner.textfile import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.git.repository import Repository

NAME = "projects.json"
VERSION = 1
_MOST_KEPT = 20
_SECONDS_FOR_HISTORY = 2


class Project:
    """`first` is its first commit, empty while it has none. `roots` has the latest checkout last.

    `births` tells its `.git` folders. `former` lists the checkouts whose 1.0 ledgers are its own.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.id, self.first, self.remote = (
            str(fields.get(k, "")) for k in ("id", "first", "remote")
        )
        self.births, self.roots, self.former = (
            [str(each) for each in found] if isinstance(found := fields.get(key), list) else []
            for key in ("births", "roots", "former")
        )

    @property
    def sign(self) -> str:
        """What a card keeps. The first commit is for another machine, where the id may differ."""
        return f"{self.id}:{self.first}"


def of(repository: Repository) -> Project:
    birth, root = _birth(repository), storable(repository.main_root)
    known = next((each for each in every() if birth in each.births), None)
    if known and root in known.roots and (known.first or not head_of(repository)):
        return known
    first = (known and known.first) or _first_commit(repository)
    try:
        with _lock():
            projects = every()
            project = _enter(projects, repository, birth, first)
            stored = {"projects": [vars(each) for each in projects]}
            versioned.write(paths.data_file(NAME), VERSION, stored)
            return project
    except LearnerError:
        # On a full or read-only disk, it is recognised afresh each time.
        return _enter(every(), repository, birth, first)


def every() -> list[Project]:
    stored = versioned.read(paths.data_file(NAME), VERSION, disposable=True) or {}
    listed = stored.get("projects")
    found = [Project(e) for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []
    return [project for project in found if project.id.isalnum()]


def id_behind(root: str, sign: str) -> str:
    """The project of a card with this root and sign. Empty if nothing tells."""
    own, _, first = sign.partition(":")
    projects = every()
    if sign:
        same = [p for p in projects if p.id == own] + [
            p for p in projects if p.first == first != ""
        ]
        return same[0].id if same else first
    # A card from before projects had ids belongs to the first that was seen in its folder.
    if earliest := next((project for project in projects if root in project.former), None):
        return earliest.id
    found = find(root) if os.path.isdir(root) else None
    if found is None or storable(found.root) != root:
        return ""
    project = of(found)
    if root not in project.former:
        _remember_worktree(project.id, root)
    return project.id


def checkout_of(project_id: str, root: str) -> Repository | None:
    """A project's working tree: the one at `root`, or else the latest that is still there."""
    known = [r for project in every() if project.id == project_id for r in project.roots[::-1]]
    for folder in filter(os.path.isdir, [root, *known]):
        found = find(folder)
        if found and found.root == os.path.realpath(folder) and of(found).id == project_id:
            return found
    return None


def head_of(repository: Repository) -> str:
    """HEAD's commit, without starting git where its files tell. Empty if there is none."""
    head = (files.read(f"{repository.git_dir}/HEAD") or b"").strip()
    if head.startswith(b"ref:"):
        name = head[4:].strip()
        if os.path.isdir(f"{repository.common_dir}/reftable"):
            return _printed(repository, "rev-parse", "-q", "--verify", "HEAD")
        loose = f"{repository.common_dir}/{os.fsdecode(name)}"
        if b"\0" not in name and os.path.isfile(loose):
            head = (files.read(loose) or b"").strip()
        else:
            packed = files.read(f"{repository.common_dir}/packed-refs") or b""
            before, found, _ = packed.partition(b" %s\n" % name)
            head = before.rpartition(b"\n")[2] if found else b""
    return head.decode() if head.isalnum() else ""


def _enter(projects: list[Project], repository: Repository, birth: str, first: str) -> Project:
    """Find a repository among the projects, or add it to them."""
    root, remote = storable(repository.main_root), _remote(repository)

    def is_same(project: Project) -> bool:
        """Whether this is a new clone of it. Two projects may have begun from one template."""
        if not first or project.first != first:
            return False
        is_gone = not any(map(os.path.isdir, project.roots))
        return root in project.roots or is_gone or project.remote == remote != ""

    born_here = [project for project in projects if birth in project.births]
    project = next(iter(born_here or filter(is_same, projects)), None)
    if project is None:
        is_free = first and all(first != other.id for other in projects)
        project = Project({"id": first if is_free else os.urandom(8).hex()})
        projects.append(project)
    project.first, project.remote = project.first or first, remote or project.remote
    project.births = [*(b for b in project.births if b != birth), birth][-_MOST_KEPT:]
    project.roots = [*(r for r in project.roots if r != root), root][-_MOST_KEPT:]
    if all(root not in other.former for other in projects):
        project.former.append(root)
    return project


def _remember_worktree(project_id: str, root: str) -> None:
    try:
        with _lock():
            projects = every()
            for project in projects:
                project.former += [root] if project.id == project_id else []
            versioned.write(paths.data_file(NAME), VERSION, {"projects": list(map(vars, projects))})
    except LearnerError:
        return


def _lock() -> files.Lock:
    return files.Lock(paths.data_file("projects.lock"), wait=5)


def _birth(repository: Repository) -> str:
    """Git writes `description` once, and moving or copying a folder keeps a file's time."""
    try:
        written = os.stat(f"{repository.common_dir}/description").st_mtime_ns
    except OSError:
        written = 0
    if written % 10**9:
        return f"{written:x}"
    # A whole second could be another repository's too. An inode outlasts a rename at least.
    folders = (f"{repository.common_dir}/{name}" for name in ("", "objects", "refs"))
    return ".".join(f"{os.stat(f).st_ino:x}" for f in folders if os.path.exists(f))


def _first_commit(repository: Repository) -> str:
    if not (head := head_of(repository)):
        return ""
    # Where history is too long to walk, or there is no git, no clone is recognised.
    printed = _printed(repository, "rev-list", "--first-parent", "--max-parents=0", head)
    return printed[:16] or os.urandom(8).hex()


def _remote(repository: Repository) -> str:
    """A fingerprint of the first remote's address, which may hold a password."""
    from binascii import crc32

    rows = (files.read(f"{repository.common_dir}/config") or b"").splitlines()
    urls = [row.partition(b"=")[2].strip() for row in rows if row.split()[:1] == [b"url"]]
    return f"{crc32(urls[0].removesuffix(b'.git')):x}" if urls else ""


def _printed(repository: Repository, *query: str) -> str:
    from learner.git.command import Git

    try:
        return Git(repository.root, *query).output(timeout=_SECONDS_FOR_HISTORY).decode().strip()
    except LearnerError:
        return ""
