"""Carrying out, or only showing, a plan of `install` or `uninstall`."""

from learner.cli import output
from learner.install.plan import Plan


def follow(plan: Plan, *, dry_run: bool, as_json: bool, closing: str, if_idle: str) -> None:
    changes = []
    for summary in plan.summaries if dry_run else plan.carry_out():
        changes.append(summary)
        if not as_json:
            output.say("·" if dry_run else "✓", colour="dim" if dry_run else "green", end=" ")
            output.say(summary)
    if as_json:
        output.print_json({"ok": True, "dry_run": dry_run, "changes": changes, "notes": plan.notes})
        return
    for note in plan.notes:
        output.say("note:", colour="yellow", bold=True, end=" ")
        output.say(note.replace("\n", "\n      "))
    if dry_run and changes:
        output.say("This was a dry run: nothing was changed.")
    else:
        output.say(closing if changes else if_idle)
