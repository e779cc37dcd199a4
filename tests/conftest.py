"""Every test runs in a throwaway home, and drives the built executable unless told otherwise."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import ROOT
from tests.support.claude_code import ClaudeCode
from tests.support.model import ScriptedModel
from tests.support.sandbox import Sandbox

NAMES = ("learner", "learner-install", "learner-uninstall")
AGENTS = ("CODEX_", "COPILOT_", "PI_")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and every program that it starts would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow proofs")
    parser.addoption(
        "--from-source", action="store_true", help="drive .venv/bin/learner, not dist/learner"
    )
    parser.addoption("--executable", type=Path, help="drive this file, not dist/learner")
    parser.addoption("--earlier", type=Path, help="state machine: this makes some first cuts")
    parser.addoption("--promise", help="state machine: hold Learner to this promise alone")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def executable(request, tmp_path_factory):
    """A copy of the program under test, beside its two other names."""
    from_source = request.config.getoption("--from-source")
    built = ROOT / (".venv/bin/learner" if from_source else "dist/learner")
    built = request.config.getoption("--executable") or built
    assert built.exists(), f"{built} is missing: run scripts/build"
    folder = tmp_path_factory.mktemp("bin")
    shutil.copy2(built, folder / "learner")
    for name in NAMES[1:]:
        (folder / name).symlink_to("learner")
    return folder / "learner"


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    """Unpacking the native libraries once per run, not once per test, saves minutes."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def sandbox(tmp_path, executable, shared_cache, monkeypatch):
    """The throwaway home. Code called in this process sees it too, and never the real one."""
    box = Sandbox(Path(os.path.realpath(tmp_path)), executable, shared_cache)
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "LEARNER_", "XDG_", "GIT", "GH_", *AGENTS)):
            monkeypatch.delenv(name)
    for name, value in box.env.items():
        monkeypatch.setenv(name, value)
    return box


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def claude(sandbox, model):
    return ClaudeCode(sandbox, model)
