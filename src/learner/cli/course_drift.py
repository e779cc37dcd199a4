"""`learner course drift`."""

from __future__ import annotations

import os
from typing import Any

import click

from learner import caller
from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import folder
from learner.course.drift import compare, repair
from learner.course.drift.repair import place, report

_INDENT = " " * 8
_COLOURS = {
    "moved": "cyan",
    "fixed": "green",
    "changed": "yellow",
    "gone": "red",
    "accepted": "green",
}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "dim"}
_REMARKS = {
    "comments": " (comments only)",
    "formatting": " (formatting only)",
    "unknown": " (no diff: git does not have the lines as they were cited)",
}


@click.command("drift")
@learn_dir_option
@click.option(
    "--fix", is_flag=True, help="Repoint what moved, or changed only in comments or layout."
)
@click.option(
    "--accept",
    "accepted",
    metavar="STEP",
    multiple=True,
    help="Declare that a step, section or file of the course fits today's code, and renumber it.",
)
@click.option(
    "--keep-lines",
    is_flag=True,
    help="With --accept: where the code's place is not known, the lines as written are right.",
)
@output.json_option
def command(
    learn_dir: str | None, fix: bool, accepted: tuple[str, ...], keep_lines: bool, as_json: bool
) -> int:
    """Compare each citation with the code as it was when cited. Exits 1 on drift."""
    course = folder.locate(learn_dir)
    if keep_lines and not accepted:
        raise click.UsageError("--keep-lines goes with --accept.")
    taken = repair.accept(course, accepted, keep_lines=keep_lines) if accepted else []
    findings = repair.repair(course) if fix else compare.compare_all(course)
    found = report(course, findings, fixed=fix)
    found["accepted"] = [repair.described(course, finding) for finding in taken]
    if (accepted or fix) and os.path.exists(course.path(folder.PAGE)):
        # The page's libraries are slow to load, and a plain check needs none of them.
        from learner.course.web import page

        page.write(course)
    if as_json:
        output.print_json(found)
    else:
        _show(found)
    return 0 if found["ok"] else 1


def _show(found: dict[str, Any]) -> None:
    for citation in found["accepted"]:
        _show_citation(citation | {"change": None}, "accepted")
    drifted = [citation for citation in found["citations"] if citation["status"] != "unchanged"]
    for citation in drifted:
        is_same = citation["status"] == "moved" or citation["change"] in ("comments", "formatting")
        _show_citation(citation, "fixed" if is_same and found["fixed"] else citation["status"])
    counts = dict(found["counts"])
    counts["changed"] -= found["cosmetic"]
    counts["with other comments or layout"] = found["cosmetic"]
    repairable = counts["moved"] + found["cosmetic"] - found["fixed"]
    if found["fixed"]:
        counts |= {"moved": 0, "with other comments or layout": 0, "fixed": found["fixed"]}
    tally = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    total = output.counted(len(found["citations"]), "citation")
    output.say(
        "\n" * bool(drifted or found["accepted"])
        + (f"{total}: {tally}." if tally else f"{total}."),
        bold=True,
    )
    if found["steps"]:
        output.prose(", ".join(found["steps"]), lead="Steps to revise: ")
    for exercise in found["exercises"]:
        named = f"{exercise['exercise']}, {exercise['title']} ({exercise['step']})"
        if exercise["gone"]:
            named += caller.phrase(". Its code is gone, so /learn must replace it.")
        elif exercise["changed"]:
            again = f"learner course validate {exercise['exercise']}"
            named += f". {exercise['changed']} has changed since its proof: run `{again}`."
        output.prose(named, lead="Exercise to check: ")
    if repairable:
        output.say("To repair those whose code is the same: learner course drift --fix")
    if counts["changed"] or counts["gone"]:
        output.say(caller.phrase("Run /learn in your agent to rewrite only what is affected."))
    if counts["changed"]:
        output.say("Where the text still holds: learner course drift --accept STEP|SECTION|FILE")
    if found["unverified"]:
        output.warn(
            f"{output.counted(found['unverified'], 'citation')} had nothing to be compared with: "
            "no fingerprint, and no commit that added it. "
            "Run `learner course html`, and commit internals/citations.json."
        )


def _show_citation(citation: dict[str, Any], status: str) -> None:
    was, now = (place(at["file"], at["lines"]) for at in (citation, citation["now"] or citation))
    about = "" if citation["exact"] else "about "
    # In the same file, the new lines say it all.
    change = "" if now == was else f" → {about}{now.removeprefix(citation['file'] + ':')}"
    remark = _REMARKS.get(citation["change"], "")
    output.marked(status.ljust(len(_INDENT) - 1), _COLOURS[status], was + change + remark)
    step = f", step {citation['step']}" if citation["step"] else ""
    where = f"cited in {citation['document']}:{citation['line']}{step}"
    output.prose(where, lead=_INDENT, colour="dim")
    for row in citation["diff"].split("\n") if citation["change"] and citation["diff"] else ():
        output.say(_INDENT + row.expandtabs(4), colour=_DIFF_COLOURS.get(row[:1]))
