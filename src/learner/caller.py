"""What the agent that started this process says of itself. `hosts.enter` fills it in."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Its name in the registry of hosts, and its session. Both are empty in a plain terminal.
host = ""
session_id = ""
# The folder in which the agent was started, and the agent's process.
started_in = ""
pid = 0
# What the person told the agent's plugin manager, for sync.
machine_name = ""
token_variables: list[str] = []
# The agent's variables that name a folder of its own.
folder_variables: list[str] = []
# What to do when the agent's sandbox refuses a write, if it has one.
if_sandboxed = ""
# Puts a skill's text in that agent's terms.
phrase: Callable[[str], str] = str
