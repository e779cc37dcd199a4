"""When a review is due: by size, cooldown, and either a pause or the longest wait."""

from __future__ import annotations

from learner.config.layers import Config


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
