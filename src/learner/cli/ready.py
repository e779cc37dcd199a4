"""`learner ready`."""

from __future__ import annotations

import click

from learner import caller
from learner.cli import output
from learner.config import layers
from learner.errors import LearnerError
from learner.git.repository import require
from learner.quiz import ready

_COLOURS = {ready.EXPLAINED: "green", ready.MISSED: "red", ready.LAPSED: "yellow"}


@click.command("ready")
@click.option("--base", metavar="REF", help="Where the branch began; by default found by itself.")
@click.option("--markdown", is_flag=True, help="Print a section to paste into a pull request.")
@click.option("--warn", is_flag=True, help="For a pre-push hook: one line at most, and exit 0.")
@output.json_option
def command(base: str | None, markdown: bool, warn: bool, as_json: bool) -> int:
    """List the branch's changed logic, committed or not, and which of it you have explained.

    Exits 0 when nothing is left. `/learner explain` works through the list.
    """
    try:
        repository = require()
        branch = ready.assess(repository, layers.load_enabled(repository), base)
    except LearnerError as error:
        if not warn:
            raise
        output.warn(f"Learner did not check this push. {error}")
        return 0
    if as_json:
        output.print_json(_described(branch, markdown=markdown))
    elif markdown:
        output.say(ready.as_markdown(branch))
    elif not warn:
        _show(branch)
    elif branch.left:
        places = output.counted(len(branch.left), "place")
        output.warn(f"You have not explained {places} of this branch. `learner ready` lists them.")
    return int(bool(branch.left) and not warn)


def _described(branch: ready.Branch, *, markdown: bool) -> dict[str, object]:
    parts = {id(row): n for n, part in enumerate(ready.parts(branch.left), 1) for row in part}
    places = [
        row.pick.where
        | {"state": row.state, "judge": row.judge or None, "by_agent": row.by_agent}
        | {"reason": row.pick.reason, "at": row.at, "part": parts.get(id(row))}
        for row in branch.rows
    ]
    facts = {"ok": not branch.left, "base": branch.base, "start": branch.start, "places": places}
    return facts | ({"markdown": ready.as_markdown(branch)} if markdown else {})


def _show(branch: ready.Branch) -> None:
    since = f"since {branch.base} ({branch.start[:10]})" if branch.base else "since the last commit"
    if not branch.rows:
        output.prose(f"No logic has changed {since}.")
        return
    done = [row for row in branch.rows if row.state == ready.EXPLAINED]
    places = output.counted(len(branch.rows), "place")
    output.prose(f"You have explained {len(done)} of {places} changed {since}.", bold=True)
    parts = {f"Part {n}": part for n, part in enumerate(ready.parts(branch.left), 1)}
    for title, rows in (parts | ({"Explained": done} if done else {})).items():
        output.say(f"\n{title}")
        for row in rows:
            output.say(f"  {row.state:<12}", colour=_COLOURS.get(row.state), end="")
            output.say(f"{row.at}  {row.pick.function}".rstrip(), end="")
            output.say(f"  ({row.pick.kind}{'; by an AI' * row.by_agent})", colour="dim")
    if any(row.state == ready.MISSED for row in branch.left):
        output.prose("\nA grade that you give yourself in `learner review` does not count here.")
    if branch.left:
        output.prose(caller.phrase("\nType /learner explain in your agent to work through them."))
