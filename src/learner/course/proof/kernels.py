"""Fresh kernels of the course's Python, and running cells in them through nbclient."""

from __future__ import annotations

import asyncio
import importlib.util
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty
from typing import IO, Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from nbclient.client import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from learner import files, process, textfile
from learner.errors import LearnerError

STARTUP_SECONDS = 120
TEXT_LIMIT = files.MEGABYTE
DATA_LIMIT = 32 * files.MEGABYTE
MESSAGE_LIMIT = 5000
_VALUE_LIMIT = 200
_POLL_SECONDS = 0.005
_NEVER_SECONDS = 10**6
_IN_KERNEL = "LEARNER_IN_KERNEL"
# IPython names a cell by a hash, and a SyntaxError repeats that name.
_CELL_FILE = re.compile(r"(?<=\()(?:\d+\.py|<ipython-input-[\w-]+>), (?=line \d+\)$)")
_OUTPUTS = ("stream", "display_data", "update_display_data", "execute_result", "comm_msg")
_node: Callable[..., NotebookNode] = NotebookNode
_STOPPERS = {
    "StdinNotImplementedError": ("ReadsInput", "reads input"),
    "SystemExit": ("Exits", "exits"),
}


@dataclass(frozen=True)
class Outcome:
    """How a cell ended: well, if `ename` is empty. A `fatal` end is no verdict on any code."""

    ename: str = ""
    evalue: str = ""
    fatal: bool = False
    printed: str = ""

    @property
    def ok(self) -> bool:
        return not self.ename

    def __str__(self) -> str:
        if self.fatal:
            return self.evalue
        return f"raises {self.ename}" + (f": {self.evalue}" if self.evalue else "")


class _Connection(AsyncKernelClient):
    """With no manager to ask whether the kernel lives, it asks the system."""

    pid = 0

    async def is_alive(self) -> bool:
        return process.birthmark(self.pid) is not None


class Kernel(NotebookClient):
    """Runs one cell at a time, within limits of time and output."""

    def __init__(self, connection: _Connection) -> None:
        super().__init__(_node(cells=[None]), record_timing=False, allow_errors=True)
        self.kc = connection
        # nbclient would drop output that is four seconds late. `run` keeps the only clock.
        self.iopub_timeout = _NEVER_SECONDS
        self.on_cell_executed = self._keep_reply
        self._reply: dict[str, Any] = {}

    async def run(self, source: str, seconds: float) -> Outcome:
        self._printed: list[str] = []
        self._messages = self._text = self._data = 0
        self._flooded = asyncio.Event()
        cell = _node(cell_type="code", source=source or "pass", metadata={})
        running = asyncio.ensure_future(self.async_execute_cell(cell, 0, store_history=False))
        flooding = asyncio.ensure_future(self._flooded.wait())
        await asyncio.wait([running, flooding], timeout=seconds, return_when="FIRST_COMPLETED")
        flooding.cancel()
        if self._flooded.is_set():
            return Outcome("FloodsOutput", "floods its output", fatal=True)
        if not running.done():
            return Outcome("Hangs", f"hangs: it was still running after {seconds:g} s", fatal=True)
        if isinstance(running.exception(), DeadKernelError):
            return Outcome("Exits", "exits: the kernel died", fatal=True)
        running.result()
        return self._outcome()

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> None:
        """Weigh outputs instead of keeping them."""
        kind, content = msg["msg_type"], msg["content"]
        if kind == "status":
            super().process_message(msg, cell, cell_index)
        elif kind in _OUTPUTS and not self._flooded.is_set():
            self._messages += 1
            self._text += len(content.get("text", ""))
            self._data += len(str(content.get("data", "")))
            if self._messages > MESSAGE_LIMIT or self._text > TEXT_LIMIT or self._data > DATA_LIMIT:
                self._flooded.set()
            elif content.get("name") == "stdout":
                self._printed.append(content["text"])

    def _keep_reply(self, execute_reply: dict[str, Any], **_: object) -> None:
        self._reply = execute_reply["content"]

    def _outcome(self) -> Outcome:
        ename = self._reply.get("ename", "") if self._reply["status"] != "ok" else ""
        if any(item.get("source") == "ask_exit" for item in self._reply.get("payload", [])):
            ename = "SystemExit"
        if ename in _STOPPERS:
            return Outcome(*_STOPPERS[ename], fatal=True)
        evalue = textfile.storable(str(self._reply.get("evalue", ""))[:_VALUE_LIMIT])
        return Outcome(ename, _CELL_FILE.sub("", evalue), printed="".join(self._printed))


class Nursery:
    """The process that forks the kernels, and outlives Learner just long enough to end them."""

    def __init__(
        self, python: str, child: subprocess.Popen[bytes], runtime: str, log: IO[bytes]
    ) -> None:
        self._python = python
        self._child = child
        self._runtime = runtime
        self._log = log
        self.scripts = {name: _written(runtime, name) for name in ("attempts", "marking")}

    @asynccontextmanager
    async def kernel(self, notebook_path: str) -> AsyncIterator[Kernel]:
        """A new kernel, working in a throwaway twin of the notebook's folder."""
        home = tempfile.mkdtemp(dir=self._runtime)
        beside = os.path.dirname(notebook_path)
        scratch = f"{os.path.dirname(beside)}/.learner-run-{os.urandom(6).hex()}"
        self._ask(home=home, beside=beside, scratch=scratch)
        connection = _Connection()
        try:
            await self._connect(home, connection)
            yield Kernel(connection)
        finally:
            self._ask(home=home)
            connection.context.destroy(linger=0)

    def _ask(self, **request: str) -> None:
        assert self._child.stdin
        # If it has died, the wait for its kernel says so, in its own words.
        with suppress(BrokenPipeError):
            self._child.stdin.write(json.dumps(request).encode() + b"\n")

    async def _connect(self, home: str, connection: _Connection) -> None:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not (os.path.exists(f"{home}/ready") and os.path.islink(f"{home}/pid")):
            self._check_start(home, deadline)
            await asyncio.sleep(_POLL_SECONDS)
        connection.pid = int(os.readlink(f"{home}/pid"))
        connection.load_connection_file(f"{home}/connection.json")
        connection.start_channels(stdin=False, hb=False, control=False)
        connection.allow_stdin = False
        # A subscriber hears nothing that was published before it joined.
        while True:
            self._check_start(home, deadline)
            connection.kernel_info()
            with suppress(Empty):
                await connection.get_iopub_msg(timeout=0.1)
                return

    def _check_start(self, home: str, deadline: float) -> None:
        pid = int(os.readlink(f"{home}/pid")) if os.path.islink(f"{home}/pid") else None
        if time.monotonic() > deadline:
            words = f"It was not ready after {STARTUP_SECONDS} s."
        elif self._child.poll() is not None:
            self._log.seek(0)
            words = self._log.read().decode(errors="replace")
        elif pid and process.birthmark(pid) is None:
            words = textfile.read_text(f"{home}/error.txt") or "It died as it started."
        else:
            return
        said = words.strip().rpartition("\n")[2][:500]
        raise LearnerError(
            f"No kernel starts in {self._python}: {said}\n"
            "Run `learner course env`, or give --python a Python with ipykernel."
        )


@contextmanager
def nursery(python: str, import_roots: list[str]) -> Iterator[Nursery]:
    if _IN_KERNEL in os.environ:
        # A cell with `!learner course check 1` in it would otherwise start itself for ever.
        raise LearnerError("Learner is already running this notebook.\nRun this in a terminal.")
    runtime = tempfile.mkdtemp(prefix="learner-kernels-")
    env = {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}
    env["PATH"] = f"{os.path.dirname(python)}{os.pathsep}{env.get('PATH', os.defpath)}"
    env |= {"JUPYTER_RUNTIME_DIR": runtime, _IN_KERNEL: "1"}
    # Django refuses to query from a running event loop, and every cell runs in one.
    env.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    # With assertions compiled out, every check would pass.
    env.pop("PYTHONOPTIMIZE", None)
    command = [python, _written(runtime, "nursery"), runtime, *import_roots]
    try:
        with (
            tempfile.TemporaryFile() as log,
            # In a session of its own, so that it is still there to clean up after a Ctrl-C.
            subprocess.Popen(
                command,
                bufsize=0,
                cwd=runtime,
                env=env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ) as child,
        ):
            yield Nursery(python, child, runtime, log)
    finally:
        shutil.rmtree(runtime, ignore_errors=True)


def _written(folder: str, name: str) -> str:
    """A module of `runtime` as a file. The frozen executable has its text, but no file."""
    spec: Any = importlib.util.find_spec(f"learner.course.proof.runtime.{name}")
    files.write(f"{folder}/{name}.py", spec.loader.get_source(spec.name).encode(), durable=False)
    return f"{folder}/{name}.py"
