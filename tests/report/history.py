"""Scripted histories: Claude writes through the real hook, and answers go through the record."""

from datetime import UTC, datetime, timedelta

from learner.git import repository
from learner.record import questions

START = datetime(2026, 3, 2, 9, 15, tzinfo=UTC)


def function(name, size, indent=""):
    """A function of exactly `size` lines, no two alike."""
    body = [f"    {name}_{step} = value + {step}" for step in range(size - 1)]
    return "".join(f"{indent}{line}\n" for line in [f"def {name}(value):", *body]) + "\n\n"


class History:
    def __init__(self, sandbox, set_variable, name="shop"):
        self.sandbox = sandbox
        self.repo = sandbox.repo({"README.md": "# Shop\n"}, name=name)
        self._set_variable = set_variable
        sandbox.configure(level="C")
        self.go_to(0)

    def go_to(self, day):
        self.sandbox.env["LEARNER_NOW"] = (START + timedelta(days=day)).isoformat()
        self._set_variable("LEARNER_NOW", self.sandbox.env["LEARNER_NOW"])

    def claude_writes(self, file, text):
        self.sandbox.claude_writes(self.repo, file, text)

    def answer(self, file, at, verdict, prompt="What does it return?", repo=None, **texts):
        """Answer a question on the line of `file` that holds `at`; on all of it if that is None."""
        repo = repo or self.repo
        text = (repo / file).read_text()
        line = at and text[: text.index(at)].count("\n") + 1
        question = questions.ask(repository.find(repo), prompt=prompt, files=[file], line=line)
        questions.answer(question, verdict, **{"concept": f"about {at}"} | texts)
        return question

    def run(self, *arguments, **options):
        return self.sandbox.run(*arguments, cwd=self.repo, **options)

    def report(self):
        return self.run("report", "--json").json

    def states(self):
        return {p["function"]: (p["state"], p["lines"]) for p in self.report()["places"]}

    def page(self):
        path = self.sandbox.base / "report.html"
        self.run("report", "-o", path)
        return path

    def four_states(self):
        """Leaves 10 lines shown, 7 + 5 fading, 8 missed and 20 never asked."""
        cart = function("total", 10) + function("discount", 7) + function("refund", 8)
        self.repo.write("src/cart.py", function("mine", 9))
        self.claude_writes("src/cart.py", function("mine", 9) + cart)
        self.claude_writes("src/tax.py", function("rate", 5) + function("levy", 20))
        self.claude_writes("gone.py", function("deleted", 30))
        (self.repo / "gone.py").unlink()
        self.answer("src/cart.py", "def discount", "ok")
        self.go_to(30)
        self.answer("src/cart.py", "def total", "ok", theme="Money")
        self.answer("src/cart.py", "def mine", "ok")
        self.answer("src/cart.py", "def refund", "revisit", theme="Errors", note="twice")
        self.answer("src/tax.py", "def rate", "ok")
        self.answer("src/tax.py", "def levy", "skip")
        changed = function("rate", 5).replace("+ 3", "* 3")
        self.claude_writes("src/tax.py", changed + function("levy", 20))
