"""How the project that a course teaches is packaged, read without running any of it."""

from __future__ import annotations

import configparser
import os
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, is_normalized_name

from learner import files, paths, textfile
from learner.course.python import requirements
from learner.errors import LearnerError


@dataclass(frozen=True)
class Project:
    """A project that cannot be installed is put on the path, and `needs` are installed for it.

    `name` is empty when only running `setup.py` would tell. `python` is like `>=3.11`, or empty.
    """

    installable: bool
    name: str
    python: str
    needs: list[Requirement]


def read(root: str) -> Project:
    pyproject = _pyproject(root)
    table, poetry = _table(pyproject, "project"), _table(pyproject, "tool", "poetry")
    name = str(table.get("name") or poetry.get("name") or _setuptools_name(root))
    name = canonicalize_name(name) if is_normalized_name(canonicalize_name(name)) else ""
    python = str(table.get("requires-python") or _table(poetry, "dependencies").get("python", ""))
    needed = requirements.parse("python " + python.replace("^", ">="))
    python = str(needed.specifier) if needed else ""
    if _is_installable(root, pyproject, name):
        return Project(True, name, python, [])
    listed = table.get("dependencies")
    listed = listed if isinstance(listed, list) else []
    listed += [key for key in _table(poetry, "dependencies") if key != "python"]
    text = "\n".join([*map(str, listed), _text(root, "requirements.txt")])
    return Project(False, name, python, requirements.in_text(text))


def import_roots(root: str) -> list[str]:
    """The folders that must be on `sys.path` for the project to import as it stands."""
    roots = [f"{root}/src"] if os.path.isdir(f"{root}/src") else []
    # A folder with an `__init__.py` at its top is itself the package.
    return [
        *roots,
        root,
        *([os.path.dirname(root)] if os.path.isfile(f"{root}/__init__.py") else []),
    ]


def _is_installable(root: str, pyproject: dict[str, Any], name: str) -> bool:
    tools = _table(pyproject, "tool")
    if False in (_table(tools, "uv").get("package"), _table(tools, "poetry").get("package-mode")):
        return False
    if re.search(r"\b(?:setuptools|distutils|skbuild)\b", _text(root, "setup.py")):
        return True
    if "build-system" in pyproject or "setuptools" in tools:
        return bool(name)
    # With no backend named, setuptools guesses the layout, and gives up on an application's.
    layouts = ("src", name.replace("-", "_"), "setup.cfg")
    return (
        bool(name) and "poetry" not in tools and any(os.path.exists(f"{root}/{n}") for n in layouts)
    )


def _setuptools_name(root: str) -> str:
    settings = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        settings.read_string(_text(root, "setup.cfg"))
    except configparser.Error:
        return ""
    literal = re.search(
        r"""\bsetup\(\s*+name\s*+=\s*+["']([^"']++)["']\s*+[,)]""", _text(root, "setup.py")
    )
    return literal[1] if literal else settings.get("metadata", "name", fallback="")


def _pyproject(root: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(root, "pyproject.toml"))
    except (ValueError, RecursionError) as error:
        raise LearnerError(
            f"{root}/pyproject.toml is not valid TOML: {error}.\nFix it, then try again."
        ) from error


def _table(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        child = parent.get(key)
        parent = child if isinstance(child, dict) else {}
    return parent


def _text(root: str, name: str) -> str:
    path = os.path.realpath(f"{root}/{name}")
    # What is read here is copied into the course, so a link must not fetch it from elsewhere.
    inside = paths.is_within(path, root)
    return (textfile.read_text(path, limit=4 * files.MEGABYTE) if inside else None) or ""
