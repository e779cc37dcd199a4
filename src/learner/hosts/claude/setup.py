"""Putting Learner's hooks, permission rules and skills into Claude Code, and taking them out."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from learner import bundled, files, paths, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.claude import obstacles, recognition, rules, shell_edition
from learner.hosts.wiring import executable as executables
from learner.hosts.wiring import folders, hooks, skills
from learner.hosts.wiring.plan import Finding, Plan, remove_drafts
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

# `status` loads this module to ask `is_wired`, so what edits JSON is imported where it is used.
if TYPE_CHECKING:
    from learner.hosts.wiring.settings import Settings

_PLUGIN_PROGRAM = '"${CLAUDE_PLUGIN_ROOT}/hooks/learner"'
_RUN_INSTALL = "Run `learner install`."


def homes() -> list[str]:
    return [paths.claude_dir(), _skills_dir()]


def install(plan: Plan, receipt: Receipt, executable: str) -> str:
    settings = _read(receipt)
    before = settings.values()
    plugins = recognition.enabled_plugins(before)
    receipt.executable = executable
    later = Plan(notes=plan.notes)
    _rewire(settings, receipt, _place_skills(later, before, shell_edition.clear(later, before)))
    if settings.changed:
        receipt.note_original(settings)
        if not (settings.was_blank or hooks.is_wired(before) or os.path.lexists(_backup())):
            receipt.backup_digest = folders.digest(settings.original or b"")
            plan.add(partial(files.write, _backup(), settings.original or b"", private=True))
        what = "permission rules" if plugins else "hooks and permission rules"
        plan.add(settings.save, f"Write Learner's {what} into {shown(settings.path)}")
    plan.steps += later.steps
    plan.notes += map(_plugin_note, plugins)
    if problem := _path_problem(executable, before):
        plan.notes.append(problem)
    plan.notes += (obstacle.message for obstacle in obstacles.find(before, None))
    return "Start Claude Code and work as usual."


def refresh(plan: Plan, receipt: Receipt) -> bool:
    # Whatever is noted here would describe edits to settings.json, which are never saved.
    settings = _read(receipt := receipt.copy())
    if receipt.executable:
        _rewire(settings, receipt, _place_skills(plan, settings.values(), []))
    return settings.changed


def uninstall(plan: Plan, receipt: Receipt) -> None:
    settings = _read(receipt)
    before = settings.values()
    hooks.set_hooks(settings, {}, recognition.is_shell_edition)
    rules.set_rules(settings, {}, receipt)
    if settings.changed:
        plan.add(
            partial(settings.save_or_remove, receipt.settings_were, receipt.blank_text),
            f"Take Learner's hooks and permission rules out of {shown(settings.path)}",
        )
    is_ours = os.path.isfile(_backup()) and folders.digest(files.read(_backup()) or b"")
    if is_ours == receipt.backup_digest:
        plan.remove(_backup())
    for folder in {paths.claude_dir(), os.path.dirname(os.path.realpath(settings.path))}:
        plan.add(partial(remove_drafts, folder))
    shell_edition.clear(plan, before)
    skills.place(plan, _skills_dir(), {})
    for name in recognition.enabled_plugins(before):
        plan.notes.append(
            f"The plugin still runs. Remove it with `claude plugin uninstall {name}`."
        )


def is_wired(repository: Repository | None) -> bool:
    """Whether the settings hold our hooks or our plugin, as a project's own may."""
    places = (recognition.settings_path(), *recognition.settings_of(repository))
    return any(
        hooks.is_wired(each) or recognition.PLUGIN in recognition.enabled_plugins(each)
        for each in map(recognition.read_settings, places)
    )


def check(receipt: Receipt, repository: Repository | None) -> Iterator[Finding]:
    settings = _read(receipt)
    values = settings.values()
    programs, plugins = hooks.programs_in(values), recognition.enabled_plugins(values)
    if programs or recognition.PLUGIN in plugins:
        yield from _check_hooks(values, programs)
        receipt.executable = programs[0] if programs else ""
        yield from _check_freshness(settings, receipt)
        yield from obstacles.find(values, repository)
    elif plugins:
        remedy = f"Run `claude plugin uninstall {plugins[0]}`, then `learner install`."
        yield Finding("hooks", "problem", f"The shell edition's plugin is what runs.\n{remedy}")
    else:
        has_others = receipt.pi_dirs or receipt.agents
        remedy = "If you use it too, run `learner install`." if has_others else _RUN_INSTALL
        message = f"Learner is not wired into Claude Code.\n{remedy}"
        yield Finding("hooks", "note" if has_others else "problem", message)
    try:
        program = next(filter(os.path.exists, programs), None) or executables.stable_path()
        if problem := _path_problem(program, values):
            raise LearnerError(problem)
        yield Finding("path", "ok", f"Skills find {shown(program)} on the PATH.")
    except LearnerError as error:
        yield Finding("path", "problem", str(error))


def hooks_for(executable: str) -> hooks.Hooks:
    """The groups of hooks/hooks.json by event, running `executable`."""
    import json

    wanted = json.loads(bundled.text("hooks/hooks.json"))
    for _, _, hook in hooks.hooks_in(wanted):
        hook["command"] = hook["command"].replace(_PLUGIN_PROGRAM, shlex.quote(executable))
    groups: hooks.Hooks = wanted["hooks"]
    return groups


def _skills_dir() -> str:
    return f"{paths.claude_dir()}/skills"


def _backup() -> str:
    return recognition.settings_path() + ".bak"


def _read(receipt: Receipt) -> Settings:
    from learner.hosts.wiring.settings import Settings

    settings = Settings(recognition.settings_path(), receipt.found_empty)
    if not receipt.executable and hooks.is_wired(settings.values()):
        # The receipt was lost, or stayed on the machine that these settings were copied from.
        # Learner's hooks show that the rules beside them are its own too.
        known = rules.for_skills(list(skills.shipped()))
        receipt.allow, receipt.ask = known["allow"], known["ask"]
    return settings


def _rewire(settings: Settings, receipt: Receipt, skill_names: list[str]) -> None:
    """Edit `settings`, in memory, into what this version wants for the receipt's executable."""
    if recognition.enabled_plugins(settings.values()):
        groups, wanted = {}, rules.for_plugin(settings.values())
    else:
        groups, wanted = hooks_for(receipt.executable), rules.for_skills(skill_names)
    hooks.set_hooks(settings, groups, recognition.is_shell_edition)
    rules.set_rules(settings, wanted, receipt)


def _place_skills(plan: Plan, values: dict[str, Any], vacated: list[str]) -> list[str]:
    wanted = {} if recognition.enabled_plugins(values) else skills.shipped()
    return skills.place(plan, _skills_dir(), wanted, vacated)


def _path_problem(executable: str, values: dict[str, Any]) -> str | None:
    env = values.get("env")
    if not (isinstance(env, dict) and isinstance(env.get("PATH"), str)):
        return executables.path_problem(executable)
    remedy = f"Put {os.path.dirname(executable)} first in env.PATH in Claude Code's settings.json."
    return executables.path_problem(executable, env["PATH"], remedy)


def _plugin_note(name: str) -> str:
    if name == recognition.PLUGIN:
        return f"The plugin {name} brings the hooks and skills, so none are added beside it."
    return (
        f"The shell edition's plugin {name} is enabled, so no hook or skill is added beside it.\n"
        f"To switch, run `claude plugin uninstall {name}`, then `learner install`."
    )


def _check_hooks(values: dict[str, Any], programs: list[str]) -> Iterator[Finding]:
    from learner.hosts.claude import probe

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


def _check_freshness(settings: Settings, receipt: Receipt) -> Iterator[Finding]:
    plan = Plan()
    try:
        names = _place_skills(plan, settings.values(), [])
        _rewire(settings, receipt, names)
    except LearnerError as error:
        yield Finding("settings", "problem", str(error))
        return
    if settings.changed:
        message = f"Some hooks or permission rules are missing, edited or old.\n{_RUN_INSTALL}"
        yield Finding("settings", "problem", message)
    else:
        yield Finding("settings", "ok", f"{shown(settings.path)} is up to date.")
    if plan.summaries:
        yield Finding(
            "skills", "problem", f"Some skills are missing, edited or old.\n{_RUN_INSTALL}"
        )
    elif names:
        yield Finding("skills", "ok", f"{len(names)} skills are in place.")
    yield from (Finding("skills", "note", note) for note in plan.notes if not plan.summaries)
