"""The build and release scripts, and each way of installing what they make."""

import subprocess
import sys

from tests.support import OUTER_ENV, ROOT

sys.path.append(str(ROOT / "packaging"))

# Downloads that outlive a run of the tests.
KEPT = ROOT / "build/tests"


def run(*command, env=None, expect=0, timeout=3000, **options):
    """Run a tool in the sealed environment, or in `env`, and return all that it printed."""
    done = subprocess.run(
        command,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        **({} if "input" in options else {"stdin": subprocess.DEVNULL}) | options,
    )
    assert done.returncode == expect, done.stdout
    return done.stdout


def smoke(folder, sandbox, *home, **env):
    env = sandbox.env | {"PATH": "/usr/bin:/bin"} | env
    said = run(ROOT / "scripts/smoke", folder, *home, env=env)
    assert said.endswith("The smoke test passed.\n")


def package(*arguments, **options):
    maintainer = {"DEBFULLNAME": "Test Maintainer", "DEBEMAIL": "test@example.org"}
    return run(ROOT / "scripts/package", *arguments, env=OUTER_ENV | maintainer, **options)


def from_conda_forge(name, *specs):
    """Install packages under a name, and return the folder of their programs."""
    command = [ROOT / ".tools/bin/python", "-m", "freeze.conda", "install", KEPT / name, "here"]
    run(*command, *specs, env=OUTER_ENV, cwd=ROOT / "packaging")
    return KEPT / name / "bin"


def downloading(sandbox):
    """The sealed home, with the machine's settings for reaching its package indexes."""
    wanted = ("SSL_", "PIP_", "UV_", "REQUESTS_", "CURL_", "CONDA_", "HTTP", "NO_PROXY")
    settings = {name: value for name, value in OUTER_ENV.items() if name.upper().startswith(wanted)}
    caches = {"UV_CACHE_DIR": str(KEPT / "uv"), "PIP_CACHE_DIR": str(KEPT / "pip")}
    return sandbox.env | settings | caches
