"""scripts/install, in a checkout whose build step hands over the executable under test."""

import re
import shutil
import subprocess
from pathlib import Path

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
    shutil.copytree(ROOT / "packaging/install", checkout / "packaging/install")
    box = Sandbox(sandbox.base, sandbox.executable, sandbox.env["XDG_CACHE_HOME"], "Ann O'Neil")
    box.env |= {"PATH": "/usr/bin:/bin", "SHELL": "/bin/bash"}
    box.executable = box.home / ".local/bin/learner"
    return box


def install(box, *arguments, shell=()):
    command = [*shell, box.base / "check out/scripts/install", *arguments]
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


@pytest.mark.parametrize("shell", [["posh"], ["busybox", "sh"], ["bash", "--posix"]], ids=" ".join)
def test_any_posix_shell_runs_it_and_it_shows_each_stage_with_the_time(box, shell):
    build = box.base / "check out/scripts/build"
    build.write_text(f"{build.read_text()}echo '==> launcher' >&2; echo chatter\n")
    done = install(box, "--yes", shell=shell)
    assert done.returncode == 0 and done.stderr == "", done
    assert re.match(r"\[0:\d\d] launcher: compiling", done.stdout)
    assert "chatter" not in done.stdout


@pytest.mark.parametrize(
    ("existing", "chosen"),
    [
        ([".profile"], ".profile"),
        ([".profile", ".bash_profile"], ".bash_profile"),
        ([], ".profile"),
    ],
)
def test_on_a_mac_it_adds_to_the_profile_that_bash_reads_and_hides_none(box, existing, chosen):
    write_files(box.home, dict.fromkeys(existing, "export MINE=kept\n"))
    write_files(box.base, {"mac/uname": "#!/bin/sh\necho Darwin\n"})
    (box.base / "mac/uname").chmod(0o755)
    box.env["PATH"] = f"{box.base}/mac:/usr/bin:/bin"
    assert install(box, "--yes").returncode == 0
    assert {file.name for file in box.home.glob(".*profile")} == {*existing, chosen}
    assert "# Learner" in (box.home / chosen).read_text()


def test_when_the_wheel_fails_too_both_logs_are_named_and_the_old_copy_stays(box):
    install(box, "--yes")
    before = tree(box.home)
    for name, stage in (("build", "launcher"), ("setup", "python")):
        script = box.base / "check out/scripts" / name
        script.write_text(f"#!/bin/sh\necho '==> {stage}'; echo 'no {stage} here'; exit 1\n")
        script.chmod(0o755)

    done = install(box, "--yes")

    logs = re.findall(r"The stage (\w+) failed. Its log is (.*), which ends:", done.stderr)
    assert [(stage, Path(log).read_text().splitlines()[-1]) for stage, log in logs] == [
        ("launcher", "no launcher here"),
        ("python", "no python here"),
    ]
    assert done.returncode == 1 and tree(box.home) == before


def test_the_executable_replaces_a_wheel_that_stood_in_for_it(box):
    private = box.home / ".local/share/learner/python"
    write_files(private, {"bin/learner": "#!/nowhere/python\n"})
    box.executable.parent.mkdir(parents=True)
    box.executable.symlink_to(private / "bin/learner")
    box.executable.with_name("learner-uninstall").symlink_to("learner")
    assert install(box, "--yes").returncode == 0
    assert not box.executable.is_symlink() and not private.exists()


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
    subprocess.run(["shellcheck", "-x", "scripts/install"], cwd=ROOT, timeout=60, check=True)
