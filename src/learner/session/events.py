"""What happens in a session, whichever agent it is. A host makes these from its payloads."""

from __future__ import annotations

from learner.config import layers
from learner.git import repository
from learner.session.state import Session


class Origin:
    """Where an event comes from. `call` is the agent's id for a tool call."""

    def __init__(self, session_id: str, cwd: str, *, attended: bool, call: str = "") -> None:
        self.session = Session(session_id)
        self.cwd = cwd
        # Whether a person is there to answer.
        self.attended = attended
        self.call = call
        # Whether a line from a command in the background wakes the agent.
        self.can_watch = False
        # Whether Pilot reads this agent's transcripts. No other's model may get extracts of them.
        self.has_pilot = False


class Event(Origin):
    """`repository` and `config` are those of `subject`: the first edited file, or else `cwd`."""

    # When it happened, in nanoseconds, if the agent did not wait for Learner to hear of it.
    late_from = 0

    def __init__(self, origin: Origin, subject: str = "") -> None:
        vars(self).update(vars(origin))
        self.subject = subject or origin.cwd
        self.repository = repository.find(self.subject)
        self._config: layers.Config | None = None

    @property
    def config(self) -> layers.Config:
        if self._config is None:
            self._config = layers.load(self.repository)
        return self._config

    @property
    def has_reader(self) -> bool:
        """Whether a person is there, or has asked to be spoken to regardless."""
        return self.attended or self.config.unattended

    def home_of(self, path: str) -> tuple[repository.Repository | None, layers.Config]:
        """The repository of a file, which may be nested in the session's, and its settings."""
        home = self.repository if path == self.subject else repository.find(path)
        same = (home and home.root) == (self.repository and self.repository.root)
        return home, self.config if same else layers.load(home)


class Started(Event):
    """`source` is `startup`, `resume`, `clear`, `fork` or `compact`; empty if it is not known."""

    def __init__(self, origin: Origin, source: str) -> None:
        super().__init__(origin)
        self.source = source


class Prompted(Event):
    """The person has sent a message. What the agent tells itself is no such event."""

    def __init__(self, origin: Origin, text: str) -> None:
        super().__init__(origin)
        self.text = text


class WillEdit(Event):
    def __init__(self, origin: Origin, paths: list[str]) -> None:
        super().__init__(origin, paths[0])
        self.paths = paths


class Edit:
    """One file's change by the agent's account, since the person may have saved it again.

    The texts are those of the `whole` file, or else of the changed passages. `after` is None
    when the agent does not say. With `blind`, it wrote a whole file without saying whether one
    was there.
    """

    def __init__(
        self, path: str, before: str, after: str | None, *, whole: bool, blind: bool = False
    ) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.whole = whole
        self.blind = blind


class Edited(Event):
    def __init__(self, origin: Origin, edits: list[Edit]) -> None:
        super().__init__(origin, edits[0].path)
        self.edits = edits


class WillRun(Event):
    """`command` is empty for a tool that may write files without saying which."""

    def __init__(self, origin: Origin, command: str) -> None:
        super().__init__(origin)
        self.command = command


class Ran(Event):
    """Such a call has ended, well or not, after `seconds` if the agent tells."""

    def __init__(self, origin: Origin, command: str, seconds: float | None = None) -> None:
        super().__init__(origin)
        self.seconds = seconds
        self.command = command


class TurnEnded(Event):
    """`continued` says that a hook has made this turn go on once already."""

    def __init__(self, origin: Origin, last_message: str, *, continued: bool) -> None:
        super().__init__(origin)
        self.last_message = last_message
        self.continued = continued
        # The tasks of the subagents still at work, by id, and whether anything at all still runs.
        self.subagents: dict[str, str] = {}
        self.busy = False


class Ended(Event):
    def __init__(self, origin: Origin, transcript: str = "") -> None:
        super().__init__(origin)
        self.transcript = transcript
