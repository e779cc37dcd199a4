"""`learner install`, which is also `learner-install`."""

import click

from learner import __version__, files, hosts
from learner.cli import output, plans
from learner.config import edit
from learner.config.keys import LEVELS, read_level
from learner.hosts.wiring import executable, receipt
from learner.hosts.wiring.plan import Plan
from learner.install import installing

_USUAL_LEVEL = "C"
_LOOK_BACK = "To map what agents wrote before today, run `learner scan` in a repository."


@click.command("install")
@click.option("--level", metavar="D|J|C|S|E", help="How deep questions go, Discovering to Expert.")
@click.option("--synthesis", metavar="off|rare|normal|often", help="How often to ask how it fits.")
@click.option("--blanks", metavar="N", help="Holes in a fill exercise.")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(hosts.REGISTRY), case_sensitive=False),
    help="Install into this agent instead of Claude Code. Repeat it for several.",
)
@click.option("--pi", is_flag=True, help="The same as --agent pi.")
@click.option("--checkout", hidden=True, help="For scripts/install: where this copy was built.")
@click.option("--origin", hidden=True, expose_value=False, help="The shell edition's; ignored.")
@output.dry_run_option
@output.yes_option
@output.json_option
def command(
    level: str | None,
    synthesis: str | None,
    blanks: str | None,
    agents: tuple[str, ...],
    pi: bool,
    checkout: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Wire Learner into a coding agent: hooks, permission rules and skills.

    Your own hooks, rules and skills stay as they are, and so does a learner.json that has a
    level. With --yes and no --level, the level is Competent.
    """
    flags = {"level": level, "synthesisFrequency": synthesis, "blanksPerExercise": blanks}
    chosen = edit.parse_assignments([f"{key}={text}" for key, text in flags.items() if text])
    program = executable.stable_path()
    names = list(dict.fromkeys([*agents, *["pi"] * pi])) or [hosts.DEFAULT]
    others = [] if agents or pi else installing.other_agents(names)
    if others and output.has_terminal() and not (yes or dry_run or as_json):
        # Claude Code's settings may stop the install, and must do so before any question.
        installing.plan_for(names, program, checkout, [])
        names += [n for n in others if click.confirm(f"Wire Learner into {hosts.REGISTRY[n]} too?")]
        others = []
    missing = installing.missing_folders(names)
    # Whatever would stop the install does so here, before any question or lock file.
    plan, then = installing.plan_for(names, program, checkout, missing)
    lacks_level = "level" not in chosen and installing.needs_level()
    if lacks_level and (yes or (output.has_terminal() and not as_json)):
        chosen["level"] = _USUAL_LEVEL if yes or dry_run else _ask_level()
        lacks_level = False

    def follow(plan: Plan) -> None:
        installing.configure(plan, chosen)
        for name in others:
            advice = f"`learner install --agent {name}` wires it too"
            plan.notes.append(f"{hosts.REGISTRY[name]} is on this machine: {advice}.")
        if lacks_level:
            plan.notes.append("No question comes until you set a level: `learner config level=C`.")
        plans.follow(
            plan,
            dry_run=dry_run,
            as_json=as_json,
            closing=f"Learner {__version__} is installed. {then}\n{_LOOK_BACK}",
            if_idle=f"Learner {__version__} is already installed. Nothing was changed.",
        )

    if dry_run:
        follow(plan)
        return
    with files.Lock(receipt.lock_path()):
        follow(installing.plan_for(names, program, checkout, missing)[0])


def _ask_level() -> str:
    output.say("How deep should the questions go?")
    output.say("  " + "   ".join(f"{letter} {name}" for letter, name in LEVELS.items()))
    while True:
        try:
            return read_level(click.prompt("Level", default=_USUAL_LEVEL))
        except ValueError as expected:
            output.say(f"Type {expected}.")
