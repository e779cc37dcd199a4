"""`learner course scaffold`, `env`, `insert` and `reconcile`."""

from __future__ import annotations

from dataclasses import asdict

import click

from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import folder, sharing, slots, spec, standing
from learner.course import reconcile as checks
from learner.course import scaffold as scaffolding
from learner.course.python import environment


@click.command()
@click.argument(
    "spec_files", metavar="SPEC.json...", nargs=-1, required=True, type=click.Path(dir_okay=False)
)
@learn_dir_option
@output.json_option
def scaffold(spec_files: tuple[str, ...], learn_dir: str | None, as_json: bool) -> None:
    """Write the exercises in each SPEC.json, and the files of their environment.

    Run it again after changing the spec: whatever a learner wrote in a notebook is kept.
    """
    course = folder.locate(learn_dir)
    specs, notes = spec.read(spec_files)
    result = scaffolding.scaffold(course, specs)
    notes += result.notes
    written = {course.shown(name): state for name, state in result.files.items()}
    if as_json:
        output.print_json({"ok": True, "files": written, "notes": notes})
        return
    for name, state in written.items():
        output.say(f"{state:<10}{name}")
    for note in notes:
        output.warn(note)


@click.command()
@learn_dir_option
@output.json_option
def env(learn_dir: str | None, as_json: bool) -> None:
    """Install the notebooks' environment, with this repository editable. Uses the network."""
    course = folder.locate(learn_dir)
    course.require_config()
    python = None
    if environment.is_needed(course):
        python = environment.install(course, output.progress)
        sharing.own_notebooks(course)
    if as_json:
        output.print_json({"ok": True, "python": python})
    elif python:
        output.prose(f"The environment is ready: {course.shown(python)}")
    else:
        output.say("This course has no notebooks, so there is nothing to install.")


@click.command()
@learn_dir_option
@output.json_option
def insert(learn_dir: str | None, as_json: bool) -> int:
    """Replace the pending line of each exercise that is ready, and advance the manifest."""
    result = slots.insert(folder.locate(learn_dir))
    if as_json:
        refused = [{"exercise": n, "message": text} for n, text in result.refusals.items()]
        output.print_json({"ok": not refused, "inserted": result.numbers, "failures": refused})
    else:
        output.say(f"Inserted {output.counted(len(result.numbers), 'exercise')}.")
        for refusal in result.refusals.values():
            output.warn(refusal, label="error")
    return 1 if result.refusals else 0


@click.command()
@learn_dir_option
@output.json_option
def reconcile(learn_dir: str | None, as_json: bool) -> int:
    """Check that the course is whole, proven and true to its links. Runs no project code."""
    course = folder.locate(learn_dir)
    failures = checks.reconcile(course)
    proven, unproven = standing.summary(course)
    if as_json:
        listed = [asdict(each) for each in failures]
        output.print_json(
            {"ok": not failures, "failures": listed, "proven": proven, "unproven": unproven}
        )
    elif failures:
        for each in failures:
            output.prose(f"{each.file}:{each.line}: [{each.check}] {each.message}")
            output.prose(each.remedy, lead="    ", colour="dim")
        output.say(f"{output.counted(len(failures), 'failure')}.", colour="red")
    else:
        whole = f"The course in {course.shown()} is whole"
        output.prose(
            f"{whole}, and every check passes." if proven else f"{whole}, but none of it was run.",
            colour="green" if proven else "yellow",
        )
        for title, claims in (("Proven by running:", proven), ("Unproven, only read:", unproven)):
            if claims:
                output.say(title, bold=True)
            for claim in claims:
                output.prose(claim, lead="  ")
    return 1 if failures else 0
