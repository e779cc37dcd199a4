"""The four environment managers: the files that each reads, and the commands that install.

Every one of them builds `.venv` beside the notebooks, so no other environment is touched.
"""

from __future__ import annotations

import json
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field

from packaging.requirements import Requirement

from learner.course.python.project import Project
from learner.errors import LearnerError

ENVIRONMENT = ".venv"
_PYTHON = ">=3.10,<4"
_POETRY_VARIABLES = {"POETRY_VIRTUALENVS_CREATE": "true", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
_CONDA_VARIABLES = {
    "CONDA_ALWAYS_YES": "true",
    "MAMBA_ALWAYS_YES": "true",
    "CONDA_REGISTER_ENVS": "false",
    # Unlike a venv, a conda environment sees the user's own packages, and pip would replace them.
    "PYTHONNOUSERSITE": "1",
}


@dataclass(frozen=True)
class Plan:
    """What to install in `folder`. `path` leads from there to the project."""

    folder: str
    project: Project
    path: str
    needs: list[Requirement]

    @property
    def prefix(self) -> str:
        return f"{self.folder}/{ENVIRONMENT}"

    @property
    def interpreter(self) -> str:
        return f"{self.prefix}/bin/python"

    @property
    def python(self) -> str:
        return ",".join(dict.fromkeys(filter(None, f"{_PYTHON},{self.project.python}".split(","))))

    @property
    def editable(self) -> str:
        """The project's name, if it can be declared as a dependency."""
        return self.project.name if self.project.installable else ""

    @property
    def needs_adding(self) -> bool:
        """Whether the manager must build the project to learn its name."""
        return self.project.installable and not self.project.name


@dataclass(frozen=True)
class Manager:
    files: Callable[[Plan], dict[str, str]]
    commands: Callable[[Plan], list[list[str]]]
    open_command: str
    variables: dict[str, str] = field(default_factory=dict)


def _quoted(value: object) -> str:
    """A string or a list of them, as TOML and YAML both read it."""
    return json.dumps(value, ensure_ascii=False)


def _lines(*lines: str) -> str:
    return "\n".join(lines) + "\n"


def _program(*names: str) -> str:
    for name in names:
        if found := shutil.which(name):
            return os.path.abspath(found)
    raise LearnerError(
        f"This course needs {' or '.join(names)}, which is not on your PATH.\n"
        "Install it, or choose another manager with `learner course init --env-manager NAME`."
    )


def _pip_lines(plan: Plan) -> list[str]:
    editable = [f"-e {shlex.quote(plan.path)}"] if plan.project.installable else []
    return [*map(str, plan.needs), *editable]


def _uv_files(plan: Plan) -> dict[str, str]:
    dependencies = [*map(str, plan.needs), *filter(None, [plan.editable])]
    text = _lines(
        "[project]",
        'name = "learn-exercises"',
        'version = "0"',
        f"requires-python = {_quoted(plan.python)}",
        f"dependencies = {_quoted(dependencies)}",
        "",
        "[tool.uv]",
        "package = false",
    )
    if plan.editable:
        source = f"{plan.editable} = {{ path = {_quoted(plan.path)}, editable = true }}"
        text += _lines("", "[tool.uv.sources]", source)
    return {"pyproject.toml": text}


def _uv_commands(plan: Plan) -> list[list[str]]:
    uv = _program("uv")
    return [[uv, "add", "--editable", plan.path] if plan.needs_adding else [uv, "sync"]]


def _pip_commands(plan: Plan) -> list[list[str]]:
    install = [plan.interpreter, "-m", "pip", "install", "-r", "requirements.txt"]
    if os.path.exists(f"{plan.prefix}/bin/pip") and os.path.exists(plan.interpreter):
        return [install]
    return [[_program("python3", "python"), "-m", "venv", plan.prefix], install]


def _poetry_files(plan: Plan) -> dict[str, str]:
    choices: dict[str, list[str]] = {}
    for need in plan.needs:
        fields = {"version": str(need.specifier) or "*", "extras": sorted(need.extras)}
        fields["markers"] = str(need.marker or "")
        listed = ", ".join(f"{key} = {_quoted(value)}" for key, value in fields.items() if value)
        choices.setdefault(need.name, []).append(f"{{ {listed} }}")
    if plan.editable:
        choices[plan.editable] = [f"{{ path = {_quoted(plan.path)}, develop = true }}"]
    pyproject = _lines(
        "[tool.poetry]",
        "package-mode = false",
        "",
        "[tool.poetry.dependencies]",
        f"python = {_quoted(plan.python)}",
        *(
            f"{name} = {each[0] if len(each) == 1 else '[' + ', '.join(each) + ']'}"
            for name, each in choices.items()
        ),
    )
    return {
        "pyproject.toml": pyproject,
        "poetry.toml": _lines("[virtualenvs]", "in-project = true"),
    }


def _poetry_commands(plan: Plan) -> list[list[str]]:
    poetry = [_program("poetry"), "--no-interaction"]
    lock = ["add", "--lock", "--editable", plan.path] if plan.needs_adding else ["lock"]
    return [[*poetry, *lock], [*poetry, "install", "--no-root"]]


def _conda_files(plan: Plan) -> dict[str, str]:
    # Packages are named as the project's own index knows them, and conda's names can differ.
    text = _lines(
        "channels:",
        "  - conda-forge",
        "dependencies:",
        f"  - {_quoted('python' + plan.python)}",
        "  - pip",
        "  - pip:",
        *(f"      - {_quoted(line)}" for line in _pip_lines(plan)),
    )
    return {"environment.yml": text}


def _conda_commands(plan: Plan) -> list[list[str]]:
    verb = "update" if os.path.isdir(f"{plan.prefix}/conda-meta") else "create"
    conda = _program("conda", "mamba", "micromamba")
    return [[conda, "env", verb, "--prefix", plan.prefix, "--file", "environment.yml"]]


# JupyterLab opens no link that leaves its root, and each notebook links to `../curriculum.md`.
_LAB = "jupyter lab .."
_OWN_LAB = f"{ENVIRONMENT}/bin/python -m jupyterlab .."

MANAGERS = {
    "uv": Manager(_uv_files, _uv_commands, f"uv run {_LAB}"),
    "pip": Manager(
        lambda plan: {"requirements.txt": _lines(*_pip_lines(plan))},
        _pip_commands,
        _OWN_LAB,
    ),
    "poetry": Manager(_poetry_files, _poetry_commands, f"poetry run {_LAB}", _POETRY_VARIABLES),
    # Outside a venv, and with nothing activated, the user's own `python3` kernel would win.
    "conda": Manager(
        _conda_files, _conda_commands, f"JUPYTER_PREFER_ENV_PATH=1 {_OWN_LAB}", _CONDA_VARIABLES
    ),
}
