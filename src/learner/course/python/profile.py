"""What the rest of the course code asks about the language that has notebooks."""

from __future__ import annotations

import os
import re
import shutil

from learner.course.folder import Course

LANGUAGE = "python"
MANAGERS = ("uv", "pip", "poetry", "conda")
SAME_AS = {"mamba": "conda", "micromamba": "conda"}
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": LANGUAGE, "name": "python3"},
    "language_info": {"name": LANGUAGE},
}

_MANAGER_FILES = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "environment.yml": "conda",
    "environment.yaml": "conda",
    "conda-lock.yml": "conda",
    "requirements.txt": "pip",
}
PROJECT_FILES = ("pyproject.toml", "setup.py", "uv.lock", "poetry.lock", "requirements.txt")

# For each manager: its programs, the verbs that no sentence puts after them, and the others,
# which count only in code ("lines of poetry add colour").
_COMMANDS = {
    "uv": ("uv", "sync|venv|pip|add|run", "lock|init|remove|tool|python"),
    "pip": (r"pip3?", "install|uninstall|freeze", "download|list|show"),
    "poetry": ("poetry", "install", "add|run|shell|lock|update|env|init|sync|remove"),
    "conda": ("(?:conda|mamba|micromamba)", "install|activate|env|create", "run|update|remove"),
}


def _pattern(*, in_code: bool) -> re.Pattern[str]:
    commands = (
        f"(?P<{manager}>{programs} +(?:{sure}{'|' + unsure if in_code else ''}))"
        for manager, (programs, sure, unsure) in _COMMANDS.items()
    )
    return re.compile(rf"(?<![\w-])(?:{'|'.join(commands)})\b")


_IN_PROSE, _IN_CODE = _pattern(in_code=False), _pattern(in_code=True)


def has_notebooks(course: Course) -> bool:
    """False for a reading course."""
    return course.setting("repo", "language").lower() in (LANGUAGE, "")


def manager_name(course: Course) -> str:
    name = course.setting("user", "env_manager").lower()
    return SAME_AS.get(name, name)


def detect_manager(root: str) -> tuple[str, str]:
    """The manager that the project uses, and what shows it."""
    for name, manager in _MANAGER_FILES.items():
        if os.path.isfile(f"{root}/{name}"):
            return manager, f"found {name}"
    return ("uv", "uv is installed") if shutil.which("uv") else ("pip", "no lock file found")


def manager_commands(text: str, *, in_code: bool) -> dict[str, str]:
    """The managers that a line tells the reader to run, each with the words that do."""
    matches = (_IN_CODE if in_code else _IN_PROSE).finditer(text)
    return {match.lastgroup or "": match[0] for match in matches}
