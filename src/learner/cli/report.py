"""`learner report`."""

from __future__ import annotations

import click

from learner.cli import output
from learner.config import layers
from learner.git import repository as repositories
from learner.pilot import dashboard
from learner.report import destination, overview, page


@click.command("report")
@click.option("--output", "-o", "file", metavar="FILE", help="Where to write the page.")
@output.json_option
def command(file: str | None, as_json: bool) -> None:
    """Draw which of Claude's code you have shown you understand, as one offline page."""
    repository = repositories.require()
    config = layers.load_enabled(repository)
    facts = overview.gather(repository, config)
    html = page.render(facts, dashboard.summary() if config.pilotEnabled else None)
    path = destination.write(file or destination.of_report(repository), html.encode(), output.warn)
    if as_json:
        output.print_json({"ok": True, "file": path, **overview.as_object(facts)})
        return
    if facts.places:
        lines = output.counted(facts.share.lines, "line")
        output.say(f"Shown understood: {facts.share.percent}% of Claude's {lines}.", bold=True)
        states = (f"{count} {state.replace('_', ' ')}" for state, count in facts.totals.items())
        output.say(", ".join(states))
    else:
        output.prose("Learner has seen no lines of Claude's here that are still there.")
    if facts.worth_asking:
        output.say("\nMost worth a question", bold=True)
    for place in facts.worth_asking:
        output.say(f"  {overview.command_for(place)}")
    output.say(f"\nWrote {path}")
