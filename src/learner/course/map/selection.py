"""Which files the map reads, and what part each plays."""

from __future__ import annotations

import os
import re

from learner import files
from learner.authorship.material import floor_exclusion
from learner.course.folder import CONFIG, Course
from learner.git.cli import attributes_set, files_in

_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed)?|third[_-]?party|site-packages|\.?venv|\.yarn)/"
)
_GENERATED_NAME = re.compile(r"(?:_pb2(?:_grpc)?\.py|\.pb(?:\.gw)?\.go|_pb\.[jt]s|[.-]bundle\.js)$")
_GENERATED_NOTICE = re.compile(
    rb"^\W{1,12}(?:@generated\b|(?:this (?:file|code) (?:is|was|has been) )?"
    rb"(?:auto-?|automatically )generated\b|.{0,120}?generated.{0,160}?do not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
# `com/acme/build/` and `src/build/` are somebody's source, whatever the folder is called.
_UNDER_SOURCE = re.compile(r"(?:^|/)(?:src|internal|pkg|cmd)/.*/")
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|e2e|testdata)/"
    r"|(?:^|/)(?:test_[^/]*\.py|tests?\.(?:py|rs|js)|conftest\.py)$"
    r"|(?:_test\.(?:py|go)|\.(?:test|spec)\.\w+|(?:Tests?|[a-z]IT)\.java)$"
)
_ASIDE = re.compile(
    r"(?:^|/)(?:examples?|samples?|demos?|docs?|scripts|bench(?:es|marks?)?|migrations|\.\w+)/"
    r"|(?:^|/)(?:setup\.py|noxfile\.py|build\.rs|[^/]*\.config\.\w+)$"
)
_MINIFIED_LINE = 500


def candidates(course: Course) -> list[str]:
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


def reasons_in_attributes(root: str, paths: list[str], sources: list[str]) -> dict[str, str]:
    """The sources that .gitattributes calls `linguist-generated` or `linguist-vendored`."""
    rules = (f"{root}/{path}" for path in paths if path.endswith(".gitattributes"))
    if not any(os.path.isfile(r) and b"linguist-" in (files.read(r) or b"") for r in rules):
        return {}
    found = attributes_set(root, sources, "linguist-generated", "linguist-vendored")
    return {path: attribute.removeprefix("linguist-") for path, attribute in found.items()}


def looks_generated(source: bytes) -> bool:
    head = source[:1000]
    if b"generated" in head.lower() and _GENERATED_NOTICE.search(head):
        return True
    return len(source) > 4 * _MINIFIED_LINE and len(source) > _MINIFIED_LINE * (
        source.count(b"\n") + source.count(b"\r")
    )


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_aside(path: str) -> bool:
    """Whether a file is an example, a script or the like, and not the product itself."""
    # Java's folders are package names, and `com/example/` is the commonest of them.
    return bool(_ASIDE.search(path.partition("src/main/")[0]))
