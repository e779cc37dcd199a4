"""`learner scan`."""

from __future__ import annotations

import contextlib
import os
from importlib.util import find_spec

import click

from learner import caller, hosts
from learner.authorship import share
from learner.authorship.ledger_index import Batch
from learner.cli import output, report
from learner.config import layers
from learner.git import repository as repositories
from learner.hosts import transcript_files
from learner.report.headline import Headline
from learner.scan import commits, crediting, transcripts
from learner.scan.crediting import NOTE, SINCE, SOURCES, TRAILER, TRANSCRIPT, Credits
from learner.scan.transcripts import Transcript

# What is read of each source, and what of it may be damaged.
_NOUNS = {
    TRANSCRIPT: ("transcript", "damaged row"),
    NOTE: ("git-ai note", "unreadable note"),
    TRAILER: ("agent's commit", "unreadable commit"),
    SINCE: ("commit on your word", "unreadable commit"),
}
_PLURALS = {TRAILER: "agents' commits", SINCE: "commits on your word"}


@click.command("scan")
@click.option(
    "--since", metavar="REF", help="An agent wrote everything after REF: count it likely."
)
@click.option("--all", "everything", is_flag=True, help="The same, from the first commit on.")
@output.dry_run_option
@output.yes_option
@output.json_option
def command(since: str | None, everything: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Find the code that agents wrote here before Learner was installed.

    It reads their transcripts of this repository, git-ai notes and commit trailers, and keeps
    fingerprints only. It asks first. A dry run opens transcripts only with --yes.
    """
    if since is not None and everything:
        raise click.UsageError("Give only one of --since and --all.")
    repository = repositories.require()
    config = layers.load_enabled(repository)
    history = commits.survey(repository, since, everything=everything)
    found = _transcripts()
    claims = everything or since is not None
    notice = _notice(history, found, claims=claims)
    if not as_json:
        output.prose(notice)
    if not dry_run:
        question = f"\n{notice}\nRead them?" if as_json else "Read them?"
        output.require_consent(question, given=yes)
    unopened = len(found) if dry_run and not yes else 0

    with crediting.rehearsal() if dry_run else contextlib.nullcontext():
        with Batch(repository) as batch:
            credits = Credits(repository, config, batch)
            with output.meter("Reading transcripts") as tell:
                transcripts.credit(credits, found[unopened:], tell)
            with output.meter("Reading commits") as tell:
                commits.credit(credits, history.leads, tell)
            if claims:
                commits.credit_uncommitted(credits)
        headline = report.headline_of(repository, config)
        standing = share.sources(repository, config)

    sources = {
        source: dict(zip(("lines", "likely_lines"), standing.get(source, (0, 0)), strict=True))
        | {name: getattr(credits, name)[source] for name in ("read", "skipped", "added")}
        for source in SOURCES
    }
    if as_json:
        facts = {"ok": True, "dry_run": dry_run, "added": credits.added.total(), "sources": sources}
        facts |= {"unopened": unopened, "shallow": history.cut_off}
        # A rehearsal has no answers, so it knows no states.
        figures = headline.as_object()
        output.print_json(facts | {k: figures[k] for k in figures if not dry_run or "lines" in k})
        return
    _say_sources(sources, shallow=history.cut_off)
    if dry_run:
        _say_rehearsed(headline, unopened)
    else:
        _say_result(headline, added=credits.added.total())


def _transcripts() -> list[Transcript]:
    names = (name for name in hosts.REGISTRY if find_spec(f"learner.hosts.{name}.transcript"))
    return [
        Transcript(name, path, reader.started_in, reader.edits, transcript_files.damage)
        for name in names
        for reader in [hosts.history(name)]
        for path in reader.transcripts()
    ]


def _notice(history: commits.Survey, found: list[Transcript], *, claims: bool) -> str:
    rows = []
    if found:
        agents = " and ".join(dict.fromkeys(hosts.REGISTRY[each.agent] for each in found))
        size = 0
        for each in found:
            with contextlib.suppress(OSError):
                size += os.path.getsize(each.path)
        rows.append(
            f"{output.counted(len(found), 'transcript')} of {agents} ({size / 1e6:,.1f} MB): where "
            "each began and, if that is this repository or a folder above it, its edits here"
        )
    rows.append(
        f"the history of {output.counted(history.commits, 'commit')}: {history.count(TRAILER)} "
        f"naming an agent, {history.count(NOTE)} with a git-ai note"
    )
    if claims:
        claimed = output.counted(history.count(SINCE), "other commit")
        rows.append(f"{claimed} and your uncommitted work, as likely an agent's on your word")
    listed = "".join(f"  - {row}\n" for row in rows)
    return (
        f"A scan reads:\n{listed}"
        "It keeps fingerprints of lines, never a prompt or code, and sends nothing anywhere."
    )


def _say_sources(sources: dict[str, dict[str, int]], *, shallow: bool) -> None:
    output.say()
    for source, facts in sources.items():
        if facts["read"] or facts["skipped"] or facts["lines"] or facts["likely_lines"]:
            noun, damage = _NOUNS[source]
            read = output.counted(facts["read"], noun, _PLURALS.get(source, ""))
            kinds = (("known line", facts["lines"]), ("likely line", facts["likely_lines"]))
            lines = " and ".join(output.counted(n, kind) for kind, n in kinds if n) or "no lines"
            skipped = f" ({output.counted(n, damage)} skipped)" if (n := facts["skipped"]) else ""
            output.marked("✓", "green", f"{read}: {lines} still here{skipped}")
    if shallow:
        advice = "`git fetch --unshallow` brings the rest of its history."
        output.marked("note:", "yellow", f"This is a shallow clone. {advice}")


def _say_rehearsed(headline: Headline, unopened: int) -> None:
    lines = f"{headline.known.lines} known and {headline.likely.lines} likely lines"
    closed = " No transcript was opened: add --yes to count those too." if unopened else ""
    output.prose(f"The map would have {lines}.{closed}\nThis was a dry run: nothing was changed.")


def _say_result(headline: Headline, *, added: int) -> None:
    if not headline.places:
        output.prose(
            "There is no sign that an agent wrote any of the code that is here now.\n"
            "If one did, say from when with `learner scan --since REF`, or `--all`. Either way, "
            f"`{caller.phrase('/learner')} quiz` in your agent asks about the most central "
            "functions."
        )
        return
    output.say("" if added else "Nothing was new.\n")
    report.say_figures(headline)
    report.say_suggestions(headline, 1)
    output.say("\n`learner report` draws the whole map.")
