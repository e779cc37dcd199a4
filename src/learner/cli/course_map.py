"""`learner course map`."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

import click

from learner import paths
from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import folder
from learner.course.map import chosen, digest
from learner.course.map.codebase import read_codebase
from learner.course.map.ranking import Map
from learner.errors import LearnerError
from learner.syntax import languages

_SHOWN = 10
_WIDEST_NAME = 48


@click.command("map")
@learn_dir_option
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False),
    help="The folder to map, if it is not the course's project or the whole repository.",
)
@click.option(
    "--budget",
    metavar="BYTES",
    type=click.IntRange(min=digest.SMALLEST_BUDGET),
    default=digest.DEFAULT_BUDGET,
    show_default=True,
    help="The most that --json prints. The lowest-ranked modules are left out.",
)
@click.option("--all", "whole", is_flag=True, help="List every module and every skipped file.")
@output.json_option
def command(
    learn_dir: str | None, project: str | None, budget: int, whole: bool, as_json: bool
) -> None:
    """Map the repository and propose a reading order. It needs no course and no model."""
    course = folder.locate(learn_dir)
    if project:
        course = replace(course, root=os.path.realpath(project))
        if not paths.is_within(course.root, course.repository.root):
            raise LearnerError(
                f"{project} is not in {course.repository.root}.\n"
                "Give --project a folder of this repository, or run the command in that one."
            )
    with output.meter("Reading the source") as tell:
        codebase = read_codebase(course, tell)
    modules = {file.path for file in codebase.files if not file.is_test}
    for failure in () if project else chosen.failures(course, modules):
        output.warn(str(failure))
    found = digest.digest(Map(codebase), None if whole else budget)
    if as_json:
        output.print_json(found)
    else:
        _show(found, None if whole else _SHOWN, course.shown(folder.CORE) * bool(codebase.chosen))


def _show(found: dict[str, Any], most: int | None, chosen_in: str) -> None:
    if found["files"]:
        modules = output.counted(found["module_count"], "module")
        tests = output.counted(found["test_count"], "test file")
        output.prose(f"{modules} and {tests} ({_counts(found['languages'])})", bold=True)
    else:
        last, *titles = {
            each.name: each.title for each in languages.every()[::-1] if each.reader
        }.values()
        output.say(f"There is no {', '.join(titles[::-1])} or {last} here to map.")
    if skipped := _counts(found["skipped"]):
        output.say(f"Skipped: {skipped}", colour="dim")
    _table("Entry points", [(e["path"], e["why"]) for e in found["entry_points"][:most]])
    stops = enumerate(found["reading_order"], 1)
    title = f"Reading order, as {chosen_in} begins it" if chosen_in else "Reading order"
    _table(title, [(f"{n:>2}. {stop['path']}", stop["why"]) for n, stop in stops])
    changed = found["most_changed"]
    _table("Most changed", [(c["path"], output.counted(c["commits"], "commit")) for c in changed])
    listed = found["modules"][:most]
    if listed:
        output.say("\nModules, by rank", bold=True)
    for module in listed:
        _show_module(module, most and 4)
    if rest := found["module_count"] - len(listed):
        output.say(f"\n{output.counted(rest, 'more module')}: add --all.", colour="dim")
    unread = found["skipped_files"][:most]
    _table("Skipped", [(file["path"], f"{file['reason']}: {file['why']}") for file in unread])
    if more := sum(found["skipped"].values()) - len(unread):
        output.say(f"  and {more} more: add --all.", colour="dim")


def _show_module(module: dict[str, Any], most: int | None) -> None:
    output.say(f"  {module['path']}", colour="cyan", end="")
    lines = output.counted(module["lines"], "line")
    output.say(f"  {lines}, imported by {module['imported_by']}", colour="dim")
    for label, names, count in (
        ("defines", [symbol["name"] for symbol in module["symbols"]], module["symbol_count"]),
        ("imports", module["imports"], module["import_count"]),
        ("tests", module["tests"], module["test_count"]),
    ):
        if shown := names[:most]:
            more = f" and {count - len(shown)} more" if count > len(shown) else ""
            output.prose(", ".join(shown) + more, lead=f"    {label:<9}")


def _table(title: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        output.say(f"\n{title}", bold=True)
    width = max((len(name) for name, _ in rows), default=0)
    beside = all(len(output.rows_of(remark, margin=width + 4)) == 1 for _, remark in rows)
    for name, remark in rows:
        if beside and width <= _WIDEST_NAME:
            output.say(f"  {name:<{width}}  ", end="")
            output.say(remark, colour="dim")
        else:
            output.say(f"  {name}")
            output.prose(remark, lead="        ", colour="dim")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count)
