"""Where a course lies, what its `.config.json` says, and where its links lead.

A cloned course may be hostile, so every path goes through here and stays in the repository.
"""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import orjson

from learner import files, paths, protected, textfile
from learner.config import layers
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.protected import is_secret

DEFAULT_FOLDER = "learn"
TEST_FOLDER = "learn_test"

CURRICULUM = "curriculum.md"
PAGE = "curriculum.html"
CHEATSHEET = "cheatsheet.md"
NOTEBOOKS = "notebooks"
README = "notebooks/README.md"
CONFIG = "internals/.config.json"
MANIFEST = "internals/exercise-plan.md"
CORE = "internals/core.txt"
QUIZ_BANK = "internals/quiz-bank.md"
# What is one person's has a name that starts so, and git ignores it.
OWN = "my-"

TEXT_LIMIT = 8 * files.MEGABYTE
SOURCE_LIMIT = 8 * files.MEGABYTE


@dataclass(frozen=True)
class Course:
    """A course folder, which need not exist yet. `root` is the project that it teaches."""

    folder: str
    repository: Repository
    root: str
    config: dict[str, Any]

    def setting(self, group: str, key: str) -> str:
        """A value of `.config.json`, as in `setting("user", "env_manager")`; empty if unset."""
        return _setting(self.config, group, key)

    @property
    def is_shared(self) -> bool:
        return self.config.get("shared") is True

    @property
    def option(self) -> str:
        """What a command needs to find this course from the project's folder."""
        name = os.path.relpath(self.folder, self.root)
        return "" if name == DEFAULT_FOLDER else f" --learn-dir {shlex.quote(self.shown())}"

    def own(self, name: str) -> str:
        """The person's own page or notebook. Until the course is shared, that is the course's."""
        if not self.is_shared:
            return name
        return OWN + (name if name == PAGE else f"{NOTEBOOKS}/{os.path.basename(name)}")

    def require_config(self) -> None:
        if not self.config:
            raise LearnerError(
                f"There is no course here yet: {self.shown(CONFIG)} is missing.\n"
                "Run `learner course init`, or name the course's folder with --learn-dir."
            )

    def path(self, name: str) -> str:
        """The real path of a file of the course. Refuses one that leads out of its folder."""
        return _inside(self.folder, self.own(name) if name == PAGE else name)

    def shown(self, name: str = "") -> str:
        """A file of the course as messages name it: from the top of the repository."""
        name = self.own(name) if name == PAGE else name
        return os.path.relpath(os.path.join(self.folder, name), self.repository.root)

    def from_top(self, name: str) -> str:
        """A name that starts at the project, as one that starts at the top of the repository."""
        return os.path.relpath(os.path.join(self.root, name), self.repository.root)

    def read(self, name: str, *, limit: int = TEXT_LIMIT) -> bytes | None:
        return files.read(self.path(name), limit=limit)

    def read_text(self, name: str) -> str | None:
        return textfile.read_text(self.path(name), limit=TEXT_LIMIT)

    def write(self, name: str, data: bytes) -> None:
        files.write(self.path(name), data)

    def write_json(self, name: str, value: object) -> None:
        self.write(name, orjson.dumps(value, option=orjson.OPT_INDENT_2) + b"\n")

    def keep_own_files_out_of_git(self) -> None:
        # JupyterLab leaves a checkpoint beside the curriculum too, when a notebook's link opens it.
        text = self.read_text(".gitignore") or ""
        wanted = [line for line in (".ipynb_checkpoints/", f"/{OWN}*") if line not in text.split()]
        if wanted:
            self.write(".gitignore", textfile.encode("\n".join([*text.splitlines(), *wanted, ""])))

    def resolve(self, target: str, *, start: str = "") -> str | None:
        """The real file or folder that a link's path names, if the repository has it.

        It is looked for beside the file that holds the link (`start`, a folder of the course),
        then in the course folder, then in the project. `/a/b` starts at the project.
        """
        bases = [os.path.join(self.folder, start), self.folder, self.root, self.repository.root]
        for name in dict.fromkeys([unquote(target), target]):
            if "\0" in name:
                continue
            candidates = [os.path.join(base, name) for base in bases]
            if name.startswith("/"):
                candidates = [self.root + name, self.repository.root + name, name]
            for candidate in candidates:
                real = os.path.realpath(candidate)
                if _is_work_tree(self.repository, real) and os.path.exists(real):
                    return real
        return None

    def locked(self) -> files.Lock:
        """Hold this around reading, changing and writing a file. It does not nest."""
        # The folder itself is the lock, so that nothing is left in the repository.
        files.make_dirs(self.folder)
        return files.Lock(self.folder)


def locate(learn_dir: str | None = None) -> Course:
    """The course that `--learn-dir` names, else the one we are in, else the nearest `learn/`."""
    repository = repositories.require()
    folder = os.path.realpath(_folder_for(repository, learn_dir))
    if folder == repository.root or not _is_work_tree(repository, folder):
        raise LearnerError(
            f"{learn_dir or DEFAULT_FOLDER} leads to {folder}, which is not a folder inside "
            f"{repository.root}.\nGive --learn-dir a folder in the repository, such as learn."
        )
    if holder := protected.folder_holding(repository.root, folder):
        raise LearnerError(
            f"{learn_dir or DEFAULT_FOLDER} leads into {holder}/, where no course is written.\n"
            "Give --learn-dir another folder, such as learn."
        )
    config = textfile.read_object(_inside(folder, CONFIG), limit=files.MEGABYTE) or {}
    return Course(folder, repository, _project_root(repository, folder, config), config)


def locate_enabled(learn_dir: str | None) -> Course:
    """For a command that `disabledPaths` binds."""
    course = locate(learn_dir)
    layers.load_enabled(course.repository)
    return course


def _folder_for(repository: Repository, learn_dir: str | None) -> str:
    if learn_dir:
        at_top = repository.absolute(learn_dir)
        return at_top if os.path.isdir(at_top) and not os.path.isdir(learn_dir) else learn_dir
    above = os.path.realpath(".")
    while above != repository.root:
        if os.path.isfile(f"{above}/{CONFIG}"):
            return above
        nearby = os.path.join(above, DEFAULT_FOLDER)
        if any(os.path.isfile(f"{nearby}/{name}") for name in (CONFIG, CURRICULUM)):
            return nearby
        above = os.path.dirname(above)
    return repository.absolute(DEFAULT_FOLDER)


def _project_root(repository: Repository, folder: str, config: dict[str, Any]) -> str:
    # A clone inherits its author's path, which is missing here or is some other checkout.
    stored = _setting(config, "repo", "root")
    if stored and "\0" not in stored:
        root = os.path.realpath(os.path.join(folder, stored))
        if _is_work_tree(repository, root) and os.path.isdir(root):
            return root
    return repository.root


def _setting(config: dict[str, Any], group: str, key: str) -> str:
    values = config.get(group)
    value = values.get(key) if isinstance(values, dict) else None
    return value.strip() if isinstance(value, str) else ""


def _is_work_tree(repository: Repository, real: str) -> bool:
    below = real[len(repository.root) :].lower().split("/")
    return paths.is_within(real, repository.root) and ".git" not in below


def read_source(course: Course, file: str) -> bytes | None:
    """A file of the work tree, unless it is missing, huge, a secret or really somewhere else."""
    real = None if "\0" in file else course.repository.relative(course.repository.absolute(file))
    if real is None or ".git" in real.lower().split("/") or is_secret(os.path.basename(real)):
        return None
    path = course.repository.absolute(real)
    if not os.path.isfile(path) or os.path.getsize(path) > SOURCE_LIMIT:
        return None
    return files.read(path, limit=SOURCE_LIMIT)


def _inside(folder: str, name: str) -> str:
    real = "" if "\0" in name else os.path.realpath(os.path.join(folder, name))
    if not paths.is_within(real, folder) or protected.folder_holding(folder, real):
        raise LearnerError(
            f"{name} leads out of the course folder {folder}, so it was not used.\n"
            "Keep the course's files inside that folder, as ordinary files and not links."
        )
    return real


@dataclass(frozen=True)
class Failure:
    """`file` is named from the top of the repository; `line` counts from 1."""

    check: str
    file: str
    line: int
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}\n{self.remedy}"

    @classmethod
    def of(cls, check: str, file: str, error: LearnerError) -> Failure:
        """A refusal to read a file, as one failure among others."""
        message, _, remedy = str(error).partition("\n")
        return cls(check, file, 1, message, remedy)
