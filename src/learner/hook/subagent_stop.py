"""SubagentStop: only counted, for old clients. A reply would go to the subagent."""

from learner.session.events import Event
from learner.session.reply import Reply


def count_agent(event: Event, reply: Reply) -> None:
    if event.repository and event.config.active:
        from learner.quiz import salvo

        salvo.note_end(event)


STEPS = (count_agent,)
