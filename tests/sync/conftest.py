"""Whatever a test here runs, in this process or another, can reach only the loopback server."""

import os

import pytest

from tests.sync.server import TOKEN, GistServer
from tests.sync.support import Machine


@pytest.fixture(autouse=True)
def server(sandbox, monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE")) or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)
    with GistServer() as gists:
        for name, value in {"API_URL": gists.api, "TOKEN": TOKEN}.items():
            sandbox.env[f"LEARNER_GITHUB_{name}"] = value
            monkeypatch.setenv(f"LEARNER_GITHUB_{name}", value)
        yield gists


@pytest.fixture
def desk(sandbox, server):
    """A machine with a small record."""
    return Machine(sandbox, server, "desk").take("record-v1")


@pytest.fixture
def laptop(sandbox, server):
    """A machine with none."""
    return Machine(sandbox, server, "laptop")
