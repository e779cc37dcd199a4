"""The project's own copy of Codex, pointed at the scripted model with an invented key."""

import json
import subprocess

from tests.support import CLIENTS
from tests.support.model import adding, freeform, tool
from tests.support.terminal import Terminal

PROGRAM = [CLIENTS / "node/bin/node", CLIENTS / "@openai/codex/bin/codex.js"]
CONFIG = """\
model = "{model}"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "INVENTED_KEY"
wire_api = "responses"

[analytics]
enabled = false

[tui]
show_tooltips = false

[features]
plugins = false
apps = false
daemon_auto_start = false

# The throwaway home lies in the temporary folder, and must be as closed as a real one.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
"""


class Codex:
    """Its present models call tools from a script. An older one makes `direct` calls."""

    name = "codex"

    def __init__(self, sandbox, model, *, direct=False):
        self.sandbox = sandbox
        self.direct = direct
        self.folder = sandbox.home / "codex home"
        self.folder.mkdir()
        self.config = self.folder / "config.toml"
        self.config.write_text(
            CONFIG.format(url=model.url, model="gpt-5.5" if direct else "gpt-6-sol")
        )
        sandbox.env |= {"CODEX_HOME": str(self.folder), "INVENTED_KEY": "invented-for-the-tests"}

    def patch(self, text):
        return self._call("apply_patch", text)

    def write(self, path, content):
        return self.patch(adding(path, content))

    def shell(self, command, **more):
        return self._call(
            "exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000} | more
        )

    def _call(self, name, given):
        if self.direct:
            return freeform(name, given) if isinstance(given, str) else tool(name, **given)
        script = f"const r = await tools.{name}({json.dumps(given)}); text(r.output ?? r);"
        return freeform("exec", f'// @exec: {{"yield_time_ms": 60000}}\n{script}')

    def run(self, prompt, cwd):
        done = subprocess.run(
            [*PROGRAM, "exec", prompt],
            cwd=cwd,
            env=self.sandbox.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def terminal(self, cwd):
        return Terminal(PROGRAM, cwd, self.sandbox.env)

    def hooks(self):
        """What Codex itself says of each hook that it finds."""
        requests = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        where = {"cwd": self.sandbox.home, "env": self.sandbox.env}
        with subprocess.Popen([*PROGRAM, "app-server"], **where, **pipes) as server:
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests))
            server.stdin.flush()
            answer = next(row for row in map(json.loads, server.stdout) if row.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def approve(self):
        """Trust the hooks, as the person does in `/hooks`."""
        entries = [
            f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
            for hook in self.hooks()
        ]
        self.config.write_text(self.config.read_text() + "".join(entries))
