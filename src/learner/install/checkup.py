"""What `learner doctor` finds out about the installation. It changes nothing."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from learner import clock, paths, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.claude.settings import Settings
from learner.install import executable, installing, obstacles, probe, recognition, skills
from learner.install.plan import Plan, shown
from learner.install.receipt import Receipt

_RUN_INSTALL = "Run `learner install`."
_RECENT_DAYS = 7
_LOG_ENTRY = re.compile(r"^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ) (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    """Only a `problem` makes the command fail. The message's later lines are the remedy."""

    check: str
    status: Literal["ok", "note", "problem"]
    message: str


def installation(repository: Repository | None) -> Iterator[Finding]:
    try:
        settings, receipt = installing.read_state()
    except LearnerError as error:
        yield Finding("settings", "problem", str(error))
        return
    values = settings.values()
    programs = _wired_programs(values)
    plugins = recognition.enabled_plugins(values)
    if programs or recognition.PLUGIN in plugins:
        yield from _hooks(values, programs)
        yield from _freshness(settings, receipt, programs)
        for check, message in obstacles.find(values, repository):
            yield Finding(check, "problem", message)
    elif plugins:
        remedy = f"Run `claude plugin uninstall {plugins[0]}`, then `learner install`."
        yield Finding("hooks", "problem", f"The shell edition's plugin is what runs.\n{remedy}")
    else:
        status: Literal["note", "problem"] = "note" if receipt.pi_dirs else "problem"
        yield Finding("hooks", status, f"Learner is not wired into Claude Code.\n{_RUN_INSTALL}")
    yield _path(values, programs)
    yield from map(_pi, receipt.pi_dirs)


def failures() -> Finding:
    log = textfile.read_text(paths.failure_log()) or ""
    since = clock.stamp(clock.now() - _RECENT_DAYS * 86400)
    recent = [entry for entry in _LOG_ENTRY.findall(log) if entry[0] >= since]
    if not recent:
        return Finding("failures", "ok", f"No failure was logged in the last {_RECENT_DAYS} days.")
    return Finding(
        "failures",
        "note",
        f"Failures logged in the last {_RECENT_DAYS} days: {len(recent)}. The latest:\n"
        f"{' '.join(recent[-1])}\nThe details are in {shown(paths.failure_log())}.",
    )


def _wired_programs(values: dict[str, Any]) -> list[str]:
    quoted = {recognition.program_of(hook) for _, _, hook in recognition.hooks_in(values)}
    return sorted(_unquoted(program) for program in quoted if program)


def _unquoted(program: str) -> str:
    try:
        return " ".join(shlex.split(program))
    except ValueError:
        return program


def _hooks(values: dict[str, Any], programs: list[str]) -> Iterator[Finding]:
    if cause := recognition.double_install(values):
        yield Finding("double", "problem", f"Learner is installed twice: {cause}")
    try:
        for program in programs:
            if not os.access(program, os.X_OK):
                raise LearnerError(f"The hooks run {program}, which is gone, so they do nothing.")
        probe.play(*((values, {}) if programs else _plugin_hooks()))
    except LearnerError as error:
        remedy = _RUN_INSTALL if programs else f"Run `claude plugin install {recognition.PLUGIN}`."
        yield Finding("hooks", "problem", f"{error}\n{remedy}")
    else:
        yield Finding("hooks", "ok", "The hooks asked about an edit and blocked on a hole.")


def _plugin_hooks() -> tuple[dict[str, Any], dict[str, str]]:
    listing = textfile.read_object(f"{recognition.plugins_dir()}/installed_plugins.json") or {}
    try:
        root = str(listing["plugins"][recognition.PLUGIN][0]["installPath"])
    except (LookupError, TypeError):
        raise LearnerError("The plugin is enabled, but not installed.") from None
    return textfile.read_object(f"{root}/hooks/hooks.json") or {}, {"CLAUDE_PLUGIN_ROOT": root}


def _freshness(settings: Settings, receipt: Receipt, programs: list[str]) -> Iterator[Finding]:
    plan = Plan()
    try:
        names = installing.place_skills(plan, settings, [])
        receipt.executable = programs[0] if programs else ""
        installing.rewire(settings, receipt, names)
    except LearnerError as error:
        yield Finding("settings", "problem", str(error))
        return
    if settings.changed:
        message = f"Some hooks or permission rules are missing, edited or old.\n{_RUN_INSTALL}"
        yield Finding("settings", "problem", message)
    else:
        yield Finding("settings", "ok", f"{shown(settings.path)} is up to date.")
    if plan.summaries:
        message = f"Some skills are missing, edited or old.\n{_RUN_INSTALL}"
        yield Finding("skills", "problem", message)
    elif names:
        yield Finding("skills", "ok", f"{len(names)} skills are in place.")
    yield from (Finding("skills", "note", note) for note in plan.notes if not plan.summaries)


def _path(values: dict[str, Any], programs: list[str]) -> Finding:
    try:
        program = next(filter(os.path.exists, programs), None) or executable.stable_path()
    except LearnerError as error:
        return Finding("path", "problem", str(error))
    if problem := executable.path_problem(program, values):
        return Finding("path", "problem", problem)
    return Finding("path", "ok", f"Skills find {shown(program)} on the PATH.")


def _pi(agent_dir: str) -> Finding:
    plan = Plan()
    skills.give_pi(plan, agent_dir)
    if plan.summaries:
        message = f"Pi's copy in {shown(agent_dir)} is out of date.\nRun `learner install --pi`."
        return Finding("pi", "problem", message)
    return Finding("pi", "ok", f"Pi has the skills and the chooser, in {shown(agent_dir)}.")
