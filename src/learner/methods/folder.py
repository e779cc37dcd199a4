"""Finding methods on disk, keeping every path inside its own, and collecting their faults."""

import os
from dataclasses import dataclass

from learner import files, paths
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
        return paths.is_within(os.path.realpath(self.path(name)), os.path.realpath(self.folder))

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
    found = (
        os.path.relpath(f"{top}/{n}", folder) for top, _, names in os.walk(folder) for n in names
    )
    return sorted(name for name in found if "/." not in f"/{name}")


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


@dataclass(frozen=True)
class Fault:
    file: str
    field: str
    message: str


class Faults:
    """Collects the faults of a run, so that all of them are reported at once."""

    def __init__(self) -> None:
        self.found: list[Fault] = []

    def __len__(self) -> int:
        return len(self.found)

    def add(self, file: str, field: str, message: object) -> None:
        self.found.append(Fault(file, field, " ".join(str(message).splitlines())))
