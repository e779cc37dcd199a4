"""`learner doctor`."""

import os
from collections.abc import Iterable, Iterator

import click

from learner import __version__
from learner.cli import output
from learner.config import layers
from learner.config.keys import LEVELS
from learner.drill import store as drill_store
from learner.errors import LearnerError
from learner.frozen import libraries
from learner.git import repository as repositories
from learner.git.repository import Repository
from learner.hosts.wiring.plan import Finding
from learner.install import checkup
from learner.quiz import pacing, silence

_MARKS = {"ok": ("✓", "green"), "note": ("!", "yellow"), "problem": ("✗", "red")}


@click.command("doctor")
@click.argument("file", required=False, type=click.Path(readable=False))
@click.option("--libraries", "of_libraries", is_flag=True, help="Try each library instead.")
@output.json_option
def command(file: str | None, of_libraries: bool, as_json: bool) -> int:
    """Check the installation, by running its hooks in a scratch repository.

    With FILE, say whether the AI's edits to that file are asked about, and if not, why.
    """
    if file is not None and of_libraries:
        raise click.UsageError("Give FILE or --libraries, not both.")
    if file is not None:
        _explain(file, as_json=as_json)
        return 0
    return _report(_libraries() if of_libraries else _everything(), as_json=as_json)


def _everything() -> Iterator[Finding]:
    repository = repositories.find(".")
    yield from checkup.installation(repository)
    yield checkup.failures()
    yield from _questions(repository)
    if drills := drill_store.everything()[0]:
        size = f"{drill_store.size_on_disk() / 1e6:,.1f} MB"
        said = f"The copies of {output.counted(len(drills), 'drill')} take {size}."
        yield Finding("drills", "note", f"{said} `learner drill clean` deletes the ended ones.")


def _libraries() -> list[Finding]:
    problems = [Finding("libraries", "problem", problem) for problem in libraries.check_all()]
    return problems or [Finding("libraries", "ok", "Every library works.")]


def _questions(repository: Repository | None) -> Iterator[Finding]:
    config = layers.load(repository)
    yield from (Finding("config", "problem", problem) for problem in layers.all_problems(config))
    if config.retired:
        yield Finding("config", "note", f"No longer used: {', '.join(config.retired)}.")
    if reason := silence.in_general(config, wired=_is_wired(repository)):
        yield Finding("questions", "note", f"Nothing is being asked: {reason}")
        return
    try:
        reason = pacing.hindrance(config)
    except LearnerError as error:
        yield Finding("questions", "problem", str(error))
        return
    if reason:
        yield Finding("questions", "note", f"Nothing is being asked for now: {reason}.")
    else:
        where = "here" if repository else "in git repositories"
        level = LEVELS[str(config.level)]
        yield Finding("questions", "ok", f"Questions are on {where}, at level {level}.")


def _is_wired(repository: Repository | None) -> bool:
    try:
        return checkup.is_wired(repository)
    except LearnerError:
        # Settings that cannot be read have been reported as such.
        return True


def _report(findings: Iterable[Finding], *, as_json: bool) -> int:
    found = []
    for finding in findings:
        found.append(finding)
        if not as_json:
            _show(finding)
    problems = sum(finding.status == "problem" for finding in found)
    if as_json:
        checks = [finding._asdict() for finding in found]
        output.print_json({"ok": not problems, "version": __version__, "checks": checks})
    else:
        verdict = f"has {output.counted(problems, 'problem')}" if problems else "is in order"
        output.prose(f"Learner {__version__} {verdict}.", bold=True)
    return 1 if problems else 0


def _explain(file: str, *, as_json: bool) -> None:
    reason = silence.about_file(file)
    if as_json:
        output.print_json({"file": file, "material": reason is None, "reason": reason})
    elif reason:
        output.prose(f"{file} is not material: it is {reason}.")
    else:
        absent = "" if os.path.exists(file) else " It does not exist yet."
        output.prose(f"{file} is material: the AI's edits to it can be asked about.{absent}")
        for finding in _questions(repositories.find(file)):
            if finding.status != "ok":
                _show(finding)


def _show(finding: Finding) -> None:
    output.marked(*_MARKS[finding.status], finding.message)
