"""`learner uninstall`, which is also `learner-uninstall`."""

import os
from contextlib import nullcontext

import click

from learner import files, paths
from learner.cli import output, plans
from learner.errors import LearnerError
from learner.fill import uninstalling
from learner.hosts.claude import shell_edition
from learner.hosts.wiring import executable, receipt
from learner.install import installing, origin
from learner.paths import shown


@click.command("uninstall")
@click.option("--purge", is_flag=True, help="Also delete your settings and your whole record.")
@click.option(
    "--project",
    "folder",
    type=click.Path(file_okay=False),
    metavar="DIR",
    help="Only clear an early, per-repository install out of DIR.",
)
@output.dry_run_option
@output.yes_option
@output.json_option
def command(purge: bool, folder: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Take Learner out of every agent, after restoring every open exercise.

    Your settings and your record stay, unless you add --purge.
    """
    if folder is None:
        _uninstall(purge=purge, dry_run=dry_run, agreed=yes or dry_run, as_json=as_json)
        return
    if not os.path.isdir(folder):
        raise LearnerError(f"{folder!r} is not a folder.\nGive --project a repository's path.")
    plan = shell_edition.clear_project(folder, purge=purge)
    if purge and plan.summaries:
        question = f"Delete Learner's settings and notes in {folder} for good?"
        output.require_consent(question, given=yes or dry_run)
    plans.follow(
        plan,
        dry_run=dry_run,
        as_json=as_json,
        closing="That project's own install is gone.",
        if_idle="That project has no install of its own. Nothing was changed.",
    )


def _uninstall(*, purge: bool, dry_run: bool, agreed: bool, as_json: bool) -> None:
    # Settings that cannot be parsed stop the command here, before any change.
    plan = installing.plan_removal(purge=purge)
    if purge and installing.has_data():
        question = f"Delete your settings, record and drill folders in {shown(paths.data_dir())}?"
        output.require_consent(question, given=agreed)
    kept = "" if purge else " Your settings and your record stay."
    removal = origin.detect(executable.invoked_path()).removal
    ending = f"Learner is uninstalled.{kept}\nTo remove the program as well: `{removal}`"
    idle = "Learner is not installed. Nothing was changed."
    if dry_run:
        plan.steps[:0] = [(summary, lambda: None) for summary in uninstalling.preview()]
        plans.follow(plan, dry_run=True, as_json=as_json, closing=ending, if_idle=idle)
        return
    # Taking the lock would make the data folder, in a home that has never seen Learner.
    with files.Lock(receipt.lock_path()) if os.path.isdir(paths.data_dir()) else nullcontext():
        restored = uninstalling.restore_everything(purge=purge)
        # At once, because they say where originals went, and a later step may fail.
        for message in restored:
            (output.progress if as_json else output.prose)(message)
        plan = installing.plan_removal(purge=purge)
        if restored:
            plan.steps.insert(0, ("Close the open exercises", lambda: None))
        plans.follow(plan, dry_run=False, as_json=as_json, closing=ending, if_idle=idle)
