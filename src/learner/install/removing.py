"""The plan of `learner uninstall`."""

import os
from functools import partial

from learner import files, hosts, paths, textfile
from learner.errors import LearnerError
from learner.frozen import cache
from learner.hosts.wiring import folders
from learner.hosts.wiring import receipt as receipts
from learner.hosts.wiring.plan import Plan, remove_drafts, remove_if_empty
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

# Caches and counts in the data folder that hold nothing of the person's.
_DERIVED = ("index-v", "pacing.json", "retired-keys")


def everything(*, purge: bool) -> Plan:
    receipt, plan = receipts.load() or Receipt(), Plan()
    for name in hosts.REGISTRY:
        hosts.setup(name).uninstall(plan, receipt)
    # Twice: the receipt must outlive the folders that it names, but lies inside one of them.
    remove_made_folders = partial(_remove_if_empty, receipt.made_folders)
    plan.add(remove_made_folders)
    if purge:
        # What is set aside in the data folder is about to go.
        plan.notes = [note for note in plan.notes if shown(folders.set_aside_dir()) not in note]
        _purge(plan)
    else:
        plan.add(_remove_scratch_state)
    plan.add(remove_made_folders)
    # Last, because this very process loads its libraries from there.
    for folder in cache.all_cache_dirs():
        plan.remove(folder)
    return plan


def has_data() -> bool:
    return os.path.lexists(paths.global_config()) or os.path.lexists(paths.data_dir())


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
