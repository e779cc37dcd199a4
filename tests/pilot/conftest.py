import json
import shutil

import pytest

from learner import clock
from learner.pilot import queue, store
from tests.support import FIXTURES

START = 1772442000  # 2026-03-02T09:00:00Z


def typed(text, **fields):
    return {"type": "user", "message": {"role": "user", "content": text}, **fields}


def calls(name, call_id="t1", **arguments):
    block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    return {"type": "assistant", "message": {"content": [block]}}


def result(call_id="t1", text="done", **fields):
    return typed([{"type": "tool_result", "tool_use_id": call_id, "content": text, **fields}])


def scores(direction="-", verification="-", contradiction="-"):
    return f"direction: {direction}\nverification: {verification}\ncontradiction: {contradiction}\n"


class Pilot:
    """Pilot turned on, a repository, and transcripts whose rows are a minute apart."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.repo = sandbox.repo({"app.py": "x = 1\n"}, name="shop")
        self.moment = START
        sandbox.env["LEARNER_NOW"] = "2026-03-02T12:00:00Z"
        sandbox.configure(pilotEnabled=True)

    def transcript(self, session="s1"):
        return self.sandbox.claude_dir / f"projects/-shop/{session}.jsonl"

    def write(self, *rows, session="s1", cwd=None):
        path = self.transcript(session)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            for row in rows:
                if isinstance(row, dict):
                    common = {
                        "cwd": str(cwd or self.repo.root),
                        "timestamp": clock.stamp(self.moment),
                    }
                    row = json.dumps(common | row).encode()
                    self.moment += 60
                file.write(row + b"\n")

    def end(self, *rows, session="s1", cwd=None):
        """Add rows, end the session, and return its line of the queue."""
        self.write(*rows, session=session, cwd=cwd)
        path = str(self.transcript(session))
        assert not self.sandbox.hook("SessionEnd", cwd or self.repo, session, transcript_path=path)
        return self.queued().get(session)

    def queued(self):
        store.await_counting()
        assert self.sandbox.failures() == ""
        return queue.entries()

    def run(self, *arguments, **options):
        return self.sandbox.run("pilot", *arguments, **{"cwd": self.repo} | options)

    def messages(self):
        sessions = self.run("score", "--json").json["sessions"]
        return [message["text"] for session in sessions for message in session["messages"]]

    def submit(self, text=None, session="s1", expect=0):
        return self.run("submit", session, stdin=text or scores(), expect=expect)

    def file(self, name):
        return (self.sandbox.data / name).read_text()

    def kept(self):
        """Every byte that Learner keeps."""
        found = (path for path in sorted(self.sandbox.data.rglob("*")) if path.is_file())
        return "".join(path.read_text(errors="replace") for path in found)

    def open_fixture(self, name="pilot-shell-v1"):
        shutil.copytree(FIXTURES / "formats" / name, self.sandbox.data, dirs_exist_ok=True)


@pytest.fixture
def pilot(sandbox):
    return Pilot(sandbox)
