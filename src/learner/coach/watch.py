"""The watcher: looks at the tree now and then, and has one line to say when a review is due."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from learner import caller, clock, process
from learner.coach import scratch
from learner.coach.work import Tree, Work, ledger_size, load_baseline
from learner.config import layers
from learner.config.layers import Config
from learner.git.command import GitError
from learner.session.reply import listed
from learner.session.state import Session

# After a look that found nothing new, rest at least this many times as long as it worked.
_REST_FACTOR = 200
_MOST_FAILED_LOOKS = 3
_NAMED_FILES = 5


def announcements(tree: Tree, session: Session | None) -> Iterator[str]:
    """Ends when the client does, the coach is turned off, another watcher starts, or on idling."""
    repository = tree.repository
    owner = session if session and session.is_running() else None
    starter = caller.pid or os.getppid()
    born = process.birthmark(starter)
    load_baseline(repository)
    name = scratch.become_watcher(repository, owner)

    def is_wanted() -> bool:
        has_reader = owner is not None or process.birthmark(starter) == born
        return has_reader and scratch.watcher(repository) == name

    # The time must pass even under LEARNER_NOW.
    offset = clock.now() - time.time()
    cadence, eye = Cadence(time.time() + offset), _Eye()
    while (config := layers.load(repository)).coach and config.active:
        spent = _cpu_seconds()
        review = scratch.of(repository).read("review")
        is_new = eye.look(tree._replace(config=config), review)
        now, work = time.time() + offset, eye.work
        if work and cadence.look(config, now, eye.mark, work.lines, review.get("at", 0)):
            yield _due(work, config.level, review.get("cycle", 0) + 1)
        elif cadence.is_idle(config, now):
            if owner:
                owner.write("coach", {"warned": True})
            yield (
                f"🧑‍🏫 Coach: no change for {config.coachIdleMinutes} minutes, so the watcher "
                "has stopped. Offer in one line to start it again."
            )
            return
        rest = 0 if is_new else (_cpu_seconds() - spent) * _REST_FACTOR
        wake = time.monotonic() + max(config.coachPollSeconds, rest)
        while (left := wake - time.monotonic()) > 0:
            time.sleep(min(1, left))
            if not is_wanted():
                return


class _Eye:
    """Reads the files only when a glance says that something has changed."""

    def __init__(self) -> None:
        self.work: Work | None = None
        self.mark = ""
        self._seen: object = None
        self._failures = 0

    def look(self, tree: Tree, review: object) -> bool:
        try:
            seen = tree.glance(), review, ledger_size(tree.repository)
            is_new = seen != self._seen
            if is_new:
                self.work = tree.work_since(load_baseline(tree.repository))
                self.mark = self.work.mark
        except GitError:
            # Git can fail for a moment in the middle of a rebase or a collection.
            self._failures += 1
            if self._failures >= _MOST_FAILED_LOOKS:
                raise
            return True
        self._seen, self._failures = seen, 0
        return is_new


def _due(work: Work, level: str | None, cycle: int) -> str:
    names = listed([file.path for file in work.files], _NAMED_FILES)
    return (
        f"🧑‍🏫 Coach (level: {level}, cycle: {cycle}, files: {len(work.files)}, "
        f"lines: {work.lines}) — {names}. Run `learner coach review` and follow it."
    )


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


class Cadence:
    """Takes one look after another. Times are seconds, and the caller brings them."""

    def __init__(self, now: float) -> None:
        self._mark: str | None = None
        self._quiet_looks = 0
        self._active_at = now
        self._waiting_since: float | None = None
        self._announced: str | None = None
        self._announced_at = float("-inf")

    def look(self, config: Config, now: float, mark: str, lines: int, reviewed_at: float) -> bool:
        """Whether to announce a review now. `mark` tells this look's work from any other."""
        if mark == self._mark:
            self._quiet_looks += 1
        else:
            self._mark, self._quiet_looks, self._active_at = mark, 0, now
        if lines < config.coachMinLines or mark == self._announced:
            self._waiting_since = None
            return False
        if self._waiting_since is None or self._waiting_since < reviewed_at <= now:
            self._waiting_since = now
        # A review that lies in the future means that the clock was put back.
        cooling = any(
            0 <= now - moment < config.coachCooldownMinutes * 60
            for moment in (reviewed_at, self._announced_at)
        )
        paused = self._quiet_looks >= config.coachQuietPolls
        overdue = 0 < config.coachMaxWaitMinutes * 60 <= now - self._waiting_since
        if cooling or not (paused or overdue):
            return False
        self._announced, self._announced_at, self._waiting_since = mark, now, None
        return True

    def is_idle(self, config: Config, now: float) -> bool:
        """Work that only waits for its cooldown is not idleness."""
        still = now - self._active_at >= config.coachIdleMinutes * 60
        return still and self._waiting_since is None
