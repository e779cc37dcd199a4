"""Two sessions and a person work in one repository, in any order.

These are the things that they do. What must hold meanwhile is in tests/support/promises.py.
"""

import itertools
import os
import re
from collections import Counter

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

from tests.support.promises import FINISHED, HOLE, LIVE_SECONDS, OPEN, Promises
from tests.support.workday import Workday

SESSIONS = ("s1", "s2")
MOST_STOPS = 4
# Any two files are near twins: they differ in their function's name and in the lines that are cut.
SOURCE = """\
import math

{shared}

def scale_{name}(n):
    result = n
    if n > {condition}:
        result = 0
    print(result)
    return math.floor(result * {factor})
"""
SHARED = "".join(f"SETTING_{number} = {number}\n" for number in range(30))

sessions = st.sampled_from(SESSIONS)
anyone = st.sampled_from([*SESSIONS, None])
picks = st.integers(0, 5)
kills = st.sampled_from([None] * 12 + [1, 2, 3, 4, 5, 6])
attempts = st.sampled_from(["one hole", "every hole", "the markers"])
minutes = st.sampled_from([31, 10, 25 * 60, 35 * 24 * 60])


class Work(RuleBasedStateMachine):
    def __init__(self, day, seen, options):
        super().__init__()
        self.day, self.seen, self.earlier = day, seen, options.earlier
        self.promises = Promises(day, seen, options.promise)
        self.numbers = itertools.count(700001)
        self.buffers = {}
        self.disabled = False
        day.begin_again()

    @initialize(pick=picks, who=anyone, attempted=st.booleans(), long_ago=st.booleans())
    def begin(self, pick, who, attempted, long_ago):
        """a.py is committed, b.py differs on each branch and is edited too, and c.py is new."""
        self.seen["sequences"] += 1
        for name in ("a.py", "b.py"):
            self.day.repo.write(name, self.new_source())
        self.commit()
        self.git("branch", "other")
        self.edit(1, None, "logic")
        self.commit()
        self.edit(1, None, "logic")
        self.day.repo.write("c.py", self.new_source())
        self.cut(pick, who, killed_at=None, program=self.earlier if long_ago else None)
        if attempted:
            self.attempt(0, "one hole")

    # In an editor

    @rule(pick=picks, who=anyone, where=st.sampled_from(["top", "bottom", "logic"]))
    def edit(self, pick, who, where):
        name, text = self.source(pick)
        line = f"LIMIT = {self.new_piece()}\n"
        if where == "logic":
            self.write(name, re.sub(r"(?<=if n > )\d+", self.new_piece(), text), who)
        else:
            self.write(name, line + text if where == "top" else text + line, who)
        if who:
            self.stop(who, obey=where == "top")

    @rule(pick=picks, with_holes=st.booleans())
    def copy_a_file(self, pick, with_holes):
        text = self.source(pick, holding="LEARNER")[1] if with_holes else self.new_source()
        self.write(f"t{next(self.numbers)}.py", text, None)

    @rule(pick=picks, session=sessions)
    def leave_a_hole_by_hand(self, pick, session):
        name, text = self.source(pick, holding="LEARNER" if pick % 2 else "")
        self.write(name, f"{text}# LEARNER-TODO: hole {next(self.numbers)}\n", session)
        self.stop(session, obey=False)

    @rule(pick=picks, how=attempts)
    def attempt(self, pick, how):
        name, text = self.source(pick, holding="LEARNER")
        count = int(how == "one hole")
        text = re.sub(r".*LEARNER-TODO.*\n", "", text, count=count)
        if how != "the markers":
            text = re.sub(r"LEARNER_HOLE_\d", lambda _: self.new_piece(), text, count=count)
        self.write(name, text, None)

    @rule(pick=picks)
    def fix_on_save(self, pick):
        name, text = self.source(pick, holding="LEARNER")
        if "math." not in text:
            self.write(name, text.replace("import math\n", ""), None)

    @rule(pick=picks)
    def save_a_stale_buffer(self, pick):
        """The editor still has a file as it was just after a cut, whatever has happened since."""
        if self.buffers:
            name, text = list(self.buffers.items())[pick % len(self.buffers)]
            self.write(name, text, None)
            self.seen["stale saves"] += 1

    # With Learner

    @rule(pick=picks, who=anyone, killed_at=kills)
    def cut(self, pick, who, killed_at, program=None):
        hole, name = str(next(self.numbers)), self.source(pick)[0]
        hints = ("--hint", f"hole {hole} first", "--hint", f"hole {hole} second")
        client, place = self.client(who), (self.day.label, name)
        with self.promises.watching(cutting=place):
            self.command("cut", name, *hints, who=who, killed_at=killed_at, program=program)
        self.promises.note_cut(hole, place, client)
        if hole in self.promises.cuts:
            self.buffers[name] = (self.day.repo / name).read_text()

    @rule(pick=picks, who=anyone, how=attempts)
    def cut_and_attempt(self, pick, who, how):
        """Hypothesis leaves whole rules out of a sequence, and most others need these two."""
        self.cut(pick, who, killed_at=None)
        self.attempt(pick, how)

    @rule(pick=picks, who=anyone, force=st.sampled_from([False, False, True]), killed_at=kills)
    def restore(self, pick, who, force, killed_at):
        cuts = list((self.promises.holes_of(OPEN) or self.promises.holes_of(FINISHED)).values())
        if cuts:
            options = ["--force", "--recreate"] if force else []
            self.restore_one(cuts[pick % len(cuts)], *options, who=who, killed_at=killed_at)

    @rule(who=anyone)
    def restore_all(self, who):
        self.client(who)
        with self.promises.watching(asked=list(self.promises.cuts.values())):
            self.command("restore", "--all", who=who)

    @rule(pick=picks)
    def call_it_done(self, pick):
        if cuts := list(self.promises.holes_of(OPEN).values()):
            cut = cuts[pick % len(cuts)]
            with self.promises.watching(asked=[cut]):
                self.command("done", cut.id, who=None)
            cut.active_at = self.day.now
            if cut.client not in self.day.clients.values():
                cut.client = None

    # With git

    @rule()
    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    @rule(pick=picks, name_is_reused=st.booleans(), then=st.sampled_from(["commit", "add", None]))
    def rename(self, pick, name_is_reused, then):
        name, repo = self.source(pick, holding="LEARNER")[0], self.day.repo
        os.rename(repo / name, repo / f"m{next(self.numbers)}.py")
        if name_is_reused:
            repo.write(name, self.git("show", f"HEAD:{name}") or self.new_source())
        if then == "commit":
            self.commit()
        elif then == "add":
            self.git("add", "-A")

    @rule(how=st.sampled_from(["-u", "pop", "push", "pop", "apply"]))
    def stash(self, how):
        self.git("stash", how if how != "pop" or self.git("stash", "list") else "-u")

    @rule(how=st.sampled_from(["clean -fd", "checkout .", "reset --hard", "stash drop"]))
    def throw_away(self, how):
        self.git(*how.split())

    @rule(commit_first=st.booleans())
    def switch_branch(self, commit_first):
        if commit_first:
            self.commit()
        self.git("switch", self.another_branch())

    @rule()
    def rebase(self):
        self.git("rebase", "--autostash", "-X", "theirs", self.another_branch())
        self.git("rebase", "--abort")

    @rule(remove=st.booleans())
    def change_worktree(self, remove):
        if self.day.label == "main":
            self.day.enter_worktree()
        else:
            self.day.leave_worktree(remove)
        self.seen["worktree changes"] += 1

    @rule()
    def move_the_repository(self):
        self.day.move(f"app{next(self.numbers)}")
        self.seen["moves"] += 1

    # Time, sessions and the installation

    @rule(how=st.sampled_from(["stash", "branch"]), minutes=minutes, session=sessions)
    def set_work_aside(self, how, minutes, session):
        """One rule, since it takes these three in a row to tempt Learner into a guess."""
        if how == "stash":
            self.stash("-u")
        else:
            self.switch_branch(commit_first=True)
        self.come_back_later(minutes, session)

    @rule(minutes=minutes, session=sessions)
    def come_back_later(self, minutes, session):
        self.wait(minutes)
        if session in self.day.clients:
            self.day.kill(session)
        self.stop(session, obey=False)

    @rule(minutes=minutes)
    def wait(self, minutes):
        self.day.now += minutes * 60
        self.seen["days"] += minutes // (24 * 60)

    @rule(session=sessions, politely=st.booleans())
    def kill(self, session, politely):
        self.client(session)
        if politely:
            with self.promises.watching():
                self.day.hook("SessionEnd", session, reason="other")
            self.promises.told.pop(session, None)
        self.day.kill(session)

    @rule(session=sessions)
    def upgrade(self, session):
        self.day.replace_program()
        self.client(session)
        with self.promises.watching():
            self.day.hook("SessionStart", session, source="compact")
        self.seen["upgrades"] += 1

    @rule(purge=st.sampled_from([False, False, True]))
    def reinstall(self, purge):
        with self.promises.watching(purging=purge):
            result = self.day.run("uninstall", *(["--purge", "--yes"] if purge else []))
        assert result.code == 0 and not self.day.wired("Stop"), result
        if purge:
            self.disabled, self.promises.told = False, {}
        assert self.day.run("install", "--level", "J").code == 0
        self.seen["uninstalls"] += 1

    @precondition(lambda self: self.disabled or len(self.promises.cuts) > 2)
    @rule()
    def disable_or_enable(self):
        self.disabled = not self.disabled
        folder = self.day.sandbox.home if self.disabled else ""
        assert self.day.run("config", f"disabledPaths={folder}").code == 0

    @rule(session=sessions, obey=st.booleans())
    def stop(self, session, obey):
        self.client(session)
        before, reasons = self.day.sources(), ""
        with self.promises.watching():
            for number in itertools.count():
                assert number < MOST_STOPS, "the Stop was not released"
                reply = self.day.hook("Stop", session, stop_hook_active=number > 0)
                if "decision" not in reply and "hookSpecificOutput" not in reply:
                    break
                reasons += reply.get("reason", "") + "\n"
        assert self.day.sources() == before, "a Stop changed a file"
        self.seen.update(stops=1, blocks=reasons.count("holes are still open"))
        if self.disabled:
            assert number == 0, "a Stop spoke under disabledPaths"
            return
        self.promises.was_told(session, reasons)
        advised = re.findall(r"`learner fill restore (\w+)`", reasons) if obey else []
        for cut in [cut for cut in self.promises.cuts.values() if cut.id in advised]:
            # Claude names no file, so this restore may touch only one that has the holes.
            self.restore_one(cut, who=session, asked=False)

    @invariant()
    def every_original_is_recoverable(self):
        self.seen["steps"] += 1
        self.promises.note_places()
        self.promises.every_original_is_recoverable()

    def teardown(self):
        if self.promises.cuts and not self.promises.is_broken:
            self.day.now += LIVE_SECONDS + 60
            self.stop(SESSIONS[0], obey=True)
            self.promises.every_original_is_recoverable()

    def restore_one(self, cut, *options, who, killed_at=None, asked=True):
        self.client(who)
        before = self.day.sources()
        with self.promises.watching(asked=[cut] if asked else None):
            result = self.command("restore", cut.id, *options, who=who, killed_at=killed_at)
        after = self.day.sources()
        assert result.code != 1 or after == before, "a restore that refused changed a file"
        changed = [text for place, text in after.items() if before.get(place) != text]
        for text in changed if result.code == 0 else ():
            assert text == cut.original or "--force" not in options
            assert not set(HOLE.findall(text)) & (
                set(HOLE.findall(cut.text)) - set(HOLE.findall(cut.original))
            )
            dropped = "import math" in cut.original and "import math" not in text
            if dropped and "math." in text and "math." not in cut.text:
                self.promises.hold("import", "import math" in result.err, "it was not named")
                self.seen["imports named"] += 1

    def command(self, name, *arguments, who, **how):
        result = self.day.run("fill", name, *arguments, "--json", session=who, **how)
        assert result.code in (0, 1, -9), result
        did_it = result.code == 0 and result.json.get("restored", True)
        self.seen["kills" if result.code < 0 else f"{name}s" if did_it else "refusals"] += 1
        return result

    def git(self, *arguments):
        """Git refuses often, as when a switch would overwrite an edit. The person shrugs."""
        if arguments[0] in ("commit", "stash"):
            self.promises.given_to_git.update(self.day.sources().values())
        return self.day.repo.git(*arguments, check=False)

    def another_branch(self):
        return "other" if self.git("branch", "--show-current") == "main\n" else "main"

    def client(self, session):
        """The process of a session, which is resumed first if it was killed."""
        if session and session not in self.day.clients:
            with self.promises.watching():
                self.day.start(session)
        return self.day.clients.get(session)

    def source(self, pick, holding=""):
        here = [(p[1], text) for p, text in self.day.sources().items() if p[0] == self.day.label]
        if not here:
            self.day.repo.write("a.py", self.new_source())
            return self.source(pick)
        sources = [pair for pair in here if holding in pair[1]] or here
        return sources[pick % len(sources)]

    def write(self, name, text, who):
        self.client(who)
        path = self.day.repo / name
        before = path.read_text() if path.exists() else None
        path.write_text(text)
        os.utime(path, (self.day.now, self.day.now))
        self.promises.note_edit(text)
        if who:
            given = {"file_path": str(path), "content": text}
            done = {"content": text, "originalFile": before}
            self.day.hook(
                "PostToolUse", who, tool_name="Write", tool_input=given, tool_response=done
            )

    def new_piece(self):
        self.promises.written.add(piece := str(next(self.numbers)))
        return piece

    def new_source(self):
        logic = {"condition": self.new_piece(), "factor": self.new_piece()}
        return SOURCE.format(shared=SHARED, name=next(self.numbers), **logic)


@pytest.mark.parametrize(
    ("sequences", "steps"), [(8, 30), pytest.param(110, 30, marks=pytest.mark.full)]
)
def test_in_any_order_every_promise_holds(sandbox, pytestconfig, sequences, steps):
    day, seen, options = Workday(sandbox), Counter(), pytestconfig.option
    chosen = settings(
        max_examples=sequences,
        stateful_step_count=steps,
        derandomize=options.hypothesis_seed is None,
        # Shrinking would replay whole days for minutes. The failing one is printed as it ran.
        phases=[Phase.generate],
    )
    try:
        run_state_machine_as_test(lambda: Work(day, seen, options), settings=chosen)
    finally:
        print(dict(seen))
        for session in list(day.clients):
            day.kill(session)
    assert all(seen[what] for what in ("cuts", "blocks", "restores", "upgrades", "uninstalls"))
