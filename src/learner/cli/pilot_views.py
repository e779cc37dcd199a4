"""How `learner pilot` lays its results out for reading."""

from __future__ import annotations

from typing import TYPE_CHECKING

from learner.cli.output import counted, prose, say
from learner.pilot import indices
from learner.pilot.logbook import AXES, ENOUGH_SCORES

if TYPE_CHECKING:
    from learner.pilot.brief import Facts
    from learner.pilot.dashboard import LiveManoeuvre, Reasons, ScoredSession, Summary
    from learner.pilot.evidence import Quote
    from learner.pilot.scoring import Batch

_BAR = 20


def show_notice(notice: str) -> None:
    for line in notice.split("\n"):
        prose(line.removeprefix("- "), lead="- " if line.startswith("- ") else "")
    say()


def show_dashboard(summary: Summary) -> None:
    if not summary["enabled"]:
        prose("Pilot is off. `learner pilot on` says what it would read, then asks.")
    if summary["scored"] or summary["manoeuvre"]:
        _show_results(summary)
    elif summary["enabled"]:
        prose("Pilot is on, and no session is scored yet.")
    if summary["queued"] and summary["enabled"]:
        waiting = counted(summary["queued"], "session waits", "sessions wait")
        prose(f"{waiting} to be scored: type `/learner pilot score` in Claude Code.")


def show_batch(batch: Batch) -> None:
    for digest in batch.digests:
        shown = f"{len(digest['messages'])} of {counted(digest['total'], 'message')}"
        prose(f"Session {digest['id']} ({digest['date']}, {digest['repo']}, {shown})", bold=True)
        for message in digest["messages"]:
            answer = " (answers a Learner question)" if message["answers_question"] else ""
            say(f"[{message['number']}]{answer} {message['text']}")
            if message["edits_after"]:
                prose(f"    (Claude made {counted(message['edits_after'], 'edit')})", colour="dim")
        say()
    if not batch.digests:
        prose("Nothing waits to be scored.")
    elif batch.waiting:
        prose(f"{batch.waiting} more after these: submit them, then run this again.")
    else:
        prose("No more after these.")


def show_brief(facts: Facts) -> None:
    show_dashboard(facts)
    if facts["focus"] is None:
        prose(f"No brief yet: it needs {ENOUGH_SCORES} scores on one axis.")
        return
    scores = " ".join(map(str, facts["focus_scores"]))
    prose(f"\nFocus: {facts['focus']}, the lowest index. Its scores, oldest first: {scores}")
    for quote in facts["quotes"]:
        _show_quote(quote, f"{quote['date']} {quote['repo']}")


def show_reasons(reasons: Reasons) -> None:
    if not (reasons["sessions"] or reasons["quotes"]):
        prose(f"No session is scored {'on ' + reasons['date'] if reasons['date'] else 'yet'}.")
        return
    for session in reasons["sessions"]:
        prose(scores_in_words(session), bold=True)
    for quote in reasons["quotes"]:
        _show_quote(quote, f"{quote['repo']}, {quote['axis']}")
    if not reasons["quotes"]:
        prose("No quotes are kept for that day.")
    prose("Writing needs no quote: it compares your lines with Claude's.", colour="dim")


def scores_in_words(session: ScoredSession) -> str:
    scores = ", ".join(f"{axis} {_mark(session, axis)}" for axis in AXES)
    return f"{session['date']} {session['repo']}: {scores}"


def manoeuvre_line(live: LiveManoeuvre | None) -> str:
    if live is None:
        return "Manoeuvre: none"
    when = "expired on" if live["expired"] else "until"
    return f"Manoeuvre ({live['axis']}, {when} {live['until']}): {live['constraint']}"


def _show_results(summary: Summary) -> None:
    profile = summary["profile"]
    meaning = f"{profile} ({indices.PROFILES[profile]})" if profile else indices.NO_PROFILE
    prose(f"Profile: {meaning}\n", bold=True)
    for axis, value in summary["indices"].items():
        if value is None:
            say(f"  {axis:<14}  —  needs {ENOUGH_SCORES} scores", colour="dim")
        else:
            say(f"  {axis:<14}{value:>3}  {'█' * (value * _BAR // 100):░<{_BAR}}")
    prose(f"\n{manoeuvre_line(summary['manoeuvre'])}\n")
    say(f"  {'Date':<12}Dir Ver Con Wri  Repo", colour="dim")
    for session in summary["recent"]:
        marks = "".join(f" {_mark(session, axis):<3}" for axis in AXES)
        note = f" ({session['note']})" if session["note"] else ""
        say(f"  {session['date']:<12}{marks} {session['repo']}{note}")
    if any(session["estimated"] for session in summary["recent"]):
        prose("  ~ marks an estimate.", colour="dim")


def _show_quote(quote: Quote, label: str) -> None:
    prose(f'  {label}: "{quote["text"]}"')


def _mark(session: ScoredSession, axis: str) -> str:
    score = session["scores"][axis]
    estimate = "~" if axis == "writing" and session["estimated"] else ""
    return "-" if score is None else f"{score}{estimate}"
