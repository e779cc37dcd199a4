"""A release's install.sh, against a server on loopback."""

import shutil
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from learner import __version__
from tests.install.homes import commands, tree, write_files
from tests.packaging import run
from tests.support.terminal import Terminal

TARGETS = ["linux-x86_64", "linux-arm64", "macos-arm64", "macos-x86_64"]
# The tools of a Mac, and those of a small Linux.
TOOLS = {
    "bsdtar": {"tar": "bsdtar", "shasum": "shasum", "curl": "curl"},
    "busybox": dict.fromkeys(["tar", "sha256sum", "sed", "cut", "mktemp", "wget"], "busybox"),
    "wget": {"tar": "tar", "sha256sum": "sha256sum", "wget": "wget"},
}
EVERYWHERE = """
    cat chmod cmp cp cut dirname git grep gzip ln mkdir mktemp mv printf readlink rm sed uname
"""


class Release(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = (self.server.folder / self.path.rpartition("/")[2]).read_bytes()
        promised, sent = self.server.damage(content)
        self.send_response(200)
        self.send_header("Content-Length", str(promised))
        self.end_headers()
        self.wfile.write(sent)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def archives(tmp_path_factory, executable):
    """Every archive but this machine's holds a program that cannot start."""
    folder = tmp_path_factory.mktemp("archives")
    (folder / "foreign").write_text("#!/nowhere\n")
    files = {name: folder / f"learner-{__version__}-{name}.tar.gz" for name in TARGETS}
    for name, file in files.items():
        with tarfile.open(file, "w:gz", compresslevel=0) as tar:
            program = executable if name == "linux-x86_64" else folder / "foreign"
            tar.add(program, f"learner-{__version__}-{name}/learner")
    return files


@pytest.fixture
def server(archives, sandbox):
    """Serves the archives, and writes the install.sh that points at them."""
    from release.installer import installer
    from release.project import Project

    with ThreadingHTTPServer(("127.0.0.1", 0), Release) as server:
        server.folder, server.asked = archives["linux-x86_64"].parent, []
        server.damage = lambda content: (len(content), content)
        project = Project(__version__, "", f"http://127.0.0.1:{server.server_port}", 0)
        server.script = sandbox.base / "install.sh"
        server.script.write_text(installer(project, archives))
        sandbox.env |= {"PATH": "/usr/bin:/bin", "SHELL": "/bin/bash"}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def install(sandbox, server, *arguments, shell=("sh",), expect=0):
    """As in `curl … | sh`, with no terminal."""
    command = [shutil.which(shell[0]), *shell[1:], "/dev/stdin", *arguments]
    script = server.script.read_text()
    return run(*command, input=script, env=sandbox.env, expect=expect, start_new_session=True)


def only_with(sandbox, tools):
    folder = sandbox.base / "tools"
    folder.mkdir()
    for name, program in ({name: name for name in EVERYWHERE.split()} | tools).items():
        (folder / name).symlink_to(shutil.which(program))
    sandbox.env["PATH"] = str(folder)


def pretend(sandbox, system, processor, apple_silicon=0):
    answers = f"-s) echo {system};; -m) echo {processor};; -sm) echo {system} {processor};;"
    fakes = {
        "uname": f"case $1 in {answers} esac",
        "sysctl": f"echo {apple_silicon}",
    }
    for name, line in fakes.items():
        write_files(sandbox.base, {f"fakes/{name}": f"#!/bin/sh\n{line}\n"})
        (sandbox.base / "fakes" / name).chmod(0o755)
    sandbox.env["PATH"] = f"{sandbox.base}/fakes:/usr/bin:/bin"


@pytest.mark.parametrize(
    ("tools", "shell"),
    [("bsdtar", ["bash", "--posix"]), ("busybox", ["busybox", "sh"]), ("wget", ["posh"])],
)
def test_it_installs_wires_and_checks(sandbox, server, tools, shell):
    only_with(sandbox, TOOLS[tools])

    said = install(sandbox, server, "--level", "S", shell=shell)

    assert said.endswith("is in order.\n")
    name = f"learner-{__version__}-linux-x86_64.tar.gz"
    assert server.asked == [f"/releases/download/v{__version__}/{name}"]
    assert ".local/bin/learner" in commands(sandbox, "Stop")[0]
    assert (sandbox.home / ".local/bin/learner").read_bytes() == sandbox.executable.read_bytes()
    assert "# Learner" in (sandbox.home / ".bashrc").read_text()
    assert not list((sandbox.base / "tmp").iterdir())


def test_through_a_pipe_its_questions_still_reach_the_terminal(sandbox, server):
    command = ["sh", "-c", f"cat {server.script} | sh"]
    with Terminal(command, sandbox.home, sandbox.env, 100) as terminal:
        terminal.wait_for("Level [")
        assert not (sandbox.claude_dir / "settings.json").exists()


DAMAGE = {
    "cut off": (lambda content: (len(content), content[:99_999]), "Cannot get the whole"),
    "cut off unannounced": (lambda content: (99_999, content[:99_999]), "has the SHA-256"),
    "altered": (lambda content: (len(content), content[:-1] + b"!"), "has the SHA-256"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_download_changes_nothing(sandbox, server, damage):
    whole, (damaged, complaint) = server.damage, DAMAGE[damage]
    for _ in ("in a new home", "over an installed copy"):
        before = tree(sandbox.home)
        server.damage = damaged
        said = install(sandbox, server, "--yes", expect=1)
        assert complaint in said and "nothing was changed" in said
        assert tree(sandbox.home) == before
        assert not list((sandbox.base / "tmp").iterdir())
        server.damage = whole
        install(sandbox, server, "--yes")


def test_a_script_that_was_cut_off_does_nothing(sandbox, server):
    lines = server.script.read_text().splitlines(keepends=True)
    before = tree(sandbox.home)
    for count in range(len(lines)):
        part = "".join(lines[:count])
        subprocess.run(["sh"], input=part, text=True, env=sandbox.env, capture_output=True)
    assert (server.asked, tree(sandbox.home)) == ([], before)


def test_a_dry_run_changes_nothing(sandbox, server):
    before = tree(sandbox.home)
    assert "dry run" in install(sandbox, server, "--dry-run")
    assert tree(sandbox.home) == before


@pytest.mark.parametrize(
    ("machine", "target"),
    [
        (("Linux", "aarch64"), "linux-arm64"),
        (("Darwin", "arm64", 1), "macos-arm64"),
        (("Darwin", "x86_64", 1), "macos-arm64"),
        (("Darwin", "x86_64"), "macos-x86_64"),
    ],
)
def test_it_picks_the_archive_and_installs_none_that_cannot_start(sandbox, server, machine, target):
    pretend(sandbox, *machine)
    assert "It needs glibc 2.28 or macOS 11" in install(sandbox, server, expect=1)
    assert server.asked[0].endswith(f"-{target}.tar.gz")
    assert not list((sandbox.home / ".local/bin").iterdir())


def test_a_machine_without_an_executable_is_told_of_the_wheel(sandbox, server):
    pretend(sandbox, "FreeBSD", "amd64")
    said = install(sandbox, server, expect=1)
    assert "no executable for FreeBSD amd64" in said and "wheel" in said
    assert server.asked == []


def test_it_is_clean_under_shellcheck(server):
    assert run("shellcheck", server.script) == ""
