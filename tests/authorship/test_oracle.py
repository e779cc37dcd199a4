"""The map against an oracle that knows who wrote each statement, and shares no code with it.

The oracle is the text itself: whatever Claude writes has names that start with `ai`, and whatever
the person writes has names that start with `me`. It therefore holds through anything that git or a
formatter does. Apart from those names, the two write exactly alike.
"""

import itertools
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from learner.authorship import share
from learner.config import layers
from learner.git.repository import require
from tests.support.formatters import formatted
from tests.support.sandbox import Repo, Sandbox

NAME = re.compile(r"\b(ai|me)\d+")
LONG = "{0}_total = {0}_combine({0}_first_argument,'{0} text',{0}_second({0}_inner, 1.50),{0}_last)"
STATEMENTS = ("{0}_value = {0}_load('{0}')", "{0}_count+={0}_step*2", LONG)
# A file's first line, and the first and last lines of a function.
LANGUAGES = {
    "py": ("", "def {0}_function({0}_argument,{0}_option):", "    return {0}_result"),
    "js": ("", "function {0}_function({0}_argument,{0}_option) {{", "    return {0}_result\n}}"),
    "go": ("package shop\n", "func {0}_function({0}_argument int) int {{", "return {0}_result\n}}"),
}
FUNCTION = re.compile(r"^(?=(?:def|function|func) )", re.MULTILINE)
STATEMENT = re.compile(r"^([ \t]+)(?:ai|me)\d+_(?:value|count)\b.*\n", re.MULTILINE)


class World:
    def __init__(self, sandbox, ending):
        self.sandbox, self.ending, self.numbers = sandbox, ending, itertools.count()
        self.main = self.repo = sandbox.repo({"README.md": "A shop.\n"})
        self.repo.git("branch", "side")
        self.new_file("me", 0)
        self.repo.commit()

    def files(self):
        return sorted(path.name for path in self.repo.root.glob(f"*.{self.ending}"))

    def pick(self, number):
        file = self.files()[number % len(self.files())]
        return file, (self.repo / file).read_text()

    def fill(self, template, who):
        text = template.format(f"{who}{next(self.numbers)}")
        return text.replace("'", '"') if self.ending == "go" else text

    def function(self, who, number):
        _, first, last = LANGUAGES[self.ending]
        body = [f"    {STATEMENTS[(number + n) % 3]}" for n in range(3)]
        return "".join(f"{self.fill(row, who)}\n" for row in (first, *body, last)) + "\n"

    def save(self, who, file, text):
        if who == "ai":
            self.sandbox.claude_writes(self.repo, file, text)
        else:
            self.repo.write(file, text)

    def new_file(self, who, number):
        text = LANGUAGES[self.ending][0] + self.function(who, number)
        self.save(who, f"part{next(self.numbers)}.{self.ending}", text)

    def add_function(self, who, number):
        file, text = self.pick(number)
        parts = FUNCTION.split(text)
        parts.insert(1 + number % len(parts), self.function(who, number))
        self.save(who, file, "".join(parts))

    def edit_statement(self, who, number):
        """Replace a statement, or add one after it."""
        file, text = self.pick(number)
        if found := list(STATEMENT.finditer(text)):
            old = found[number % len(found)]
            new = f"{old[1]}{self.fill(STATEMENTS[number % 3], who)}\n"
            self.save(who, file, text[: old.span()[number % 2]] + new + text[old.end() :])

    def move_function(self, who, number):
        (source, text), (target, _) = self.pick(number), self.pick(number // 3)
        if len(parts := FUNCTION.split(text)) > 1:
            moved = parts.pop(1 + number % (len(parts) - 1))
            self.save(who, source, "".join(parts))
            self.save(who, target, (self.repo / target).read_text() + moved)

    def run_formatter(self, who, number):
        file, text = self.pick(number)
        self.save(who, file, formatted(file, text, width=(50, 80, 120)[number % 3]))

    def rename_file(self, who, number):
        file, _ = self.pick(number)
        (self.repo / file).rename(self.repo / f"part{next(self.numbers)}.{self.ending}")

    def commit(self, who, number):
        self.repo.commit()

    def undo(self, who, number):
        if "Saved" in self.repo.git("stash", "-u") and number % 2:
            self.check()
            self.repo.git("stash", "pop")

    def switch_branch(self, who, number):
        self.repo.commit()
        self.repo.git(
            "checkout", "-q", *(["-"] if number % 2 else ["-B", f"b{number}"]), check=False
        )

    def take_a_branch(self, who, number):
        self.repo.commit()
        branches = self.repo.git("branch", "--format=%(refname:short)").split()
        how = (["merge", "--no-edit"], ["rebase"], ["merge", "--squash"])[number % 3]
        self.repo.git(*how, branches[number // 3 % len(branches)], check=False)
        if self.repo.git("ls-files", "--unmerged"):
            self.repo.git("rebase", "--abort", check=False)
            self.repo.git("reset", "-q", "--hard")

    def use_worktree(self, who, number):
        """Enter a new one; or merge the present one and remove it."""
        self.repo.commit()
        if self.repo is self.main:
            name = f"tree{next(self.numbers)}"
            self.repo = Repo(self.sandbox.home / name, self.sandbox.env)
            self.main.git("worktree", "add", "-qb", name, self.repo)
        else:
            self.main.git("merge", "--no-edit", "-Xtheirs", self.repo.git("rev-parse", "@").strip())
            self.main.git("worktree", "remove", self.repo)
            self.repo = self.main

    def move_folder(self, who, number):
        if self.repo is self.main:
            self.repo.root = self.repo.root.rename(self.sandbox.home / f"at{next(self.numbers)}")

    def check(self):
        home = require(str(self.repo.root))
        mapped = share.agents_lines(home, layers.load(home))
        for file in self.files():
            for number, row in enumerate((self.repo / file).read_text().split("\n"), 1):
                if authors := set(NAME.findall(row)):
                    said = "ai" if number in mapped.get(file, ()) else "me"
                    assert {said} == authors, f"{file}:{number}: {row}"


STEPS = st.tuples(
    st.sampled_from(
        [
            *[World.new_file, World.add_function, World.edit_statement, World.run_formatter] * 2,
            *(World.move_function, World.rename_file, World.commit, World.undo),
            *(World.switch_branch, World.take_a_branch, World.use_worktree, World.move_folder),
        ]
    ),
    st.sampled_from(["ai", "me"]),
    st.integers(0, 17),
)


@pytest.mark.parametrize("ending", LANGUAGES)
@pytest.mark.parametrize("examples", [3, pytest.param(40, marks=pytest.mark.full)])
def test_every_statement_stays_its_authors(executable, tmp_path, monkeypatch, ending, examples):
    # Shrinking would replay hundreds of histories.
    @settings(max_examples=examples, phases=[Phase.generate])
    @given(st.lists(STEPS, min_size=14, max_size=24), st.booleans())
    def play(steps, looks_at_each_step):
        base = Path(tempfile.mkdtemp(dir=tmp_path))
        sandbox = Sandbox(base, executable, tmp_path / "cache")
        for name in ("HOME", "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, sandbox.env[name])
        world = World(sandbox, ending)
        for step, who, number in steps:
            (step if world.files() else World.new_file)(world, who, number)
            if looks_at_each_step:
                world.check()
        world.check()
        shutil.rmtree(base)

    play()
