"""`learner report`."""

from __future__ import annotations

import click

from learner import hosts
from learner.authorship.share import Share
from learner.cli import output
from learner.config import layers
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.pilot import dashboard
from learner.report import destination, overview, page
from learner.report.headline import Headline


@click.command("report")
@click.option(
    "--output", "-o", "file", metavar="FILE", help="Where to write the page; - prints it."
)
@click.option("--agent", metavar="NAME", help="Count only this agent's lines, such as codex.")
@output.json_option
def command(file: str | None, agent: str | None, as_json: bool) -> None:
    """Draw which of the AI's code you have shown you understand, as one offline page."""
    if file == "-" and as_json:
        raise click.UsageError("-o - and --json would both print. Give only one of them.")
    repository = repositories.require()
    config = layers.load_enabled(repository)
    headline = headline_of(repository, config, agent and agent.lower())
    if agent is not None and not headline.places and headline.by_agent:
        raise LearnerError(
            f"No lines here are known or likely to be by {agent!r}.\n"
            f"Give --agent one of these: {', '.join(headline.by_agent)}."
        )
    facts = overview.gather(repository, headline)
    html = page.render(facts, dashboard.summary() if config.pilotEnabled else None).encode()
    if file == "-":
        click.echo(output.plain(html.decode()) if output.has_terminal() else html, nl=False)
        return
    path = destination.write(file or destination.of_report(repository), html, output.warn)
    if as_json:
        output.print_json({"ok": True, "file": path, **overview.as_object(facts)})
        return
    if facts.headline.places:
        say_figures(facts.headline)
        say_suggestions(facts.headline)
    else:
        output.prose(
            "Learner knows of no code here that an agent wrote.\n"
            "`learner scan` looks for earlier work, and `learner scan --since REF` takes your word "
            "for it.\nOr practise on any of the code, with `learner fill cut`."
        )
    output.say(f"\nWrote {path}")


def headline_of(repository: Repository, config: Config, only: str | None = None) -> Headline:
    program = hosts.hooks(hosts.usual()).LAUNCH
    return Headline(repository, config, lambda prompt: [*program, prompt], only)


def say_figures(headline: Headline) -> None:
    known, likely = headline.known, headline.likely
    if known.lines:
        lines = output.counted(known.lines, "line")
        output.say(f"Shown understood: {known.percent}% of {headline.whose} {lines}.", bold=True)
        output.say(_by_state(headline.totals))
    if likely.lines:
        lines = output.counted(likely.lines, "more line" if known.lines else "line")
        figure = f"Likely {headline.whose}: {lines}, {likely.percent}% shown understood."
        output.say(figure, bold=True)
        output.say(_by_state(headline.likely_totals))
    if len(headline.agents) > 1:
        rows = (f"{name} {_amount(own)}" for name, own in headline.by_agent.items())
        output.prose(", ".join(rows), lead="By agent: ")


def say_suggestions(headline: Headline, most: int | None = None) -> None:
    if headline.worth_asking:
        output.say("\nMost worth a question", bold=True)
    for place, reason in headline.worth_asking[:most]:
        output.say(f"  {headline.command_for(place)}")
        output.prose(reason, lead="    ", colour="dim")


def _amount(own: Share) -> str:
    kinds = {"known": own.lines, "likely": own.likely_lines}
    return " + ".join(f"{count} {kind}" for kind, count in kinds.items() if count)


def _by_state(totals: dict[str, int]) -> str:
    return ", ".join(f"{count} {state.replace('_', ' ')}" for state, count in totals.items())
