"""`learner course init`: detect what can be detected, and record what only the person knows."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import asdict

import click

from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import settings
from learner.course.folder import CONFIG, TEST_FOLDER
from learner.course.python import profile
from learner.course.settings import DEPTHS, FAMILIARITIES, Detected

_NOTES_LIMIT = 20_000


def _choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


@click.command("init")
@click.option(
    "--env-manager",
    type=_choice(*profile.MANAGERS, *profile.SAME_AS),
    help="What installs the notebooks' environment.",
)
@click.option(
    "--depth",
    type=_choice(*DEPTHS),
    help="8 to 12 exercises, each tried by a mock student; or 3 to 5.",
)
@click.option(
    "--domain-familiarity",
    type=_choice(*FAMILIARITIES),
    help="How well you know the project's subject.",
)
@click.option(
    "--framework-familiarity", metavar="TEXT", help="How well you know its main framework."
)
@click.option("--notes", metavar="TEXT", help="Goals and limits of time. With -, read stdin.")
@click.option("--language", metavar="NAME", help="The course's language, if not the main one.")
@click.option("--reading", is_flag=True, help="Accept a reading course, with inline exercises.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False),
    help="The folder to teach, if it is not the whole repository.",
)
@click.option("--test", "is_test", is_flag=True, help=f"Make a small trial, in {TEST_FOLDER}/.")
@click.option("--defaults", is_flag=True, help="Take the default for whatever is not given.")
@click.option("--detect", "only_detect", is_flag=True, help="Show the defaults; write nothing.")
@learn_dir_option
@output.json_option
def command(
    reading: bool,
    project: str | None,
    is_test: bool,
    defaults: bool,
    only_detect: bool,
    learn_dir: str | None,
    as_json: bool,
    **given: str | None,
) -> None:
    """Detect the project and record your choices in internals/.config.json."""
    setup = settings.Setup(learn_dir, project, given, is_test=is_test, reading=reading)
    if only_detect:
        _show(setup.detected, is_reading=setup.is_reading, as_json=as_json)
        return
    if setup.is_reading and not setup.course.config:
        language = setup.language
        output.require_consent(_offer(language), given=reading or defaults, flag="--reading")
        output.warn(f"This will be a reading course, since the repository is mainly {language}.")
    if given["notes"] == "-":
        given["notes"] = sys.stdin.read(_NOTES_LIMIT + 1)
    if len(given["notes"] or "") > _NOTES_LIMIT:
        raise click.UsageError(f"--notes can have {_NOTES_LIMIT} characters at most.")
    config = setup.save(defaults=defaults, ask=_ask if output.has_terminal() else None)
    if as_json:
        where = setup.course.shown()
        output.print_json({"ok": True, "learn_dir": where, "reading": setup.is_reading, **config})
    else:
        kind = "reading course" if setup.is_reading else "exercises in the real code"
        kind = config["user"]["env_manager"] if setup.has_notebooks else kind
        chosen = f"{setup.language}, {kind}, {config['tuning']['depth']}"
        output.say(f"Wrote {setup.course.shown(CONFIG)}: {chosen}.")


def _ask(key: str, choices: Sequence[str], default: str) -> str:
    question = key.replace("env_", "environment ").capitalize()
    return str(click.prompt(question, type=_choice(*choices), default=default, err=True))


def _offer(language: str) -> str:
    return (
        f"This repository is not mainly Python (it is {language}), and it has no tests to "
        "prove an exercise with. Make a reading course, with inline exercises, instead?"
    )


def _show(detected: Detected, *, is_reading: bool, as_json: bool) -> None:
    if as_json:
        output.print_json({"ok": True, **asdict(detected), "reading": is_reading})
        return
    output.say(f"Language: {detected.language}\nPlatform: {detected.platform}")
    manager = f"Environment manager: {detected.env_manager} ({detected.env_manager_reason})"
    if is_reading:
        output.prose(_offer(detected.language))
    elif detected.language == profile.LANGUAGE:
        output.prose(manager)
    output.say(
        f"Tests: {'found, so exercises can be in the real code' if detected.has_tests else 'none'}"
    )
