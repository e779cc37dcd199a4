"""PostToolUse: Claude has edited a file or run a command."""

from learner.claude.event import Event
from learner.claude.reply import Reply


def note_edit(event: Event, reply: Reply) -> None:
    if path := event.edited_path:
        from learner.authorship import edits

        place = edits.place_of(event, path)
        if place and not _is_exercise(place.path) and (change := edits.change_by_tool(event, path)):
            edits.note(event, place, change)


def note_shell_edits(event: Event, reply: Reply) -> None:
    if event.command:
        from learner.authorship import shell

        for place, change in shell.after(event):
            from learner.authorship import edits

            if not _is_exercise(place.path):
                edits.note(event, place, change)


def _is_exercise(path: str) -> bool:
    from learner.exercise import store

    return store.is_open(path)


STEPS = (note_edit, note_shell_edits)
