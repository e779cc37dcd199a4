import os
import shutil
import signal
import subprocess

import pytest

from learner import __version__

VERSION = f"learner {__version__}\n"


def test_argv_keeps_the_name_used_and_executable_is_the_real_file(probe):
    link = probe.executable.with_name("learner-install")
    seen = probe("report((sys.argv, sys.executable, sys.frozen))", "-c", "-X", command=[link])
    assert seen == ([str(link), "-c", "-X"], os.path.realpath(probe.executable), True)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8", "de_DE.ISO-8859-1"])
def test_any_bytes_survive_as_an_argument(probe, locale):
    argument = b"caf\xe9 \xc3\xa9 \xff"
    code = "import os; report((os.fsencode(sys.argv[1]), sys.stdout.encoding))"
    assert probe(code, argument, env={"LC_ALL": locale}) == (argument, "utf-8")


def test_python_settings_and_the_current_folder_are_ignored(probe, sandbox):
    traps = sandbox.home / "traps"
    (traps / "learner").mkdir(parents=True)
    for name in ("click", "json", "orjson", "sitecustomize", "learner/__init__", "only_here"):
        (traps / f"{name}.py").write_text("raise SystemExit('trapped')")
    hostile = {
        "PYTHONPATH": str(traps),
        "PYTHONHOME": str(traps),
        "PYTHONEXECUTABLE": str(traps / "python"),
        "PYTHONINSPECT": "1",
        "PYTHONVERBOSE": "1",
        "PYTHONIOENCODING": "utf-16",
        "PYTHONMALLOC": "nonsense",
    }
    result = sandbox.run("--version", cwd=traps, env=hostile)
    assert (result.out, result.err) == (VERSION, "")
    code = """
        import importlib.util, json, orjson
        report((importlib.util.find_spec("only_here"), sys.executable))
    """
    assert probe(code, cwd=traps, env=hostile) == (None, os.path.realpath(probe.executable))


def test_children_inherit_the_environment_unchanged(probe, sandbox):
    # In the C locale an ordinary Python adds LC_CTYPE.
    sandbox.env |= {"LANG": "C", "SSL_CERT_FILE": "/nowhere.pem", "PYTHONPATH": "/theirs"}
    code = """
        import pygit2, ssl, subprocess
        report(subprocess.check_output(["/usr/bin/env"], text=True).splitlines())
    """
    assert sorted(probe(code)) == sorted(f"{name}={value}" for name, value in sandbox.env.items())


def test_it_starts_from_a_path_of_any_length_that_is_not_utf_8(probe, sandbox):
    # The length decides what lies beyond the path in memory, which once decided on a crash.
    folder = sandbox.home / "first"
    folder.mkdir()
    shutil.copy(probe.executable, folder)
    for length in range(32):
        folder = folder.rename(sandbox.home / os.fsdecode(b"\xe9" + b"x" * length))
        copy = str(folder / "learner")
        assert probe("report(sys.executable)", command=[copy]) == copy


def test_it_runs_from_and_unpacks_into_awkwardly_named_folders(probe, sandbox):
    folder = sandbox.home / os.fsdecode(b"it's a: caf\xe9 \xc3\xa9")
    folder.mkdir()
    copy = shutil.copy(probe.executable, folder)
    code = "import email.message, pygit2, sqlite3; report(sys.executable)"
    assert probe(code, command=[copy], env={"XDG_CACHE_HOME": str(folder)}) == copy


def test_it_starts_in_a_deleted_folder(sandbox):
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" --version'
    command = ["sh", "-c", script, sandbox.executable]
    assert subprocess.check_output(command, cwd=sandbox.home, env=sandbox.env, text=True) == VERSION


@pytest.mark.parametrize(
    ("code", "status", "complaint"),
    [("sys.exit(3)", 3, b""), ("1 / 0", 1, b"ZeroDivisionError")],
)
def test_an_exit_keeps_its_status_and_flushes(probe, code, status, complaint):
    process = probe.start(f"import atexit; atexit.register(print, 'end'); print('start'); {code}")
    out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (status, b"start\nend\n")
    assert complaint in err


def test_ctrl_c_raises_keyboard_interrupt(probe):
    process = probe.start("""
        import time
        try:
            report("waiting")
            time.sleep(60)
        except KeyboardInterrupt:
            report("interrupted")
    """)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert probe.finish(process) == "interrupted"


def test_a_start_loads_next_to_nothing(probe):
    code = """
        from learner.frozen.shortcuts import preload_orjson
        preload_orjson()
        report((list(sys.modules), sys.meta_path[1]._unindexed is not None))
    """
    modules, library_is_untouched = probe(code)
    assert {"collections", "zipimport", "site", "importlib", "re", "json"}.isdisjoint(modules)
    assert library_is_untouched
