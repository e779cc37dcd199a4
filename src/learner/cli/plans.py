"""Carrying out, or only showing, a plan of `install` or `uninstall`, as a list of marked lines."""

from learner.cli import output
from learner.hosts.wiring.plan import Plan


def follow(plan: Plan, *, dry_run: bool, as_json: bool, closing: str, if_idle: str) -> None:
    changes = []
    for summary in plan.summaries if dry_run else plan.carry_out():
        changes.append(summary)
        if not as_json:
            output.marked(*(("·", "dim") if dry_run else ("✓", "green")), summary)
    if as_json:
        output.print_json({"ok": True, "dry_run": dry_run, "changes": changes, "notes": plan.notes})
        return
    for note in plan.notes:
        output.marked("note:", "yellow", note)
    if dry_run and changes:
        output.say("This was a dry run: nothing was changed.")
    else:
        output.prose(closing if changes else if_idle)
