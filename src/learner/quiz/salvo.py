"""Turning the wait for a subagent into questions about its task. Light, for hooks.

The session's `salvo` part lists the agents that have had theirs. Its `agents` part is kept only
for clients whose Stop payload does not list what runs in the background.
"""

from __future__ import annotations

from learner import clock
from learner.record import open_questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.config.layers import Config
    from learner.session.events import Event
    from learner.session.reply import Reply
    from learner.session.state import Session

OWN_PREFIX = "learner-prep:"
# No event tells of an agent that was killed.
PRESUMED_OVER_SECONDS = 3600
_MOST_REMEMBERED = 500
_DESCRIPTION_ON_SCREEN = 40


def note_launch(event: Event) -> None:
    """Count an agent that goes on in the background. One in the foreground has ended by now."""
    response = event.object("tool_response")
    if response.get("status") == "async_launched" and (agent := response.get("agentId")):
        description = str(event.object("tool_input").get("description", ""))[:200]
        _note(
            event.session, str(agent), {"description": _on_one_line(description), "at": clock.now()}
        )


def note_end(event: Event) -> None:
    if agent := event.text("agent_id"):
        _note(event.session, agent, None)


def counted_tasks(session: Session) -> list[dict[str, str]]:
    """The counted agents that still work, as a current client would list them."""
    return [
        {"id": agent, "type": "subagent", "status": "running", "description": facts["description"]}
        for agent, facts in session.read("agents").items()
        if facts and clock.now() - facts["at"] < PRESUMED_OVER_SECONDS
    ]


def at_stop(event: Event, reply: Reply) -> bool:
    """Start a salvo if one is due, and say whether it was."""
    session, contents = event.session, _contents(event.config)
    served = session.read("salvo").get("served", [])
    tasks = event.fields["background_tasks"]
    task = next((t for t in tasks if _is_at_work(t) and t["id"] not in served), None)
    if task is None or not contents or open_questions.kinds(session):
        return False
    from learner.authorship import journal
    from learner.quiz import pacing

    if not pacing.claim(event.config):
        return False
    session.write("salvo", {"served": [*served, task["id"]][-_MOST_REMEMBERED:]})
    # The salvo stands in for the question on the edits so far, and `quiz brief` shows those.
    quiz = session.read("quiz")
    share = {"start": quiz.get("stop", 0), "stop": journal.end(session), "mode": "granular"}
    session.write("quiz", quiz | share)
    name = _on_one_line(str(task.get("description") or "a subagent"))
    if len(name) > _DESCRIPTION_ON_SCREEN:
        name = name[: _DESCRIPTION_ON_SCREEN - 1] + "…"
    reply.tell_model(
        f"🤖 Learner salvo: {contents} while “{name}” runs. "
        "Load the `learner` skill and follow references/salvo.md."
    )
    return True


def status_part(config: Config) -> tuple[dict[str, str], dict[str, object]]:
    """The line of `learner status` by its label, and the `--json` field."""
    contents = _contents(config) if config.active else ""
    facts = {
        "on": bool(contents),
        "questions": config.agentSalvoQuestions,
        "exercise": _offers_exercise(config),
    }
    return {"Salvo": f"{contents} while a subagent works" if contents else "off"}, {"salvo": facts}


def _contents(config: Config) -> str:
    """What a salvo holds, in words; empty if there is to be none."""
    count = config.agentSalvoQuestions
    parts = [f"{count} question{'s' * (count > 1)}"] * (count > 0)
    parts += ["an exercise"] * _offers_exercise(config)
    return " and ".join(parts) if config.agentSalvo else ""


def _offers_exercise(config: Config) -> bool:
    return config.agentSalvoFill and "fill" in config.styles and not config.coach


def _is_at_work(task: object) -> bool:
    return (
        isinstance(task, dict)
        and (task.get("type"), task.get("status")) == ("subagent", "running")
        and isinstance(task.get("id"), str)
        and not str(task.get("description")).lstrip().lower().startswith(OWN_PREFIX)
    )


def _note(session: Session, agent: str, facts: dict[str, Any] | None) -> None:
    with session.lock():
        agents = session.read("agents")
        # A quick agent's end can be reported before its launch.
        agents[agent] = None if agent in agents else facts
        session.write("agents", dict(list(agents.items())[-_MOST_REMEMBERED:]))


def _on_one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text[:1000]).split())
