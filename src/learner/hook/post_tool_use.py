"""PostToolUse: Claude has edited a file, run a command or started a subagent."""

from learner.session import state
from learner.session.events import Event
from learner.session.reply import Reply


def note_edit(event: Event, reply: Reply) -> None:
    if path := event.edited_path:
        from learner.authorship import edits

        place = edits.place_of(event, path)
        if place and not _is_exercise(place.path) and (change := edits.change_by_tool(event, path)):
            edits.note(event, place, change)


def note_shell_edits(event: Event, reply: Reply) -> None:
    if event.command:
        from learner.authorship import shell

        slipped = []
        for place, change in shell.after(event):
            from learner.authorship import edits
            from learner.hook import coached

            if _is_exercise(place.path):
                continue
            edits.note(event, place, change)
            if found := coached.of(event, place.repository, place.config):
                from learner.coach import gate

                if relative := gate.reserved(event.session, *found, place.path):
                    slipped.append(relative)
        if slipped:
            gate.report(reply, slipped)


def count_agent(event: Event, reply: Reply) -> None:
    if event.tool in ("Agent", "Task") and event.repository and event.config.active:
        from learner.quiz import salvo

        salvo.note_launch(event)


def notice_coach(event: Event, reply: Reply) -> None:
    """For a coach that was switched on by hand, in another repository than the session's."""
    if event.edited_path and event.config.coach and not event.config.disabled:
        state.note_coach_in_use()


def _is_exercise(path: str) -> bool:
    from learner.cuts import store

    return store.is_open(path)


STEPS = (note_edit, note_shell_edits, count_agent, notice_coach)
