"""The plans of `learner install`.

The receipt is written before anything that it describes, so an install that is cut short at
any point can be finished by another, or undone by `learner uninstall`.
"""

import os
from collections.abc import Mapping
from functools import partial

from learner import __version__, hosts, paths
from learner.config import edit, layers
from learner.config.keys import LEVELS
from learner.frozen import cache
from learner.hosts.wiring import receipt as receipts
from learner.hosts.wiring.plan import Plan
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown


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
