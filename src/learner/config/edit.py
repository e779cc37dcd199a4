"""Changing a settings file, keeping the keys that we do not know."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from learner import files, paths, textfile
from learner.config import layers
from learner.config.keys import KEYS
from learner.errors import LearnerError
from learner.git.repository import Repository

IGNORE_LINE = ".claude/learner.local.json"
SAVED_FOR_PROJECT = f"Saved in {IGNORE_LINE}, which git ignores."


def parse_assignments(assignments: list[str]) -> dict[str, object]:
    """Read `KEY=VALUE` words, reporting every fault at once. `KEY=` gives None: the default."""
    values: dict[str, object] = {}
    faults = []
    for assignment in assignments:
        try:
            name, value = _parse_assignment(assignment)
            values[name] = value
        except ValueError as fault:
            faults.append(str(fault))
    if faults:
        raise LearnerError("\n".join([*faults, "Nothing was changed."]))
    return values


def set_global(values: Mapping[str, object]) -> str:
    """Store values, removing the keys given as None. Returns the file's path."""
    _update(paths.global_config(), values, private=True)
    return paths.global_config()


def set_project(repository: Repository, values: Mapping[str, object]) -> str:
    """Like `set_global`, for one repository. Git is told to ignore the file."""
    path = paths.project_config(repository.root)
    if repository.relative(path) is None:
        raise LearnerError(
            f"{path} leads out of the repository through a link, so nothing was changed.\n"
            "Remove the link, then try again."
        )
    _update(path, values, private=False)
    _ignore_project_file(repository)
    return path


def _parse_assignment(assignment: str) -> tuple[str, object]:
    written, equals, text = assignment.partition("=")
    name = layers.canonical_name(written)
    if name is None:
        near = layers.likely_name(written, 0.6)
        advice = f"Did you mean {near}?" if near else "`learner config` lists them."
        raise ValueError(f"There is no setting called {written!r}. {advice}")
    if not equals:
        raise ValueError(f"{name} needs a value: write {name}=VALUE.")
    if not text.strip():
        return name, None
    try:
        value = KEYS[name].read(_typed(name, text))
    except ValueError as expected:
        raise ValueError(f"{name} must be {expected}, not {text!r}.") from None
    if name == "pilotEnabled" and value:
        raise ValueError("Pilot reads your prompts, so it asks first: run `learner pilot on`.")
    if name == "disabledPaths" and isinstance(value, list):
        return name, [path if path.startswith("~") else os.path.abspath(path) for path in value]
    return name, value


def _typed(name: str, text: str) -> object:
    if text.lstrip().startswith(('["', "[]", '[ "')):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise ValueError('a list like a,b or ["a", "b"]') from None
    if isinstance(KEYS[name].default, list):
        return [entry.strip() for entry in text.split(",")]
    return text


def _update(path: str, values: Mapping[str, object], *, private: bool) -> None:
    with files.Lock(paths.data_file("config.lock")):
        textfile.read_object(path, limit=layers.FILE_LIMIT)
        if values.get("coach"):
            layers.note_coach_in_use()
        before = files.read(path) or b""
        old_text = textfile.decode(before)
        # Unlike orjson, the standard parser keeps an integer of any size exact.
        stored = json.loads(old_text) if old_text.strip() else {}
        merged = {k: v for k, v in stored.items() if k in values or not _respelt(k, values)}
        merged.update(values)
        merged = {k: v for k, v in merged.items() if not (k in values and v is None)}
        if before and merged == stored:
            return
        text = json.dumps(merged, indent=2, ensure_ascii=False) + "\n"
        text = text.replace("\n", textfile.newline_of(old_text))
        files.write(path, textfile.encode(text, like=before), private=private)


def _respelt(written: str, values: Mapping[str, object]) -> bool:
    return layers.canonical_name(written) in values


def _ignore_project_file(repository: Repository) -> None:
    # Not .gitignore, which is the team's file and would show up in the next commit.
    path = f"{repository.common_dir}/info/exclude"
    before = files.read(path) or b""
    text = textfile.decode(before)
    if IGNORE_LINE in (line.strip().lstrip("/") for line in text.splitlines()):
        return
    newline = textfile.newline_of(text)
    separator = newline if text and not text.endswith(newline) else ""
    files.write(path, textfile.encode(text + separator + IGNORE_LINE + newline, like=before))
