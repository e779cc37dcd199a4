"""Bringing the hooks and permission rules in a settings file into line with this version's."""

import json
import shlex
from typing import Any

from learner import bundled
from learner.hosts.claude.settings import Settings
from learner.install import recognition
from learner.install.receipt import Receipt

PLUGIN_PROGRAM = '"${CLAUDE_PLUGIN_ROOT}/hooks/learner"'
EVERY_HOOK = ("hooks", "*", "*", "hooks")

Hooks = dict[str, list[dict[str, Any]]]
Rules = dict[str, list[str]]


def hooks_for(executable: str) -> Hooks:
    """The groups of hooks/hooks.json by event, running `executable`."""
    wanted = json.loads(bundled.text("hooks/hooks.json"))
    for _, _, hook in recognition.hooks_in(wanted):
        hook["command"] = hook["command"].replace(PLUGIN_PROGRAM, shlex.quote(executable))
    hooks: Hooks = wanted["hooks"]
    return hooks


def set_hooks(settings: Settings, wanted: Hooks) -> None:
    """Leave `wanted` as the only hooks of either edition. Those already right stay put."""
    present = {_identity(*entry) for entry in recognition.hooks_in(settings.values())}
    # Adding comes first, so that a list which is about to be refilled keeps its place.
    for event, groups in wanted.items():
        for group in groups:
            missing = [h for h in group["hooks"] if _identity(event, group, h) not in present]
            if missing:
                settings.add("hooks", event, group | {"hooks": missing})
    unseen = {_identity(*entry) for entry in recognition.hooks_in({"hooks": wanted})}

    def is_surplus(hook: Any, above: list[Any]) -> bool:
        if not recognition.is_ours(hook):
            return recognition.is_shell_edition(hook)
        identity = _identity(above[0], above[1], hook)
        surplus = identity not in unseen
        unseen.discard(identity)
        return surplus

    settings.remove(EVERY_HOOK, is_surplus)


def set_rules(settings: Settings, wanted: Rules, receipt: Receipt) -> None:
    """Add the missing rules, noting them in the receipt, and drop those of ours that are over."""
    for kind, added in (("allow", receipt.allow), ("ask", receipt.ask)):
        present = rules_in(settings.values(), kind)
        for rule in wanted.get(kind, []):
            if rule not in present:
                settings.add("permissions", kind, rule)
                if rule not in added:
                    added.append(rule)
    _drop_rules(settings, "allow", [r for r in receipt.allow if r not in wanted.get("allow", [])])
    _drop_rules(settings, "ask", [r for r in receipt.ask if r not in wanted.get("ask", [])])


def rules_in(settings: dict[str, Any], kind: str) -> list[Any]:
    permissions = settings.get("permissions")
    rules = permissions.get(kind) if isinstance(permissions, dict) else None
    return rules if isinstance(rules, list) else []


def _drop_rules(settings: Settings, kind: str, over: list[str]) -> None:
    settings.remove(("permissions", kind), lambda rule, _: rule in over)


def _identity(event: str, group: Any, hook: dict[str, Any]) -> str:
    matcher = group.get("matcher") if isinstance(group, dict) else None
    return json.dumps([event, matcher or "", hook], sort_keys=True)
