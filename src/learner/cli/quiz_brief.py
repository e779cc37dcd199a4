"""`learner quiz brief`."""

import click

from learner.cli import output
from learner.config import layers
from learner.git.backend import consult, usual_base
from learner.git.repository import require
from learner.quiz import brief, scope
from learner.session import state as sessions


@click.command("brief", short_help="Say what to ask about, and how.")
@click.option("--base", metavar="REF", help="Cover this branch since REF, and uncommitted work.")
@click.option("--branch", is_flag=True, help="The same, since develop, main or master.")
@click.option(
    "--at", metavar="FILE[:FUNCTION]", help="Cover a file, a function, or FILE:LINE-LINE."
)
@output.json_option
def command(base: str | None, branch: bool, at: str | None, as_json: bool) -> None:
    """Say what to ask about and how: by default the AI's latest edits, else uncommitted work.

    When nothing has changed, it offers the places that `learner report` finds most worth a
    question, or else the repository's most central functions.
    """
    if (base is not None) + branch + (at is not None) > 1:
        raise click.UsageError("Give only one of --base, --branch and --at.")
    repository = require()
    config = layers.load_enabled(repository)
    session = sessions.current()
    state = {}
    if at is not None:
        chosen = scope.of_place(repository, config, at)
    elif base is not None or branch:
        start = consult(repository, usual_base) if branch else base
        chosen = scope.of_branch(repository, config, start)
    elif session and (chosen := scope.of_session(session, repository, config)):
        state = session.read("quiz")
    else:
        chosen = scope.of_branch(repository, config, None)
    unchanged = not chosen and base is None
    central = False
    if unchanged:
        chosen, central = scope.of_unshown(repository, config)
    facts = brief.gather(
        repository, config, chosen, state.get("mode", "granular"), state.get("asked", 0)
    )._replace(unchanged=unchanged, central=central)
    if as_json:
        output.print_json(brief.as_object(facts))
    else:
        output.prose(brief.as_text(facts))
