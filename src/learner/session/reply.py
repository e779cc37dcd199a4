"""What a hook tells Claude Code. Each feature adds its part, and one object goes out."""

import os

from learner.textfile import storable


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

    def as_object(self, event_name: str) -> dict[str, object]:
        """The JSON to print; empty when there is nothing to say."""
        answer: dict[str, object] = {}
        specific: dict[str, str] = {}
        blocks, contexts = self.blocks, self.contexts
        if event_name == "Stop" and not _stop_takes_context():
            blocks, contexts = blocks + contexts, []
        if blocks:
            answer.update(decision="block", reason=_joined(blocks))
        if contexts:
            specific["additionalContext"] = _joined(contexts)
        if self.denials or self.questions:
            specific["permissionDecision"] = "deny" if self.denials else "ask"
            specific["permissionDecisionReason"] = _joined(self.denials or self.questions)
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        if self.notices:
            answer["systemMessage"] = _joined(self.notices)
        return answer


def listed(names: list[str], most: int) -> str:
    """File names for a message. One with a space, a comma or a control character is quoted."""
    shown = [
        n if n.isprintable() and " " not in n and "," not in n else repr(n) for n in names[:most]
    ]
    return ", ".join(shown) + (f" and {len(names) - most} more" if len(names) > most else "")


def _stop_takes_context() -> bool:
    # A block is shown as "Stop hook reported a problem", but an old client rejects context at
    # a Stop. Only clients that accept it set this variable.
    return "CLAUDE_CODE_SESSION_ATTENDED" in os.environ


def _joined(parts: list[str]) -> str:
    return storable("\n".join(parts))
