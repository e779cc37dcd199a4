"""One hook payload, with the facts that follow from it worked out on demand."""

from __future__ import annotations

import os

from learner.config import layers
from learner.git import repository
from learner.session.state import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class Event:
    """`repository` and `config` are those of the edited file if there is one, else of `cwd`."""

    __slots__ = ("_config", "cwd", "fields", "repository", "session")

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.session = Session(self.text("session_id"))
        self.cwd = self.text("cwd") or os.getcwd()
        self.repository = repository.find(self.edited_path or self.cwd)
        self._config: layers.Config | None = None

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def object(self, name: str) -> dict[str, Any]:
        value = self.fields.get(name)
        return value if isinstance(value, dict) else {}

    @property
    def config(self) -> layers.Config:
        if self._config is None:
            self._config = layers.load(self.repository)
        return self._config

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def edited_path(self) -> str | None:
        """The absolute path that a Write, Edit or NotebookEdit call names."""
        if self.tool not in EDIT_TOOLS:
            return None
        tool_input = self.object("tool_input")
        path = tool_input.get("file_path") or tool_input.get("notebook_path")
        return os.path.join(self.cwd, path) if isinstance(path, str) else None

    @property
    def command(self) -> str:
        """The command of a Bash call."""
        command = self.object("tool_input").get("command")
        return command if self.tool == "Bash" and isinstance(command, str) else ""

    @property
    def attended(self) -> bool:
        """Whether a person is there to answer. Old clients only name their entry point."""
        stated = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")
        if stated:
            return stated != "0"
        return not os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
