"""The environment that a course's notebooks run in: its files, and installing it."""

from __future__ import annotations

import glob
import os
import re
import shlex
import shutil
from collections.abc import Callable

from packaging.requirements import Requirement

from learner import files, process
from learner.course.folder import CONFIG, NOTEBOOKS, Course
from learner.course.generated import Generated
from learner.course.python import profile, project, requirements
from learner.course.python.managers import ENVIRONMENT, MANAGERS, Manager, Plan
from learner.errors import LearnerError

TIMEOUT_SECONDS = 3600
_SHOWN_LINES = 40
_FOR_NOTEBOOKS = [Requirement("ipykernel"), Requirement("jupyterlab")]
# Each of these would send a manager to some other environment or project.
_ELSEWHERE = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PYTHONHOME", "PYTHONPATH"),
    *("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "UV_PROJECT", "UV_WORKING_DIR"),
)
_SITE_PACKAGES = "import sysconfig; print(sysconfig.get_path('purelib'))"


def manager_of(course: Course) -> Manager:
    name = profile.manager_name(course)
    if name not in MANAGERS:
        raise LearnerError(
            f"{course.shown(CONFIG)} names none of {', '.join(MANAGERS)} as `env_manager`.\n"
            "Choose one with `learner course init --env-manager NAME`."
        )
    return MANAGERS[name]


def interpreter(course: Course, chosen: str | None) -> str:
    """The Python to run notebooks in. It is never resolved: a link is what makes it a venv's."""
    if chosen:
        found = shutil.which(chosen) or shutil.which(f"{chosen}/bin/python")
        if not found:
            raise LearnerError(
                f"{chosen} is not a program.\nGive --python a Python with ipykernel."
            )
        return os.path.abspath(found)
    own = f"{course.path(NOTEBOOKS)}/{ENVIRONMENT}/bin/python"
    if not os.path.exists(own):
        raise LearnerError(
            f"{course.shown(f'{NOTEBOOKS}/{ENVIRONMENT}')} is not installed yet.\n"
            "Run `learner course env`, or give --python a Python with ipykernel."
        )
    return own


def write_files(course: Course, generated: Generated) -> list[str]:
    """Write the chosen manager's files and withdraw the others'. Returns notes for the user."""
    plan = _plan(course, generated)
    wanted = manager_of(course).files(plan)
    for name in {name for manager in MANAGERS.values() for name in manager.files(plan)} - {*wanted}:
        generated.withdraw(f"{NOTEBOOKS}/{name}")
    generated.write(f"{NOTEBOOKS}/.gitignore", f"{ENVIRONMENT}/\n.ipynb_checkpoints/\n")
    # JupyterLab leaves a checkpoint beside the curriculum too, when a notebook's link opens it.
    generated.write(".gitignore", ".ipynb_checkpoints/\n")
    return [
        f"{course.shown(f'{NOTEBOOKS}/{name}')} is not as Learner wrote it, so it was kept. "
        f"It must install the project and {', '.join(map(str, plan.needs))}. "
        "Delete it to have it written afresh."
        for name, text in wanted.items()
        if not generated.write(f"{NOTEBOOKS}/{name}", text)
    ]


def install(course: Course, progress: Callable[[str], None]) -> str:
    """Install the environment, or bring it up to date, and return its Python."""
    course.require_config()
    if not profile.has_notebooks(course):
        raise LearnerError("This is a reading course.\nIt needs no environment: skip this step.")
    course.path(f"{NOTEBOOKS}/{ENVIRONMENT}")
    with course.locked():
        generated = Generated(course)
        for note in write_files(course, generated):
            progress(note)
        generated.save()
    manager, plan = manager_of(course), _plan(course, generated)
    declared = f"{NOTEBOOKS}/pyproject.toml"
    was_ours, eggs = generated.is_ours(declared), _egg_infos(course)
    try:
        for command in manager.commands(plan):
            progress(f"Running {_shown(command)}")
            _run(manager, plan, command)
    finally:
        # setuptools leaves these in the project; the installed copy has metadata of its own.
        for egg in _egg_infos(course) - eggs:
            files.remove(egg)
        if was_ours and plan.needs_adding:
            with course.locked():
                generated = Generated(course)
                generated.adopt(declared)
                generated.save()
    if not plan.project.installable:
        site = (
            _run(manager, plan, [plan.interpreter, "-c", _SITE_PACKAGES]).strip().splitlines()[-1]
        )
        roots = "".join(f"{root}\n" for root in project.import_roots(course.root))
        files.write(f"{site}/learn-project.pth", os.fsencode(roots))
    kernel = "learn-" + re.sub(r"[^a-z0-9]+", "-", course.setting("repo", "name").lower())
    _run(
        manager,
        plan,
        [plan.interpreter, "-m", "ipykernel", "install", "--sys-prefix", f"--name={kernel}"],
    )
    return plan.interpreter


def _plan(course: Course, generated: Generated) -> Plan:
    folder, taught = course.path(NOTEBOOKS), project.read(course.root)
    asked = "\n".join(d for summary in generated.exercises.values() for d in summary.dependencies)
    if not generated.exercises:
        # The earlier tools listed them here, whichever the manager.
        asked = course.read_text(f"{NOTEBOOKS}/requirements.txt") or ""
    needs = [*_FOR_NOTEBOOKS, *taught.needs, *requirements.in_text(asked)]
    # The project comes from the working tree, never from a release of it on an index.
    needs = [need for need in requirements.combined(needs) if need.name != taught.name]
    path = os.path.relpath(course.root, folder)
    if not (course.root + path).isprintable():
        raise LearnerError(f"{course.root!r} has a control character in it.\nRename that folder.")
    return Plan(folder, taught, path, needs)


def _egg_infos(course: Course) -> set[str]:
    root = glob.escape(course.root)
    return {*glob.glob(f"{root}/*.egg-info"), *glob.glob(f"{root}/*/*.egg-info")}


def _shown(command: list[str]) -> str:
    return shlex.join([os.path.basename(command[0]), *command[1:]])


def _run(manager: Manager, plan: Plan, command: list[str]) -> str:
    env = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    env |= manager.variables | {"UV_PROJECT_ENVIRONMENT": plan.prefix, "PIP_USER": "false"}
    finished = process.run(command, timeout=TIMEOUT_SECONDS, cwd=plan.folder, env=env)
    if not finished.ok:
        ending = "took over an hour" if finished.timed_out else f"exited with {finished.code}"
        words = "\n".join(finished.output.strip().splitlines()[-_SHOWN_LINES:])
        raise LearnerError(
            f"`{_shown(command)}` {ending} in {plan.folder}. It said:\n\n{words}\n\n"
            "Mend that, then run `learner course env` again."
        )
    return finished.output
