"""The Debian package, from lintian to a user's whole time with it."""

import dataclasses
import functools
import json
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from learner import __version__
from learner.cuts.marker import MARKER
from tests.packaging import run
from tests.packaging.debian_root import DebianRoot
from tests.packaging.signing import small_deb
from tests.support import OUTER_ENV, ROOT
from tests.support.sandbox import snapshot

pytestmark = pytest.mark.full

HIGHER = "999.0.0"


@pytest.fixture
def deb(release):
    return release / f"learner_{__version__}_amd64.deb"


@pytest.fixture
def served(tmp_path):
    """A folder, and the address on loopback that serves it."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "apt")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield tmp_path / "apt", f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def higher_deb(tmp_path, unpacked, monkeypatch):
    """A package around an executable that really has a higher version."""
    from freeze.targets import TARGETS
    from release import project
    from release.deb import deb

    main = tmp_path / "main.py"
    real_main = (ROOT / "src/learner/__main__.py").read_text()
    main.write_text(f"{real_main}\nsys.modules['learner'].__version__ = '{HIGHER}'\n")
    contents = shutil.copytree(unpacked, tmp_path / "higher", symlinks=True)
    run(ROOT / "scripts/build", "--main", main, "--output", contents, env=OUTER_ENV)
    monkeypatch.setenv("DEBFULLNAME", "test")
    monkeypatch.setenv("DEBEMAIL", "test@example.invalid")
    monkeypatch.setenv("DPKG_DEB_COMPRESSOR_TYPE", "none")
    higher = dataclasses.replace(project.read(), version=HIGHER)
    return deb(higher, TARGETS["linux-x86_64"], contents, tmp_path)


def test_lintian_finds_no_error_or_warning(deb):
    said = run("lintian", "--allow-root", "--fail-on", "error,warning", deb)
    assert not re.search(r"^[EW]:", said, re.MULTILINE)


def test_it_has_no_script_that_could_touch_a_home(deb, tmp_path):
    run("dpkg-deb", "--control", deb, tmp_path / "control")
    assert {file.name for file in (tmp_path / "control").iterdir()} == {"control", "md5sums"}


@pytest.mark.parametrize("suite", ["bullseye", "trixie"])
def test_a_user_installs_upgrades_and_removes_it(suite, tmp_path, deb, higher_deb, key, served):
    repository, address = served
    debian = DebianRoot(tmp_path / "root", suite)
    # Whatever apt installs comes from the test's own repository.
    (debian / "etc/apt/sources.list").unlink()
    (debian / "etc/apt/keyrings").mkdir(exist_ok=True)
    homes = debian / "home"
    untouched = snapshot(homes), snapshot(debian / "root")

    def apt(command):
        before = snapshot(homes)
        debian.as_root(f"apt-get update --error-on=any && apt-get --yes {command}")
        assert (snapshot(homes), snapshot(debian / "root")) == (before, untouched[1])

    def fire(event):
        settings = json.loads((homes / "user/new/.claude/settings.json").read_text())
        [hook] = settings["hooks"][event][0]["hooks"]
        payload = json.dumps({"session_id": "later", "cwd": "/home/user/new/shop"})
        return debian.as_user(f"export HOME=/home/user/new; {hook['command']}", input=payload)

    # The shell edition's package is there first.
    scripts = ["usr/bin/learner-install", "usr/bin/learner-uninstall", "usr/share/learner/x.sh"]
    earlier = small_deb(debian / "tmp", "0.4.0", "all", dict.fromkeys(scripts, "#!/bin/bash\n"))
    debian.as_root(f"dpkg --install /tmp/{earlier.name}")

    run(ROOT / "scripts/apt-repository", key, repository, deb)
    shutil.copy(repository / "learner.gpg", debian / "etc/apt/keyrings")
    source = f"deb [signed-by=/etc/apt/keyrings/learner.gpg] {address} stable main\n"
    (debian / "etc/apt/sources.list.d/learner.list").write_text(source)
    apt("install learner")
    assert not (debian / "usr/share/learner").exists()
    assert "python" not in debian.as_root("dpkg-query --show")

    shutil.copy(ROOT / "scripts/smoke", debian / "tmp")
    assert "smoke test passed" in debian.as_user("/tmp/smoke /usr/bin new")
    assert "with apt" in debian.as_user("HOME=/home/user/new learner update")

    run(ROOT / "scripts/apt-repository", key, repository, higher_deb)
    apt("install --only-upgrade learner")
    assert debian.as_user("learner --version") == f"learner {HIGHER}\n"
    (homes / "user/new/shop/left.py").write_text(f"# {MARKER}: write this\n")
    fire("SessionStart")
    assert json.loads(fire("Stop"))["decision"] == "block"

    apt("remove learner")
    assert [fire(event) for event in ("SessionStart", "Stop", "SessionEnd")] == ["", "", ""]
    apt("purge learner")
    data = homes / "user/new/.claude/learner"
    assert list(data.glob("exercises/*/*"))
    assert not (data / "failures.log").exists()
    assert not list((debian / "usr").rglob("*learner*"))
