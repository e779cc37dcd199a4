"""The environment that a course's notebooks run in: its files, and installing it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress

import orjson
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from learner import files
from learner.course import exercises
from learner.course import manifest as manifests
from learner.course.folder import CONFIG, NOTEBOOKS, Course
from learner.course.generated import Generated
from learner.course.python import profile, project, requirements
from learner.course.python.managers import ENVIRONMENT, Installer
from learner.errors import LearnerError

REQUIREMENTS = f"{NOTEBOOKS}/requirements.txt"
# JupyterLab opens no link that leaves its root, and each notebook links to `../curriculum.md`.
# With nothing activated, the person's own `python3` kernel would win outside a venv.
OPEN_COMMAND = f"JUPYTER_PREFER_ENV_PATH=1 {ENVIRONMENT}/bin/python -m jupyterlab .."
_KERNEL, _LAB = "ipykernel", "jupyterlab"
# Learner 1.0 described the project again in these, and a manager would go by them.
_RETIRED = ("pyproject.toml", "poetry.toml", "environment.yml")
_INSTALLED = """import importlib.metadata as m, json, sysconfig
def is_editable(d):
    return json.loads(d.read_text('direct_url.json') or '{}').get('dir_info', {}).get('editable')
found = {d.metadata['Name']: None if is_editable(d) else d.version
         for d in m.distributions() if d.metadata['Name']}
print(json.dumps([sysconfig.get_path('purelib'), found]))"""
# Django refuses to query from a running event loop, and every cell runs in one.
_FOR_DJANGO = "import os; os.environ.setdefault('DJANGO_ALLOW_ASYNC_UNSAFE', 'true')\n"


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
    """List what the notebooks need besides the project. Returns notes for the user."""
    notes = []
    for name in (f"{NOTEBOOKS}/{name}" for name in _RETIRED):
        generated.withdraw(name)
        if os.path.exists(course.path(name)):
            notes.append(
                f"{course.shown(name)} is not read: the project's own files say what it needs. "
                f"List any other package in {course.shown(REQUIREMENTS)}."
            )
    generated.write(f"{NOTEBOOKS}/.gitignore", f"{ENVIRONMENT}/\n.ipynb_checkpoints/\n")
    needs = [str(need) for need in _needs(course, generated)]
    if not generated.write(REQUIREMENTS, "".join(f"{need}\n" for need in needs)):
        notes.append(
            f"{course.shown(REQUIREMENTS)} is not as Learner wrote it, so it was kept. Its "
            f"packages are installed along with {', '.join(needs)}."
        )
    return notes


def is_needed(course: Course) -> bool:
    """False if the course has no notebooks, and plans none."""
    manifest = manifests.read(course)
    planned = not manifest.entries or bool(exercises.notebooks(course, manifest))
    planned |= any(entry.emission == "notebook" for entry in manifest.entries.values())
    return profile.has_notebooks(course) and planned


def install(course: Course, progress: Callable[[str], None]) -> str:
    """Install the environment, or bring it up to date, and return its Python."""
    chosen = profile.manager_name(course)
    if chosen not in profile.MANAGERS:
        raise LearnerError(
            f"{course.shown(CONFIG)} names none of {', '.join(profile.MANAGERS)} as "
            "`env_manager`.\nChoose one with `learner course init --env-manager NAME`."
        )
    course.path(f"{NOTEBOOKS}/{ENVIRONMENT}")
    with course.locked():
        generated = Generated(course)
        if not course.is_shared:
            for note in write_files(course, generated):
                progress(note)
            generated.write_readme(OPEN_COMMAND)
            generated.save()
    taught = project.read(course.root, course.repository.root)
    if taught.manager not in ("", chosen):
        progress(f"The project is installed by {taught.manager}, which its {taught.sign} is for.")
    installer = Installer(taught, chosen, f"{course.path(NOTEBOOKS)}/{ENVIRONMENT}", progress)
    progress(f"Installing into {course.shown(f'{NOTEBOOKS}/{ENVIRONMENT}')}")
    before = _traces(taught)
    try:
        installer.install_project()
        site, installed = orjson.loads(installer.ask(_INSTALLED))
        versions = {str(canonicalize_name(name)): found for name, found in installed.items()}
        listed = requirements.in_text(course.read_text(REQUIREMENTS) or "")
        _add(installer, [*_needs(course, generated), *listed], versions, progress)
    finally:
        for trace in _traces(taught) - before:
            files.remove(trace)
    loose = (f for f in taught.folders() if project.read(f, f).name not in versions)
    roots = "".join(f"{root}\n" for folder in loose for root in project.import_roots(folder))
    if not roots.replace("\n", "").isprintable() or "\n" in course.root:
        raise LearnerError(f"{course.root!r} has a control character in it.\nRename that folder.")
    files.write(f"{site}/learn-project.pth", os.fsencode(roots + _FOR_DJANGO))
    kernel = "learn-" + re.sub(r"[^a-z0-9]+", "-", course.setting("repo", "name").lower())
    register = [installer.python, "-m", _KERNEL, "install", "--sys-prefix", f"--name={kernel}"]
    installer.run(register, cwd=installer.prefix, quiet=True)
    return installer.python


def _needs(course: Course, generated: Generated) -> list[Requirement]:
    asked = "\n".join(d for summary in generated.exercises.values() for d in summary.dependencies)
    needs = requirements.combined(requirements.in_text(f"{_KERNEL}\n{_LAB}\n{asked}"))
    # The project comes from the working tree, never from a release of it on an index.
    own = project.read(course.root, course.repository.root).name
    return [need for need in needs if need.name != own]


def _add(
    installer: Installer,
    needs: list[Requirement],
    installed: dict[str, str | None],
    progress: Callable[[str], None],
) -> None:
    """Add the notebooks' own needs, and move nothing that the project has settled."""
    taught = installer.project
    own = taught.sourced().keys() | {name for name, version in installed.items() if version is None}
    own.add(taught.name)
    if absent := {need.name for need in needs} & own - installed.keys() - {taught.name}:
        raise LearnerError(
            f"An exercise needs {min(absent)}, which the project takes from a source of its own "
            "but does not install by default. A public package of that name could be anyone's.\n"
            "Add it to the project's development dependencies, or drop it from the exercise."
        )
    pins = [f"{name}=={v}" for name, v in (taught.locked() | installed).items() if v]
    wanted = [str(n) for n in requirements.combined(needs) if n.name not in (*own, _KERNEL, _LAB)]
    with tempfile.TemporaryDirectory() as folder:
        options = {f"{folder}/project.txt": taught.index_options(), f"{folder}/plain.txt": []}
        for path, first in options.items():
            files.write(path, "\n".join([*first, *pins, ""]).encode(), durable=False)
        theirs, plain = (["-c", path] for path in options)
        if wanted:
            installer.add([*theirs, *wanted])
        # A private index may not carry Jupyter, and JupyterLab may not accept the locked versions.
        for arguments, cwd in (([*theirs, _KERNEL, _LAB], None), ([*plain, _KERNEL, _LAB], folder)):
            with suppress(LearnerError):
                installer.add(arguments, cwd=cwd)
                return
        installer.add([*plain, _KERNEL], cwd=folder)
    progress(
        "JupyterLab does not install beside the project's versions. Open the notebooks in an "
        f"editor, and choose {installer.python} as the kernel."
    )


def _traces(taught: project.Project) -> set[str]:
    """What a manager writes into a project as it installs it."""
    names = ("*.egg-info", "*/*.egg-info", "build", "uv.lock", "poetry.lock")
    return {
        f"{folder}/{found}"
        for folder in (taught.top, *taught.folders(), *filter(None, taught.sourced().values()))
        for name in names
        for found in glob.glob(name, root_dir=folder)
    }
