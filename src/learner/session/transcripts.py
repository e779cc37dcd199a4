"""What a host reads from the transcript of a session."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from learner.textfile import storable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]")


@dataclass
class Turn:
    """One message from the person, and what the agent did until the next."""

    # A paste splits a message into passages. There are none before the first message.
    passages: list[str] = field(default_factory=list)
    began: float = 0
    ended: float = 0
    tools: int = 0
    edits: int = 0
    lines: int = 0
    asked_question: bool = False


class Transcripts(Protocol):
    def turns(self, path: str, is_private: Callable[[str], bool]) -> Iterator[Turn]: ...

    def locate(self, path: str, session_id: str) -> str | None: ...

    def of_subagents(self, path: str) -> list[str]: ...


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", storable(text)).split())
