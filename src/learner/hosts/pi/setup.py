"""The skills and the chooser in Pi's own folders."""

import os
from collections.abc import Iterator

from learner import bundled, paths, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.wiring import folders, skills
from learner.hosts.wiring.executable import path_problem
from learner.hosts.wiring.plan import Finding, Plan
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

# It puts the questions that hooks raise, and Pi has no such hooks.
_CLAUDE_ONLY = "learner"
_CHOOSER = "extensions/learning.ts"


def homes() -> list[str]:
    return [f"{_agent_dir()}/skills", f"{_agent_dir()}/extensions"]


def install(plan: Plan, receipt: Receipt, executable: str) -> str:
    receipt.pi_dirs = sorted({*receipt.pi_dirs, _agent_dir()})
    _give(plan, _agent_dir())
    if problem := path_problem(executable):
        plan.notes.append(problem)
    return "Start Pi and type /learning."


def refresh(plan: Plan, receipt: Receipt) -> bool:
    for agent_dir in filter(os.path.isdir, receipt.pi_dirs):
        _give(plan, agent_dir)
    return False


def uninstall(plan: Plan, receipt: Receipt) -> None:
    for agent_dir in sorted({*receipt.pi_dirs, _agent_dir()}):
        _take(plan, agent_dir)


def is_wired(repository: Repository | None) -> bool:
    return False


def check(receipt: Receipt, repository: Repository | None) -> Iterator[Finding]:
    for agent_dir in receipt.pi_dirs:
        _give(plan := Plan(), agent_dir)
        if plan.summaries:
            message = (
                f"Pi's copy in {shown(agent_dir)} is out of date.\nRun `learner install --pi`."
            )
            yield Finding("pi", "problem", message)
        else:
            yield Finding("pi", "ok", f"Pi has the skills and the chooser, in {shown(agent_dir)}.")


def _agent_dir() -> str:
    return os.path.abspath(
        os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")
    )


def _give(plan: Plan, agent_dir: str) -> None:
    if package := _package(agent_dir):
        plan.notes.append(f"Pi already loads Learner from {shown(package)}, so no copy is added.")
        _take(plan, agent_dir)
        return
    wanted = {name: content for name, content in skills.shipped().items() if name != _CLAUDE_ONLY}
    if not _shares_skills(agent_dir):
        skills.place(plan, f"{agent_dir}/skills", wanted)
    # Pi loads a folder's index.ts, and a folder of its own can be marked as Learner's.
    chooser = {"index.ts": bundled.text(_CHOOSER).encode()}
    skills.place(plan, f"{agent_dir}/extensions", {"learning": chooser})


def _take(plan: Plan, agent_dir: str) -> None:
    if not _shares_skills(agent_dir):
        skills.place(plan, f"{agent_dir}/skills", {})
    skills.place(plan, f"{agent_dir}/extensions", {})


def _shares_skills(agent_dir: str) -> bool:
    """Whether a link gives Pi the very skills that were installed for Claude Code."""
    claudes = os.path.realpath(f"{paths.claude_dir()}/skills")
    linked = os.path.realpath(f"{agent_dir}/skills") == claudes
    return linked and folders.is_ours(f"{claudes}/{_CLAUDE_ONLY}")


def _package(agent_dir: str) -> str | None:
    """The checkout of Learner that `pi install` has recorded, if any."""
    try:
        packages = (textfile.read_object(f"{agent_dir}/settings.json") or {}).get("packages")
    except LearnerError:
        return None  # Pi loads no package from such a file either.
    for entry in packages if isinstance(packages, list) else ():
        source = str(entry.get("source") if isinstance(entry, dict) else entry)
        folder = os.path.normpath(os.path.join(agent_dir, os.path.expanduser(source)))
        if all(os.path.exists(f"{folder}/{name}") for name in (_CHOOSER, "skills/learner")):
            return folder
    return None
