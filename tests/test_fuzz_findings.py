"""Each fuzz target holds for its seeds, and for every input that once broke it."""

import importlib

import pytest

from tests.support import ROOT

TARGETS = sorted(path.stem for path in ROOT.glob("fuzz/targets/[a-z]*.py"))
FINDINGS = sorted(ROOT.glob("fuzz/findings/*/*"))


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds(name):
    target = importlib.import_module(f"fuzz.targets.{name}")
    for seed in target.SEEDS:
        target.check(seed.encode())


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_finding(path):
    importlib.import_module(f"fuzz.targets.{path.parent.name}").check(path.read_bytes())
