"""The README's first command, on machines that have nothing but git. `-s` shows each one's time."""

import json
import os
import shlex
import shutil
import time

import pytest

from learner.cuts.marker import MARKER
from tests.packaging.debian_root import DebianRoot
from tests.support.claude_code import CURRENT, KEY, Run
from tests.support.model import tool

pytestmark = pytest.mark.full

DEBIANS = ["bullseye", "bookworm", "trixie"]
CLONE = shlex.quote("Ann's code/learner")


@pytest.fixture
def fresh(tmp_path, clone):
    def make(suite, user):
        debian = DebianRoot(tmp_path / "root", suite)
        debian.share_the_network()
        if user != "root":
            debian.as_root("apt-get -qq update && apt-get -qq install sudo && apt-get clean")
            (debian / "etc/sudoers.d/user").write_text("user ALL=(ALL) NOPASSWD: ALL\n")
        assert debian.as_root("command -v python3 cc cargo curl || true") == ""
        clone.git("bundle", "create", debian / "tmp/learner.bundle", "--all")
        debian.run_as(user, f"git clone -q /tmp/learner.bundle {CLONE}")
        return debian

    yield make
    shutil.rmtree(tmp_path / "root", ignore_errors=True)


def install(debian, user):
    started, spent = time.monotonic(), sum(os.times()[2:4])
    said = debian.run_as(user, f"cd {CLONE} && scripts/install")
    spent = sum(os.times()[2:4]) - spent
    print(f"{said}\n{time.monotonic() - started:.0f} s, and {spent:.0f} s of processor time")
    assert said.endswith("is in order.\n")
    return said


@pytest.mark.parametrize("user", ["root", "user"])
@pytest.mark.parametrize("suite", DEBIANS)
def test_scripts_install_ends_with_the_executable_running(fresh, suite, user, model):
    debian = fresh(suite, user)

    assert "failed" not in install(debian, user)

    # From a new terminal, and with the checkout gone.
    debian.run_as(user, f"cp {CLONE}/scripts/smoke . && rm -rf {CLONE}")
    found = debian.run_as(user, "bash -ic 'command -v learner' 2>/dev/null").strip()
    assert (debian / found[1:]).read_bytes()[:4] == b"\x7fELF"
    assert "smoke test passed" in debian.run_as(user, "./smoke .local/bin")
    if suite == "trixie":
        do_the_main_job(debian, user, model)


def test_where_the_build_fails_the_wheel_does_the_main_job(fresh, model):
    debian = fresh("bullseye", "user")
    debian.as_user(f"echo 'no-such-package ==1' >{CLONE}/requirements/conda/linux-64.txt")

    said = install(debian, "user")

    assert "The stage packages failed. Its log is /home/user/Ann's code/learner/build/" in said
    debian.as_user(f"cp {CLONE}/scripts/smoke . && rm -rf {CLONE}")
    assert (debian / "home/user/.local/bin/learner").is_symlink()
    assert "smoke test passed" in debian.as_user("./smoke .local/bin")
    do_the_main_job(debian, "user", model)


def test_scripts_test_passes_on_debian_13(fresh):
    """It takes as long as the whole suite. Debian 12 is what CI runs."""
    # Claude Code 2.1.112 loses the PATH when its own path has a quote in it.
    script = f"mv {CLONE} learner && cd learner && scripts/test"
    said = fresh("trixie", "root").as_root(script, timeout=7200)
    assert " passed" in said.splitlines()[-1]


def do_the_main_job(debian, user, model):
    """The real Claude Code writes a file and gets a question, and a hole blocks its Stop."""
    shutil.copy(*CURRENT, debian / "usr/local/bin/claude")
    debian.env |= {
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": model.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    home = debian.run_as(user, "git init -q shop 2>/dev/null; pwd").strip()
    # With no terminal, the installer could not ask for a level, and nobody attends Claude Code.
    debian.run_as(user, ".local/bin/learner config level=J unattended=true")

    def claude_writes(content):
        model.requests.clear()
        model.script(tool("Write", file_path=f"{home}/shop/cart.py", content=content), "Written.")
        options = "--output-format stream-json --verbose --include-hook-events"
        command = f"cd shop && claude -p 'Add a total' {options} --permission-mode acceptEdits"
        said = debian.run_as(user, f"bash -ic {shlex.quote(command)} 2>/dev/null", timeout=300)
        return Run([json.loads(line) for line in said.splitlines()])

    claude_writes("def total(prices):\n    return sum(round(price) for price in prices)\n")
    assert "a question on cart.py" in model.heard()[2]

    debian.run_as(user, "rm shop/cart.py")
    assert claude_writes(f"# {MARKER}: total\n").replies("Stop")[0]["decision"] == "block"
    assert "holes are still open in cart.py" in model.heard()[2]
    assert not (debian / f"{home[1:]}/.claude/learner/failures.log").exists()
