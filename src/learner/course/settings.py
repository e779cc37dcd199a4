"""`course init`: what can be detected about a project, and writing `.config.json`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from learner import paths, textfile
from learner.authorship.material import floor_exclusion
from learner.course import folder, personal
from learner.course.folder import CONFIG, TEST_FOLDER
from learner.course.personal import Personal
from learner.course.python import profile
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.cli import files_in
from learner.project import testfiles
from learner.syntax import languages
from learner.syntax.facts import text_in

DEPTHS = ("comprehensive", "light")
FAMILIARITIES = ("none", "textbook", "built_one")

Given = Mapping[str, str | None]
Ask = Callable[[str, Sequence[str], str], str]

_MACHINES = {"aarch64": "arm64", "amd64": "x86_64"}
_NOT_THE_PRODUCT = {"doc", "docs", "static", "third_party", "site-packages", "venv"}
# Languages that Learner has no parser for are still not Python.
_OTHER_ENDINGS = {
    **{name: name for name in ("swift", "scala", "dart", "lua", "zig", "vue", "svelte")},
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
    has_tests: bool


def detect(root: str) -> Detected:
    system = os.uname()
    kind = "macos" if system.sysname == "Darwin" else system.sysname.lower()
    platform = f"{kind}-{_MACHINES.get(system.machine, system.machine)}"
    name = textfile.storable(os.path.basename(root))
    names = files_in(root)
    has_tests = any(map(testfiles.is_test, names)) or any(_has_own_tests(root, n) for n in names)
    return Detected(
        name, _language(root, names), platform, *profile.detect_manager(root), has_tests
    )


class Setup:
    """One run of `course init`. `given` holds the flags, by the names of their settings."""

    def __init__(
        self,
        learn_dir: str | None,
        project: str | None,
        given: Given,
        *,
        is_test: bool,
        reading: bool,
    ) -> None:
        if is_test and not learn_dir:
            learn_dir = repositories.require().absolute(TEST_FOLDER)
        self.course = course = folder.locate(learn_dir)
        in_test_folder = os.path.basename(course.folder) == TEST_FOLDER
        if is_test and not in_test_folder:
            raise LearnerError(
                f"A trial is written only to {TEST_FOLDER}/, not to {course.shown()}.\n"
                "Leave out --learn-dir, or leave out --test."
            )
        self._root = os.path.realpath(project) if project else course.root
        if not paths.is_within(self._root, course.repository.root):
            raise LearnerError(f"{project} is outside this repository.\nName a folder inside it.")
        self._is_test = is_test or (in_test_folder and course.setting("tuning", "mode") == "test")
        self._given = given
        self.detected = detect(self._root)
        self.language = (self._known("repo", "language") or self.detected.language).lower()
        self.has_notebooks = self.language == profile.LANGUAGE
        has_tests = not self.has_notebooks and not reading and self.detected.has_tests
        self.is_reading = not (self.has_notebooks or has_tests)

    def save(self, *, defaults: bool, ask: Ask | None) -> dict[str, Any]:
        """A choice comes from its flag, an earlier `init`, `defaults`, or `ask`, in that order."""
        missing = []

        def required(group: str, key: str, choices: Sequence[str], default: str) -> str:
            if answer := self._known(group, key) or (default if defaults else ""):
                return answer
            if ask is None:
                missing.append(f"--{key.replace('_', '-')} (the default is {default})")
            return ask(key, choices, default) if ask else ""

        manager = self._known("user", "env_manager")
        if self.has_notebooks:
            manager = required("user", "env_manager", profile.MANAGERS, self.detected.env_manager)
        depth = "light" if self._is_test else required("tuning", "depth", DEPTHS, DEPTHS[0])
        if missing:
            raise LearnerError(
                f"Nothing was written: the course needs {' and '.join(missing)}.\n"
                "Give your choice, or add --defaults."
            )
        familiarity = self._known("user", "domain_familiarity") or ("textbook" if defaults else "")
        user = {
            "domain_familiarity": familiarity,
            "framework_familiarity": self._known("user", "framework_familiarity"),
            "env_manager": profile.SAME_AS.get(manager, manager),
            "platform": self.detected.platform,
            "goal_notes": (self._given["notes"] or self._known("user", "goal_notes")).strip(),
        }
        repo = {"name": self.detected.name, "language": self.language, "root": self._root}
        tuning = {"depth": depth, "mode": "test" if self._is_test else "normal"}
        if self.course.is_shared:
            with self.course.locked():
                own = Personal(self.course)
                own.user |= {key: textfile.storable(user.pop(key)) for key in personal.ANSWERS}
                own.save()
            repo["root"] = os.path.relpath(self._root, self.course.folder)
            repo["name"] = self.course.setting("repo", "name") or repo["name"]
        config = dict(self.course.config)
        for group, values in {"user": user, "repo": repo, "tuning": tuning}.items():
            stored = config.get(group)
            clean = {key: textfile.storable(value) for key, value in values.items()}
            config[group] = (stored if isinstance(stored, dict) else {}) | clean
        self.course.write_json(CONFIG, config)
        return config

    def _known(self, group: str, key: str) -> str:
        own = Personal(self.course).user if self.course.is_shared else {}
        return self._given.get(key) or own.get(key) or self.course.setting(group, key)


def _has_own_tests(root: str, name: str) -> bool:
    pattern = testfiles.inline_tests(name)
    return bool(pattern and re.search(pattern, text_in(f"{root}/{name}").encode()))


def _language(root: str, names: list[str]) -> str:
    """The language with the most source files. Python wins a tie, as it has more to offer."""
    counts: Counter[str] = Counter()
    for path in names:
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
    return language.name if language else _OTHER_ENDINGS.get(ending, "")
