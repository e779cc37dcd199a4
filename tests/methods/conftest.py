import shutil

import pytest

from tests.methods.skills import FIXTURE, NAMES, Skill
from tests.support import ROOT


@pytest.fixture
def skill(sandbox):
    """A user's own method, sound and compiled, in a folder of skills."""
    return Skill(shutil.copytree(FIXTURE, sandbox.home / "mine/protocols"))


@pytest.fixture
def package(sandbox):
    """A copy of the Pi package, to break."""
    root = sandbox.home / "package"
    for folder in ("extensions", *(f"skills/{name}" for name in NAMES)):
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copy(ROOT / "package.json", root)
    return root
