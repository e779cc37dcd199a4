"""A repository and a record, driven through the commands at a chosen time."""

import json
from datetime import UTC, datetime, timedelta

from fuzz.targets.logs import cards_of
from learner.record import cards, events, log

START = datetime(2026, 3, 2, 9, 15, tzinfo=UTC)
CART = """\
TAX = 0.2


class Cart:
    def total(self):
        prices = [item.price for item in self.items]
        return round(sum(prices), 2)


def empty():
    return Cart()
"""
FILES = ("events.jsonl", "cards.jsonl", "memory.md", "recap.md")

_REQUIRED = {
    "question.asked": "session repo root style mode level domain files prompt",
    "question.answered": "verdict domain theme",
    "question.skipped": "",
    "question.abandoned": "session",
}
_OPTIONAL = {
    "question.asked": "anchor commit dirty",
    "question.answered": "note repo style",
    "question.skipped": "domain repo style",
    "question.abandoned": "",
}


def check_schema(event):
    required = {"v", "type", "id", "ts", *_REQUIRED[event["type"]].split()}
    assert required <= set(event) <= required | set(_OPTIONAL[event["type"]].split()), event
    assert event["v"] == 1
    assert event["id"].startswith("q_") and event["id"].replace("_", "").isalnum()
    datetime.strptime(event["ts"], "%Y-%m-%dT%H:%M:%SZ")
    assert event.get("style", "code") in ("code", "architecture", "fill")
    assert event.get("verdict", "ok") in ("ok", "revisit")
    assert len(event.get("prompt", "")) <= 800
    assert set(event.get("anchor", ["file", "line"])) == {"file", "line"}
    assert ("commit" in event) == ("dirty" in event)


def stored_cards():
    """Every card, oldest question first, from the logs and not from their index."""
    return cards_of([*log.read(events.NAME), *log.read(cards.NAME)])


class Record:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.repo = sandbox.repo({"cart.py": CART}, name="shop")
        self.day = 0
        sandbox.configure(level="J")

    @property
    def env(self):
        return {"LEARNER_NOW": (START + timedelta(days=self.day)).isoformat()}

    def run(self, *arguments, env=None, **options):
        options.setdefault("cwd", self.repo)
        return self.sandbox.run(*arguments, env=self.env | (env or {}), **options)

    def ask(self, *more, prompt="Why round here?", file="cart.py", line=7, session=None, **options):
        where = ["--file", file, *(["--line", line] if line else [])] if file else []
        env = {"CLAUDE_CODE_SESSION_ID": session} if session else {}
        arguments = ["--style", "code", "--domain", "Code", *where, "--prompt", prompt, *more]
        return self.run("quiz", "ask", *arguments, "--json", env=env, **options).json["id"]

    def answer(self, question, verdict, expect=0, **texts):
        flags = [f"--{name.replace('_', '-')}={text}" for name, text in texts.items()]
        step = (
            ["skip", question] if verdict == "skip" else ["answer", question, "--verdict", verdict]
        )
        return self.run("quiz", *step, *flags, "--json", expect=expect).json

    def quiz(self, verdict, **texts):
        question = self.ask()
        self.answer(question, verdict, **texts)
        return question

    def status(self):
        return self.run("status", "--json").json

    def due(self):
        return self.run("review", "--json").json["cards"]

    def write(self, name, content):
        self.sandbox.data.mkdir(exist_ok=True)
        path = self.sandbox.data / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def text(self, name):
        path = self.sandbox.data / name
        return path.read_bytes().decode() if path.exists() else ""

    def texts(self):
        return {name: self.text(name) for name in FILES}

    def events(self, type_=""):
        logged = [json.loads(line) for line in self.text("events.jsonl").splitlines()]
        for event in logged:
            check_schema(event)
        return [event for event in logged if event["type"].endswith(type_)]

    def rows(self):
        return [line for line in self.text("recap.md").splitlines() if line.startswith("| 20")]
