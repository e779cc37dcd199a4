"""Each real client behind one face: `write` and `shell` make steps, and `run` plays a session."""

import subprocess

import pytest

from tests.support import pi
from tests.support.claude_code import ClaudeCode
from tests.support.codex import Codex
from tests.support.copilot import Copilot
from tests.support.model import adding, bash, freeform, tool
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
    def patch(self, text):
        return freeform("apply_patch", text)

    def write(self, path, content):
        return self.patch(adding(path, content))

    def __init__(self, sandbox, model):
        super().__init__(sandbox, model, gpt=True)


class OlderCodex(Codex):
    def __init__(self, sandbox, model):
        super().__init__(sandbox, model, direct=True)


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
    "codex-direct": OlderCodex,
    "copilot": Copilot,
    "copilot-gpt": CopilotWithGpt,
    "pi": Pi,
}


@pytest.fixture
def client(request, sandbox, model):
    return CLIENTS[request.param](sandbox, model)


def with_clients(*names, slow=()):
    """Those in `slow` are driven only by the full suite."""
    cases = [*names, *(pytest.param(name, marks=pytest.mark.full) for name in slow)]
    return pytest.mark.parametrize("client", cases, indirect=True)


def play(sandbox, model, client, repo, *steps):
    """Run a session to the end of its script. Returns what the model heard after each step."""
    model.requests.clear()
    model.script(*steps)
    client.run("Go on.", repo)
    assert (model.steps, sandbox.failures()) == ([], "")
    return model.heard()[1:]


def credited(sandbox, repo):
    """The lines that the report gives to each agent."""
    rows = sandbox.run("report", "--json", cwd=repo).json["by_agent"]
    return {row["agent"]: row["lines"] for row in rows}


def wire(sandbox, client):
    sandbox.run("install", "--agent", client.name, "--yes")
    client.approve()
