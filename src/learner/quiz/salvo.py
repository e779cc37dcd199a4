"""Turning the wait for a subagent into questions about its task. Light, for hooks.

The session's `salvo` part lists the agents that have had theirs.
"""

from __future__ import annotations

from learner.record import open_questions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.config.layers import Config
    from learner.session.events import TurnEnded
    from learner.session.reply import Reply

OWN_PREFIX = "learner-prep:"
_MOST_REMEMBERED = 500
_DESCRIPTION_ON_SCREEN = 40


def at_stop(event: TurnEnded, reply: Reply) -> bool:
    """Start a salvo if one is due, and say whether it was."""
    session, contents = event.session, _contents(event.config)
    served = session.read("salvo").get("served", [])
    waiting = (
        agent
        for agent, task in event.subagents.items()
        if agent not in served and not task.lstrip().lower().startswith(OWN_PREFIX)
    )
    agent = next(waiting, None)
    if agent is None or not contents or open_questions.kinds(session):
        return False
    from learner.authorship import journal
    from learner.quiz import pacing

    if not pacing.claim(event.config):
        return False
    session.write("salvo", {"served": [*served, agent][-_MOST_REMEMBERED:]})
    # The salvo stands in for the question on the edits so far, and `quiz brief` shows those.
    quiz = session.read("quiz")
    share = {"start": quiz.get("stop", 0), "stop": journal.end(session), "mode": "granular"}
    session.write("quiz", quiz | share)
    name = _on_one_line(event.subagents[agent] or "a subagent")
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


def _on_one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text[:1000]).split())
