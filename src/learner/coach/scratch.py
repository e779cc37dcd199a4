"""The coach's scratch state in one working tree, which all sessions share. Light, for hooks.

It lies among the sessions' folders, and goes like them after a week without use. Its parts are
`baseline`, `review` (the last one's cycle, time and diff) and `watching`.
"""

from __future__ import annotations

import os

from learner import files
from learner.authorship.lines import fingerprint
from learner.errors import LearnerError
from learner.session.state import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository


def of(repository: Repository) -> Session:
    return Session(f"coach-{fingerprint(os.fsencode(repository.root))}")


def become_watcher(repository: Repository, owner: Session | None) -> str:
    """Take the place of any other watcher, which then ends. `owner` is a running session.

    Returns its name. The lock of that name is held until this process ends, which can be told
    from inside a sandbox too.
    """
    state, name = of(repository), f"watcher-{os.urandom(6).hex()}"
    files.Lock(state.path(name)).__enter__()
    with state.lock():
        if earlier := state.read("watching").get("name"):
            files.remove(state.path(earlier))
        state.write("watching", {"name": name, "session": owner and owner.id})
    return name


def watcher(repository: Repository) -> str | None:
    """The name of the one that watches this tree, unless it or its session has ended."""
    state = of(repository)
    facts = state.read("watching")
    if not facts or (facts["session"] and not Session(facts["session"]).is_running()):
        return None
    try:
        with files.Lock(state.path(facts["name"]), wait=0, shared=True):
            return None
    except LearnerError:
        return str(facts["name"])
