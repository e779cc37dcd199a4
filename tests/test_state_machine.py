"""Two sessions and a person work in one repository, in any order.

Everything written carries a number of its own, so the test can tell where each piece has got to.
"""

import itertools
import json
import os
import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.workday import Workday

SESSIONS = ("s1", "s2")
LIVE_SECONDS = 30 * 60
MOST_STOPS = 4
OPEN, FINISHED, RESCUED = "learner/exercises/open", "learner/exercises/finished", "learner-saved"
PIECE = re.compile(r"\b7\d{5}\b")
HOLE = re.compile(r"# LEARNER-TODO: hole (\d+)")
SOURCE = """\
def scale_{}(n):
    result = n
    if n > {}:
        result = 0
    print(result, {})
    return result * {}
"""

sessions = st.sampled_from(SESSIONS)
anyone = st.sampled_from([*SESSIONS, None])
picks = st.integers(0, 5)
kills = st.sampled_from([None, None, None, None, None, 1, 2, 3, 4, 5, 6])


@dataclass
class Cut:
    client: object
    active_at: float


class Work(RuleBasedStateMachine):
    def __init__(self, day, seen):
        super().__init__()
        self.day, self.repo, self.seen = day, day.repo, seen
        self.numbers = itertools.count(700001)
        self.written, self.cuts, self.told = set(), {}, {}
        self.disabled = False
        day.begin_again()

    @initialize(pick=picks, who=anyone, attempted=st.sampled_from([True, False]))
    def begin(self, pick, who, attempted):
        self.seen["sequences"] += 1
        self.repo.commit({name: self.new_source() for name in ("a.py", "b.py")})
        self.repo.git("branch", "other")
        self.repo.commit({"b.py": self.day.sources()["b.py"] + self.new_line()})
        self.repo.write("c.py", self.new_source())
        self.cut(pick, who, killed_at=None)
        if attempted:
            self.attempt(pick=0, whole=False)

    @rule(pick=picks, who=anyone, on_top=st.booleans())
    def edit(self, pick, who, on_top):
        name, text = self.source(pick)
        self.write(name, self.new_line() + text if on_top else text + self.new_line(), who)
        if who:
            self.stop(who, obey=on_top)

    @rule(pick=picks, session=sessions)
    def leave_a_hole_by_hand(self, pick, session):
        name, text = self.source(pick)
        if not HOLE.search(text):
            self.write(name, f"{text}# LEARNER-TODO: hole {next(self.numbers)}\n", session)

    @rule(pick=picks, who=anyone, killed_at=kills)
    def cut(self, pick, who, killed_at):
        hole = str(next(self.numbers))
        hints = ("--hint", f"hole {hole} first", "--hint", f"hole {hole} second")
        self.cuts[hole] = Cut(self.client(who), self.day.now)
        self.command("cut", self.source(pick)[0], *hints, who=who, killed_at=killed_at)

    @rule(pick=picks, who=anyone, whole=st.booleans())
    def cut_and_attempt(self, pick, who, whole):
        """Hypothesis leaves whole rules out of a sequence, and most others need these two."""
        self.cut(pick, who, killed_at=None)
        self.attempt(pick, whole)

    @rule(pick=picks, whole=st.booleans())
    def attempt(self, pick, whole):
        name, text = self.source(pick, holding="LEARNER")
        text = re.sub(r".*LEARNER-TODO.*\n", "", text, count=0 if whole else 1)
        text = re.sub(r"LEARNER_HOLE_\d", lambda _: self.new_piece(), text, count=0 if whole else 1)
        self.write(name, text, None)

    @rule(pick=picks, who=anyone, force=st.booleans(), killed_at=kills)
    def restore(self, pick, who, force, killed_at):
        exercises = sorted(self.open_exercises().items())
        if not exercises:
            self.command("restore", "--all", who=who)
            return
        hole, folder = exercises[pick % len(exercises)]
        original, before = (folder / "original").read_text(), self.day.sources()
        options = ["--force", "--recreate"] if force else []
        result = self.command("restore", folder.name, *options, who=who, killed_at=killed_at)
        after = self.day.sources()
        if result.code == 1:
            assert after == before, "a restore that refused changed a file"
        if result.code == 0:
            restored = after[result.json["restored"][0]["file"]]
            assert restored == original or not force
            assert hole not in HOLE.findall(restored)

    @rule()
    def commit(self):
        self.repo.commit()

    @rule(pick=picks, name_is_reused=st.booleans(), then=st.sampled_from(["commit", "add", None]))
    def rename(self, pick, name_is_reused, then):
        name, new_name = self.source(pick, holding="LEARNER")[0], f"m{next(self.numbers)}.py"
        os.rename(self.repo / name, self.repo / new_name)
        if name_is_reused:
            self.repo.write(name, self.repo.git("show", f"HEAD:{name}", check=False))
        if then == "commit":
            self.repo.commit()
        elif then == "add":
            self.repo.git("add", "-A")

    @rule(pop=st.booleans())
    def stash(self, pop):
        popping = pop and self.repo.git("stash", "list")
        self.repo.git("stash", "pop" if popping else "--include-untracked", check=False)

    @rule()
    def switch_branch(self):
        on_main = self.repo.git("branch", "--show-current") == "main\n"
        self.repo.git("switch", "other" if on_main else "main", check=False)

    @rule(session=sessions, politely=st.booleans())
    def kill(self, session, politely):
        self.client(session)
        if politely:
            with self.losing_nothing():
                self.day.hook("SessionEnd", session, reason="other")
            self.told.pop(session, None)
        self.day.kill(session)

    @rule(minutes=st.sampled_from([31, 10, 25 * 60]))
    def wait(self, minutes):
        self.day.now += minutes * 60

    @rule(session=sessions)
    def upgrade(self, session):
        self.day.replace_program()
        self.client(session)
        with self.losing_nothing():
            self.day.hook("SessionStart", session, source="compact")
        self.seen["upgrades"] += 1

    @rule(purge=st.booleans())
    def uninstall_or_install(self, purge):
        if not self.day.wired("Stop"):
            self.install()
            return
        if purge:
            # The person agrees to lose what only an ended exercise still holds, and no more.
            self.written -= self.missing(OPEN, RESCUED)
            self.disabled, self.told = False, {}
        result = self.day.run("uninstall", *(["--purge", "--yes"] if purge else []))
        assert result.code == 0 and not self.day.wired("Stop"), result
        self.seen["uninstalls"] += 1

    @precondition(lambda self: self.disabled or len(self.cuts) > 1)
    @rule()
    def disable_or_enable(self):
        self.disabled = not self.disabled
        folder = self.repo.root if self.disabled else ""
        assert self.day.run("config", f"disabledPaths={folder}").code == 0

    @rule(session=sessions, obey=st.booleans())
    def stop(self, session, obey):
        """A Stop is released in the end, and by then the session has heard of each hole."""
        self.client(session)
        if not self.day.wired("Stop"):
            return
        before, reasons = self.day.sources(), ""
        for number in itertools.count():
            assert number < MOST_STOPS, "the Stop was not released"
            reply = self.day.hook("Stop", session, stop_hook_active=number > 0)
            if "decision" not in reply and "hookSpecificOutput" not in reply:
                break
            reasons += reply.get("reason", "") + "\n"
        blocks = re.findall("holes are still open in (.*)", reasons)
        assert self.day.sources() == before, "a Stop changed a file"
        self.seen.update(stops=1, blocks=len(blocks))
        if self.disabled:
            assert number == 0, "a Stop spoke under disabledPaths"
            return
        named = set(re.findall(r"\w+\.py", " ".join(blocks)))
        assert all("LEARNER" in before[name] for name in named), "a whole file was named"
        holes = {(name, hole) for name, text in before.items() for hole in HOLE.findall(text)}
        still_there = self.told.get(session, set()) & {hole for _, hole in holes}
        self.told[session] = still_there | {hole for name, hole in holes if name in named}
        untold = [(name, hole) for name, hole in holes if hole not in self.told[session]]
        assert [pair for pair in untold if self.is_abandoned(*pair)] == [], f"{session} not told"
        advised = re.findall(r"`learner fill restore (\w+)`", reasons) if obey else []
        for exercise in dict.fromkeys(advised):
            self.command("restore", exercise, who=session)

    @invariant()
    def nothing_written_is_lost(self):
        self.seen["steps"] += 1
        assert self.missing(OPEN, FINISHED, RESCUED) == set()

    def teardown(self):
        if self.cuts:
            self.install()
            self.day.now += LIVE_SECONDS + 60
            for session in SESSIONS:
                self.stop(session, obey=session == SESSIONS[-1])
            self.nothing_written_is_lost()

    def is_abandoned(self, name, hole):
        """The rule of docs/safety.md, worked out from git and from what this test did."""
        exercises = self.open_exercises()
        if hole in exercises:
            return not self.is_live(self.cuts[hole])
        for other, folder in exercises.items():
            is_its_file = json.loads((folder / "exercise.json").read_text())["file"] == name
            if is_its_file and self.is_live(self.cuts[other], (self.repo / name).stat().st_mtime):
                return False
        blob = self.repo.git("hash-object", name).strip()
        marked_in_head = HOLE.search(self.repo.git("show", f"HEAD:{name}", check=False))
        return not marked_in_head and blob not in self.repo.git("ls-tree", "HEAD")

    def is_live(self, cut, written_at=0):
        owner_is_gone = cut.client and cut.client not in self.day.clients.values()
        return not owner_is_gone and self.day.now - max(cut.active_at, written_at) < LIVE_SECONDS

    def missing(self, *places):
        texts = [*self.day.sources().values(), *self.day.saved(*places)]
        if left := self.written - set(PIECE.findall("\n".join(texts))):
            left -= set(PIECE.findall(self.repo.git("log", "-p", "-m", "--all", "--reflog")))
        return left

    @contextmanager
    def losing_nothing(self):
        """Whatever version of a file Learner replaces, it holds byte for byte."""
        before = self.day.sources()
        yield
        after = self.day.sources()
        replaced = {text for name, text in before.items() if after.get(name) != text}
        assert replaced <= set(self.day.saved(OPEN, FINISHED)), "a replaced file was not saved"

    def command(self, name, *arguments, who, killed_at=None):
        self.client(who)
        with self.losing_nothing():
            result = self.day.run(
                "fill", name, *arguments, "--json", session=who, killed_at=killed_at
            )
        assert result.code in (0, 1, -9), result
        did_it = result.code == 0 and result.json.get("restored", True)
        self.seen["kills" if result.code < 0 else f"{name}s" if did_it else "refusals"] += 1
        return result

    def install(self):
        if not self.day.wired("Stop"):
            assert self.day.run("install", "--level", "J").code == 0

    def client(self, session):
        """The process of a session, which is resumed first if it was killed."""
        if session and session not in self.day.clients:
            with self.losing_nothing():
                self.day.start(session)
        return self.day.clients.get(session)

    def open_exercises(self):
        manifests = (self.day.sandbox.claude_dir / OPEN).glob("*/exercise.json")
        markers = {m.parent: json.loads(m.read_text())["holes"][0]["marker"] for m in manifests}
        return {HOLE.search(marker)[1]: folder for folder, marker in markers.items()}

    def source(self, pick, holding=""):
        sources = list(self.day.sources().items())
        sources = [pair for pair in sources if holding in pair[1]] or sources
        return sources[pick % len(sources)]

    def write(self, name, text, who):
        self.client(who)
        before = (self.repo / name).read_text()
        path = self.repo.write(name, text)
        os.utime(path, (self.day.now, self.day.now))
        for hole in self.cuts.keys() & HOLE.findall(text):
            self.cuts[hole].active_at = self.day.now
        if who:
            given = {"file_path": str(path), "content": text}
            done = {"content": text, "originalFile": before}
            self.day.hook(
                "PostToolUse", who, tool_name="Write", tool_input=given, tool_response=done
            )

    def new_piece(self):
        self.written.add(piece := str(next(self.numbers)))
        return piece

    def new_line(self):
        return f"LIMIT = {self.new_piece()}\n"

    def new_source(self):
        return SOURCE.format(next(self.numbers), *(self.new_piece() for _ in range(3)))


@pytest.mark.parametrize(
    ("sequences", "steps"), [(10, 25), pytest.param(100, 30, marks=pytest.mark.full)]
)
def test_in_any_order_nothing_is_lost_and_no_hole_goes_untold(sandbox, sequences, steps):
    day, seen = Workday(sandbox), Counter()
    # Shrinking would replay whole days for minutes. The failing one is printed as it ran.
    chosen = settings(max_examples=sequences, stateful_step_count=steps, phases=[Phase.generate])
    try:
        run_state_machine_as_test(lambda: Work(day, seen), settings=chosen)
    finally:
        day.begin_again()
    print(dict(seen))
    assert all(seen[what] for what in ("cuts", "blocks", "restores", "upgrades", "uninstalls"))
