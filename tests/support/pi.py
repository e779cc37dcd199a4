"""The project's own copy of Pi, pointed at the scripted model with an invented key."""

import json
import os
import queue
import subprocess
import tempfile
import threading

from tests.support import CLIENTS
from tests.support.terminal import Terminal

NODE = CLIENTS / "node/bin/node"
PACKAGE = CLIENTS / "@earendil-works/pi-coding-agent"
PROGRAM = [NODE, PACKAGE / "dist/bundle/cli.js"]
SESSION = ["--provider", "scripted", "--model", "m", "--no-session"]
TIMEOUT = 180

# No command prints the loader's diagnostics, so ask the loader that Pi itself starts with.
DISCOVER = """
const { DefaultResourceLoader, getAgentDir } = await import(process.argv[1]);
const loader = new DefaultResourceLoader({ cwd: process.cwd(), agentDir: getAgentDir() });
await loader.reload();
const { skills, diagnostics } = loader.getSkills();
const { extensions, errors, warnings = [] } = loader.getExtensions();
console.log(JSON.stringify({
  skills: skills.map((skill) => skill.name).sort(),
  commands: extensions.flatMap((extension) => [...extension.commands.keys()]).sort(),
  diagnostics: [...diagnostics, ...errors, ...warnings],
}));
"""


class Pi:
    """Its settings are in `agent_dir`: `~/.pi/agent` of the sandbox, unless another is given."""

    def __init__(self, sandbox, model, agent_dir=None):
        self.sandbox = sandbox
        self.agent_dir = agent_dir or sandbox.home / ".pi/agent"
        self.env = sandbox.env | {"PI_CODING_AGENT_DIR": str(self.agent_dir), "PI_OFFLINE": "1"}
        provider = {
            "baseUrl": model.url,
            "api": "anthropic-messages",
            "apiKey": "invented-for-the-tests",
            "models": [{"id": "m"}],
        }
        self.agent_dir.mkdir(parents=True, exist_ok=True)
        (self.agent_dir / "models.json").write_text(
            json.dumps({"providers": {"scripted": provider}})
        )

    def run(self, *arguments):
        """Run `pi ARGUMENTS`, such as `install DIR`, and check that it succeeds."""
        return self._finish([*PROGRAM, *arguments])

    def print(self, prompt):
        """One run without a UI."""
        return self.run(*SESSION, "-p", prompt)

    def discover(self):
        """The names of the `skills` and extension `commands` that load, and all `diagnostics`."""
        command = [NODE, "--input-type=module", "-e", DISCOVER, PACKAGE / "dist/index.js"]
        return json.loads(self._finish(command).stdout)

    def rpc(self, cwd=None):
        return Rpc([*PROGRAM, *SESSION, "--mode", "rpc"], cwd or self.sandbox.home, self.env)

    def terminal(self):
        return Terminal([*PROGRAM, *SESSION], self.sandbox.home, self.env)

    def _finish(self, command):
        done = subprocess.run(
            list(map(os.fspath, command)),
            cwd=self.sandbox.home,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        assert done.returncode == 0, done.stderr + done.stdout
        return done


class Rpc:
    """`with pi.rpc() as session:` talks to a running Pi."""

    def __init__(self, command, cwd, env):
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed in __exit__)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._errors}
        self._process = subprocess.Popen(command, cwd=cwd, env=env, **pipes)
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._process, self._errors:
            self._process.kill()
            self._reader.join(TIMEOUT)

    def ask(self, kind):
        """The data of a query, such as `get_messages`."""
        self._send(type=kind)
        while (row := self._next())["type"] != "response":
            pass
        return row["data"]

    def commands(self):
        """The names of the slash commands: `learning`, `skill:exercise` and so on."""
        return [command["name"] for command in self.ask("get_commands")["commands"]]

    def prompt(self, message, choose=None):
        """Send a message and wait until Pi is idle. Returns what extensions asked of the UI.

        A selector gets the option that starts with `choose`, or is cancelled without one.
        """
        self._send(type="prompt", message=message)
        requests = []
        while True:
            row = self._next()
            if row["type"] == "extension_ui_request":
                requests.append(row)
                if row["method"] == "select":
                    self._select(row, choose)
            elif row["type"] == "agent_settled" or (
                row["type"] == "response" and row["data"]["disposition"] == "handled"
            ):
                return requests

    def _select(self, request, choose):
        answer = {"cancelled": True}
        if choose:
            answer = {"value": next(row for row in request["options"] if row.startswith(choose))}
        self._send(type="extension_ui_response", id=request["id"], **answer)

    def _send(self, **record):
        self._process.stdin.write(json.dumps(record).encode() + b"\n")
        self._process.stdin.flush()

    def _next(self):
        line = self._lines.get(timeout=TIMEOUT)
        if line is None:
            self._errors.seek(0)
            raise AssertionError(f"Pi ended early:\n{self._errors.read().decode()}")
        row = json.loads(line)
        assert row["type"] != "extension_error" and row.get("success", True), row
        return row

    def _read(self):
        for line in self._process.stdout:
            self._lines.put(line)
        self._lines.put(None)
