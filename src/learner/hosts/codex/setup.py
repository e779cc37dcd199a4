"""Learner's hooks, rules and skills in Codex's folder. Only the person can trust the hooks."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from learner import paths, textfile
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.payloads import object_of, objects_of
from learner.hosts.wiring import agent, folders, hooks, shell, trust
from learner.hosts.wiring.plan import Finding, Plan, remove_drafts
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown

_MATCHERS = {"edit": "apply_patch", "shell": "Bash"}
_RULES_MARK = "# Written by `learner install`."
_ONLY_ON_REQUEST = b"policy:\n  allow_implicit_invocation: false\n"
_TRUST = (
    "Start Codex, and trust Learner's hooks when it asks or under /hooks. Until then it skips them."
)


def _wire(plan: Plan, folder: str, part: Receipt) -> None:
    from learner.hosts.wiring.settings import Settings

    path = f"{folder}/hooks.json"
    if not (part.executable or part.host or " --host codex" in (textfile.read_text(path) or "")):
        return
    settings = Settings(path, part.found_empty)
    wanted = shell.groups("codex", part.executable, _MATCHERS) if part.executable else {}
    hooks.set_hooks(settings, wanted, lambda hook: False)
    if settings.changed and wanted:
        part.note_original(settings)
        plan.add(settings.save, f"Write Learner's hooks into {shown(path)}")
    elif settings.changed:
        save = partial(settings.save_or_remove, part.settings_were, part.blank_text)
        plan.add(save, f"Take Learner's hooks out of {shown(path)}")
    plan.add(partial(remove_drafts, folder))
    rules = _rules(part.executable) if wanted else None
    agent.own_file(plan, part, f"{folder}/rules/learner.rules", rules, _RULES_MARK.encode())


def _rules(executable: str) -> bytes:
    """An allowed command runs outside the sandbox, which is how it reaches the record."""
    import json

    rows = [
        f"prefix_rule(pattern={json.dumps(words)}, decision={json.dumps(decision)})"
        for decision, table in (("allow", trust.ALLOWED), ("prompt", trust.ASKED))
        for name, subs in table.items()
        for words in [["learner", name, *[list(subs)] * bool(subs)]]
    ]
    rows.append(
        'prefix_rule(pattern=[["learner-install", "learner-uninstall"]], decision="prompt")'
    )
    # Or else they would let out any program of that name, such as one that the model has written.
    rows.append(
        f'host_executable(name="learner", paths=[{json.dumps(executable, ensure_ascii=False)}])'
    )
    return "".join(f"{row}\n" for row in (_RULES_MARK, *rows)).encode()


def _skills(folder: str) -> dict[str, folders.Contents]:
    found = agent.phrased_skills("codex")
    for contents in found.values():
        if b"\ndisable-model-invocation: true\n" in contents["SKILL.md"]:
            contents["agents/openai.yaml"] = _ONLY_ON_REQUEST
    return found


def _approvals(folder: str, repository: Repository | None) -> Iterator[Finding]:
    import tomllib

    path = f"{folder}/config.toml"
    try:
        config = tomllib.loads(textfile.read_text(path) or "")
    except tomllib.TOMLDecodeError as error:
        raise LearnerError(f"{path} is not valid TOML: {error}\nFix that line.") from error
    features = object_of(config, "features")
    # Codex still obeys the feature's earlier name, unless the present one is set.
    switch = "hooks" if "hooks" in features else "codex_hooks"
    if features.get(switch) is False:
        remedy = f"Remove `{switch} = false` from its [features]."
        yield Finding("codex", "problem", f"{shown(path)} turns hooks off.\n{remedy}")
    elif waiting := sorted(set(_untrusted(folder, object_of(object_of(config, "hooks"), "state")))):
        yield Finding("codex", "problem", f"Codex does not trust {', '.join(waiting)}.\n{_TRUST}")
    else:
        yield Finding("codex", "ok", "Codex trusts Learner's hooks.")
    roots = object_of(config, "sandbox_workspace_write").get("writable_roots")
    writable = [os.path.expanduser(str(root)) for root in roots] if isinstance(roots, list) else []
    data = os.path.realpath(paths.data_dir())
    if config.get("sandbox_mode") != "danger-full-access" and not any(
        paths.is_within(data, os.path.realpath(root)) for root in writable
    ):
        yield Finding(
            "codex",
            "note",
            "Codex's sandbox keeps commands such as `learner fill check` from the record, so Codex "
            f'asks before each.\nTo spare that, add "{paths.data_dir()}" to '
            f"sandbox_workspace_write.writable_roots in {shown(path)}.",
        )


def _untrusted(folder: str, state: dict[str, Any]) -> Iterator[str]:
    """The events with a hook of ours whose present text the person has not approved."""
    import json

    events = object_of(textfile.read_object(f"{folder}/hooks.json") or {}, "hooks")
    for event in events:
        label = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(objects_of(events, event)):
            for place, hook in enumerate(objects_of(group, "hooks")):
                keys = (f"{f}/hooks.json:{label}:{number}:{place}" for f in _spellings(folder))
                approval = next(filter(None, (object_of(state, key) for key in keys)), {})
                identity = group | {"event_name": label, "hooks": [{"async": False} | hook]}
                text = json.dumps(
                    identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False
                )
                is_current = (
                    approval.get("trusted_hash") == f"sha256:{folders.digest(text.encode())}"
                )
                if hooks.is_ours(hook) and not (is_current and approval.get("enabled", True)):
                    yield event


def _spellings(folder: str) -> tuple[str, str]:
    return os.path.realpath(folder), folder


_AGENT = agent.Agent(
    name="codex",
    variable="CODEX_HOME",
    usual_folder="~/.codex",
    subfolders=("rules",),
    wire=_wire,
    skills=_skills,
    approvals=_approvals,
    next_step=_TRUST,
)
folder, homes, is_wired, check = _AGENT.folder, _AGENT.homes, _AGENT.is_wired, _AGENT.check
install, refresh, uninstall = _AGENT.install, _AGENT.refresh, _AGENT.uninstall
