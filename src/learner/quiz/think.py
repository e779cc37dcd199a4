"""Think first: before the agent builds something with a design choice, the person says how."""

from __future__ import annotations

from learner.quiz import pacing, trigger
from learner.record import open_questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.session.events import Prompted, TurnEnded
    from learner.session.reply import Reply

# In bytes, which treats scripts without spaces fairly. A shorter request leaves no choice open.
_SHORTEST_REQUEST = 30


def at_prompt(event: Prompted, reply: Reply) -> None:
    """Whether a request holds a choice is for the model to say. This rules out the rest."""
    text = event.text.strip()
    if (
        event.attended
        and len(text.encode(errors="replace")) >= _SHORTEST_REQUEST
        and not text.startswith(("/", "!", "$"))
        and not event.session.read("think").get("awaits_answer")
        and not open_questions.kinds(event.session)
        and not pacing.hindrance(event.config)
    ):
        reply.tell_model(
            "🎓 Learner: if this asks you to build something, and leaves a real design choice "
            "open, run `learner quiz think` and follow it before you edit. Otherwise ignore this."
        )


def at_stop(event: TurnEnded) -> None:
    event.session.write("think", {"awaits_answer": trigger.ends_in_question(event.last_message)})
