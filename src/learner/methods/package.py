"""The Pi package around the methods: its manifest, its chooser, and no runtime besides."""

import os
import re

from learner import files, textfile
from learner.errors import LearnerError
from learner.methods.folder import POLICY, SKILL, Faults, Method, files_below

MANIFEST = "package.json"
CHOOSER = "extensions/learning.ts"

_OFFERED = re.compile(r"""^[ \t{]*name: *["']([^"'\n]*)["']""", re.MULTILINE)
_STATELESS = "Methods share no schema, validator or runtime. Remove it."


def package_around(folder: str) -> str | None:
    """The root of the package with a chooser, if `folder` is that root or its skills/."""
    if os.path.basename(os.path.abspath(folder)) == "skills":
        folder = os.path.join(folder, os.pardir)
    root = os.path.normpath(folder)
    manifest = os.path.join(root, MANIFEST)
    if not os.path.isfile(manifest):
        return None
    # A manifest that names a deleted chooser is a fault to report, not another kind of folder.
    has_chooser = os.path.lexists(os.path.join(root, CHOOSER))
    return root if has_chooser or CHOOSER in (textfile.read_text(manifest) or "") else None


def check_package(root: str, methods: list[Method], faults: Faults) -> None:
    _check_manifest(root, methods, faults)
    _check_chooser(_within(root, CHOOSER), {method.name for method in methods}, faults)
    _check_no_runtime(root, methods, faults)


def _check_manifest(root: str, methods: list[Method], faults: Faults) -> None:
    path = _within(root, MANIFEST)
    try:
        manifest = textfile.read_object(path, limit=files.MEGABYTE) or {}
    except LearnerError as error:
        faults.add(path, "file", error)
        return
    if "pi-package" not in _strings(manifest.get("keywords")):
        faults.add(path, "keywords", 'Must include "pi-package".')
    if manifest.get("dependencies"):
        faults.add(path, "dependencies", "The package must load with nothing installed. Empty it.")
    pi = manifest.get("pi")
    if not isinstance(pi, dict):
        faults.add(path, "pi", 'Must be an object with "extensions" and "skills".')
        return
    for key in sorted(pi.keys() - {"extensions", "skills"}):
        faults.add(path, f"pi.{key}", "The package has only a chooser and skills. Remove it.")
    if [os.path.normpath(entry) for entry in _strings(pi.get("extensions"))] != [CHOOSER]:
        faults.add(path, "pi.extensions", f'Must be ["./{CHOOSER}"] and nothing else.')
    listed = {os.path.normpath(entry) for entry in _strings(pi.get("skills"))}
    for method in methods:
        folder = f"skills/{method.name}"
        if listed.isdisjoint({"skills", "skills/*", folder, f"{folder}/{SKILL}"}):
            faults.add(path, "pi.skills", f'Pi would not find {method.name}. Add "./{folder}".')


def _check_chooser(path: str, names: set[str], faults: Faults) -> None:
    try:
        source = textfile.read_text(path, limit=files.MEGABYTE)
        if source is None:
            raise LearnerError(f"{MANIFEST} names this file, and it is missing. Put it back.")
    except LearnerError as error:
        faults.add(path, "file", error)
        return
    offered = set(_OFFERED.findall(source))
    for name in sorted(names - offered):
        faults.add(path, "METHODS", f"Does not offer the method {name}. Add it.")
    for name in sorted(offered - names):
        faults.add(
            path, "METHODS", f"Offers {name}, but skills/{name} has no {POLICY}. Correct either."
        )


def _check_no_runtime(root: str, methods: list[Method], faults: Faults) -> None:
    for name in files_below(_within(root, "extensions")):
        if f"extensions/{name}" != CHOOSER:
            faults.add(_within(root, f"extensions/{name}"), "file", _STATELESS)
    for folder in ("references", "schemas", "scripts"):
        for name in files_below(_within(root, folder)):
            if _is_shared_machinery(f"{folder}/{name}".lower()):
                faults.add(_within(root, f"{folder}/{name}"), "file", _STATELESS)
    for method in methods:
        for name in files_below(method.folder):
            if name != POLICY and not name.lower().endswith(".md"):
                faults.add(method.path(name), "file", f"A method is text alone. {_STATELESS}")


def _is_shared_machinery(name: str) -> bool:
    """Whether a file is named as an artifact validator or a graph schema would be."""
    return ("artifact" in name and "valid" in name) or ("graph" in name and "schema" in name)


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _within(root: str, name: str) -> str:
    return os.path.normpath(os.path.join(root, name))
