"""How the project that a course teaches is packaged, read without running any of it."""

from __future__ import annotations

import configparser
import glob
import os
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from typing import Any

from packaging.utils import canonicalize_name

from learner import files, paths, textfile
from learner.errors import LearnerError

_CONDA_FILES = ("environment.yml", "environment.yaml")
_ORIGINS = {"source", "path", "git", "url"}
_UV_SETTINGS = {"workspace", "sources", "index", "index-url", "extra-index-url", "find-links"}
_UV_SETTINGS |= {"override-dependencies", "constraint-dependencies"}


@dataclass(frozen=True)
class Project:
    """`top` is the workspace that it belongs to, or else its own folder.

    `manager` is the one that alone can read its files rightly, if there is one, and `sign` is
    the file that says so. `name` is empty when only running `setup.py` would tell.
    """

    root: str
    top: str
    name: str
    installable: bool
    manager: str
    sign: str

    def has(self, name: str) -> bool:
        return os.path.isfile(f"{self.root}/{name}")

    def table(self, *keys: str) -> dict[str, Any]:
        return _table(_toml(self.root, "pyproject.toml"), *keys)

    @property
    def conda_file(self) -> str:
        return next(filter(self.has, _CONDA_FILES), "")

    def folders(self) -> list[str]:
        """Its own, and those of the other members of its workspace."""
        workspace = _table(_toml(self.top, "pyproject.toml"), "tool", "uv", "workspace")
        return list(dict.fromkeys([self.root, *_members(self.top, workspace)]))

    def locked(self) -> dict[str, str]:
        """Each package that its lock file holds in just one version."""
        listed = _toml(self.top, f"{self.manager}.lock").get("package")
        packages = [p for p in listed if isinstance(p, dict)] if isinstance(listed, list) else []
        pins = [(canonicalize_name(str(p.get("name"))), p.get("version")) for p in packages]
        times = Counter(name for name, _ in pins)
        return {name: str(version) for name, version in pins if version and times[name] == 1}

    def sourced(self) -> dict[str, str]:
        """The packages that it takes from a place of its own, each with its folder if any."""
        found = {}
        for folder in (self.top, *self.folders()):
            tools = _table(_toml(folder, "pyproject.toml"), "tool")
            sources, poetry = _table(tools, "uv", "sources"), _table(tools, "poetry")
            for group in (poetry, *(_table(poetry, "group", g) for g in _table(poetry, "group"))):
                listed = _table(group, "dependencies")
                sources |= {n: listed[n] for n in listed if _table(listed, n).keys() & _ORIGINS}
            for name in sources:
                path = _table(sources, name).get("path")
                found[str(canonicalize_name(name))] = (
                    os.path.join(folder, str(path)) if path else ""
                )
        return found

    def index_options(self) -> list[str]:
        """The lines of its requirements.txt that say where packages come from."""
        option = r"(?m)^(?:-i|-f|--(?:extra-)?index-url|--find-links|--no-index)\b.*"
        return re.findall(option, _text(self.root, "requirements.txt"))


def read(root: str, repository_root: str) -> Project:
    pyproject = _toml(root, "pyproject.toml")
    table, poetry = _table(pyproject, "project"), _table(pyproject, "tool", "poetry")
    name = canonicalize_name(str(table.get("name") or poetry.get("name") or _setuptools_name(root)))
    top = _workspace_of(root, repository_root)
    signs = [
        *((m, f"{m}.lock") for m in ("uv", "poetry") if os.path.isfile(f"{top}/{m}.lock")),
        *[("poetry", "pyproject.toml")] * bool(poetry),
        *[("uv", "uv.toml")] * os.path.isfile(f"{top}/uv.toml"),
        *[("uv", "pyproject.toml")]
        * bool(_table(_toml(top, "pyproject.toml"), "tool", "uv").keys() & _UV_SETTINGS),
        *(("conda", file) for file in _CONDA_FILES if os.path.isfile(f"{root}/{file}")),
        ("", ""),
    ]
    return Project(root, top, name, _is_installable(root, pyproject, name), *signs[0])


def import_roots(root: str) -> list[str]:
    """The folders that must be on `sys.path` for the project to import as it stands."""
    roots = [f"{root}/src"] if os.path.isdir(f"{root}/src") else []
    # A folder with an `__init__.py` at its top is itself the package.
    return [
        *roots,
        root,
        *([os.path.dirname(root)] if os.path.isfile(f"{root}/__init__.py") else []),
    ]


def _workspace_of(root: str, repository_root: str) -> str:
    above = root
    while above != repository_root and paths.is_within(above, repository_root):
        above = os.path.dirname(above)
        workspace = _table(_toml(above, "pyproject.toml"), "tool", "uv", "workspace")
        if root in _members(above, workspace):
            return above
    return root


def _members(top: str, workspace: dict[str, Any]) -> list[str]:
    def matching(key: str) -> set[str]:
        patterns = workspace.get(key)
        return {
            os.path.normpath(f"{top}/{name}")
            for pattern in (patterns if isinstance(patterns, list) else [])
            for name in glob.glob(str(pattern), root_dir=top)
        }

    found = matching("members") - matching("exclude")
    return sorted(folder for folder in found if os.path.isfile(f"{folder}/pyproject.toml"))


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


def _toml(root: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_text(root, name))
    except (ValueError, RecursionError) as error:
        raise LearnerError(
            f"{root}/{name} is not valid TOML: {error}.\nFix it, then try again."
        ) from error


def _table(parent: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        child = parent.get(key)
        parent = child if isinstance(child, dict) else {}
    return parent


def _text(root: str, name: str) -> str:
    path = os.path.realpath(f"{root}/{name}")
    inside = paths.is_within(path, root)
    return (textfile.read_text(path, limit=32 * files.MEGABYTE) if inside else None) or ""
