"""Running tests so that they use the copy, and so that no process outlives them."""

from __future__ import annotations

import os
import re
import shlex
import signal

from learner import caller, files, paths, process
from learner.project import fence, testrun
from learner.project.testrun import TestRun
from learner.syntax import languages

_PYTHON_FOLDER = ".python"
_BUILD_FOLDER = ".build"
_SCRIPT = "activate.sh"
_TEST_SCRIPT = "test.sh"
# What may lie beside a copy.
BESIDE = (_PYTHON_FOLDER, _SCRIPT, _TEST_SCRIPT, _BUILD_FOLDER, "node_modules")

_RUN_MARK = "LEARNER_DRILL_RUN"
_NOT_MOVED = ("PWD", "OLDPWD", "_", "HOME")
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
# A bug that loops for ever must end even if Learner is killed and can stop nothing itself.
_WATCHDOG = "( (while kill -0 $PPID; do sleep 1; done; kill -9 0) >/dev/null 2>&1 & )"
_SWEEPS = 20

# For a Python outside the project, whose editable install names the real tree. Python imports
# this at start-up, after it has read the .pth files. It must suit old versions too.
_SITECUSTOMIZE = '''\
"""Makes Python import the drill's copy wherever it would import the real project."""
import os
import sys
from importlib.util import spec_from_file_location

ROOT, COPY = %r, %r


def moved(path):
    real = os.path.realpath(path) + "/"
    if not path or real.startswith(COPY + "/") or not real.startswith(ROOT + "/"):
        return path
    return COPY + real[len(ROOT) : -1]


class Redirect:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.has_location and moved(spec.origin) != spec.origin:
                return spec_from_file_location(name, moved(spec.origin))
            places = list(spec.submodule_search_locations or ())
            if places != [moved(place) for place in places]:
                spec.submodule_search_locations = [moved(place) for place in places]
            return spec


here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [moved(entry) for entry in sys.path if os.path.abspath(entry) != here]
sys.meta_path.insert(0, Redirect)
# The installation's own file of this name still has to run.
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    pass
sys.modules[__name__] = this
'''


class Moves:
    """Each real folder, and where its copy is."""

    def __init__(self, places: dict[str, str]) -> None:
        # A copy stands for itself, in case it lies inside what it is a copy of.
        self._places = {copy: copy for copy in places.values()} | places
        self._longest_first = sorted(self._places, key=len, reverse=True)
        self.places = places

    def path(self, real: str) -> str | None:
        for place in self._longest_first:
            if paths.is_within(real, place):
                return self._places[place] + real[len(place) :]
        return None

    def originals(self, copy: str) -> tuple[str, ...]:
        """The real folders that a run in `copy` must not write into."""
        real = {os.path.realpath(place) for place in self.places if os.path.exists(place)}
        return tuple(sorted(place for place in real if not paths.is_within(copy, place)))

    def text(self, text: str) -> str:
        return self._pattern().sub(lambda found: self._places[found[0]], text)

    def command(self, command: str) -> str:
        """A shell command with its paths moved, and quoted where they stand outside quotes."""

        def moved(found: re.Match[str]) -> str:
            before = command[: found.start()]
            quoted = before.count("'") % 2 or before.count('"') % 2
            return self._places[found[0]] if quoted else shlex.quote(self._places[found[0]])

        return self._pattern().sub(moved, command)

    def _pattern(self) -> re.Pattern[str]:
        places = "|".join(map(re.escape, self._longest_first))
        return re.compile(rf"(?:(?<![\w.~-])|(?<=-[IL]))(?:{places})(?![\w.-])")


def prepare(root: str, folder: str, moves: Moves) -> None:
    """Write, beside the copy, what `run` needs and the script that gives a shell the same."""
    beside = os.path.dirname(folder)
    redirect = _SITECUSTOMIZE % (root, folder)
    files.write(f"{beside}/{_PYTHON_FOLDER}/sitecustomize.py", redirect.encode(), durable=False)
    variables = _variables(folder, moves) | {"PYTHONDONTWRITEBYTECODE": "1"}
    exports = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    script = "\n".join([f"cd {shlex.quote(folder)}", _unsetting(), *exports, ""])
    files.write(activation_script(folder), os.fsencode(script), private=True, durable=False)


def is_environment(folder: str) -> bool:
    return os.path.isfile(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")


def build_folder(folder: str) -> str:
    """Where a toolchain builds that would otherwise share a folder with the real project."""
    return f"{os.path.dirname(folder)}/{_BUILD_FOLDER}"


def write_test_script(folder: str, command: str) -> None:
    """For a command that is too long to type."""
    script = f'. "$(dirname "$0")/{_SCRIPT}"\n{command}\n'
    path = f"{os.path.dirname(folder)}/{_TEST_SCRIPT}"
    files.write(path, os.fsencode(script), private=True, durable=False)


def activation_script(folder: str) -> str:
    return f"{os.path.dirname(folder)}/{_SCRIPT}"


def run(command: str, folder: str, moves: Moves, timeout: float) -> TestRun:
    mark = os.urandom(12).hex()

    def wrap(inner: str) -> str:
        return f"{_WATCHDOG}; {_unsetting()}; {fence.around(inner, moves.originals(folder))}"

    env = _variables(folder, moves) | {"PWD": folder, _RUN_MARK: mark}
    try:
        return testrun.run(command, folder, timeout=timeout, env=env, wrap=wrap)
    finally:
        _end_escaped(f"{_RUN_MARK}={mark}")


def _variables(folder: str, moves: Moves) -> dict[str, str]:
    found = {
        name: moved
        for name, value in os.environ.items()
        if name not in (*_NOT_MOVED, *caller.folder_variables)
        and name.isidentifier()
        and (moved := moves.text(value)) != value
    }

    def put_first(name: str, *entries: str) -> None:
        rest = found.get(name) or os.environ.get(name, "")
        found[name] = ":".join(dict.fromkeys(filter(None, [*entries, *rest.split(":")])))

    for name in ("env", "venv", ".venv"):
        if is_environment(f"{folder}/{name}"):
            put_first("PATH", f"{folder}/{name}/bin")
    redirect = f"{os.path.dirname(folder)}/{_PYTHON_FOLDER}"
    put_first("PYTHONPATH", redirect, testrun.python_sources(folder))
    for name, value in _toolchains().items():
        if value.startswith(" "):
            found[name] = (found.get(name, os.environ.get(name, "")) + value).strip()
        elif value:
            found[name] = value.format(build=build_folder(folder))
    return found


def _toolchains() -> dict[str, str]:
    return {name: value for each in languages.every() for name, value in each.copy_env.items()}


def _unsetting() -> str:
    return " ".join(
        ["unset", *_GIT_PLACES, *(n for n, value in _toolchains().items() if not value)]
    )


def _end_escaped(mark: str) -> None:
    """End what left the tests' process group. It is known by the variable that it inherited."""
    for _ in range(_SWEEPS):
        escaped = _marked(mark)
        if not escaped:
            return
        for pid in escaped:
            try:
                os.kill(pid, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):
                continue


def _marked(mark: str) -> list[int]:
    if not os.path.exists("/proc/self/environ"):
        # On macOS, ps is what shows environments.
        listing = f"ps -xEww -o pid=,command= | awk '/{mark[:-1]}[{mark[-1]}]/ {{print $1}}'"
        words = process.run(["/bin/sh", "-c", listing], timeout=10).output.split()
        return [int(word) for word in words if word.isdecimal()]
    found = []
    born = int(process.birthmark(os.getpid()) or 0)
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        # A process older than this one cannot descend from it.
        if int(process.birthmark(int(pid)) or -1) < born:
            continue
        try:
            with open(f"/proc/{pid}/environ", "rb") as environment:
                if mark.encode() in environment.read():
                    found.append(int(pid))
        except OSError:
            continue
    return found
