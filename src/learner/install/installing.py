"""The plans of `learner install` and `learner uninstall`.

The receipt is written before anything that it describes, so an install that is cut short at
any point can be finished by another, or undone by `learner uninstall`.
"""

import os
from collections.abc import Mapping
from functools import partial

from learner import __version__, files, hosts, paths, textfile
from learner.config import edit, layers
from learner.config.keys import LEVELS
from learner.errors import LearnerError
from learner.frozen import cache
from learner.hosts.wiring import folders
from learner.hosts.wiring import receipt as receipts
from learner.hosts.wiring.plan import Plan, remove_drafts, remove_if_empty
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

# Caches and counts in the data folder that hold nothing of the person's.
_DERIVED = ("index-v", "pacing.json", "retired-keys")


def plan_for(
    names: list[str], executable: str, checkout: str | None, missing: list[str]
) -> tuple[Plan, str]:
    """The plan that wires these hosts, and what the person does next."""
    receipt, wiring = receipts.load() or Receipt(), Plan()
    earlier = receipt.executable
    then = [hosts.setup(name).install(wiring, receipt, executable) for name in names]
    for name in hosts.REGISTRY if receipt.version != __version__ else ():
        if name not in names and hosts.setup(name).refresh(wiring, receipt):
            wiring.notes.append(hosts.rewiring_advice(name))
    if checkout or receipt.executable != earlier:
        receipt.checkout = checkout or ""
    receipt.made_folders = sorted({*receipt.made_folders, *missing})
    plan = Plan(notes=list(dict.fromkeys(wiring.notes)))
    plan.add(partial(receipts.store, receipt.as_bytes()))
    plan.steps += wiring.steps
    receipt.version = __version__
    plan.add(partial(receipts.store, receipt.as_bytes()))
    plan.add(cache.unpack_for_hooks)
    if os.geteuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        plan.notes.append(
            "Under sudo this installs for root. For yourself, run it again without sudo."
        )
    return plan, " ".join(then)


def missing_folders(names: list[str]) -> list[str]:
    """The folders that an install would have to make, to be asked before it takes its lock."""
    missing = []
    for folder in (paths.claude_dir(), *(f for name in names for f in hosts.setup(name).homes())):
        while not os.path.lexists(folder):
            missing.append(folder)
            folder = os.path.dirname(folder)
    return missing


def other_agents(names: list[str]) -> list[str]:
    """The agents that have a folder here, and are neither wired nor among these."""
    setups = {name: hosts.setup(name) for name in hosts.REGISTRY if name not in names}
    return [n for n, s in setups.items() if os.path.isdir(s.homes()[0]) and not s.is_wired(None)]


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


def plan_removal(*, purge: bool) -> Plan:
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
