"""`learner course init`: detect what can be detected, and record what only the person knows."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from dataclasses import asdict

import click

from learner import paths
from learner.cli import output
from learner.cli.course_options import learn_dir_option
from learner.course import folder, settings
from learner.course.folder import CONFIG, TEST_FOLDER, Course
from learner.course.python import profile
from learner.course.settings import DEPTHS, FAMILIARITIES, Detected
from learner.errors import LearnerError
from learner.git import repository as repositories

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
    course = _course(learn_dir, is_test=is_test)
    root = _root(course, project)
    detected = settings.detect(root)
    language = (
        given["language"] or course.setting("repo", "language") or detected.language
    ).lower()
    is_reading = language != profile.LANGUAGE
    if only_detect:
        _show(detected, is_reading=is_reading, as_json=as_json)
        return
    if is_reading and not course.config:
        output.require_consent(_offer(language), given=reading or defaults, flag="--reading")
        output.warn(f"This will be a reading course, since the repository is mainly {language}.")
    is_test = is_test or (_is_test_folder(course) and course.setting("tuning", "mode") == "test")
    answers = _Answers(course, given | ({"depth": "light"} if is_test else {}), defaults)
    manager = answers.optional("user", "env_manager")
    if not is_reading:
        manager = answers.required("user", "env_manager", profile.MANAGERS, detected.env_manager)
    depth = answers.required("tuning", "depth", DEPTHS, DEPTHS[0])
    answers.refuse_if_missing()
    notes = sys.stdin.read(_NOTES_LIMIT + 1) if given["notes"] == "-" else given["notes"]
    if len(notes or "") > _NOTES_LIMIT:
        raise click.UsageError(f"--notes can have {_NOTES_LIMIT} characters at most.")
    user = {
        "domain_familiarity": answers.optional("user", "domain_familiarity", "textbook"),
        "framework_familiarity": answers.optional("user", "framework_familiarity"),
        "env_manager": profile.SAME_AS.get(manager, manager),
        "platform": detected.platform,
        "goal_notes": (notes or course.setting("user", "goal_notes")).strip(),
    }
    repo = {"name": detected.name, "language": language, "root": root}
    tuning = {"depth": depth, "mode": "test" if is_test else "normal"}
    config = settings.save(course, {"user": user, "repo": repo, "tuning": tuning})
    if as_json:
        output.print_json(
            {"ok": True, "learn_dir": course.shown(), "reading": is_reading, **config}
        )
    else:
        chosen = [language, "reading course" if is_reading else user["env_manager"], depth]
        output.say(f"Wrote {course.shown(CONFIG)}: {', '.join(chosen)}.")


class _Answers:
    """Each comes from its flag, an earlier `init`, `--defaults`, or the person at the terminal."""

    def __init__(self, course: Course, given: dict[str, str | None], defaults: bool) -> None:
        self._course = course
        self._given = given
        self._defaults = defaults
        self._missing: list[str] = []

    def optional(self, group: str, key: str, default: str = "") -> str:
        known = self._given[key] or self._course.setting(group, key)
        return known or (default if self._defaults else "")

    def required(self, group: str, key: str, choices: Sequence[str], default: str) -> str:
        if answer := self.optional(group, key, default):
            return answer
        if output.has_terminal():
            question = key.replace("env_", "environment ").capitalize()
            return str(click.prompt(question, type=_choice(*choices), default=default, err=True))
        self._missing.append(f"--{key.replace('_', '-')} (the default is {default})")
        return ""

    def refuse_if_missing(self) -> None:
        if self._missing:
            raise LearnerError(
                f"Nothing was written: the course needs {' and '.join(self._missing)}.\n"
                "Give your choice, or add --defaults."
            )


def _course(learn_dir: str | None, *, is_test: bool) -> Course:
    if is_test and not learn_dir:
        learn_dir = repositories.require().absolute(TEST_FOLDER)
    course = folder.locate(learn_dir)
    if is_test and not _is_test_folder(course):
        raise LearnerError(
            f"A trial is written only to {TEST_FOLDER}/, not to {course.shown()}.\n"
            "Leave out --learn-dir, or leave out --test."
        )
    return course


def _is_test_folder(course: Course) -> bool:
    return os.path.basename(course.folder) == TEST_FOLDER


def _root(course: Course, project: str | None) -> str:
    root = os.path.realpath(project) if project else course.root
    if not paths.is_within(root, course.repository.root):
        raise LearnerError(f"{project} is outside this repository.\nName a folder inside it.")
    return root


def _offer(language: str) -> str:
    return (
        f"This repository is not mainly Python (it is {language}), and notebooks need Python. "
        "Make a reading course, with inline exercises, instead?"
    )


def _show(detected: Detected, *, is_reading: bool, as_json: bool) -> None:
    if as_json:
        output.print_json({"ok": True, **asdict(detected), "reading": is_reading})
        return
    output.say(f"Language: {detected.language}\nPlatform: {detected.platform}")
    manager = f"Environment manager: {detected.env_manager} ({detected.env_manager_reason})"
    output.prose(_offer(detected.language) if is_reading else manager)
