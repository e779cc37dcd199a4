"""What the tests share: a sealed home, real repositories, and the real clients."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLIENTS = ROOT / "tests/clients/node_modules"
FIXTURES = ROOT / "tests/fixtures"

# Taken before any test seals the environment, for the tests that install packages.
OUTER_ENV = dict(os.environ)
