"""How often each file changed lately."""

from __future__ import annotations

from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor

from learner.git.command import Git, GitError

RECENT_COMMITS = 1000


def count_meanwhile(root: str) -> Future[Counter[str]]:
    """Start counting, so that git reads the history while the caller parses."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(_count, root)
    pool.shutdown(wait=False)
    return future


def _count(root: str) -> Counter[str]:
    # Exact renames need no file contents, which a partial clone would lack.
    options = ["--name-status", "-M100%", "--relative", "--no-merges", "--no-show-signature"]
    try:
        fields = iter(Git(root, "log", *options, "-z", "--format=", f"-{RECENT_COMMITS}").names())
    except GitError:
        # A repository without a commit has no history, and the rest of the map still holds.
        return Counter()
    counts: Counter[str] = Counter()
    today: dict[str, str] = {}
    for status in fields:
        path = next(fields, "")
        if status.startswith("R"):
            new = next(fields, "")
            today[path] = today.get(new, new)
        else:
            counts[today.get(path, path)] += 1
    return counts
