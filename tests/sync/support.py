"""A machine: a throwaway home that syncs with the loopback server, and a stand-in `gh`."""

import json
import shutil
from collections import Counter

from learner.record import history, libs, memory, recap
from tests.support import ROOT
from tests.support.sandbox import Sandbox, snapshot
from tests.sync.server import TOKEN

FORMATS = ROOT / "tests/fixtures/formats"
SHELL_GIST = {path.name: path.read_text() for path in (FORMATS / "gist-shell-v1").iterdir()}
RECORD = ("memory.md", "recap.md", "libs.md", "events.jsonl", "cards.jsonl")


class Machine(Sandbox):
    def __init__(self, sandbox, server, name):
        super().__init__(sandbox.base, sandbox.executable, sandbox.env["XDG_CACHE_HOME"], name)
        self.gh = sandbox.base / f"{name}-bin/gh"
        self.gh.parent.mkdir()
        self.gh_says("exit 1")
        self.env |= {
            "PATH": f"{self.gh.parent}:{self.env['PATH']}",
            "LEARNER_GITHUB_API_URL": server.api,
            "LEARNER_GITHUB_TOKEN": TOKEN,
            "LEARNER_MACHINE_NAME": name,
        }

    def gh_says(self, script):
        self.gh.write_text(f"#!/bin/sh\n{script}\n")
        self.gh.chmod(0o755)

    def sync(self, *arguments, **options):
        result = self.run("sync", *arguments, **options)
        assert TOKEN not in result.out + result.err
        return result

    def push(self, *more):
        return self.sync("push", "--yes", "--json", *more).json

    def pull(self, *more):
        return self.sync("pull", "--json", *more).json

    def refused(self, *arguments, **options):
        """The reason for a refusal, which must leave the record as it was."""
        before = self.record()
        reply = self.sync(*arguments, "--json", expect=1, **options).json
        assert self.record() == before
        self.said = reply["error"]
        return reply.get("reason")

    def quiz(self, verdict, concept, theme="Numeric precision"):
        asked = ["--style", "code", "--domain", "Code", "--prompt", "Why?"]
        question = self.run("quiz", "ask", *asked).out.strip()
        texts = ["--concept", concept, "--theme", theme, "--expected", f"Because of {concept}."]
        self.run("quiz", "answer", question, "--verdict", verdict, *texts)

    def take(self, fixture):
        shutil.copytree(FORMATS / fixture, self.data, dirs_exist_ok=True)
        return self

    def write(self, name, content):
        (self.data / name).parent.mkdir(parents=True, exist_ok=True)
        (self.data / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def text(self, name):
        return (self.data / name).read_text() if (self.data / name).exists() else ""

    def settings(self):
        return json.loads((self.claude_dir / "learner.json").read_text())

    def record(self):
        wanted = {"learner.json", *(f"learner/{name}" for name in RECORD)}
        return {name: data for name, data in snapshot(self.claude_dir).items() if name in wanted}

    def facts(self):
        """What two machines that agree have in common."""
        page = self.text("recap.md")
        logs = (self.text(name).splitlines() for name in ("events.jsonl", "cards.jsonl"))
        return {
            "spots": {spot.concept: spot.seen for spot in memory.parse(self.text("memory.md"))},
            "themes": {theme.name: theme.mastered for theme in recap.themes(page)},
            "rows": Counter(history.rows(page)),
            "libs": set(libs.parse(self.text("libs.md"))),
            "logs": [Counter((e["id"], e["type"]) for e in map(json.loads, log)) for log in logs],
        }


def long_log(size, prefix="q_long"):
    """Questions that fill `size` bytes or a little more."""
    line = {"v": 1, "type": "question.asked", "ts": "2026-03-01T10:00:00Z", "prompt": "é?" * 400}
    lines = (line | {"id": f"{prefix}_{number}"} for number in range(size // 1200 + 1))
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in lines)
