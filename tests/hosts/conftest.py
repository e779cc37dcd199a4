"""Each real client behind one face: `write` and `shell` make steps, and `run` plays a session."""

import subprocess

import pytest

from tests.support import pi
from tests.support.claude_code import ClaudeCode
from tests.support.codex import Codex
from tests.support.copilot import Copilot
from tests.support.model import bash, tool
from tests.support.terminal import Terminal


class Claude(ClaudeCode):
    name = "claude"
    shell = staticmethod(bash)

    @staticmethod
    def write(path, content):
        return tool("Write", file_path=str(path), content=content)

    def approve(self):
        pass


class CopilotWithGpt(Copilot):
    write = staticmethod(Codex.write)

    def __init__(self, sandbox, model):
        super().__init__(sandbox, model, gpt=True)


class Pi(pi.Pi):
    name = "pi"
    command = (*pi.PROGRAM, *pi.SESSION[:-1])

    def __init__(self, sandbox, model):
        super().__init__(sandbox, model, sandbox.home / "pi home")
        self.folder = self.agent_dir
        sandbox.env |= self.env

    @staticmethod
    def write(path, content):
        return tool("write", path=str(path), content=content)

    @staticmethod
    def shell(command):
        return tool("bash", command=command)

    def run(self, prompt, cwd):
        how = {"cwd": cwd, "env": self.sandbox.env, "stdin": subprocess.DEVNULL, "timeout": 180}
        return subprocess.check_output([*self.command, "-p", prompt], text=True, **how)

    def terminal(self, cwd):
        return Terminal(self.command, cwd, self.sandbox.env)

    def approve(self):
        pass


CLIENTS = {
    "claude": Claude,
    "codex": Codex,
    "copilot": Copilot,
    "copilot-gpt": CopilotWithGpt,
    "pi": Pi,
}


@pytest.fixture
def client(request, sandbox, model):
    return CLIENTS[request.param](sandbox, model)


def with_clients(*names):
    return pytest.mark.parametrize("client", names or list(CLIENTS), indirect=True)


def wire(sandbox, client):
    sandbox.run("install", "--agent", client.name, "--yes")
    client.approve()
