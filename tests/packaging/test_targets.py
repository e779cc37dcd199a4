"""The targets other than this machine, as far as each can be tried here."""

import json
import re

import pytest

from learner import __version__
from tests.packaging import package, run, smoke
from tests.support import OUTER_ENV, ROOT

# As PyOxidizer writes them for python-build-standalone.
LINK_LINES = """\
extra_build_script_line=cargo:rustc-link-lib=static=python3
extra_build_script_line=cargo:rustc-link-lib=framework=SystemConfiguration
extra_build_script_line=cargo:rustc-link-lib=m
extra_build_script_line=cargo:rustc-link-lib=static=crypto
extra_build_script_line=cargo:rustc-link-lib=static=ssl
extra_build_script_line=cargo:rustc-link-search=/clang
extra_build_script_line=cargo:rustc-link-search=native={0}
"""


@pytest.mark.full
def test_linux_arm64_is_packaged_and_runs_under_qemu(sandbox, tmp_path):
    package("--target", "linux-arm64", "--output", tmp_path / "release")
    deb = tmp_path / f"release/learner_{__version__}_arm64.deb"
    assert re.fullmatch(r"libc6 \(>= [\d.]+\)\n", run("dpkg-deb", "--field", deb, "Depends"))
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    smoke(tmp_path / "root/usr/bin", sandbox, EMULATOR="qemu-aarch64 -L /usr/aarch64-linux-gnu")


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--target", "macos-arm64"], "on a macos-arm64 machine"),
        (["--target", "macos-x86_64", "--python", "debian"], "--python standalone"),
    ],
)
def test_a_target_that_cannot_be_built_here_says_where_it_can(options, remedy):
    assert remedy in run(ROOT / "scripts/build", *options, env=OUTER_ENV, expect=1)


@pytest.mark.full
@pytest.mark.parametrize("name", ["macos-arm64", "macos-x86_64"])
def test_macos_has_every_library_as_a_wheel_that_the_shortcuts_can_load(name, monkeypatch):
    from freeze.executable import turn
    from freeze.targets import TARGETS
    from freeze.wheels import wheels

    monkeypatch.setattr("os.environ", OUTER_ENV)
    with turn(TARGETS[name]):
        folder = wheels(TARGETS[name]).folder
    assert (folder / "orjson/orjson.cpython-311-darwin.so").exists()
    assert (folder / "pygit2/_pygit2.cpython-311-darwin.so").exists()
    assert not [file for file in folder.rglob("*.so") if file.read_bytes()[:4] == b"\x7fELF"]


def test_a_download_is_checked_and_one_that_fails_leaves_nothing(tmp_path):
    from freeze.distribution import sha256
    from freeze.stages import BuildError
    from freeze.standalone_python import download

    source, file = tmp_path / "source", tmp_path / "downloads/python.tar.zst"
    with pytest.raises(BuildError, match="--python debian"):
        download(source.as_uri(), file, "0" * 64)
    assert not file.exists()
    source.write_text("python")
    assert download(source.as_uri(), file, sha256(source)).read_text() == "python"
    file.write_text("changed since")
    with pytest.raises(BuildError, match="not the pinned"):
        download(source.as_uri(), file, sha256(source))


def test_the_standalone_python_loses_what_learner_leaves_out(tmp_path):
    from freeze import distribution, standalone_python

    modules = ["_ssl", "_sqlite3", "_ctypes", "_curses_panel", "_tkinter", "_testcapi", "readline"]
    for name in ("licenses/LICENSE.zlib.txt", "lib/os.py", "lib/site-packages/pip.py"):
        (tmp_path / "python" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "python" / name).touch()
    extensions = {"extensions": {name: [] for name in modules}}
    distribution.pack(tmp_path, {"python_paths": {"stdlib": "lib"}, "build_info": extensions})
    (tmp_path / "out").mkdir()

    standalone_python.repack(tmp_path / distribution.ARCHIVE, tmp_path / "out")

    run("tar", "-xf", tmp_path / "out" / distribution.ARCHIVE, cwd=tmp_path)
    description = json.loads((tmp_path / "python/PYTHON.json").read_text())
    assert list(description["build_info"]["extensions"]) == ["_ssl", "_sqlite3", "_ctypes"]
    assert [file.name for file in (tmp_path / "python/lib").iterdir()] == ["os.py"]
    assert (tmp_path / "out/licences/LICENSE.zlib.txt").exists()


def test_macos_links_its_static_libraries_by_path(tmp_path):
    from freeze.link import libraries_of_python
    from freeze.targets import TARGETS

    archives = [tmp_path / "libcrypto.a", tmp_path / "libssl.a"]
    for file in archives:
        file.touch()
    assert libraries_of_python(LINK_LINES.format(tmp_path), TARGETS["macos-arm64"]) == [
        *("-L/clang", f"-L{tmp_path}", *map(str, archives)),
        *("-framework", "SystemConfiguration", "-lm"),
    ]
