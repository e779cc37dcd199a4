"""The codebase that a course maps: which files are read, and what part each plays."""

from __future__ import annotations

import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from learner import files
from learner.authorship.material import floor_exclusion
from learner.course.folder import CONFIG, Course
from learner.git.cli import attributes_set, files_in
from learner.git.history import change_counts
from learner.project import import_graph
from learner.syntax.languages import language_of

SKIP_REASONS = ("generated", "vendored", "unparsable", "unsupported")
_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed)?|third[_-]?party|site-packages|\.?venv|\.yarn)/"
)
_GENERATED_NAME = re.compile(r"(?:_pb2(?:_grpc)?\.py|\.pb(?:\.gw)?\.go|_pb\.[jt]s|[.-]bundle\.js)$")
# `com/acme/build/` and `src/build/` are somebody's source, whatever the folder is called.
_UNDER_SOURCE = re.compile(r"(?:^|/)(?:src|internal|pkg|cmd)/.*/")


class Codebase(NamedTuple):
    files: list[import_graph.SourceFile]
    skipped: dict[str, int]


def read_codebase(course: Course) -> Codebase:
    with ThreadPoolExecutor(1) as pool:
        # Git reads the history while the files are parsed.
        counting = pool.submit(change_counts, course.root)
        everything = _candidates(course)
        known = list(filter(language_of, everything))
        declared = _reasons_in_attributes(course.root, everything, known)
        reasons = {path: declared.get(path) or reason_in_name(path) for path in everything}
        sources, unread = import_graph.read(course.root, [p for p in reasons if not reasons[p]])
    for source in sources:
        source.commits = counting.result()[source.path]
    skipped = unread + Counter(reasons[path] or "" for path in known)
    return Codebase(sources, {reason: skipped[reason] for reason in SKIP_REASONS})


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
    return bool(floor_exclusion(path) and floor_exclusion(_UNDER_SOURCE.sub("/", path)))


def _reasons_in_attributes(root: str, paths: list[str], sources: list[str]) -> dict[str, str]:
    """The sources that .gitattributes calls `linguist-generated` or `linguist-vendored`."""
    rules = (f"{root}/{path}" for path in paths if path.endswith(".gitattributes"))
    if not any(os.path.isfile(r) and b"linguist-" in (files.read(r) or b"") for r in rules):
        return {}
    found = attributes_set(root, sources, "linguist-generated", "linguist-vendored")
    return {path: attribute.removeprefix("linguist-") for path, attribute in found.items()}
