"""Learner's hooks and skills in Copilot CLI's folder. It keeps approvals only for each project."""

import re
from collections.abc import Iterator

from learner import textfile
from learner.git.repository import Repository
from learner.hosts.payloads import object_of, objects_of
from learner.hosts.wiring import agent, shell
from learner.hosts.wiring.plan import Finding, Plan
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

_MATCHERS = {"edit": "Write|Edit", "shell": "Bash"}
# Copilot's settings may hold comments, so they are no JSON.
_SWITCH = re.compile(r'(?m)^[^/\n]*"disableAllHooks"\s*:\s*(true|false)')
_APPROVE = (
    "The first time that Copilot runs `learner` in a project, tell it not to ask again, or start "
    "it with --allow-tool 'shell(learner:*)'."
)


def _wire(plan: Plan, folder: str, part: Receipt) -> None:
    import json

    events: dict[str, list[dict[str, object]]] = {}
    commands = shell.commands("copilot", part.executable, edits_fail_halfway=True)
    for (event, kind), command in commands.items():
        hook = {"type": "command", "command": command, "timeoutSec": shell.seconds_for(event)}
        events.setdefault(event, []).append({"matcher": _MATCHERS[kind], **hook} if kind else hook)
    text = json.dumps({"version": 1, "hooks": events}, indent=2, ensure_ascii=False) + "\n"
    content = text.encode() if part.executable else None
    agent.own_file(plan, part, f"{folder}/hooks/learner.json", content, b" --host copilot")


def _approvals(folder: str, repository: Repository | None) -> Iterator[Finding]:
    if path := _turning_hooks_off(f"{folder}/settings.json"):
        # Its help says that no hook then runs, but version 1.0.102 still runs those in hooks/.
        message = f"{shown(path)} sets disableAllHooks.\nIf no question comes, remove that setting."
        yield Finding("copilot", "note", message)
    if repository is None:
        return
    settings = f"{repository.root}/.github/copilot/settings"
    if path := _turning_hooks_off(f"{settings}.local.json", f"{settings}.json"):
        message = f"{shown(path)} sets disableAllHooks, so no hook runs here.\nRemove that setting."
        yield Finding("copilot", "problem", message)
    stored = textfile.read_object(f"{folder}/permissions-config.json") or {}
    here = object_of(object_of(stored, "locations"), repository.root)
    allowed = [
        str(name)
        for approval in objects_of(here, "tool_approvals")
        if isinstance(names := approval.get("commandIdentifiers"), list)
        for name in names
    ]
    if any(name.replace(":", " ").split()[:1] == ["learner"] for name in allowed):
        yield Finding("copilot", "ok", "Copilot may run `learner` in this project.")
    else:
        yield Finding(
            "copilot", "note", f"Copilot asks before it records an answer here.\n{_APPROVE}"
        )


def _turning_hooks_off(*paths: str) -> str | None:
    """The first of these files to have the switch decides."""
    for path in paths:
        if found := _SWITCH.search(textfile.read_text(path) or ""):
            return path if found[1] == "true" else None
    return None


_AGENT = agent.Agent(
    name="copilot",
    variable="COPILOT_HOME",
    usual_folder="~/.copilot",
    subfolders=("hooks",),
    wire=_wire,
    skills=lambda folder: agent.phrased_skills("copilot"),
    approvals=_approvals,
    next_step=_APPROVE,
)
folder, homes, is_wired, check = _AGENT.folder, _AGENT.homes, _AGENT.is_wired, _AGENT.check
install, refresh, uninstall = _AGENT.install, _AGENT.refresh, _AGENT.uninstall
