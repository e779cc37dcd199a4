"""scripts/install, in a checkout whose build step hands over the executable under test."""

import shutil
import subprocess

import pytest

from tests.install.homes import commands, tree, write_files
from tests.support import ROOT
from tests.support.sandbox import Sandbox


@pytest.fixture
def box(sandbox):
    checkout = sandbox.base / "check out"
    build = (
        f'#!/bin/sh\ncd "$(dirname "$0")/.." && mkdir -p dist && cp {sandbox.executable} dist/\n'
    )
    write_files(checkout, {"scripts/build": build})
    (checkout / "scripts/build").chmod(0o755)
    shutil.copy2(ROOT / "scripts/install", checkout / "scripts")
    box = Sandbox(sandbox.base, sandbox.executable, sandbox.env["XDG_CACHE_HOME"], "Ann O'Neil")
    box.env |= {"PATH": "/usr/bin:/bin", "SHELL": "/bin/bash"}
    box.executable = box.home / ".local/bin/learner"
    return box


def install(box, *arguments):
    command = [box.base / "check out/scripts/install", *arguments]
    return subprocess.run(command, env=box.env, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(("shell", "load"), [("bash", ". ~/.bashrc; "), ("fish", "")])
def test_it_installs_onto_the_path_and_ends_with_doctor(box, shell, load):
    box.env["SHELL"] = f"/bin/{shell}"
    done = install(box, "--level", "S")
    assert done.returncode == 0 and done.stdout.endswith("is in order.\n"), done
    assert ".local/bin/learner" in commands(box, "Stop")[0]
    before = tree(box.home)
    assert install(box).returncode == 0
    assert tree(box.home) == before
    found = subprocess.check_output([shell, "-c", f"{load}command -v learner"], env=box.env)
    assert found.decode().strip() == str(box.executable)


def test_update_points_back_at_the_checkout(box, request):
    install(box, "--yes")
    box.run("install")
    answer = box.run("update", "--json").json
    if request.config.getoption("--from-source"):
        assert answer["origin"] == "wheel"
    else:
        assert answer["command"] == f"cd '{box.base}/check out' && git pull && scripts/install"


def test_a_dry_run_leaves_the_home_alone(box):
    before = tree(box.home)
    assert "dry run" in install(box, "--dry-run").stdout
    assert tree(box.home) == before


def test_another_program_of_that_name_is_not_replaced(box):
    write_files(box.home, {".local/bin/learner": "mine"})
    assert "another program" in install(box).stderr
    assert box.executable.read_text() == "mine"


def test_the_script_is_clean_under_shellcheck():
    assert subprocess.run(["shellcheck", ROOT / "scripts/install"], timeout=60).returncode == 0
