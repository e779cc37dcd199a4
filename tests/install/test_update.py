"""`learner update` names this copy's origin, and the command that upgrades it."""

import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from learner import __version__
from learner.install import origin
from tests.install.homes import with_copy_at, write_files


@pytest.fixture
def site(sandbox):
    versions = {"new": "\ufeffv10.0.0\r\n", "same": __version__, "page": "<html>"}
    write_files(sandbox.base / "site", versions)
    handler = partial(SimpleHTTPRequestHandler, directory=sandbox.base / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_homebrew_copy_is_upgraded_by_brew(sandbox):
    box = with_copy_at(sandbox, sandbox.base / "brew/Cellar/learner/1.0.0/bin")
    answer = box.run("update", "--json").json
    assert (answer["command"], answer["latest"]) == ("brew upgrade learner", None)


def test_a_file_that_dpkg_lists_is_upgraded_by_apt(sandbox, monkeypatch):
    write_files(sandbox.base, {"learner.list": "/usr\n/usr/lib/learner/learner\n"})
    monkeypatch.setattr(origin, "_DPKG_LISTS", str(sandbox.base / "learner*.list"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert origin.detect("/usr/lib/learner/learner").name == "apt"
    assert origin.detect("/usr/local/bin/learner").name == "archive"


@pytest.mark.parametrize(
    ("mark", "command"),
    [("pipx_metadata.json", "pipx install"), ("uv-receipt.toml", "uv tool"), ("x", "-m pip")],
)
def test_a_wheel_is_upgraded_by_its_installer_and_never_by_name(
    sandbox, monkeypatch, mark, command
):
    write_files(sandbox.base, {mark: ""})
    monkeypatch.setattr(sys, "prefix", str(sandbox.base))
    upgrade = origin.detect(str(sandbox.executable)).upgrade
    assert command in upgrade and "learner" not in upgrade.split()


def test_a_remote_version_is_compared_by_number(sandbox, site):
    def update(name, expect=0):
        return sandbox.run("update", env={"LEARNER_VERSION_URL": f"{site}/{name}"}, expect=expect)

    assert "Version 10.0.0 is out" in update("new").out
    assert "up to date" in update("same").out
    assert "does not hold a version" in update("page", expect=1).err
    assert "404" in update("missing", expect=1).err
