"""`learner course drift`."""

from __future__ import annotations

import os
from typing import Any

import click

from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import folder
from learner.course.drift import compare, repair
from learner.course.drift.repair import report

_INDENT = " " * 8
_COLOURS = {"moved": "cyan", "fixed": "green", "changed": "yellow", "gone": "red"}


@click.command("drift")
@learn_dir_option
@click.option("--fix", is_flag=True, help="Point moved citations at their new place.")
@click.option(
    "--accept",
    "accepted",
    metavar="STEP",
    multiple=True,
    help="Declare that a step, a section or a file of the course fits today's code.",
)
@output.json_option
def command(learn_dir: str | None, fix: bool, accepted: tuple[str, ...], as_json: bool) -> int:
    """Compare each citation with the code as it was when cited. Exits 1 on drift."""
    course = folder.locate(learn_dir)
    if accepted:
        repair.accept(course, accepted)
    findings = repair.repair(course) if fix else compare.compare_all(course)
    found = report(course, findings, fixed=fix)
    if (accepted or found["fixed"]) and os.path.exists(course.path(folder.PAGE)):
        # The page's libraries are slow to load, and a plain check needs none of them.
        from learner.course.web import page

        page.write(course)
    if as_json:
        output.print_json(found)
    else:
        _show(found)
    return 0 if found["ok"] else 1


def _show(found: dict[str, Any]) -> None:
    drifted = [citation for citation in found["citations"] if citation["status"] != "unchanged"]
    for citation in drifted:
        _show_citation(citation, fixed=bool(found["fixed"]))
    counts = dict(found["counts"])
    if found["fixed"]:
        counts["fixed"] = counts.pop("moved")
    tally = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    total = output.counted(len(found["citations"]), "citation")
    output.say("\n" * bool(drifted) + (f"{total}: {tally}." if tally else f"{total}."), bold=True)
    if found["steps"]:
        output.prose(", ".join(found["steps"]), lead="Steps to revise: ")
    for exercise in found["exercises"]:
        named = f"{exercise['exercise']}, {exercise['title']} ({exercise['step']})"
        output.prose(named, lead="Exercise to check: ")
    if counts.get("moved"):
        output.say("To repair what moved, keeping your ticks: learner course drift --fix")
    if counts["changed"] or counts["gone"]:
        output.say("Run /learn in Claude Code to rewrite only what is affected.")
    if counts["changed"]:
        output.say("Where the text still holds: learner course drift --accept STEP|SECTION|FILE")
    if found["unverified"]:
        output.warn(
            f"{output.counted(found['unverified'], 'citation')} had nothing to be compared with: "
            "no fingerprint, and no commit that added it. "
            "Run `learner course html`, and commit internals/citations.json."
        )


def _show_citation(citation: dict[str, Any], *, fixed: bool) -> None:
    status = "fixed" if fixed and citation["status"] == "moved" else citation["status"]
    was, now = _place(citation), _place(citation["now"] or citation)
    about = "about " if status == "changed" else ""
    # In the same file, the new lines say it all.
    change = "" if now == was else f" → {about}{now.removeprefix(citation['file'] + ':')}"
    output.marked(status.ljust(len(_INDENT) - 1), _COLOURS[status], was + change)
    step = f", step {citation['step']}" if citation["step"] else ""
    where = f"cited in {citation['document']}:{citation['line']}{step}"
    output.prose(where, lead=_INDENT, colour="dim")


def _place(place: dict[str, Any]) -> str:
    numbers = "-".join(map(str, dict.fromkeys(place["lines"] or ())))
    return f"{place['file']}:{numbers}" if numbers else str(place["file"])
