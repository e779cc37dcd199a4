"""The targets other than this machine, as far as each can be tried here."""

import json
import re
from pathlib import Path

import pytest

from learner import __version__
from tests.packaging import KEPT, from_conda_forge, package, run, smoke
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
    assert run("dpkg-deb", "--field", deb, "Depends") == "libc6 (>= 2.28)\n"
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    # The compiler's own glibc is 2.28 itself.
    glibc = ROOT / "build/linux-arm64/toolchain/aarch64-conda-linux-gnu/sysroot"
    smoke(tmp_path / "root/usr/bin", sandbox, tmp_path / "new", EMULATOR=f"qemu-aarch64 -L {glibc}")
    check_portable(tmp_path / "root/usr/bin/learner", tmp_path / "new/.cache")


def test_this_executable_and_all_that_it_unpacks_need_only_glibc_2_28(sandbox, tmp_path):
    sandbox.run("doctor", "--libraries", env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    check_portable(ROOT / "dist/learner", tmp_path / "cache")


def check_portable(executable, cache):
    libraries = list(cache.rglob("*.so*"))
    assert {"libstdc++.so.6", "libssl.so.3"} <= {file.name for file in libraries}
    said = run("readelf", "--wide", "--version-info", "--dynamic", executable, *libraries)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", said))) <= 28
    searched = {folder for line in re.findall(r"path: \[(.*)]", said) for folder in line.split(":")}
    assert [folder for folder in searched if not folder.startswith("$ORIGIN")] == []
    # conda-forge builds in this folder, and OpenSSL would take its settings from there.
    assert not [f for f in [executable, *libraries] if b"_placehold_placehold" in f.read_bytes()]
    segments = re.findall(r"LOAD .* (\w+) (R.[ E]) 0x", run("readelf", "-lW", executable))
    assert "RWE" not in {access for _, access in segments}
    assert max(int(size, 16) for size, access in segments if "W" in access) < 3_000_000


def test_the_build_stops_at_a_file_that_needs_a_newer_glibc():
    from freeze.native import require_oldest_glibc
    from freeze.stages import BuildError

    with pytest.raises(BuildError, match=r"/usr/bin/git needs glibc 2\.3\d, but must run on 2\.28"):
        require_oldest_glibc(Path("/usr/bin/git"))


def test_a_target_that_cannot_be_built_here_says_where_it_can():
    said = run(ROOT / "scripts/build", "--target", "macos-arm64", env=OUTER_ENV, expect=1)
    assert "on a macos-arm64 machine" in said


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


@pytest.mark.full
@pytest.mark.parametrize("name", ["linux-arm64", "macos-arm64", "macos-x86_64"])
def test_every_build_tool_has_a_wheel_for(name, tmp_path):
    from freeze.targets import TARGETS

    uv = [ROOT / ".tools/bin/uv", "pip", "install", "--dry-run", "--only-binary", ":all:"]
    platform = ["--python-platform", TARGETS[name].wheel_platform, "--target", tmp_path]
    env = OUTER_ENV | TARGETS[name].environment
    assert "pyoxidizer" in run(*uv, *platform, "-r", "requirements/build.txt", cwd=ROOT, env=env)


@pytest.mark.full
def test_the_launcher_passes_the_compilers_checks_for_macos():
    from freeze.launcher import CRATE, PYO3_CONFIG
    from freeze.toolchain import RUST

    triple, workshop = "aarch64-apple-darwin", ROOT / "build/linux-x86_64/cargo"
    rust = from_conda_forge("rust", f"rust=={RUST}", f"rust-std-{triple}=={RUST}")
    env = OUTER_ENV | {
        "RUSTC": str(rust / "rustc"),
        "CARGO_TARGET_DIR": str(KEPT / "cargo"),
        "PYO3_CONFIG_FILE": str(workshop / PYO3_CONFIG),
        "DEFAULT_PYTHON_CONFIG_RS": str(workshop / "config.rs"),
    }
    said = run(rust / "cargo", "check", "--locked", "--target", triple, cwd=CRATE, env=env)
    assert "Finished" in said


def test_a_download_is_checked_and_one_that_fails_leaves_nothing(tmp_path):
    from freeze.distribution import sha256
    from freeze.stages import BuildError
    from freeze.standalone_python import download

    source, file = tmp_path / "source", tmp_path / "downloads/python.tar.zst"
    with pytest.raises(BuildError, match="Put that file in"):
        download(source.as_uri(), file, "0" * 64)
    assert not file.exists()
    source.write_text("python")
    assert download(source.as_uri(), file, sha256(source)).read_text() == "python"
    file.write_text("changed since")
    with pytest.raises(BuildError, match="not the pinned"):
        download(source.as_uri(), file, sha256(source))
    assert not file.exists()


def test_the_standalone_python_loses_what_learner_leaves_out(tmp_path):
    from freeze import distribution, standalone_python

    modules = ["_ssl", "_sqlite3", "_ctypes", "_curses_panel", "_tkinter", "_testcapi", "readline"]
    for name in ("licenses/LICENSE.zlib.txt", "lib/os.py", "lib/site-packages/pip.py"):
        (tmp_path / "python" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "python" / name).touch()
    extensions = {"extensions": {name: [] for name in modules}}
    extensions["core"] = {"objs": ["build/Modules/getpath.o", "build/Modules/getpath_noop.o"]}
    distribution.pack(tmp_path, {"python_paths": {"stdlib": "lib"}, "build_info": extensions})
    (tmp_path / "out").mkdir()

    standalone_python.repack(tmp_path / distribution.ARCHIVE, tmp_path / "out")

    run("bsdtar", "-xf", tmp_path / "out" / distribution.ARCHIVE, cwd=tmp_path)
    description = json.loads((tmp_path / "python/PYTHON.json").read_text())
    assert list(description["build_info"]["extensions"]) == ["_ssl", "_sqlite3", "_ctypes"]
    assert description["build_info"]["core"]["objs"] == ["build/Modules/getpath.o"]
    assert [file.name for file in (tmp_path / "python/lib").iterdir()] == ["os.py"]
    assert (tmp_path / "out/licences/LICENSE.zlib.txt").exists()


def test_macos_links_its_static_libraries_by_path(tmp_path):
    from freeze.link import libraries_of_python

    archives = [tmp_path / "libcrypto.a", tmp_path / "libssl.a"]
    for file in archives:
        file.touch()
    assert libraries_of_python(LINK_LINES.format(tmp_path)) == [
        *("-L/clang", f"-L{tmp_path}", *map(str, archives)),
        *("-framework", "SystemConfiguration", "-lm"),
    ]
