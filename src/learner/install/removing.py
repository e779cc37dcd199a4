"""The plan of `learner uninstall`."""

import os
from functools import partial

from learner import files, paths, textfile
from learner.errors import LearnerError
from learner.frozen import cache
from learner.hosts.claude.settings import Settings
from learner.install import folders, installing, recognition, shell_edition, skills, wiring
from learner.install import receipt as receipts
from learner.install.plan import Plan, remove_drafts, remove_if_empty, shown
from learner.install.receipt import Receipt

# Caches and counts in the data folder that hold nothing of the person's.
_DERIVED = ("index-v", "pacing.json", "retired-keys")


def everything(*, purge: bool) -> Plan:
    settings, receipt = installing.read_state()
    before = settings.values()
    plan = Plan()
    wiring.set_hooks(settings, {})
    wiring.set_rules(settings, {}, receipt)
    if settings.changed:
        plan.add(
            partial(_save, settings, receipt),
            f"Take Learner's hooks and permission rules out of {shown(settings.path)}",
        )
    backup = installing.backup_path()
    if (
        os.path.isfile(backup)
        and folders.digest(files.read(backup) or b"") == receipt.backup_digest
    ):
        plan.remove(backup)
    for folder in {paths.claude_dir(), os.path.dirname(os.path.realpath(settings.path))}:
        plan.add(partial(remove_drafts, folder))

    shell_edition.clear(plan, before)
    skills.take_from_claude(plan)
    for agent_dir in sorted({*receipt.pi_dirs, skills.pi_dir()}):
        skills.take_from_pi(plan, agent_dir)
    # Twice: the receipt must outlive the folders that it names, but lies inside one of them.
    remove_made_folders = partial(_remove_if_empty, receipt.made_folders)
    plan.add(remove_made_folders)
    if purge:
        # The notes so far say what is set aside in the data folder, which is about to go.
        plan.notes.clear()
        _purge(plan)
    else:
        plan.add(_remove_scratch_state)
    plan.add(remove_made_folders)
    # Last, because this very process loads its libraries from there.
    for folder in cache.all_cache_dirs():
        plan.remove(folder)
    for name in recognition.enabled_plugins(before):
        plan.notes.append(
            f"The plugin still runs. Remove it with `claude plugin uninstall {name}`."
        )
    return plan


def has_data() -> bool:
    return os.path.lexists(paths.global_config()) or os.path.lexists(paths.data_dir())


def _save(settings: Settings, receipt: Receipt) -> None:
    if receipt.settings_were == "missing" and not (
        settings.values() or os.path.islink(settings.path)
    ):
        files.remove(settings.path)
    else:
        settings.save(receipt.blank_text if receipt.settings_were == "blank" else None)


def _remove_scratch_state() -> None:
    data = paths.data_dir()
    for path in (paths.sessions_dir(), paths.failure_log(), receipts.path()):
        files.remove(path)
    for name in files.names_in(data):
        if name.startswith(_DERIVED):
            files.remove(f"{data}/{name}")
    for folder in (data, *(f"{data}/{name}" for name in files.names_in(data))):
        remove_drafts(folder)
        for name in files.names_in(folder):
            path = f"{folder}/{name}"
            # Learner's locks are empty, which tells them from a project's `Cargo.lock`.
            if name.endswith("lock") and os.path.isfile(path) and not os.path.getsize(path):
                files.remove(path)
        remove_if_empty(folder)
    remove_if_empty(data)


def _purge(plan: Plan) -> None:
    if gist := _gist_id():
        plan.notes.append(
            f"Your synced record is still on GitHub, at https://gist.github.com/{gist}\n"
            "Delete that gist yourself if you no longer want it."
        )
    for path in (paths.global_config(), paths.data_dir()):
        if os.path.islink(path):
            # What it leads to may be a folder that holds much else.
            plan.notes.append(
                f"{shown(path)} is a link. Its target, {shown(os.path.realpath(path))}, stays."
            )
        plan.remove(path, f"Delete {shown(path)}")
    # Setting a skill aside makes this folder, even where there was none.
    plan.add(partial(files.remove, paths.data_dir()))


def _gist_id() -> str | None:
    try:
        github = (textfile.read_object(paths.data_file("sync.json")) or {}).get("github")
    except LearnerError:
        return None
    gist = github.get("gistId") if isinstance(github, dict) else None
    return gist if isinstance(gist, str) else None


def _remove_if_empty(made_folders: list[str]) -> None:
    for folder in sorted(made_folders, reverse=True):
        remove_if_empty(folder)
