"""`learner pilot`."""

from __future__ import annotations

import sys
from datetime import datetime

import click

from learner import hosts, textfile
from learner.cli import output
from learner.config import edit, layers
from learner.errors import LearnerError
from learner.pilot import brief, dashboard, logbook, privacy, store
from learner.pilot.logbook import AXES, ENOUGH_SCORES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.pilot.brief import Facts
    from learner.pilot.dashboard import LiveManoeuvre, Reasons, ScoredSession, Summary
    from learner.pilot.evidence import Quote
    from learner.pilot.scoring import Batch

_DATE = click.DateTime(["%Y-%m-%d"])
_BAR = 20


@click.group("pilot", invoke_without_command=True)
@output.json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """See how well you steer the AI. With no command, show the dashboard."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
        return
    store.await_counting()
    summary = dashboard.summary()
    if as_json:
        output.print_json(summary)
    else:
        _show_dashboard(summary)


@command.command("on")
@output.yes_option
@output.json_option
def turn_on(yes: bool, as_json: bool) -> None:
    """Show what Pilot reads and keeps, and turn it on if you agree."""
    if as_json:
        output.progress(privacy.NOTICE)
    else:
        _show_notice(privacy.NOTICE)
    if not layers.load(None).pilotEnabled:
        output.require_consent("Turn Pilot on?", given=yes)
        edit.set_global({"pilotEnabled": True})
    config = layers.load(None)
    if not config.pilotEnabled:
        raise LearnerError("\n".join([*config.problems, "Pilot stays off until that is fixed."]))
    text = "Pilot is on. Each session that ends from now on is scored in a later one."
    _report(as_json, text, enabled=True, notice=privacy.NOTICE)


@command.command("off")
@output.json_option
def turn_off(as_json: bool) -> None:
    """Stop reading transcripts. The scores and quotes stay."""
    edit.set_global({"pilotEnabled": False})
    text = "Pilot is off. `learner pilot forget --all` removes the quotes that it kept."
    _report(as_json, text, enabled=False)


@command.command()
@output.json_option
def score(as_json: bool) -> None:
    """Print digests of the oldest waiting sessions, for the judge."""
    from learner.pilot import scoring

    batch = scoring.next_batch(hosts.transcripts(hosts.DEFAULT))
    if as_json:
        output.print_json({"sessions": batch.digests, "waiting": batch.waiting})
    else:
        _show_batch(batch)


@command.command()
@click.argument("session")
@output.json_option
def submit(session: str, as_json: bool) -> None:
    """Record the judge's scores of a session, read from stdin.

    \b
    direction: 3 | a quote of at most 200 characters
    verification: 1 | another quote
    contradiction: -
    """
    from learner.pilot import scoring

    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(scoring.SIZE_LIMIT + 1)
    if len(data) > scoring.SIZE_LIMIT:
        raise LearnerError(
            f"The scores are over {scoring.SIZE_LIMIT} bytes.\nSend one line for each axis."
        )
    reader = hosts.transcripts(hosts.DEFAULT)
    recorded = dashboard.as_data(scoring.submit(reader, session, textfile.decode(data)))
    _report(as_json, f"Recorded {_scores_in_words(recorded)}.", **recorded)


@command.command("brief")
@click.option("--defer", is_flag=True, help="Not now. After two in a row, it is not offered.")
@output.json_option
def give_brief(defer: bool, as_json: bool) -> None:
    """Show the facts for a brief about your weakest axis."""
    if defer:
        text = "The brief is put off. `learner pilot brief` gives it at any time."
        _report(as_json, text, declined=brief.defer())
    elif as_json:
        output.print_json(brief.give())
    else:
        _show_brief(brief.give())


@command.command()
@click.argument("axis", type=click.Choice(AXES, case_sensitive=False), required=False)
@click.argument("constraint", nargs=-1)
@click.option("--until", type=_DATE, metavar="DATE", help="Its last day; in 14 days by default.")
@click.option("--settle", type=click.Choice(brief.VERDICTS), help="End the live one.")
@output.json_option
def manoeuvre(
    axis: str | None,
    constraint: tuple[str, ...],
    until: datetime | None,
    settle: str | None,
    as_json: bool,
) -> None:
    """Show, begin or settle the one habit that you are practising."""
    if (axis and (settle or not constraint)) or (until and not axis):
        raise click.UsageError("Give AXIS and CONSTRAINT, or --settle alone.")
    if settle:
        brief.settle_manoeuvre(settle)
    elif axis:
        brief.begin_manoeuvre(axis, " ".join(constraint), _day(until) or brief.days_ahead(14))
    live = dashboard.live_manoeuvre()
    text = f"Settled: {settle}." if settle else _manoeuvre_line(live)
    _report(as_json, text, manoeuvre=live)


@command.command()
@click.argument("date", type=_DATE, metavar="[DATE]", required=False)
@output.json_option
def why(date: datetime | None, as_json: bool) -> None:
    """Show the quotes behind a day's scores: the latest day's by default."""
    reasons = dashboard.why(_day(date))
    if as_json:
        output.print_json(reasons)
    else:
        _show_reasons(reasons)


@command.command()
@click.option("--all", "everything", is_flag=True, help="Every quote.")
@click.option("--before", type=_DATE, metavar="DATE", help="The quotes of earlier days.")
@output.yes_option
@output.json_option
def forget(everything: bool, before: datetime | None, yes: bool, as_json: bool) -> None:
    """Remove kept quotes for good. The scores stay."""
    from learner.pilot import evidence

    if everything == bool(before):
        raise click.UsageError("Give either --all or --before DATE.")
    scope = "every quote" if everything else f"the quotes from before {_day(before)}"
    output.require_consent(f"Remove {scope} for good?", given=yes)
    removed = evidence.forget(_day(before))
    text = (
        f"Removed {output.counted(removed, 'quote')}. The scores stay.\n"
        "Claude Code's own transcripts are not Learner's, and were not changed."
    )
    _report(as_json, text, removed=removed)


def _day(moment: datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None


def _report(as_json: bool, text: str, **fields: object) -> None:
    if as_json:
        output.print_json(fields)
    else:
        output.prose(text)


def _show_notice(notice: str) -> None:
    for line in notice.split("\n"):
        output.prose(line.removeprefix("- "), lead="- " if line.startswith("- ") else "")
    output.say()


def _show_dashboard(summary: Summary) -> None:
    if not summary["enabled"]:
        output.prose("Pilot is off. `learner pilot on` says what it would read, then asks.")
    if summary["scored"] or summary["manoeuvre"]:
        _show_results(summary)
    elif summary["enabled"]:
        output.prose("Pilot is on, and no session is scored yet.")
    if summary["queued"] and summary["enabled"]:
        waiting = output.counted(summary["queued"], "session waits", "sessions wait")
        output.prose(f"{waiting} to be scored: type `/learner pilot score` in Claude Code.")


def _show_batch(batch: Batch) -> None:
    for digest in batch.digests:
        shown = f"{len(digest['messages'])} of {output.counted(digest['total'], 'message')}"
        output.prose(
            f"Session {digest['id']} ({digest['date']}, {digest['repo']}, {shown})", bold=True
        )
        for message in digest["messages"]:
            answer = " (answers a Learner question)" if message["answers_question"] else ""
            output.say(f"[{message['number']}]{answer} {message['text']}")
            if message["edits_after"]:
                output.prose(
                    f"    (Claude made {output.counted(message['edits_after'], 'edit')})",
                    colour="dim",
                )
        output.say()
    if not batch.digests:
        output.prose("Nothing waits to be scored.")
    elif batch.waiting:
        output.prose(f"{batch.waiting} more after these: submit them, then run this again.")
    else:
        output.prose("No more after these.")


def _show_brief(facts: Facts) -> None:
    _show_dashboard(facts)
    if facts["focus"] is None:
        output.prose(f"No brief yet: it needs {ENOUGH_SCORES} scores on one axis.")
        return
    scores = " ".join(map(str, facts["focus_scores"]))
    output.prose(f"\nFocus: {facts['focus']}, the lowest index. Its scores, oldest first: {scores}")
    for quote in facts["quotes"]:
        _show_quote(quote, f"{quote['date']} {quote['repo']}")


def _show_reasons(reasons: Reasons) -> None:
    if not (reasons["sessions"] or reasons["quotes"]):
        output.prose(
            f"No session is scored {'on ' + reasons['date'] if reasons['date'] else 'yet'}."
        )
        return
    for session in reasons["sessions"]:
        output.prose(_scores_in_words(session), bold=True)
    for quote in reasons["quotes"]:
        _show_quote(quote, f"{quote['repo']}, {quote['axis']}")
    if not reasons["quotes"]:
        output.prose("No quotes are kept for that day.")
    output.prose("Writing needs no quote: it compares your lines with Claude's.", colour="dim")


def _scores_in_words(session: ScoredSession) -> str:
    scores = ", ".join(f"{axis} {_mark(session, axis)}" for axis in AXES)
    return f"{session['date']} {session['repo']}: {scores}"


def _manoeuvre_line(live: LiveManoeuvre | None) -> str:
    if live is None:
        return "Manoeuvre: none"
    when = "expired on" if live["expired"] else "until"
    return f"Manoeuvre ({live['axis']}, {when} {live['until']}): {live['constraint']}"


def _show_results(summary: Summary) -> None:
    profile = summary["profile"]
    meaning = f"{profile} ({logbook.PROFILES[profile]})" if profile else logbook.NO_PROFILE
    output.prose(f"Profile: {meaning}\n", bold=True)
    for axis, value in summary["indices"].items():
        if value is None:
            output.say(f"  {axis:<14}  —  needs {ENOUGH_SCORES} scores", colour="dim")
        else:
            output.say(f"  {axis:<14}{value:>3}  {'█' * (value * _BAR // 100):░<{_BAR}}")
    output.prose(f"\n{_manoeuvre_line(summary['manoeuvre'])}\n")
    output.say(f"  {'Date':<12}Dir Ver Con Wri  Repo", colour="dim")
    for session in summary["recent"]:
        marks = "".join(f" {_mark(session, axis):<3}" for axis in AXES)
        note = f" ({session['note']})" if session["note"] else ""
        output.say(f"  {session['date']:<12}{marks} {session['repo']}{note}")
    if any(session["estimated"] for session in summary["recent"]):
        output.prose("  ~ marks an estimate.", colour="dim")


def _show_quote(quote: Quote, label: str) -> None:
    output.prose(f'  {label}: "{quote["text"]}"')


def _mark(session: ScoredSession, axis: str) -> str:
    score = session["scores"][axis]
    estimate = "~" if axis == "writing" and session["estimated"] else ""
    return "-" if score is None else f"{score}{estimate}"
