import re

import pytest

from tests.packaging import run
from tests.packaging.signing import make_key, small_deb
from tests.support import ROOT
from tests.support.sandbox import snapshot

SCRIPT = ROOT / "scripts/apt-repository"


@pytest.fixture
def repository(tmp_path, key):
    folder = tmp_path / "my repository"
    run(SCRIPT, key, folder, small_deb(tmp_path, "1.0.0", "amd64", {}))
    return folder


def versions(repository, architecture):
    index = repository / f"dists/stable/main/binary-{architecture}/Packages"
    return sorted(re.findall(r"^Version: (.*)", index.read_text(), re.MULTILINE))


def verify(repository):
    run("gpgv", "--keyring", repository / "learner.gpg", repository / "dists/stable/InRelease")


def test_each_architecture_lists_its_own_packages_and_keeps_the_older(tmp_path, key, repository):
    newer = [small_deb(tmp_path, "1.1.0", name, {}) for name in ("amd64", "arm64")]
    run(SCRIPT, key, repository, *newer)
    assert versions(repository, "amd64") == ["1.0.0", "1.1.0"]
    assert versions(repository, "arm64") == ["1.1.0"]
    verify(repository)


def test_the_secret_key_stays_out_of_the_repository_and_the_home(sandbox, repository):
    assert "secret key" not in run("gpg", "--list-packets", repository / "learner.gpg")
    assert not list(sandbox.home.glob(".gnupg/private-keys*/*"))


def test_a_key_with_a_passphrase_needs_it(sandbox, tmp_path):
    key = make_key(tmp_path / "locked.asc", "open sesame")
    command = [SCRIPT, key, tmp_path / "apt", small_deb(tmp_path, "1.0.0", "amd64", {})]
    assert "APT_KEY_PASSPHRASE" in run(*command, expect=1)
    assert not (tmp_path / "apt").exists()
    run(*command, env=sandbox.env | {"APT_KEY_PASSPHRASE": "open sesame"})
    verify(tmp_path / "apt")


def test_bad_input_changes_nothing(tmp_path, key, repository):
    before = snapshot(repository)
    good = small_deb(tmp_path, "2.0.0", "amd64", {})
    other = small_deb(tmp_path, "1.0.0", "amd64", {}, name="other")
    rebuilt = small_deb(tmp_path, "1.0.0", "amd64", {"usr/bin/learner": "different"})
    for arguments, complaint in [
        ([repository / "learner.gpg", repository, good], "must hold a secret key"),
        ([key, repository, good, other], "not a package of Learner"),
        ([key, repository, good, key], "not a package of Learner"),
        ([key, repository, good, rebuilt], "raise the version"),
    ]:
        assert complaint in run(SCRIPT, *arguments, expect=1)
        assert snapshot(repository) == before
