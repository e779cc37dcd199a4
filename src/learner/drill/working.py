"""A drill under way: hints, checks, and its three endings."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass

from learner import clock, files
from learner.config import layers
from learner.drill import store, wording
from learner.drill.store import Drill
from learner.errors import LearnerError, log_failure
from learner.git import repository as repositories
from learner.project import copies, isolation, testfiles
from learner.project.testrun import TestRun, shortened

_LEAST_SECONDS = 30
_MOST_NAMED = 250
_KEPT_SECONDS = 7 * 24 * 3600


@dataclass
class Check:
    """`run` is None when the tests were changed, and so were not run."""

    drill: Drill
    changed_tests: list[str]
    run: TestRun | None
    timeout: float
    verdict: str | None = None

    @property
    def status(self) -> str:
        return self.run.status if self.run else "changed"

    def summary(self) -> str:
        if self.run is None:
            listed = "".join(f"  {name}\n" for name in self.changed_tests[:20])
            return (
                f"A fix must pass the tests as they were, and these differ:\n{listed}"
                "Undo that in the drill's folder (`git restore FILE`, or delete a new file), "
                "then check again."
            )
        return {
            "passed": "The tests pass: you fixed it. `learner drill reveal` tells what it was.",
            "failed": "The tests still fail. `learner drill hint` narrows it down.",
            "timed_out": f"The tests were stopped after {self.timeout:.0f} s. Look for a loop that "
            "never ends, or allow longer with --timeout.",
            "cannot_run": "The tests could not be started. Check that their tools are on PATH.",
            "no_tests": "No tests ran, so nothing is proven. Undo what keeps them from running.",
        }[self.run.status]


def check(drill_id: str | None, timeout: float | None, tell: Callable[[str], None]) -> Check:
    """A pass ends the drill. The store is not locked while the tests run."""
    drill = store.select(drill_id)
    if not os.path.isdir(drill.folder):
        raise LearnerError(f"{drill.folder} is gone.\nEnd the drill with `learner drill abandon`.")
    if repository := _repository_of(drill):
        layers.load_enabled(repository)
    timeout = timeout or max(_LEAST_SECONDS, 2 * drill.patience)
    added = set(testfiles.settings_among(copies.files_in(drill.folder))) - set(drill.settings)
    if changed := sorted([*testfiles.changed(drill.folder, drill.tests, drill.command), *added]):
        return Check(drill, changed, None, timeout)
    tell(f"Running {shortened(drill.command)}")
    run = isolation.run(drill.command, drill.folder, isolation.Moves(drill.moves), timeout)
    if not run.passed:
        return Check(drill, [], run, timeout)
    with store.lock():
        drill = store.select(drill.id)
        verdict = _end(drill, "passed", "ok" if drill.hints < wording.STAGES else "revisit")
    return Check(drill, [], run, timeout, verdict)


def hint(drill_id: str | None) -> tuple[Drill, list[str]]:
    """Take one more hint, and return all that have been taken."""
    with store.lock():
        drill = store.select(drill_id)
        drill.hints = min(drill.hints + 1, wording.STAGES)
        drill.save()
    return drill, wording.hints(drill.secret, drill.output)[: drill.hints]


def reveal(drill_id: str | None) -> Drill:
    """End the drill if it is open. One that has ended keeps its result."""
    with store.lock():
        drill = store.select(drill_id, or_ended=True)
        if drill.outcome == "open":
            _end(drill, "revealed", "revisit")
    return drill


def abandon(drill_id: str | None) -> Drill:
    """End the drill. Its folder goes only if nothing in it has changed."""
    with store.lock():
        drill = store.select(drill_id)
        _end(drill, "abandoned", "skip")
        if not has_work(drill):
            delete(drill)
    return drill


def expire() -> None:
    """Delete the drills that have ended, are over a week old, and hold nobody's work."""
    with store.lock():
        for drill in store.everything()[0]:
            is_old = drill.outcome != "open" and clock.now() - drill.started > _KEPT_SECONDS
            if is_old and not has_work(drill):
                delete(drill)


def has_work(drill: Drill) -> bool:
    ours = {drill.name, *isolation.BESIDE}
    if set(files.names_in(store.place(drill.id))) - ours:
        return True
    return os.path.isdir(drill.folder) and store.footprint(drill.folder) != drill.untouched


def delete(drill: Drill) -> None:
    copies.remove(store.place(drill.id))
    files.remove(store.place(f"{drill.id}.json"))


def _end(drill: Drill, outcome: str, verdict: str) -> str | None:
    """Return the verdict, or None if it was not recorded: the drill still ends.

    The question is logged only now, since the record would show its file to whoever looked.
    """
    drill.outcome = outcome
    drill.save()
    try:
        if layers.load(_repository_of(drill)).disabled:
            return None
        _record(drill, verdict)
    except Exception:
        log_failure("drill, record")
        return None
    return verdict


def _record(drill: Drill, verdict: str) -> None:
    from learner.record import questions
    from learner.record.vocabulary import PROGRAM

    repository, secret = _repository_of(drill), drill.secret
    if verdict == "skip":
        prompt = f"Find the bug planted in a copy of {drill.name}."
        questions.skip(questions.ask(repository, prompt=prompt, kind="drill"))
        return
    question = questions.ask(
        repository,
        prompt=wording.question(secret),
        files=[secret.file],
        line=secret.line,
        kind="drill",
        code=secret.code,
        failure=secret.failure,
    )
    planted = f"had become `{secret.planted.strip()}`" if secret.planted else "had been removed"
    questions.answer(
        question,
        verdict,
        judge=PROGRAM,
        concept=f"Debugging {wording.subject(secret)}"[:_MOST_NAMED],
        expected=f"`{secret.original.strip()}` {planted}." if secret.original else secret.fix,
    )


def _repository_of(drill: Drill) -> repositories.Repository | None:
    found = repositories.find(drill.root)
    return found if found and found.root == drill.root else None
