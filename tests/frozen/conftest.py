"""The probe is the executable with another main module, so that a test can run code inside it."""

import ast
import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support import OUTER_ENV, ROOT


@pytest.fixture(scope="session")
def executable():
    """Always the frozen one: `--from-source` has nothing to say about freezing."""
    return ROOT / "dist/learner"


@pytest.fixture(scope="session")
def probe_executable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    main = Path(__file__).with_name("probe_main.py")
    command = [ROOT / "scripts/build", "--main", main, "--output", folder]
    subprocess.run(command, env=OUTER_ENV, check=True, timeout=1200)
    return folder / "learner"


class Probe:
    def __init__(self, executable, sandbox):
        self.executable = executable
        self.sandbox = sandbox

    def start(self, code, *arguments, command=None, env=None, cwd=None):
        """Start running `code`. `command` is how to start the probe, if not by its path."""
        process = subprocess.Popen(
            [*(command or [self.executable]), *arguments],
            cwd=cwd or self.sandbox.home,
            env=self.sandbox.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        process.stdin.write(f"{textwrap.dedent(code)!a}\n".encode())
        process.stdin.flush()
        return process

    def finish(self, process):
        """Return the one value that the code passed to `report`."""
        out, err = process.communicate(timeout=120)
        assert (process.returncode, os.fsdecode(err)) == (0, "")
        return ast.literal_eval(out.decode())

    def __call__(self, code, *arguments, **options):
        return self.finish(self.start(code, *arguments, **options))


@pytest.fixture
def probe(probe_executable, sandbox):
    return Probe(probe_executable, sandbox)


@pytest.fixture
def cache(sandbox):
    """A cache of this test's own, not yet created."""
    sandbox.env["XDG_CACHE_HOME"] = str(sandbox.home / ".cache")
    return sandbox.home / ".cache/learner"
