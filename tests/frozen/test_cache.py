import os
import shutil
import subprocess
import zlib

import pytest

from tests.support import ROOT
from tests.support.sandbox import snapshot

USE_ORJSON = "import orjson; report((orjson.loads('[1]'), orjson.__file__))"
LONG_AGO = (1_000_000_000, 1_000_000_000)


def groups(cache):
    return sorted(path.name.rpartition("-")[0] for path in (cache / "unpacked").iterdir())


def with_mounts(executable, *mounts):
    """A command that starts `executable` with empty file systems that no other process sees."""
    script = "".join(f"mount -t tmpfs -o {options} none '{path}' && " for options, path in mounts)
    return [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        f'{script}exec "$0" "$@"',
        executable,
    ]


def test_only_what_is_imported_is_unpacked_and_privately(probe, cache):
    probe("import tree_sitter_go; report(None)")
    assert "tree_sitter_go" in groups(cache)
    assert {"tree_sitter_rust", "pygit2", "_ssl"}.isdisjoint(groups(cache))
    assert cache.stat().st_mode & 0o777 == 0o700


def test_a_cache_that_others_could_enter_is_closed(probe, cache):
    cache.mkdir(parents=True)
    cache.chmod(0o777)
    probe(USE_ORJSON)
    assert cache.stat().st_mode & 0o777 == 0o700


def test_after_unpack_for_hooks_a_hook_writes_nothing(probe, sandbox, cache):
    probe("from learner.frozen.cache import unpack_for_hooks as unpack; report(unpack())")
    before = {path: path.stat().st_ctime_ns for path in cache.rglob("*")}
    code = """
        from learner import bundled; from learner.frozen import shortcuts
        shortcuts.preload_orjson()
        bundled.path("skills")
        report(shortcuts.open_repository(".").status())
    """
    assert probe(code, cwd=sandbox.repo({"a": "a"})) == {}
    assert {path: path.stat().st_ctime_ns for path in cache.rglob("*")} == before


def test_bundled_files_are_the_checkouts(probe):
    folder = probe("from learner.frozen.cache import unpack_group; report(unpack_group('bundled'))")
    shipped = [name for name in ("skills", "hooks", "extensions", "web") if snapshot(ROOT / name)]
    assert sorted(set(os.listdir(folder)) - {"package.json"}) == sorted(shipped)
    for name in shipped:
        assert snapshot(f"{folder}/{name}") == snapshot(ROOT / name)


DAMAGE = {
    "cache deleted": lambda file: shutil.rmtree(file.parents[3]),
    "group emptied": lambda file: shutil.rmtree(file.parent),
    "file deleted": lambda file: file.unlink(),
    "file cut short": lambda file: os.truncate(file, 5000),
    "file zeroed": lambda file: file.write_bytes(bytes(file.stat().st_size)),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_heals(sandbox, cache, damage):
    sandbox.run("--version")
    (library,) = cache.glob("unpacked/orjson-*/orjson/*.so")
    whole = snapshot(cache)
    damage(library)
    sandbox.run("--version")
    assert snapshot(cache) == whole


def test_simultaneous_cold_starts_all_succeed(probe, cache):
    code = "import pygit2, sqlite3; report(pygit2.LIBGIT2_VERSION)"
    processes = [probe.start(f"report(0); sys.stdin.readline(); {code}") for _ in range(6)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert len({probe.finish(process) for process in processes}) == 1
    assert all(path.is_dir() for path in (cache / "unpacked").iterdir())


def test_old_groups_are_cleared_unless_recent_or_in_use(probe, cache):
    running = probe.start("import mmap; report(0); sys.stdin.readline(); report(1)")
    running.stdout.readline()
    # Renamed, the group that the process holds looks like another version's.
    (held,) = cache.glob("unpacked/mmap-*")
    in_use = held.rename(held.with_name("inuse-0"))
    idle, recent = in_use.with_name("idle-0"), in_use.with_name("recent-0")
    for folder in (idle, recent):
        shutil.copytree(in_use, folder)
    for folder in (in_use, idle):
        os.utime(folder, LONG_AGO)
    (cache / "index").write_text("not the unpacker's")

    probe("import mmap; report(None)")
    assert groups(cache) == ["inuse", "mmap", "recent"]
    assert snapshot(in_use) == snapshot(recent)

    probe.finish(running)
    probe("import termios; report(None)")
    assert groups(cache) == ["mmap", "recent", "termios"]
    assert (cache / "index").exists()


@pytest.mark.parametrize("options", ["ro", "noexec", "size=8k"])
def test_an_unusable_home_falls_back_to_the_temporary_folder(probe, sandbox, cache, options):
    value, file = probe(USE_ORJSON, command=with_mounts(probe.executable, (options, sandbox.home)))
    (fallback,) = (sandbox.base / "tmp").iterdir()
    assert value == [1]
    assert file.startswith(f"{fallback}/")
    assert fallback.stat().st_mode & 0o777 == 0o700
    listing = "from learner.frozen.cache import all_cache_dirs; report(all_cache_dirs())"
    assert probe(listing, command=with_mounts(probe.executable)) == [str(fallback)]


def test_with_nowhere_to_unpack_a_command_says_why_and_a_hook_is_silent(sandbox, cache):
    mounts = ("ro", sandbox.home), ("noexec", sandbox.base / "tmp")
    command = with_mounts(sandbox.executable, *mounts)
    options = {"env": sandbox.env, "capture_output": True, "text": True, "timeout": 60}

    refused = subprocess.run([*command, "status"], **options)
    assert refused.returncode == 1
    assert f"{cache}: Read-only file system" in refused.stderr
    assert "noexec" in refused.stderr
    assert "Set XDG_CACHE_HOME" in refused.stderr
    assert "Traceback" not in refused.stderr

    hook = subprocess.run([*command, "hook", "SessionEnd"], input='{"session_id":"s"}', **options)
    assert (hook.returncode, hook.stderr) == (0, "")


def test_a_link_in_the_fallbacks_place_is_not_followed(sandbox, cache):
    cache.parent.write_text("a file where the cache should be")
    elsewhere = sandbox.home / "elsewhere"
    elsewhere.mkdir()
    (sandbox.base / f"tmp/learner-cache-{os.geteuid()}").symlink_to(elsewhere)
    assert "nowhere to unpack" in sandbox.run("status", expect=1).err
    assert list(elsewhere.iterdir()) == []


def test_the_compressed_download_is_at_most_40_mb(executable):
    assert len(zlib.compress(executable.read_bytes())) <= 40_000_000
