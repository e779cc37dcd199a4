"""Finding methods on disk, and keeping every path inside its own."""

import os
from dataclasses import dataclass

from learner import files
from learner.errors import LearnerError

POLICY = "judgment.json"
SKILL = "SKILL.md"
REFERENCES = "references"


@dataclass(frozen=True)
class Method:
    """A skill folder with a policy in it."""

    folder: str

    @property
    def name(self) -> str:
        return os.path.basename(os.path.abspath(self.folder))

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def contains(self, name: str) -> bool:
        """Whether `name` is still inside the folder once links are followed."""
        root = os.path.realpath(self.folder)
        return os.path.commonpath([root, os.path.realpath(self.path(name))]) == root

    def own_path(self, name: str) -> str:
        if not self.contains(name):
            raise LearnerError("This link leaves the skill. Put the file itself here.")
        return self.path(name)

    def references(self) -> set[str]:
        """The Markdown files below references/, spelled as a policy must spell them."""
        if not self.contains(REFERENCES):
            return set()
        return {
            f"{REFERENCES}/{name}"
            for name in files_below(self.path(REFERENCES))
            if name.lower().endswith(".md")
        }


def files_below(folder: str) -> list[str]:
    """The sorted relative paths of the files in a tree, without hidden ones like .DS_Store."""
    found = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        for name in files.names_in(os.path.join(folder, prefix)):
            path = os.path.join(folder, prefix, name)
            if name.startswith("."):
                continue
            if os.path.isdir(path) and not os.path.islink(path):
                pending.append(f"{prefix}{name}/")
            else:
                found.append(prefix + name)
    return sorted(found)


def methods_in(skills: str) -> list[Method]:
    folders = (os.path.normpath(os.path.join(skills, name)) for name in files.names_in(skills))
    return [Method(folder) for folder in folders if _has_policy(folder)]


def find_methods(folder: str) -> list[Method]:
    """The methods in one skill, a folder of skills, or a package with a skills/ folder."""
    if _has_policy(folder):
        return [Method(folder)]
    return methods_in(os.path.join(folder, "skills")) or methods_in(folder)


def require_methods(folder: str) -> list[Method]:
    methods = find_methods(folder)
    if not methods:
        cause = "holds no method" if os.path.isdir(folder) else "is not a folder"
        raise LearnerError(
            f"{os.path.abspath(folder)} {cause}.\n"
            f"Name a skill folder that has a {POLICY}, or the folder that holds your skills."
        )
    return methods


def _has_policy(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, POLICY))
