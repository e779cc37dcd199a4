"""`learner config`."""

import click
import orjson

from learner import paths
from learner.cli import output
from learner.config import edit, layers
from learner.config.keys import KEYS
from learner.git.repository import find, require

_VALUE_COLUMN = max(map(len, KEYS)) + 1
_MEANING_COLUMN = _VALUE_COLUMN + 9


@click.command("config")
@click.option("--project", is_flag=True, help="Store them for this repository only.")
@click.argument("assignments", metavar="[KEY=VALUE]...", nargs=-1)
@output.json_option
def command(project: bool, assignments: tuple[str, ...], as_json: bool) -> int:
    """Show the settings in force here, or change some.

    A list is written a,b or as JSON. KEY= alone goes back to the default.
    """
    values = edit.parse_assignments(list(assignments))
    written = None
    if values:
        written = edit.set_project(require(), values) if project else edit.set_global(values)
    config = layers.load(find("."))
    if as_json:
        settings = {name: getattr(config, name) for name in KEYS}
        output.print_json(settings | {"sources": config.sources, "problems": config.problems})
    elif written:
        for name in values:
            source = config.sources.get(name, written)
            note = "" if source == written else f" (here, from {source})"
            output.prose(f"{name} = {_shown(getattr(config, name))}{note}")
        output.prose(edit.SAVED_FOR_PROJECT if project else f"Saved in {written}", colour="dim")
    else:
        _show_all(config)
    for problem in layers.all_problems(config):
        output.warn(problem, label="warning")
    return 1 if config.problems and not written else 0


def _show_all(config: layers.Config) -> None:
    for name, key in KEYS.items():
        source = config.sources.get(name)
        layer = "" if source in (None, paths.global_config()) else " (project)"
        value = _shown(getattr(config, name)) + layer
        below = "\n" + " " * _MEANING_COLUMN
        gap = " " * (_MEANING_COLUMN - _VALUE_COLUMN - len(value)) or below
        output.say(f"{name:<{_VALUE_COLUMN}}", end="")
        output.say(value, bold=bool(source), end=gap)
        output.say(below.join(output.rows_of(key.meaning, margin=_MEANING_COLUMN)), colour="dim")


def _shown(value: object) -> str:
    if value is None:
        return "not set"
    return value if isinstance(value, str) else orjson.dumps(value).decode()
