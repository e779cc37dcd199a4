"""The coding agents that Learner works inside: a folder for each, with these modules in it."""

from __future__ import annotations

import os
import sys

from learner import __version__, caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Protocol

    from learner.git.repository import Repository
    from learner.hosts.wiring.plan import Finding, Plan
    from learner.hosts.wiring.receipt import Receipt
    from learner.session.events import Edit, Event
    from learner.session.reply import Reply
    from learner.session.transcripts import Transcripts

    class Hooks(Protocol):
        """`hooks.py`, which every hook and command imports, so it must be light."""

        # The words that start the agent, before a first prompt.
        LAUNCH: tuple[str, ...]

        def enter(self) -> str:
            """Fill in `learner.caller` from the agent's variables, and return its session's id."""

        def phrase(self, text: str) -> str:
            """A skill's text or a message, with what is true only of Claude Code put right."""

        def read(self, name: str, payload: dict[str, Any]) -> Event | None:
            """The event in the payload of `learner hook NAME`; None if it is of no concern."""

        def prepare(self, event: Event, reply: Reply) -> None:
            """Do what only this agent needs, before the features get the event."""

        def render(self, name: str, event: Event, reply: Reply) -> dict[str, object]:
            """The JSON to print; empty when there is nothing to say."""

    class Setup(Protocol):
        """`setup.py`. Each function adds steps to a plan, and changes nothing itself."""

        def homes(self) -> list[str]:
            """The agent's own folder, and then those that an install fills."""

        def install(self, plan: Plan, receipt: Receipt, executable: str) -> str:
            """Returns what the person does next."""

        def refresh(self, plan: Plan, receipt: Receipt) -> bool:
            """Renew installed skills. Returns whether the settings need `learner install` too."""

        def uninstall(self, plan: Plan, receipt: Receipt) -> None: ...

        def is_wired(self, repository: Repository | None) -> bool: ...

        def check(self, receipt: Receipt, repository: Repository | None) -> Iterator[Finding]: ...

    class History(Protocol):
        """`transcript.py`, from which `scan` learns what the agent wrote earlier."""

        def transcripts(self) -> list[str]:
            """The files of all its sessions. None is opened."""

        def started_in(self, path: str) -> str:
            """The folder in which a session began; empty if the file does not say."""

        def edits(self, path: str) -> Iterator[tuple[float, Edit]]:
            """Those that succeeded, each with its time."""


# Each folder's name, with the name that people know the agent by.
REGISTRY = {
    "claude": "Claude Code",
    "codex": "Codex",
    "copilot": "Copilot CLI",
    "pi": "Pi",
}
DEFAULT = "claude"


def enter() -> None:
    """Find out which agent, if any, has started this command."""
    found = {name: session for name in REGISTRY if (session := hooks(name).enter())}
    caller.phrase = lambda text: hooks(usual()).phrase(text)
    if not found:
        return
    from learner.session.state import Session

    def began(name: str) -> float:
        path = Session(found[name]).path("client.json")
        return os.path.getmtime(path) if os.path.exists(path) else 0

    # An agent that another has started inherits its variables, and began later.
    caller.host = max(found, key=began)
    caller.session_id = found[caller.host]


def usual() -> str:
    """The agent that started this command, or else the first that Learner was installed into."""
    if caller.host:
        return caller.host
    from learner.errors import LearnerError
    from learner.hosts.wiring import receipt as receipts

    try:
        receipt = receipts.load()
    except LearnerError:
        receipt = None
    others = (
        [part.host for part in receipt.agents.values()]
        if receipt and not receipt.executable
        else []
    )
    return next((name for name in others if name in REGISTRY), DEFAULT)


def hooks(name: str) -> Hooks:
    module: Hooks = _module(name, "hooks")
    return module


def setup(name: str) -> Setup:
    module: Setup = _module(name, "setup")
    return module


def history(name: str) -> History:
    module: History = _module(name, "transcript")
    return module


def transcripts(name: str) -> Transcripts:
    """What Pilot reads, of a host whose `Ended` events name a transcript."""
    module: Transcripts = _module(name, "transcript")
    return module


def rewiring_advice(name: str) -> str:
    option = "" if name == DEFAULT else f" --agent {name}"
    return f"Learner {__version__} has new hooks or rules: run `learner install{option}`."


def _module(host: str, part: str) -> Any:
    __import__(name := f"learner.hosts.{host}.{part}")
    return sys.modules[name]
