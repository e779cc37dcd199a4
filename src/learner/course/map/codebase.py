"""The codebase that a course maps: which files are read, and which are skipped."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from learner import files
from learner.authorship.material import floor_exclusion
from learner.course.folder import CONFIG, Course
from learner.course.map import chosen
from learner.errors import LearnerError
from learner.git.cli import attributes_set, files_in
from learner.git.history import recent_changes
from learner.project import import_graph
from learner.project.import_graph import Skipped, SourceFile
from learner.syntax.facts import text_in
from learner.syntax.parsing import SIZE_LIMIT

SKIP_REASONS = ("generated", "vendored", "unparsable", "unsupported")
_URGENCY = ("unparsable", "unsupported", "generated", "vendored")
_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed)?|third[_-]?party|site-packages|\.?venv|\.yarn)/"
)
_GENERATED_NAME = re.compile(r"(?:_pb2(?:_grpc)?\.py|\.pb(?:\.gw)?\.go|_pb\.[jt]s|[.-]bundle\.js)$")
# `com/acme/build/` and `src/build/` are somebody's source, whatever the folder is called.
_UNDER_SOURCE = re.compile(r"(?:^|/)(?:src|internal|pkg|cmd)/.*/")
# A build reads these languages and does not write them, so in `build/` they are its scripts.
_BUILD_SCRIPT = re.compile(r"^build/(?=.*(?<!\.d)\.(?:[cm]?ts|go)$)")
MOST_FILES = 20_000
MOST_BYTES = 200 * files.MEGABYTE
_MANIFESTS = (
    *("pyproject.toml", "setup.py", "go.mod", "Cargo.toml", "composer.json"),
    *("pom.xml", "build.gradle", "build.gradle.kts"),
)
_ONLY_A_TYPE = re.compile(r'\s*\{\s*"type"\s*:\s*"\w+"\s*\}\s*')
_BY_NAME = {"vendored": "it is in a folder of others' code", "generated": "it is named like output"}

Tell = Callable[[int, int], None]


class TooLargeError(LearnerError):
    """The project is past the size that is mapped."""


class Codebase(NamedTuple):
    """`packages` are the folders with a manifest. `changes` has each recent commit's modules.

    `chosen` are the modules that the course names as its first reads.
    """

    files: list[SourceFile]
    skipped: list[Skipped]
    packages: set[str]
    root: str
    changes: list[set[int]]
    readme: str = ""
    chosen: tuple[int, ...] = ()


def read_codebase(course: Course, tell: Tell = lambda done, total: None) -> Codebase:
    everything = _candidates(course)
    sources = list(filter(import_graph.is_source, everything))
    named = {path: reason_in_name(path) for path in everything}
    unnamed = [path for path in sources if not named[path]]
    skipped = [Skipped(path, why, _BY_NAME[why]) for path in sources if (why := named[path])]
    declared = _reasons_in_attributes(course.root, everything, unnamed)
    skipped += (Skipped(p, why, f".gitattributes calls it {why}") for p, why in declared.items())
    _refuse_if_too_large(course.root, [path for path in unnamed if path not in declared])
    kept = [path for path in everything if not named[path] and path not in declared]
    with ThreadPoolExecutor(1) as pool:
        # Git reads the history while the files are parsed.
        history = pool.submit(recent_changes, course.root)
        read, unread = import_graph.read(course.root, kept, tell)
    changes = _count_changes(read, history.result())
    # What the map could not read matters more than what it would not.
    skipped = sorted(skipped + unread, key=lambda file: (_URGENCY.index(file.reason), file.path))
    packages = {os.path.dirname(path) for path in kept if _is_manifest(course.root, path)}
    readme = min((path for path in kept if path.lower().startswith("readme")), key=len, default="")
    modules = {source.path: index for index, source in enumerate(read) if not source.is_test}
    first = tuple(modules[each.path] for each in chosen.read(course) if each.path in modules)
    return Codebase(read, skipped, packages, course.root, changes, readme, first)


def _is_manifest(root: str, path: str) -> bool:
    """A package.json that only says which system of modules a folder uses makes no package."""
    name = os.path.basename(path)
    if name == "package.json":
        return not _ONLY_A_TYPE.fullmatch(text_in(f"{root}/{path}"))
    return name in _MANIFESTS


def _count_changes(read: list[SourceFile], commits: list[tuple[str, list[str]]]) -> list[set[int]]:
    position = {source.path: index for index, source in enumerate(read)}
    changes, authors = [], set()
    for author, paths in commits:
        changed = {position[path] for path in paths if path in position}
        for index in changed:
            read[index].commits += 1
            authors.add((index, author))
        changes.append({index for index in changed if not read[index].is_test})
    for index, _ in authors:
        read[index].authors += 1
    return changes


def _refuse_if_too_large(root: str, sources: list[str]) -> None:
    if len(sources) > MOST_FILES:
        size = f"{len(sources):,} source files, and the map reads at most {MOST_FILES:,}"
    elif (total := sum(_size(f"{root}/{path}") for path in sources)) > MOST_BYTES:
        megabytes = [count // files.MEGABYTE for count in (total, MOST_BYTES)]
        size = "{:,} MB of source, and the map reads at most {} MB".format(*megabytes)
    else:
        return
    raise TooLargeError(
        f"This project has {size}.\nChoose a part of it: `learner course map --project FOLDER`, "
        "or for a course, `learner course init --project FOLDER`."
    )


def _size(path: str) -> int:
    """How much of a file would be parsed."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0
    return size if size <= SIZE_LIMIT else 0


def _candidates(course: Course) -> list[str]:
    """The project's files, without those of any course."""
    listing = files_in(course.root)
    courses = [path.removesuffix(CONFIG) for path in listing if path.endswith(f"/{CONFIG}")]
    inside = (*courses, os.path.relpath(course.folder, course.root) + "/")
    return [path for path in listing if not path.startswith(inside)]


def reason_in_name(path: str) -> str | None:
    """Why a file is skipped, if its path tells."""
    if _VENDORED.search(path):
        return "vendored"
    return "generated" if _GENERATED_NAME.search(path) or _is_built(path) else None


def _is_built(path: str) -> bool:
    if not floor_exclusion(path):
        return False
    return bool(floor_exclusion(_BUILD_SCRIPT.sub("/", _UNDER_SOURCE.sub("/", path))))


def _reasons_in_attributes(root: str, paths: list[str], sources: list[str]) -> dict[str, str]:
    """The sources that .gitattributes calls `linguist-generated` or `linguist-vendored`."""
    rules = (f"{root}/{path}" for path in paths if path.endswith(".gitattributes"))
    if not any(os.path.isfile(r) and b"linguist-" in (files.read(r) or b"") for r in rules):
        return {}
    found = attributes_set(root, sources, "linguist-generated", "linguist-vendored")
    return {path: attribute.removeprefix("linguist-") for path, attribute in found.items()}
