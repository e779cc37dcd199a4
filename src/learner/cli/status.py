"""`learner status`."""

from __future__ import annotations

from collections.abc import Callable

import click

from learner import __version__, clock, files, paths
from learner.cli import output
from learner.coach import status as coach
from learner.config import layers
from learner.config.keys import LEVELS
from learner.config.layers import Config
from learner.cuts import store
from learner.errors import LearnerError
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.install import checkup
from learner.quiz import pacing, salvo, silence, status
from learner.quiz.status import Standing

_MOST_LISTED = 10
_LABEL_WIDTH = 13

# The lines to print by their labels, and the fields to add to `--json`.
Part = tuple[dict[str, str], dict[str, object]]


def _level(repository: Repository | None, config: Config) -> Part:
    level = config.level
    line = f"{level} ({LEVELS[level]})" if level else "not set: run `learner config level=C`"
    return {"Level": line}, {"level": level, "version": __version__}


def _questions(repository: Repository | None, config: Config) -> Part:
    paused_until, installed = pacing.paused_until(), checkup.is_wired(repository)
    if reason := silence.in_general(config, wired=installed):
        line = f"off: {' '.join(reason.splitlines())}"
    else:
        line = f"paused until {clock.local_time(paused_until)}" if paused_until else "on"
    until = clock.stamp(paused_until) if paused_until else None
    fields = {"enabled": config.active, "installed": installed, "paused_until": until}
    salvo_line, salvo_fields = salvo.status_part(config)
    return {"Questions": line, **(salvo_line if installed else {})}, fields | salvo_fields


def _pilot(repository: Repository | None, config: Config) -> Part:
    if not config.pilotEnabled or config.disabled:
        return {}, {"pilot": None}
    from learner.pilot import dashboard

    line = dashboard.status_line()
    return {"Pilot": line} if line else {}, {"pilot": line}


def _understood(repository: Repository | None, config: Config) -> Part:
    if repository is None or config.disabled:
        return {}, {"understood": None}
    from learner.authorship import share

    try:
        found = share.current(repository, config)
    except LearnerError as error:
        return {"Understood": " ".join(str(error).split())}, {"understood": None}
    lines = output.counted(found.lines, "line")
    figures = [f"{found.percent}% of the AI's {lines}"] if found.lines else []
    if found.likely_lines:
        likely = share.Share(found.likely_lines, found.likely_shown)
        whose = "" if figures else "the AI's "
        figures.append(f"{likely.percent}% of {whose}{output.counted(likely.lines, 'likely line')}")
    line = f"{' and '.join(figures)} here: see `learner report`"
    nothing = "no AI's code is known here: try `learner scan`, or `learner fill cut`"
    fields = found._asdict() | {"percent": found.percent}
    return {"Understood": line if figures else nothing}, {"understood": fields}


def _exercises(repository: Repository | None, config: Config) -> Part:
    if not store.open_exercises():
        return {}, {}
    from learner.fill import selection

    names = ", ".join(exercise.file for exercise in selection.here())
    line = f"open in {names}: `learner fill check`, or `learner fill restore`"
    return {"Exercise": line} if names else {}, {}


def _drills(repository: Repository | None, config: Config) -> Part:
    if not any(name.endswith(".json") for name in files.names_in(paths.data_file("drills"))):
        return {}, {}
    from learner.drill import store as drills

    found = drills.nearby(drills.everything()[0])
    folders = ", ".join(drill.folder for drill in found if drill.outcome == "open")
    line = f"open in {folders}: `learner drill check`, or `learner drill abandon`"
    return {"Drill": line} if folders else {}, {}


# A feature that has something to say adds a function here, which imports what is heavy late.
PARTS: tuple[Callable[[Repository | None, Config], Part], ...] = (
    _level,
    _questions,
    _exercises,
    _drills,
    coach.part,
    _pilot,
    _understood,
)


@click.command("status")
@output.json_option
def command(as_json: bool) -> None:
    """Show your level, weak spots, what is due and recent progress."""
    repository = repositories.find(".")
    config = layers.load(repository)
    standing = status.standing(repository, config)
    parts = [part(repository, config) for part in PARTS]
    for problem in layers.all_problems(config):
        output.warn(problem)
    if as_json:
        fields = {name: value for _, added in parts for name, value in added.items()}
        output.print_json(fields | _fields(standing))
        return
    output.say(f"Learner {__version__}", bold=True)
    for lines in (*(lines for lines, _ in parts), _progress(standing)):
        for label, line in lines.items():
            output.prose(line, lead=f"  {label:<{_LABEL_WIDTH}}")
    _list_weak_spots(standing)
    to_improve = [theme.name for theme in standing.themes if not theme.mastered]
    if to_improve:
        _list("Themes to improve", to_improve)
    if standing.has_unimported_history:
        output.prose("\nYour earlier history is not counted yet: run `learner events import`.")


def _fields(standing: Standing) -> dict[str, object]:
    return {
        "weak_spots": [spot._asdict() for spot in standing.weak_spots],
        "themes": [theme._asdict() for theme in standing.themes],
        "due": standing.due,
        "due_here": standing.due_here,
        "answered": standing.answered,
        "recent": {"days": status.RECENT_DAYS, **standing.recent},
    }


def _progress(standing: Standing) -> dict[str, str]:
    here = f" ({standing.due_here} here)" if 0 < standing.due_here < standing.due else ""
    due = f"{output.counted(standing.due, 'concept')}{here}: run `learner review`"
    recent = "{ok} right, {revisit} to revisit, {skip} skipped".format_map(standing.recent)
    mastered = output.counted(sum(theme.mastered for theme in standing.themes), "theme")
    return {
        "Due": due if standing.due else "nothing",
        f"Last {status.RECENT_DAYS} days": recent,
        "In all": f"{standing.answered} answered, {mastered} mastered",
    }


def _list_weak_spots(standing: Standing) -> None:
    if not standing.weak_spots:
        output.say("\nNo open weak spots.")
        return
    _list(
        "Weak spots",
        [
            f"{spot.concept}  ({', '.join(filter(None, (spot.domain, spot.repo, spot.seen)))})"
            for spot in standing.weak_spots
        ],
    )


def _list(title: str, lines: list[str]) -> None:
    output.say(f"\n{title} ({len(lines)})", bold=True)
    for line in lines[:_MOST_LISTED]:
        output.prose(line, lead="  - ")
    if len(lines) > _MOST_LISTED:
        output.say(f"  and {len(lines) - _MOST_LISTED} more, in `--json`", colour="dim")
