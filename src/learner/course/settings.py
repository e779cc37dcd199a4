"""`course init`: what can be detected about a project, and writing `.config.json`."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from typing import Any

from learner import textfile
from learner.authorship.material import floor_exclusion
from learner.course.folder import CONFIG, Course
from learner.course.python import profile
from learner.git.cli import files_in
from learner.syntax import languages

DEPTHS = ("comprehensive", "light")
FAMILIARITIES = ("none", "textbook", "built_one")

_MACHINES = {"aarch64": "arm64", "amd64": "x86_64"}
_NOT_THE_PRODUCT = {"doc", "docs", "static", "third_party", "site-packages", "venv"}
# Languages that Learner has no parser for are still not Python.
_OTHER_ENDINGS = {
    **{name: name for name in ("php", "swift", "scala", "dart", "lua", "zig", "vue", "svelte")},
    "ex": "elixir",
    "erl": "erlang",
    "hs": "haskell",
    "ml": "ocaml",
    "clj": "clojure",
    "jl": "julia",
    "r": "r",
    "pl": "perl",
    "pm": "perl",
    "fs": "fsharp",
    "m": "objective-c",
}


@dataclass(frozen=True)
class Detected:
    name: str
    language: str
    platform: str
    env_manager: str
    env_manager_reason: str


def detect(root: str) -> Detected:
    system = os.uname()
    kind = "macos" if system.sysname == "Darwin" else system.sysname.lower()
    platform = f"{kind}-{_MACHINES.get(system.machine, system.machine)}"
    name = textfile.storable(os.path.basename(root))
    return Detected(name, _language(root), platform, *profile.detect_manager(root))


def save(course: Course, changes: dict[str, dict[str, str]]) -> dict[str, Any]:
    """Write these values over the stored ones, keeping every other key."""
    config = dict(course.config)
    for group, values in changes.items():
        stored = config.get(group)
        clean = {key: textfile.storable(value) for key, value in values.items()}
        config[group] = (stored if isinstance(stored, dict) else {}) | clean
    course.write_json(CONFIG, config)
    return config


def _language(root: str) -> str:
    """The language with the most source files. Python wins a tie, as it has more to offer."""
    counts: Counter[str] = Counter()
    for path in files_in(root):
        if not floor_exclusion(path) and _NOT_THE_PRODUCT.isdisjoint(path.split("/")[:-1]):
            counts[_language_of(path)] += 1
    del counts[""]
    if not counts:
        declared = any(os.path.exists(f"{root}/{name}") for name in profile.PROJECT_FILES)
        return profile.LANGUAGE if declared else "unknown"
    return max(counts, key=lambda name: (counts[name], name == profile.LANGUAGE, name))


def _language_of(path: str) -> str:
    ending = languages.ending_of(path)
    # Either C or C++ may own a header, so their sources decide.
    language = None if ending == "h" else languages.language_of(path)
    language = languages.TYPESCRIPT if language is languages.TSX else language
    return language.name if language else _OTHER_ENDINGS.get(ending, "")
