"""`learner drill`: hunt a bug in a copy of the project."""

from __future__ import annotations

import os
import shlex
import textwrap

import click

from learner.cli import output
from learner.drill import store, wording, working
from learner.drill.store import Drill
from learner.errors import LearnerError
from learner.project import TIME_LIMIT_SECONDS, isolation

_id_argument = click.argument("drill_id", metavar="[ID]", required=False)
_SECONDS = click.IntRange(1, 86400)


@click.group("drill")
def command() -> None:
    """Hunt a bug in a copy of the project. Your own files are never touched.

    Leave ID out in the project or in its copy.
    """


@command.command()
@click.argument("file", type=click.Path(), required=False)
@click.option("--test", metavar="CMD", default="", help="The command that runs the tests.")
@click.option(
    "--from",
    "origin",
    type=click.Choice(["history", "planted"]),
    help="Bring back a bug that was once fixed, or plant a new one.",
)
@click.option(
    "--seed", metavar="N", type=click.IntRange(0, 2**63 - 1), help="Repeat a choice of bug."
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=_SECONDS,
    default=TIME_LIMIT_SECONDS,
    show_default=True,
    help="Stop a run of the tests after this long.",
)
@output.json_option
def start(
    file: str | None, test: str, origin: str | None, seed: int | None, timeout: int, as_json: bool
) -> None:
    """Copy the project with one bug in it that its tests catch. FILE says where."""
    from learner.drill import starting
    from learner.project.testrun import shortened

    drill = starting.start(file, test.strip(), origin, seed, timeout, output.progress)
    if as_json:
        return output.print_json({**_facts(drill), "output": drill.output})
    output.prose(f"Drill {drill.id}: one bug makes the tests below fail. Find it in", bold=True)
    output.say(f"  {drill.folder}\n\n{wording.glimpse(drill.output)}\n")
    output.prose("To go there and run the tests yourself, in a new terminal:")
    run = drill.command if shortened(drill.command) == drill.command else "sh ../test.sh"
    output.say(f"  . {shlex.quote(isolation.activation_script(drill.folder))}\n  {run}")
    output.prose("When you have fixed it, run `learner drill check`.")
    return output.prose("Stuck? `learner drill hint`, `reveal` or `abandon`.", colour="dim")


@command.command()
@_id_argument
@click.option("--timeout", metavar="SECONDS", type=_SECONDS, help="Stop the tests after this long.")
@output.json_option
def check(drill_id: str | None, timeout: int | None, as_json: bool) -> int:
    """Run the unchanged tests on your fix. A pass ends the drill."""
    result = working.check(drill_id, timeout, output.progress)
    passed = result.status == "passed"
    shown = wording.excerpt(result.run) if result.run else ""
    if as_json:
        said = {"output": shown, "verdict": result.verdict, "message": result.summary()}
        tests = {"tests": result.status, "changed_tests": result.changed_tests}
        output.print_json({"ok": passed, **_facts(result.drill), **tests, **said})
    else:
        if shown and not passed:
            output.say(shown)
        output.prose(result.summary(), colour="green" if passed else "yellow")
        if passed:
            _say_what_stays(result.drill)
    return 0 if passed else 1


@command.command()
@_id_argument
@output.json_option
def hint(drill_id: str | None, as_json: bool) -> None:
    """Get the next of three hints. They narrow the search down to a few lines."""
    drill, given = working.hint(drill_id)
    if as_json:
        stages = {"stage": len(given), "stages": wording.STAGES}
        return output.print_json({**_facts(drill), "hint": given[-1], **stages})
    for stage, text in enumerate(given, 1):
        output.prose(text, lead=f"Hint {stage} of {wording.STAGES}: ")
    return None


@command.command()
@_id_argument
@output.json_option
def reveal(drill_id: str | None, as_json: bool) -> None:
    """Show the bug, and end the drill if it is still open."""
    drill = working.reveal(drill_id)
    bug = drill.secret
    if as_json:
        place = {"file": bug.file, "line": bug.line, "function": bug.function, "kind": bug.kind}
        lines = {"original": bug.original, "planted": bug.planted}
        past = {"commit": bug.commit, "message": bug.message, "fix": bug.fix}
        return output.print_json({**_facts(drill), **place, **lines, **past})
    inside = f", in {bug.function}" if bug.function else ""
    output.prose(f"{bug.file}:{bug.line}{inside}: {wording.KINDS[bug.kind]}.", bold=True)
    if bug.commit:
        output.say(
            f"Commit {bug.commit[:10]} fixed it:\n\n{textwrap.indent(bug.message, '    ')}\n"
        )
        output.prose("Its change, from the bug (-) to the fix (+):")
        for line in bug.fix.splitlines():
            output.say(line, colour={"+": "green", "-": "red"}.get(line[:1], "dim"))
        return _say_what_stays(drill)
    output.say(f"The original:\n{bug.original}", colour="green")
    output.say(f"The bug:\n{bug.planted}" if bug.planted else "It was removed.", colour="red")
    return _say_what_stays(drill)


@command.command()
@_id_argument
@output.json_option
def abandon(drill_id: str | None, as_json: bool) -> None:
    """End the drill without the answer. Its folder goes, unless you changed something there."""
    drill = working.abandon(drill_id)
    kept = os.path.isdir(store.place(drill.id))
    if as_json:
        return output.print_json({**_facts(drill), "kept": kept})
    output.prose(f"Drill {drill.id} has ended{'' if kept else ', and its folder is deleted'}.")
    return _say_what_stays(drill)


@command.command("list")
@output.json_option
def list_(as_json: bool) -> None:
    """Show every drill that is open or still has a folder."""
    working.expire()
    drills, problems = store.everything()
    for problem in problems:
        output.warn(problem)
    if as_json:
        return output.print_json({"drills": [_facts(drill) for drill in drills]})
    for drill in drills:
        output.say(f"{drill.id}  {drill.outcome:<9}  {drill.folder}")
    return None if drills else output.prose("There is no drill. Start one: `learner drill start`.")


@command.command()
@_id_argument
@output.yes_option
@output.json_option
def clean(drill_id: str | None, yes: bool, as_json: bool) -> None:
    """Delete the folders of drills that have ended, or of one."""
    drills = [store.load(drill_id)] if drill_id else store.everything()[0]
    ended = [drill for drill in drills if drill.outcome != "open"]
    if drill_id and not ended:
        raise LearnerError(f"Drill {drill_id} is open.\nEnd it with `learner drill abandon`.")
    if worked := "".join(f"  {drill.folder}\n" for drill in ended if working.has_work(drill)):
        output.require_consent(f"You made changes in:\n{worked}Delete them?", given=yes)
    for drill in ended:
        working.delete(drill)
    if as_json:
        return output.print_json({"deleted": [drill.id for drill in ended]})
    return output.prose(f"Deleted {output.counted(len(ended), 'drill folder')}.")


def _facts(drill: Drill) -> dict[str, object]:
    return {
        "id": drill.id,
        "folder": drill.folder,
        "root": drill.root,
        "state": drill.outcome,
        "command": drill.command,
        "activate": isolation.activation_script(drill.folder),
        "seed": drill.seed,
        "from": drill.origin,
    }


def _say_what_stays(drill: Drill) -> None:
    if os.path.isdir(store.place(drill.id)):
        output.prose(f"{drill.folder} stays until `learner drill clean`.", colour="dim")
