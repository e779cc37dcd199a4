"""What a hook tells the agent. Each feature adds its part, and one object goes out."""

from __future__ import annotations

from learner.textfile import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Reply:
    __slots__ = ("blocks", "contexts", "denials", "notices", "questions")

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self.contexts: list[str] = []
        self.denials: list[str] = []
        self.notices: list[str] = []
        self.questions: list[str] = []

    def notify(self, text: str) -> None:
        """Show a line to the person only."""
        self.notices.append(text)

    def tell_model(self, text: str) -> None:
        """Give the model context. At a Stop this continues the turn, and the person sees it."""
        self.contexts.append(text)

    def block(self, reason: str) -> None:
        """Refuse a Stop."""
        self.blocks.append(reason)

    def deny(self, reason: str) -> None:
        """Refuse a tool call."""
        self.denials.append(reason)

    def ask_person(self, reason: str) -> None:
        """Make the client ask before a tool call, whatever its permission rules allow."""
        self.questions.append(reason)

    def rephrase(self, phrase: Callable[[str], str]) -> None:
        for part in (self.blocks, self.contexts, self.denials, self.notices, self.questions):
            part[:] = map(phrase, part)


def listed(names: list[str], most: int) -> str:
    """File names for a message. One with a space, a comma or a control character is quoted."""
    shown = [
        n if n.isprintable() and " " not in n and "," not in n else repr(n) for n in names[:most]
    ]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def joined(parts: list[str]) -> str:
    return storable("\n".join(parts))
