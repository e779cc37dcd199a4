"""The plans of `learner install`.

The receipt is written before anything that it describes, so an install that is cut short at
any point can be finished by another, or undone by `learner uninstall`.
"""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from learner import __version__, files, paths, textfile
from learner.config import edit, layers
from learner.config.keys import LEVELS
from learner.frozen import cache
from learner.hosts.claude.settings import Settings
from learner.install import folders, obstacles, recognition, rules, shell_edition, skills, wiring
from learner.install import receipt as receipts
from learner.install.executable import path_problem
from learner.install.plan import Plan, shown
from learner.install.receipt import Receipt


def read_state() -> tuple[Settings, Receipt]:
    """The settings and the receipt. Raises if either cannot be used."""
    receipt = receipts.load() or Receipt()
    settings = Settings(recognition.settings_path(), receipt.found_empty)
    if not receipt.executable and recognition.is_wired(settings.values()):
        # The receipt was lost, or stayed on the machine that these settings were copied from.
        # Learner's hooks show that the rules beside them are its own too.
        known = rules.for_skills(list(skills.shipped()))
        receipt.allow, receipt.ask = known["allow"], known["ask"]
    return settings, receipt


def backup_path() -> str:
    return recognition.settings_path() + ".bak"


def rewire(settings: Settings, receipt: Receipt, skill_names: list[str]) -> None:
    """Edit `settings`, in memory, into what this version wants for the receipt's executable."""
    if recognition.enabled_plugins(settings.values()):
        hooks, wanted = {}, rules.for_plugin(settings.values())
    else:
        hooks, wanted = wiring.hooks_for(receipt.executable), rules.for_skills(skill_names)
    wiring.set_hooks(settings, hooks)
    wiring.set_rules(settings, wanted, receipt)


def place_skills(plan: Plan, settings: Settings, vacated: list[str]) -> list[str]:
    """Plan Claude Code's skills, unless a plugin brings them. Returns the names placed."""
    if recognition.enabled_plugins(settings.values()):
        skills.take_from_claude(plan)
        return []
    return skills.give_claude(plan, vacated)


def for_claude(executable: str, checkout: str | None, missing_folders: list[str]) -> Plan:
    settings, receipt = read_state()
    before = settings.values()
    if checkout or executable != receipt.executable:
        receipt.checkout = checkout or ""
    receipt.executable = executable
    _note_folders(receipt, missing_folders)

    later = Plan()
    names = place_skills(later, settings, shell_edition.clear(later, before))
    if receipt.version != __version__:
        for agent_dir in filter(os.path.isdir, receipt.pi_dirs):
            skills.give_pi(later, agent_dir)
    rewire(settings, receipt, names)
    plugins = recognition.enabled_plugins(before)
    backup = None
    if settings.changed:
        _note_original(receipt, settings)
        if not (
            settings.was_blank or recognition.is_wired(before) or os.path.lexists(backup_path())
        ):
            backup = settings.original or b""
            receipt.backup_digest = folders.digest(backup)

    plan = Plan(notes=later.notes)
    plan.add(partial(receipts.store, receipt.as_bytes()))
    if backup:
        plan.add(partial(files.write, backup_path(), backup, private=True))
    if settings.changed:
        what = "permission rules" if plugins else "hooks and permission rules"
        plan.add(settings.save, f"Write Learner's {what} into {shown(settings.path)}")
    plan.steps += later.steps
    receipt.version = __version__
    plan.add(partial(receipts.store, receipt.as_bytes()))
    plan.add(cache.unpack_for_hooks)

    plan.notes += _warnings(executable, before)
    return plan


def for_pi(executable: str, missing_folders: list[str]) -> Plan:
    receipt = receipts.load() or Receipt()
    agent_dir = skills.pi_dir()
    receipt.pi_dirs = sorted({*receipt.pi_dirs, agent_dir})
    _note_folders(receipt, missing_folders)
    plan = Plan()
    plan.add(partial(receipts.store, receipt.as_bytes()))
    skills.give_pi(plan, agent_dir)
    if problem := path_problem(executable, {}):
        plan.notes.append(problem)
    return plan


def missing_folders(*, pi: bool) -> list[str]:
    """The folders that an install would have to make, to be asked before it takes its lock."""
    missing = []
    for folder in (paths.claude_dir(), *skills.homes(skills.pi_dir() if pi else None)):
        while not os.path.lexists(folder):
            missing.append(folder)
            folder = os.path.dirname(folder)
    return missing


def needs_level() -> bool:
    config = layers.load(None)
    return config.level is None and not config.unreadable


def configure(plan: Plan, chosen: Mapping[str, object]) -> None:
    """Plan the first settings. Once learner.json has a level, only `learner config` changes it."""
    config = layers.load(None)
    plan.notes += config.problems
    path = shown(paths.global_config())
    if not needs_level():
        differing = [f"{k}={v}" for k, v in chosen.items() if getattr(config, k) != v]
        if differing:
            command = f"learner config {' '.join(differing)}"
            plan.notes.append(f"{path} stays as it is. To change it, run `{command}`.")
    elif chosen:
        words = [f"{k} to {LEVELS.get(str(v), v)}" for k, v in chosen.items()]
        plan.add(partial(edit.set_global, chosen), f"Set {', '.join(words)} in {path}")


def _note_folders(receipt: Receipt, missing: list[str]) -> None:
    receipt.made_folders = sorted({*receipt.made_folders, *missing})


def _note_original(receipt: Receipt, settings: Settings) -> None:
    receipt.found_empty = settings.found_empty
    if settings.was_blank:
        receipt.settings_were = "missing" if settings.original is None else "blank"
        receipt.blank_text = textfile.decode(settings.original or b"")


def _warnings(executable: str, settings: dict[str, Any]) -> Iterator[str]:
    yield from map(_plugin_note, recognition.enabled_plugins(settings))
    if problem := path_problem(executable, settings):
        yield problem
    yield from (obstacle.message for obstacle in obstacles.find(settings, None))
    if os.geteuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        yield "Under sudo this installs for root. For yourself, run it again without sudo."


def _plugin_note(name: str) -> str:
    if name == recognition.PLUGIN:
        return f"The plugin {name} brings the hooks and skills, so none are added beside it."
    return (
        f"The shell edition's plugin {name} is enabled, so no hook or skill is added beside it.\n"
        f"To switch, run `claude plugin uninstall {name}`, then `learner install`."
    )
