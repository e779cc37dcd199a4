"""The skills, the chooser and the companion extension in Pi's own folders."""

import os
from collections.abc import Iterator

from learner import bundled, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.wiring import agent, folders, shell, skills
from learner.hosts.wiring.plan import Finding, Plan
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

_CHOOSER = "extensions/learning.ts"
_MATCHERS = {"edit": "write|edit", "shell": "bash"}


def refresh(plan: Plan, receipt: Receipt) -> bool:
    for older in filter(os.path.isdir, _without_hooks(receipt)):
        _AGENT.place_skills(plan, older, receipt, without="learner")
    return _AGENT.refresh(plan, receipt) or bool(_without_hooks(receipt))


def uninstall(plan: Plan, receipt: Receipt) -> None:
    for older in _without_hooks(receipt):
        receipt.agents[older] = part = Receipt()
        part.host = "pi"
    _AGENT.uninstall(plan, receipt)


def check(receipt: Receipt, repository: Repository | None) -> Iterator[Finding]:
    for older in _without_hooks(receipt):
        message = f"Pi has the skills in {shown(older)}, but no hooks.\nRun `learner install --pi`."
        yield Finding("pi", "note", message)
    yield from _AGENT.check(receipt, repository)


def _without_hooks(receipt: Receipt) -> list[str]:
    """The folders in which release 1.0 put only the skills and the chooser."""
    return [older for older in receipt.pi_dirs if older not in receipt.agents]


def _wire(plan: Plan, folder: str, part: Receipt) -> None:
    import json

    # Pi loads a folder's index.ts, and a folder of its own can be marked as Learner's.
    wanted: dict[str, folders.Contents] = {}
    if part.executable:
        hooks = {"hooks": shell.groups("pi", part.executable, _MATCHERS)}
        wanted["learner"] = {
            "index.ts": bundled.text("hooks/pi.ts").encode(),
            "hooks.json": (json.dumps(hooks, indent=2) + "\n").encode(),
        }
        if package := _package(folder):
            plan.notes.append(
                f"Pi already loads the methods from {shown(package)}, so no copy is added."
            )
        else:
            wanted["learning"] = {"index.ts": bundled.text(_CHOOSER).encode()}
    skills.place(plan, f"{folder}/extensions", wanted)


def _skills(folder: str) -> dict[str, folders.Contents]:
    found = agent.phrased_skills("pi")
    return {"learner": found["learner"]} if _package(folder) else found


def _package(folder: str) -> str | None:
    """The checkout of Learner that `pi install` has recorded, if any."""
    try:
        packages = (textfile.read_object(f"{folder}/settings.json") or {}).get("packages")
    except LearnerError:
        return None  # Pi loads no package from such a file either.
    for entry in packages if isinstance(packages, list) else ():
        source = str(entry.get("source") if isinstance(entry, dict) else entry)
        checkout = os.path.normpath(os.path.join(folder, os.path.expanduser(source)))
        if all(os.path.exists(f"{checkout}/{name}") for name in (_CHOOSER, "skills/learner")):
            return checkout
    return None


_AGENT = agent.Agent(
    name="pi",
    variable="PI_CODING_AGENT_DIR",
    usual_folder="~/.pi/agent",
    subfolders=("extensions",),
    wire=_wire,
    skills=_skills,
    approvals=lambda folder, repository: iter(()),
    next_step="Start Pi and work as usual, or type /learning.",
)
folder, homes, install, is_wired = _AGENT.folder, _AGENT.homes, _AGENT.install, _AGENT.is_wired
