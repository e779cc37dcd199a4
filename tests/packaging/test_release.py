"""scripts/package, and what is in its archive."""

import re
import shutil

import pytest

from learner import __version__
from learner.cli.root import COMMANDS
from tests.packaging import from_conda_forge, package, run, smoke
from tests.support import ROOT


def test_the_smoke_test_passes_the_built_executable(sandbox):
    folder = shutil.copytree(sandbox.executable.parent, sandbox.base / "Ann's bin", symlinks=True)
    smoke(folder, sandbox)


def test_the_smoke_test_fails_a_program_that_does_nothing(tmp_path):
    for name in ("learner", "learner-install"):
        (tmp_path / name).symlink_to(shutil.which("true"))
    assert "FAILED" in run(ROOT / "scripts/smoke", tmp_path, expect=1)


def test_the_address_is_one_setting():
    from freeze.stages import BuildError
    from release import project

    def address(setting):
        start = '[tool.hatch.version]\npath = "src/learner/__init__.py"\n'
        return project.read(f'{start}[project]\ndescription = "x"\n{setting}').address

    assert address("") is None
    assert (
        address('urls.Repository = "https://example.invalid/a.git/"') == "https://example.invalid/a"
    )
    with pytest.raises(BuildError, match=r"pyproject\.toml"):
        address('urls.Repository = "git@example.invalid:a.git"')


def test_a_missing_executable_is_named(tmp_path):
    said = package("--executables", tmp_path, "--target", "macos-arm64", expect=1)
    assert f"{tmp_path}/macos-arm64/learner" in said


def test_the_shell_scripts_are_clean():
    names = [
        "apt-repository",
        "build",
        "package",
        "setup",
        "setup-managers",
        "sign-macos",
        "smoke",
        "test",
    ]
    assert run("shellcheck", ROOT / "hooks/learner", *(ROOT / "scripts" / n for n in names)) == ""


@pytest.mark.full
def test_the_workflow_is_clean():
    actionlint = from_conda_forge("actionlint", "actionlint==1.7.12") / "actionlint"
    assert run(actionlint, *ROOT.glob(".github/workflows/*.yml")) == ""


@pytest.mark.full
def test_every_file_has_the_one_version_and_a_checksum(release):
    assert {file.name for file in release.iterdir()} == {
        f"learner-{__version__}-linux-x86_64.tar.gz",
        f"learner_{__version__}_amd64.deb",
        f"learner-{__version__}-py3-none-any.whl",
        f"learner-{__version__}.x86_64_linux.bottle.tar.gz",
        *("install.sh", "learner.rb", "VERSION", "SHA256SUMS"),
    }
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=release).count(": OK") == 7
    assert max(file.stat().st_size for file in release.iterdir()) <= 40_000_000


@pytest.mark.full
def test_the_archive_works_where_it_is_unpacked(sandbox, unpacked):
    smoke(unpacked, sandbox)


@pytest.mark.full
def test_every_command_has_a_man_page_that_renders_cleanly(unpacked):
    pages = {
        page.stem: run("man", "--warnings", "--local-file", page) for page in unpacked.glob("man/*")
    }
    assert pages.keys() == {"learner", *(f"learner-{name}" for name in COMMANDS)}
    assert not [name for name, text in pages.items() if "troff:" in text]
    assert re.search(
        r"learner fill cut \[OPTIONS\] \[FILE\].*--function NAME", pages["learner-fill"], re.S
    )
    assert "learner-install [OPTIONS]" in pages["learner-install"]


@pytest.mark.full
def test_the_completions_are_the_programs_own(sandbox, unpacked):
    for shell, name in {"bash": "learner.bash", "zsh": "_learner", "fish": "learner.fish"}.items():
        assert (unpacked / "completions" / name).read_text() == sandbox.run("completion", shell).out


@pytest.mark.full
def test_the_notices_cover_all_that_is_inside(sandbox, unpacked, tmp_path):
    text = (unpacked / "THIRD-PARTY-NOTICES.txt").read_text()
    index = re.sub("[_.]", "-", text.partition("=====")[0].lower())
    sandbox.run("doctor", "--libraries", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    shared = [re.split("[-.]", file.name)[0] for file in (tmp_path / "cache").rglob("*.libs/*")]
    pins = re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements/runtime.txt").read_text(), re.M)
    expected = [
        *shared,
        *map(" ".join, pins),
        "cpython",
        "expat",
        "pyembed 0.24.0",
        "rust standard",
    ]

    assert {"libstdc++", "libgit2", "libsqlite3"} <= set(shared)
    assert [name for name in expected if re.sub("[_.]", "-", name) not in index] == []
    for terms in ("PYTHON SOFTWARE FOUNDATION", "RUNTIME LIBRARY EXCEPTION", "Mozilla Public"):
        assert terms in text
