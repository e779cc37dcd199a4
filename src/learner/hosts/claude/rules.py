"""The permission rules in Claude Code's settings."""

from __future__ import annotations

import contextlib
import os
import re
from typing import TYPE_CHECKING, Any

from learner import paths
from learner.hosts.claude import recognition
from learner.hosts.wiring.receipt import Receipt
from learner.hosts.wiring.trust import ALLOWED, ASKED
from learner.paths import shown

if TYPE_CHECKING:
    from learner.hosts.wiring.settings import Settings

# The skills that the model may start by itself. The study methods are for the person alone.
_MODEL_SKILLS = ("learner", "learn")


def for_skills(names: list[str]) -> dict[str, list[str]]:
    """The rules of an install that put these skills into Claude Code's own folder."""
    folders = [f"{paths.claude_dir()}/skills/{name}" for name in names]
    return _rules([name for name in _MODEL_SKILLS if name in names], folders)


def for_plugin(settings: dict[str, Any]) -> dict[str, list[str]]:
    """The rules that go with the plugin, which cannot bring any itself."""
    folders = [f"{recognition.plugins_dir()}/cache/learner/learner"]
    # From a marketplace that is a local folder, Claude Code loads the skills where they are.
    with contextlib.suppress(LookupError, TypeError):
        folders.append(settings["extraKnownMarketplaces"]["learner"]["source"]["path"] + "/skills")
    return _rules([f"learner:{name}" for name in _MODEL_SKILLS], folders)


def set_rules(settings: Settings, wanted: dict[str, list[str]], receipt: Receipt) -> None:
    """Add the missing rules, noting them in the receipt, and drop those of ours that are over."""
    for kind, added in (("allow", receipt.allow), ("ask", receipt.ask)):
        present = _rules_in(settings.values(), kind)
        for rule in wanted.get(kind, []):
            if rule not in present:
                settings.add("permissions", kind, rule)
                if rule not in added:
                    added.append(rule)
    _drop_rules(settings, "allow", [r for r in receipt.allow if r not in wanted.get("allow", [])])
    _drop_rules(settings, "ask", [r for r in receipt.ask if r not in wanted.get("ask", [])])


def _rules_in(settings: dict[str, Any], kind: str) -> list[Any]:
    permissions = settings.get("permissions")
    rules = permissions.get(kind) if isinstance(permissions, dict) else None
    return rules if isinstance(rules, list) else []


def _drop_rules(settings: Settings, kind: str, over: list[str]) -> None:
    settings.remove(("permissions", kind), lambda rule, _: rule in over)


def _rules(skills: list[str], readable: list[str]) -> dict[str, list[str]]:
    # Claude Code wants a rule for a link and another for where it leads.
    folders = dict.fromkeys(f for folder in readable for f in (folder, os.path.realpath(folder)))
    return {
        "allow": [
            *_bash_rules(ALLOWED),
            *(f"Skill({name})" for name in skills),
            *map(_read_rule, folders),
        ],
        "ask": [
            *_bash_rules(ASKED),
            "Bash(learner-install *)",
            "Bash(learner-uninstall *)",
            # Rules match text, so `learner -- config` or `pilot --json on` would slip past.
            "Bash(learner -- *)",
            *(f"Bash(learner {name} -* *)" for name, subs in ASKED.items() if subs),
        ],
    }


def _bash_rules(table: dict[str, tuple[str, ...]]) -> list[str]:
    commands = (f"{name} {sub}".strip() for name, subs in table.items() for sub in subs or [""])
    return [f"Bash(learner {command} *)" for command in commands]


def _read_rule(folder: str) -> str:
    # The pattern is read as in .gitignore. One slash would mean "beside settings.json".
    pattern = re.sub(r"[\\*?\[\]()]", r"\\\g<0>", shown(folder))
    return f"Read({'' if pattern.startswith('~') else '/'}{pattern}/**)"
