"""Having the project's own manager install it, with its own lock file, indexes and sources.

Each is pointed at `.venv` beside the notebooks, so no other environment is touched.
"""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Sequence

from learner import process
from learner.course.python import requirements
from learner.course.python.project import Project
from learner.errors import LearnerError

ENVIRONMENT = ".venv"
TIMEOUT_SECONDS = 3600
_SHOWN_LINES = 40
# Each of these would send a manager to some other environment or project, or stop its work.
_ELSEWHERE = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PYTHONHOME", "PYTHONPATH"),
    *("PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PIP_REQUIRE_HASHES"),
    *("UV_PROJECT", "UV_WORKING_DIR", "UV_FROZEN", "UV_LOCKED", "UV_NO_SYNC", "UV_NO_SOURCES"),
    *("UV_NO_EDITABLE", "UV_NO_CONFIG", "UV_REQUIRE_HASHES", "UV_SYSTEM_PYTHON"),
)
_ALWAYS = {
    "PIP_USER": "false",
    "PYTHONDONTWRITEBYTECODE": "1",
    "POETRY_NO_INTERACTION": "1",
    "POETRY_VIRTUALENVS_CREATE": "true",
    "POETRY_VIRTUALENVS_IN_PROJECT": "false",
    "CONDA_ALWAYS_YES": "true",
    "MAMBA_ALWAYS_YES": "true",
    "CONDA_REGISTER_ENVS": "false",
    # Unlike a venv, a conda environment sees the user's own packages, and pip would replace them.
    "PYTHONNOUSERSITE": "1",
}
_PROGRAMS = {"pip": ("python3", "python"), "conda": ("conda", "mamba", "micromamba")}


class Installer:
    """`chosen` is the course's manager. It gives way to one that the project's files call for."""

    def __init__(
        self, project: Project, chosen: str, prefix: str, progress: Callable[[str], None]
    ) -> None:
        self.project = project
        self.prefix = prefix
        self.python = f"{prefix}/bin/python"
        self._progress = progress
        self._manager = project.manager or chosen
        self._program = self._find(_PROGRAMS.get(self._manager, (self._manager,)))

    def install_project(self) -> None:
        project = self.project
        if self._manager == "uv" and (project.table("project") or project.table("tool", "uv")):
            frozen = ["--frozen"] * os.path.isfile(f"{project.top}/uv.lock")
            self.run([self._program, "sync", "--all-packages", "--inexact", *frozen])
            # With a lock file, requirements.txt can only be an older export of it.
            if project.has("requirements.txt") and not frozen:
                self.add(["-r", "requirements.txt"])
            return
        self._create()
        if project.manager == "poetry":
            no_root = ["--no-root"] * (not project.installable)
            self.run([self._program, "install", *no_root], VIRTUAL_ENV=self.prefix)
            return
        listed = project.has("requirements.txt") and project.manager != "conda"
        wanted = ["-r", "requirements.txt"] * listed
        if wanted:
            # On its own, since hashes in that file would be demanded of the project too.
            self.add(wanted)
        declared = project.table("project").get("dependencies")
        if project.installable:
            self.add(["-e", "."])
        elif isinstance(declared, list) and declared:
            self.add(["--", *requirements.checked(declared, f"{project.root}/pyproject.toml")])

    def add(self, arguments: Sequence[str], *, cwd: str | None = None) -> None:
        """Install packages. In the project's folder, uv goes by the project's indexes."""
        command = [self.python, "-m", "pip", "install"]
        if self._manager == "uv":
            command = [self._program, "pip", "install", "--python", self.python]
        self.run([*command, *arguments], cwd=cwd)

    def ask(self, code: str) -> str:
        """The last line that some code prints in the new environment."""
        printed = self.run([self.python, "-c", code], cwd=self.prefix, quiet=True)
        return printed.strip().rpartition("\n")[2]

    def run(
        self, command: list[str], *, cwd: str | None = None, quiet: bool = False, **variables: str
    ) -> str:
        shown = shlex.join([os.path.basename(command[0]), *command[1:]])
        if not quiet:
            self._progress(f"Running {shown}")
        env = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        env |= _ALWAYS | {"UV_PROJECT_ENVIRONMENT": self.prefix} | variables
        cwd = cwd or self.project.root
        finished = process.run(command, timeout=TIMEOUT_SECONDS, cwd=cwd, env=env)
        if not finished.ok:
            ending = "took over an hour" if finished.timed_out else f"exited with {finished.code}"
            words = "\n".join(finished.output.strip().splitlines()[-_SHOWN_LINES:])
            raise LearnerError(
                f"`{shown}` {ending} in {cwd}. It said:\n\n{words}\n\n"
                "Mend that, then run `learner course env` again."
            )
        return finished.output

    def _create(self) -> None:
        is_there = os.path.exists(self.python)
        if self._manager == "conda":
            self._create_with_conda()
        elif self._manager == "uv" and not is_there:
            self.run([self._program, "venv", "--allow-existing", self.prefix])
        elif self._manager != "uv" and not (is_there and os.path.exists(f"{self.prefix}/bin/pip")):
            self.run([self._base_python(), "-m", "venv", self.prefix])

    def _base_python(self) -> str:
        if self.project.manager != "poetry":
            return self._find(_PROGRAMS["pip"])
        # Only Poetry reads its own constraints, such as ~3.11, so it is asked to choose.
        with tempfile.TemporaryDirectory() as trial:
            code = "import os, sys; print('\\n' + os.path.realpath(sys.executable))"
            command = [self._program, "run", "python", "-c", code]
            printed = self.run(command, quiet=True, POETRY_VIRTUALENVS_PATH=trial)
        return printed.strip().rpartition("\n")[2]

    def _create_with_conda(self) -> None:
        is_there = os.path.isdir(f"{self.prefix}/conda-meta")
        where = ["--prefix", self.prefix]
        if file := self.project.conda_file:
            self.run(
                [self._program, "env", "update" if is_there else "create", *where, "--file", file]
            )
        if not os.path.exists(f"{self.prefix}/bin/pip"):
            needed = requirements.parse(
                f"python {self.project.table('project').get('requires-python', '')}"
            )
            verb = "install" if file or is_there else "create"
            self.run(
                [self._program, verb, *where, "-c", "conda-forge", str(needed or "python"), "pip"]
            )

    def _find(self, names: tuple[str, ...]) -> str:
        if found := next(filter(None, map(shutil.which, names)), None):
            return os.path.abspath(found)
        remedy = ", or choose another manager with `learner course init --env-manager NAME`."
        if self.project.manager:
            remedy = (
                f". Another manager would pass over {self.project.sign}, and could install other "
                "versions, or a public package in place of a private one."
            )
        raise LearnerError(
            f"This course needs {' or '.join(names)}, which is not on your PATH.\n"
            f"Install it{remedy}"
        )
