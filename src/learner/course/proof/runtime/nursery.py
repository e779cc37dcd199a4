"""Starts and stops kernels for `learner course`, from inside the course's own Python.

Importing ipykernel takes most of a kernel's start, so it is done once, here, and each kernel is
a fork of this process, which never runs a cell. Requests are JSON lines on stdin. When stdin
ends, however Learner did, every kernel is killed and its folders are removed.

Usage: python nursery.py RUNTIME_FOLDER [IMPORT_ROOT...]
"""

import contextlib
import importlib
import importlib.machinery
import io
import json
import os
import shutil
import signal
import sys
import traceback
from typing import NoReturn

RUNTIME = sys.argv[1]
OPTIONS = ["--HistoryManager.enabled=False", "--InteractiveShell.xmode=Minimal"]
# What a kernel would otherwise import for itself as it starts.
LATE_IMPORTS = (
    *("ipykernel.debugger", "IPython.core.magics", "IPython.extensions.storemagic"),
    *("IPython.core.completerlib", "psutil"),
)


class NoInput(io.TextIOBase):
    def read(self, size: object = -1) -> NoReturn:
        from IPython.core.error import StdinNotImplementedError

        raise StdinNotImplementedError("There is nobody to type an answer.")

    readline = read

    def fileno(self) -> int:
        return 0


def prepare() -> None:
    """Import what every kernel needs, once."""
    # The debugger takes a third of the start, and nothing here will attach to it.
    sys.modules["debugpy"] = None
    importlib.import_module("ipykernel.kernelapp")
    for name in LATE_IMPORTS:
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    del sys.modules["debugpy"]


def keep_bytecode_out_of_the_project() -> None:
    loader = importlib.machinery.SourceFileLoader
    write = loader.set_data

    def set_data(self: object, path: str, data: bytes, **options: int) -> None:
        if path.startswith((sys.prefix, sys.base_prefix)):
            write(self, path, data, **options)

    loader.set_data = set_data


def become_kernel(home: str) -> None:
    from ipykernel.kernelapp import IPKernelApp

    keep_bytecode_out_of_the_project()
    sys.path[:0] = sys.argv[2:]
    # ipykernel reads JPY_PARENT_PID only as it is imported, which was before the fork.
    parent = f"--IPKernelApp.parent_handle={os.getppid()}"
    sys.argv = ["ipykernel_launcher", "-f", f"{home}/connection.json", parent, *OPTIONS]
    app = IPKernelApp.instance()
    app.initialize(sys.argv[1:])
    sys.stdin = NoInput()
    os.mkdir(f"{home}/ready")
    app.start()


def start(home: str, beside: str, scratch: str) -> int:
    """Fork a kernel whose working folder shows what `beside` holds, but keeps new files apart."""
    os.mkdir(scratch)
    for name in os.listdir(beside):
        os.symlink(os.path.join(beside, name), os.path.join(scratch, name))
    pid = os.fork()
    if pid:
        return pid
    try:
        os.setsid()
        for number in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        os.chdir(scratch)
        os.environ["IPYTHONDIR"] = home
        if sys.platform == "darwin":
            # Apple's frameworks may abort in a process that was forked but never replaced.
            os.execv(sys.executable, [sys.executable, __file__, home, *sys.argv[2:]])
        become_kernel(home)
    except BaseException:
        with open(f"{home}/error.txt", "w") as file:
            traceback.print_exc(file=file)
    finally:
        os._exit(1)


def stop(pid: int, scratch: str) -> None:
    # The second is for a kernel so young that it has no group of its own yet.
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
            break
    shutil.rmtree(scratch, ignore_errors=True)


def serve() -> None:
    # Kernels are reaped as they die, so that Learner can tell by their numbers.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    running = {}
    try:
        for line in sys.stdin:
            request = json.loads(line)
            home = request["home"]
            if "scratch" not in request:
                stop(*running.pop(home))
                continue
            pid = start(home, request["beside"], request["scratch"])
            running[home] = pid, request["scratch"]
            os.symlink(str(pid), f"{home}/pid")
    finally:
        for pid, scratch in running.values():
            stop(pid, scratch)
        shutil.rmtree(RUNTIME, ignore_errors=True)


if __name__ == "__main__":
    # This script's folder is no part of what a notebook may import.
    sys.path = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]
    prepare()
    # A kernel that replaced its process, as on macOS, was handed its home.
    if os.environ.get("IPYTHONDIR") == RUNTIME:
        become_kernel(RUNTIME)
    else:
        serve()
