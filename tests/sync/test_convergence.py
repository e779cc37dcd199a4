"""Three machines answer, push, pull and race in any order, in this process, against the server."""

import os
import shutil
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.record import questions
from learner.sync import pulling, pushing
from learner.sync.refusal import Refusal
from tests.sync.server import Reply
from tests.sync.support import Machine

WHO = st.integers(0, 2)
ANSWER = st.tuples(
    st.just("answer"), WHO, st.sampled_from(["ok", "revisit", "skip"]), st.integers(0, 1)
)
SYNC = st.tuples(st.sampled_from(["pull", "push", "sync", "unanswered push"]), WHO)
STEPS = st.lists(
    st.one_of(ANSWER, ANSWER, SYNC, st.tuples(st.just("race"), WHO), st.just(("tomorrow", 0))),
    min_size=6,
    max_size=20,
)


class World:
    def __init__(self, machines, server):
        self.machines, self.server = machines, server
        self.day, self.answers, self.verdicts = 1, Counter(), {}
        server.gists.clear()
        for machine in machines:
            shutil.rmtree(machine.data, ignore_errors=True)

    def on(self, who):
        now = {"LEARNER_NOW": f"2026-03-{self.day:02}T12:00:00Z"}
        return patch.dict(os.environ, self.machines[who].env | now)

    def answer(self, who, verdict, number):
        concept = f"concept {number}"
        with self.on(who):
            question = questions.ask(None, prompt="Why?")
            questions.answer(question, verdict, concept=concept, theme=f"Theme {number}")
        self.answers[f"2026-03-{self.day:02}", verdict, concept] += 1
        self.verdicts.setdefault(concept, set()).add(verdict)

    def tomorrow(self, _):
        self.day += 1

    def pull(self, who):
        with self.on(who):
            self._unless(["no-gist"], lambda: pulling.pull(None, dry_run=False))

    def push(self, who, *also):
        with self.on(who):
            refusals = ["empty-record", "needs-pull", "remote-ahead", "unreachable", *also]
            self._unless(refusals, lambda: pushing.Push().send(cards=True))

    def sync(self, who):
        self.pull(who)
        self.push(who)

    def unanswered_push(self, who):
        self.server.fail("PATCH", "cut the reply")
        self.server.fail("GET", lambda: None)
        self.server.fail("GET", Reply(401, {}))
        self.push(who, "bad-token")
        self.server.faults.clear()

    def race(self, who):
        """Between this machine's check and its write, the next pushes and the third pulls."""
        self.pull(who)
        self.server.fail("PATCH", lambda: (self.sync((who + 1) % 3), self.pull((who + 2) % 3)))
        self.push(who)
        self.server.faults.clear()

    def _unless(self, reasons, action):
        try:
            action()
        except Refusal as refusal:
            assert refusal.reason in reasons


@pytest.fixture
def check(sandbox, server, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    machines = [Machine(sandbox, server, name) for name in "abc"]

    def run(steps):
        world = World(machines, server)
        for step, *arguments in steps:
            getattr(world, step.replace(" ", "_"))(*arguments)
        for who in (0, 1, 2):
            world.sync(who)
        for who in (0, 1):
            world.pull(who)
        first, *others = (machine.facts() for machine in machines)
        assert others == [first, first] and len(server.gists) <= 1
        rows = Counter((row.date, row.verdict, row.note) for row in first["rows"].elements())
        assert rows == world.answers
        assert [len(log) for log in first["logs"]] == [2 * world.answers.total()] * 2
        assert [log.total() for log in first["logs"]] == [2 * world.answers.total()] * 2
        # A first right answer or a skip lists no theme, and a miss always does.
        missed = [v for v in world.verdicts.values() if "revisit" in v]
        graded = [v for v in world.verdicts.values() if v != {"skip"}]
        assert len(missed) <= len(first["themes"]) <= len(graded)
        for concept, verdicts in world.verdicts.items():
            if "ok" not in verdicts:
                assert (concept in first["spots"]) == ("revisit" in verdicts)

    return run


def test_twins_stay_two_and_an_answer_that_two_machines_rescue_stays_one(check):
    start = [("answer", 0, "ok", 0), ("sync", 0), ("pull", 1), ("pull", 2)]
    check([*start, *(("answer", who, "ok", 0) for who in (0, 1, 2))])
    check([*start, ("answer", 1, "revisit", 1), ("race", 0), ("pull", 1), ("sync", 2)])


def test_a_twin_goes_to_its_own_concept_when_the_events_look_alike(check):
    skips = [("answer", 0, "skip", 0), ("answer", 1, "skip", 1)]
    check([("answer", 0, "ok", 0), ("race", 0), *skips, ("race", 2), ("answer", 0, "skip", 1)])


@settings(max_examples=30)
@given(steps=STEPS)
def test_machines_converge_and_lose_nothing(check, steps):
    check(steps)


@pytest.mark.full
@settings(max_examples=400)
@given(steps=STEPS)
def test_machines_converge_and_lose_nothing_at_length(check, steps):
    check(steps)
