"""The coach's scratch state in one working tree, which all sessions share. Light, for hooks.

It lies among the sessions' folders, and goes like them after a week without use. Its parts are
`baseline`, `review` (the last one's cycle, time and diff) and `watcher`.
"""

from __future__ import annotations

import os

from learner import process
from learner.authorship.lines import fingerprint
from learner.session.state import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository


def of(repository: Repository) -> Session:
    return Session(f"coach-{fingerprint(os.fsencode(repository.root))}")


def become_watcher(repository: Repository, owner: Session | None) -> None:
    """Take the place of any other watcher, which then ends. `owner` is a running session."""
    pid = os.getpid()
    facts = {"pid": pid, "birthmark": process.birthmark(pid), "session": owner and owner.id}
    of(repository).write("watcher", facts)


def watcher(repository: Repository) -> int | None:
    """The process that watches this tree, unless it or its session has ended."""
    facts = of(repository).read("watcher")
    if not facts or process.birthmark(facts["pid"]) != facts["birthmark"]:
        return None
    return facts["pid"] if not facts["session"] or Session(facts["session"]).is_running() else None
