"""A kill, a full disk and a denied permission at each write of a command, injected by strace.

    for run in each_fault(sandbox, "fill", "cut", "cart.py", cwd=repo):
        sandbox.run("fill", "restore", "--all", cwd=repo, expect=None)
        assert (repo / "cart.py").read_bytes() == original, run

Every run starts from the home as it was before the loop, so the loop's body may change it.
"""

import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass

from tests.support.sandbox import Result

KILL, FULL_DISK, DENIED = "kill", "full disk", "denied permission"
FAULTS = {KILL: "signal=KILL", FULL_DISK: "error=ENOSPC", DENIED: "error=EACCES"}

_NEEDS_SPACE = (
    *("open", "openat", "write", "writev", "pwrite64", "sendfile", "fsync", "fdatasync"),
    *("mkdir", "mkdirat", "rename", "renameat", "renameat2"),
    *("link", "linkat", "symlink", "symlinkat"),
)
_NEEDS_NO_SPACE = ("unlink", "unlinkat", "rmdir", "ftruncate", "chmod", "fchmod", "fchmodat")
_OPENS_TO_WRITE = re.compile(r"O_WRONLY|O_RDWR|O_CREAT")


@dataclass(frozen=True)
class Write:
    """The `number`th use of a system call, as strace showed it in a run with no fault."""

    call: str
    number: int
    line: str


@dataclass
class Run:
    fault: str
    write: Write
    result: Result


def each_fault(sandbox, *arguments, cwd=None, stdin="", env=None, faults=tuple(FAULTS), every=1):
    """Run `learner ARGUMENTS` once for each fault at each write below the home, yielding each.

    `every=N` takes one run in N, for a quick test beside the `full` one. This checks that a
    command which survives its fault exits 0, or exits 1 with a message and no traceback.
    """
    command = _Command(sandbox, arguments, cwd, stdin, env)
    saved_home, saved_cache = sandbox.base / "saved-home", sandbox.base / "saved-cache"

    def rewind():
        _copy(saved_home, sandbox.home)
        _copy(saved_cache, command.cache, os.link)

    _copy(sandbox.home, saved_home)
    # Unpacking a library shifts the numbers of all later calls, so every run gets one same cache.
    command.cache.mkdir(exist_ok=True)
    command.run([])
    _copy(command.cache, saved_cache, os.link)
    rewind()
    pairs = [
        (fault, write)
        for write in command.writes()
        for fault in faults
        if fault != FULL_DISK or write.call in _NEEDS_SPACE
    ]
    assert pairs, f"learner {arguments} wrote nothing"
    print(len(pairs[::every]), "faults")
    for fault, write in pairs[::every]:
        rewind()
        yield command.run_with(fault, write)


class _Command:
    def __init__(self, sandbox, arguments, cwd, stdin, env):
        self.home = os.fspath(sandbox.home)
        self.log = sandbox.base / "strace.log"
        self.line = [sandbox.executable, *(str(a) if isinstance(a, int) else a for a in arguments)]
        self.cwd = cwd or sandbox.home
        self.stdin = stdin if isinstance(stdin, bytes) else stdin.encode()
        self.cache = sandbox.base / "faults-cache"
        steady = {"XDG_CACHE_HOME": os.fspath(self.cache), "PYTHONDONTWRITEBYTECODE": "1"}
        self.env = sandbox.env | steady | (env or {})

    def run(self, options):
        done = subprocess.run(
            ["strace", "-qq", "-y", "-e", "signal=none", "-o", self.log, *options, *self.line],
            cwd=self.cwd,
            env=self.env,
            input=self.stdin,
            capture_output=True,
            timeout=120,
        )
        return Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def writes(self):
        # The question mark excuses a call that this architecture does not have.
        calls = ",".join(f"?{call}" for call in (*_NEEDS_SPACE, *_NEEDS_NO_SPACE))
        result = self.run(["-e", f"trace={calls}"])
        assert result.code == 0, result
        seen = Counter()
        for line in self.log.read_text().splitlines():
            call = line.partition("(")[0]
            seen[call] += 1
            if self._is_write(line):
                yield Write(call, seen[call], line)

    def run_with(self, fault, write):
        injection = f"inject={write.call}:{FAULTS[fault]}:when={write.number}"
        run = Run(fault, write, self.run(["-e", f"trace={write.call}", "-e", injection]))
        traced = self.log.read_text().splitlines()[write.number - 1 :]
        assert traced and self._is_write(traced[0]), f"the fault missed its write: {run}"
        if fault == KILL:
            assert run.result.code == -signal.SIGKILL, run
        else:
            assert run.result.code == 0 or (run.result.code == 1 and run.result.err), run
            assert "Traceback" not in run.result.err and "hit a bug" not in run.result.err, run
        return run

    def _is_write(self, line):
        if line.startswith("open") and not _OPENS_TO_WRITE.search(line):
            return False
        # strace shows the working folder beside every path, relative or not.
        return self.home in re.sub(r'AT_FDCWD<[^>]*>, (?="/)', "", line)


def _copy(source, target, copy_file=shutil.copy2):
    if target.exists():
        shutil.rmtree(target)
    shutil.copytree(source, target, symlinks=True, copy_function=copy_file)
