"""`learner check`: the guardrail's verdict, for a terminal, a pre-commit hook or CI."""

import click

from learner.cli import output
from learner.config import layers
from learner.cuts import marker
from learner.git.repository import require
from learner.git.worktree import Worktree
from learner.guardrail import leftovers, open_holes


@click.command("check")
@click.option("--staged", is_flag=True, help="Check what the next commit would add.")
@click.option("--base", metavar="REF", help="Check what this branch has added since REF.")
@output.json_option
def command(staged: bool, base: str | None, as_json: bool) -> int:
    """List the files with a leftover exercise hole, and exit 1 if there are any.

    In the working tree, an exercise that someone is still working on is shown but passes.
    """
    if staged and base is not None:
        raise click.UsageError("Give --staged or --base, not both.")
    repository = require()
    disabled = layers.load(repository).disabled
    live: list[str] = []
    if disabled:
        found: open_holes.OpenHoles = {}
    elif base is not None:
        found = dict.fromkeys(leftovers.on_branch(repository, base))
    elif staged:
        found = open_holes.in_index(repository)
    else:
        holes = open_holes.everywhere_in(repository)
        found = open_holes.by_file(repository, [hole for hole in holes if not hole.is_live])
        live = sorted(open_holes.by_file(repository, holes).keys() - found)
    left = sorted(found)

    if as_json:
        output.print_json({"ok": not left, "leftovers": left, "live": live, "disabled": disabled})
        return 1 if left else 0
    for path in live:
        output.say(f"{path}: an exercise in progress", colour="dim")
    tree = Worktree(repository)
    for path in left:
        exercise = found[path]
        working = b"".join(tree.chunks(path)) if staged and exercise else b""
        if staged and not (
            exercise.has_hole_in(working) if exercise else marker.in_file(tree, path)
        ):
            from learner.cuts.in_git import add_command

            add = add_command(repository.absolute(path))
            output.say(f"{path}: the staged copy still has holes; run `{add}`", colour="red")
            continue
        remedy = (
            f"run `{exercise.restore_command}`" if exercise else "fill it and remove its marker"
        )
        output.say(f"{path}: a hole is left; {remedy}", colour="red")
    if not left:
        clean = "No other holes." if live else "No leftover holes."
        output.say("Not checked: under disabledPaths." if disabled else clean)
    return 1 if left else 0
