"""The files outside the working tree that decide what git sees in it."""

from __future__ import annotations

import os

from learner import files, paths
from learner.git.repository import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository

_SYSTEM_CONFIGS = ("/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig")
_KEYS_THAT_NAME_FILES = ("path", "excludesfile", "attributesfile")
_MOST_CONFIGS = 100
_WILDCARDS = str.maketrans("*?[]\\", "/////")


def rule_files(repository: Repository) -> list[str]:
    """The settings, ignore rules and attributes, whether or not they exist."""
    own, common = repository.git_dir, repository.common_dir
    user = f"{os.environ.get('XDG_CONFIG_HOME') or paths.home() + '/.config'}/git"
    configs = [f"{common}/config", f"{own}/config.worktree", f"{user}/config"]
    configs += [f"{paths.home()}/.gitconfig", *_SYSTEM_CONFIGS]
    configs += filter(None, map(os.environ.get, ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")))
    # The list grows as it is read, by the files that each one includes or names.
    for config in configs:
        for name in _files_named_in(config) if len(configs) < _MOST_CONFIGS else ():
            for folder in (os.path.dirname(config), repository.root):
                path = os.path.join(folder, os.path.expanduser(name))
                configs += [] if path in configs else [path]
    rules = [f"{common}/info/exclude", f"{common}/info/attributes"]
    return [*rules, f"{user}/ignore", f"{user}/attributes", *configs]


def fixed_words(rule_file: str) -> set[str]:
    """The plain parts of the names that a file's rules end in. A rule with none gives ""."""
    words: set[str] = set()
    for line in _text(rule_file).removeprefix("\ufeff").lower().splitlines():
        if (rule := line.strip().rstrip("/")) and rule[0] != "#":
            parts = rule.rpartition("/")[2].translate(_WILDCARDS).split("/")
            words |= set(filter(None, parts)) or {""}
    return words


def history_files(repository: Repository) -> list[str]:
    """HEAD, its branch and the index, whether or not they exist."""
    own, common = repository.git_dir, repository.common_dir
    branch = _text(f"{own}/HEAD").removeprefix("ref:").strip()
    refs = [f"{own}/HEAD", f"{common}/{branch}", f"{common}/packed-refs"]
    return [*refs, f"{common}/reftable/tables.list", f"{own}/reftable/tables.list", f"{own}/index"]


def signs_of_repository(folder: str) -> list[str]:
    """The files that make git take a folder for a repository; none if it may not."""
    nested = find(folder) if os.path.lexists(f"{folder}/.git") else None
    if nested is None or nested.root != folder:
        return []
    head = _text(f"{nested.git_dir}/HEAD").strip()
    is_id = len(head) in (40, 64) and not head.strip("0123456789abcdef")
    has_store = all(os.path.isdir(f"{nested.common_dir}/{name}") for name in ("objects", "refs"))
    if not (has_store and (is_id or head.startswith("ref: refs/"))):
        return []
    pointer = [f"{folder}/.git"] if os.path.isfile(f"{folder}/.git") else []
    return [f"{nested.git_dir}/HEAD", f"{folder}/.git/HEAD", *pointer]


def _files_named_in(config: str) -> list[str]:
    assignments = (line.partition("=") for line in _text(config).splitlines())
    return [
        value.partition(" #")[0].partition(" ;")[0].strip().strip('"')
        for key, _, value in assignments
        if key.rpartition("]")[2].strip().lower() in _KEYS_THAT_NAME_FILES
    ]


def _text(path: str) -> str:
    readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return os.fsdecode(files.read(path) or b"").replace("\0", "") if readable else ""
