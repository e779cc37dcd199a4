"""`learner sync push|pull|status|use`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import click

from learner.cli import output
from learner.record import cards
from learner.sync import pulling, pushing, state
from learner.sync import remote as remotes
from learner.sync import snapshot as snapshots
from learner.sync import status as standing
from learner.sync.refusal import Refusal

_NOUNS = {
    "weak_spots": "weak spot",
    "themes": "theme",
    "history_rows": "history row",
    "libraries": "library row",
    "events": "event",
    "cards": "card line",
}
_ABOUT_CARDS = f"Send {cards.NAME} too, so that reviews show their answers everywhere?"
_ABOUT_CODE = "These cards keep whole functions of your code. Send those too?"


@click.group("sync")
def command() -> None:
    """Carry the record between machines, through a secret gist or a folder."""


@command.command()
@click.option(
    "--cards/--no-cards",
    "with_cards",
    default=None,
    help="Also send expected answers, which may quote code. The choice is remembered.",
)
@click.option(
    "--code/--no-code",
    "with_code",
    default=None,
    help="With the cards, also send the whole functions that some keep. This too is remembered.",
)
@click.option("--full", is_flag=True, help="Show every line of what would be sent.")
@click.option("--repair", is_flag=True, help="Push although the remote's manifest is damaged.")
@output.dry_run_option
@output.yes_option
@output.json_option
def push(
    with_cards: bool | None,
    with_code: bool | None,
    full: bool,
    repair: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Send the record. The first time, show it and ask."""
    with _reasons(as_json), state.lock():
        plan = pushing.Push()
        with_cards = plan.state.consent("cards") if with_cards is None else with_cards
        with_code = plan.state.consent("code") if with_code is None else with_code
        code = b"" if with_code else snapshots.take_code(plan.files)
        withheld = None if with_cards else plan.files.pop(cards.NAME, None)
        first = not plan.state.consent("events")
        report: dict[str, object] = {"ok": True, "sent": not dry_run}
        if (dry_run or first) and as_json:
            report["warning"] = pushing.warning(plan.remote)
        elif dry_run or first:
            _show(plan, full=full)
        if first and not dry_run:
            output.require_consent(f"Send your record to {plan.remote.place}?", given=yes)
        may_ask = not (dry_run or yes) and output.has_terminal()
        if withheld and with_cards is None and may_ask:
            with_cards = _offer(plan, withheld, _ABOUT_CARDS, full=full)
        if code and with_cards and with_code is None and may_ask:
            with_code = _offer(plan, code, _ABOUT_CODE, full=full)
        if not dry_run:
            plan.send(repair=repair, cards=with_cards, code=with_code)
    if as_json:
        sent = pushing.described(plan.preview(), full=full)
        output.print_json(report | {"remote": plan.remote.place, "files": sent})
        return
    output.prose("Nothing was sent." if dry_run else f"Pushed your record to {plan.remote.place}")
    if withheld and with_cards is None:
        output.say(f"{cards.NAME} stays here, so other machines lack the expected answers.")
        output.say("To send it too, add --cards.")
    elif code and with_cards and with_code is None:
        output.say("The functions that exercises' cards keep stay here. To send them, add --code.")


@command.command()
@click.argument("target", required=False)
@output.dry_run_option
@output.yes_option
@output.json_option
def pull(target: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Back up the record, then merge the remote's into it.

    TARGET is a gist's id or URL, or a folder, and is remembered. Nothing is asked.
    """
    with _reasons(as_json):
        pulled = pulling.pull(remotes.named(target) if target else None, dry_run=dry_run)
    if as_json:
        output.print_json({"ok": True, **pulled._asdict()})
    elif not pulled.changed:
        output.prose(f"Nothing new at {pulled.remote}")
    else:
        verb = "Would merge" if dry_run else "Merged"
        output.prose(f"{verb} from {pulled.remote}: {_listed(pulled.changes) or 'no entries'}.")
        if pulled.settings:
            output.prose(f"Settings: {', '.join(pulled.settings)}.")
        for names in pulled.near_duplicates:
            output.prose(f"Kept these similar themes apart: {'; '.join(names)}.")
        if pulled.backup:
            output.prose(f"The record as it was is in {pulled.backup}", colour="dim")


@command.command()
@output.json_option
def status(as_json: bool) -> None:
    """Show the remote, what is not pushed yet, and whether to pull."""
    found = standing.status()
    if as_json:
        output.print_json({"ok": not found.error, **found._asdict()})
    elif found.remote is None:
        output.say("This machine does not sync yet. `learner sync push` makes a secret gist,")
        output.say("`learner sync pull` finds yours, and `learner sync use DIR` picks a folder.")
    else:
        output.say(f"Remote      {found.remote}")
        output.say(f"Last push   {found.last_push or 'never'}")
        output.say(f"Last pull   {found.last_pull or 'never'}")
        output.say(f"Merge base  {'yes' if found.has_base else 'none yet'}")
        output.say(f"Cards       {'sent' if found.sends_cards else 'not sent'}")
        output.prose(_listed(found.unpushed) or "nothing", lead="Not pushed  ")
        if found.remote_ahead:
            output.say("The remote is ahead: run `learner sync pull`.", colour="yellow")
    if found.error:
        output.warn(found.error, label="error")
        raise click.exceptions.Exit(1)


@command.command()
@click.argument("target")
@output.dry_run_option
@output.yes_option
@output.json_option
def use(target: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Choose where to sync. Nothing is sent or asked.

    TARGET is a folder, a gist's id or URL, or `gist` for your account's own.
    """
    with _reasons(as_json):
        remote = remotes.named(target)
        if not dry_run:
            remotes.use(remote)
    if as_json:
        output.print_json({"ok": True, "remote": remote.place})
        return
    output.prose(f"{'Would sync' if dry_run else 'Now syncing'} through {remote.place}")
    output.say("Run `learner sync pull` if it holds a record, or else `learner sync push`.")


def _show(plan: pushing.Push, *, full: bool) -> None:
    output.prose(f"A push sends these files to {plan.remote.place}:")
    _show_files(plan.preview(), full=full)
    output.say(f"\n{pushing.NEVER_SENT}")
    output.prose(pushing.warning(plan.remote), colour="yellow")


def _show_files(snapshot: dict[str, bytes], *, full: bool) -> None:
    for heading, text in pushing.shown(snapshot, full=full):
        output.prose(f"\n{heading}", bold=True)
        output.prose(text, lead="    ")


def _offer(plan: pushing.Push, lines: bytes, question: str, *, full: bool) -> bool:
    """Show some lines of the cards, and after a yes add them to what is sent."""
    _show_files({cards.NAME: lines}, full=full)
    if agreed := output.confirm(f"\n{question}"):
        plan.files[cards.NAME] = plan.files.get(cards.NAME, b"") + lines
    return agreed


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(output.counted(n, _NOUNS[kind]) for kind, n in counts.items() if n)


@contextmanager
def _reasons(as_json: bool) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if not as_json:
            raise
        output.print_json({"ok": False, "error": str(refusal), "reason": refusal.reason})
        output.warn(str(refusal), label="error")
        raise click.exceptions.Exit(1) from None
