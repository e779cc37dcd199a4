"""Claude Code's own settings that keep a sound installation from working."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from learner import files, paths
from learner.git.repository import Repository
from learner.hosts.claude import recognition
from learner.hosts.wiring.plan import Finding
from learner.paths import shown

MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_ASK_MANAGER = "Ask whoever manages this machine."

# Settings files by path, from the weakest to the strongest.
_Layers = dict[str, dict[str, Any]]


def find(user: dict[str, Any], repository: Repository | None) -> Iterator[Finding]:
    """`user` is the content of the user's own settings.json."""
    project = {
        path: recognition.read_settings(path) for path in recognition.settings_of(repository)
    }
    managed = {path: recognition.read_settings(path) for path in _managed_files()}
    layers = {recognition.settings_path(): user, **project, **managed}
    if path := _turned_on(layers, "disableAllHooks"):
        message = f"{shown(path)} sets disableAllHooks, so no hook runs.\nRemove that setting."
        yield Finding("disableAllHooks", "problem", message)
    yield from _policies(managed, as_plugin=recognition.PLUGIN in recognition.enabled_plugins(user))
    yield from _sandbox(layers)
    yield from _local_binding(layers)
    yield from _malformed_hooks(user)


def _policies(managed: _Layers, *, as_plugin: bool) -> Iterator[Finding]:
    if path := _turned_on(managed, "allowManagedHooksOnly"):
        message = f"{path} sets allowManagedHooksOnly, so Learner's hooks do not run."
        yield Finding("disableAllHooks", "problem", f"{message}\n{_ASK_MANAGER}")
    if path := _turned_on(managed, "allowManagedPermissionRulesOnly"):
        message = f"{path} sets allowManagedPermissionRulesOnly, so Learner's rules are ignored."
        yield Finding("policy", "problem", f"{message}\n{_ASK_MANAGER}")
    for path, layer in {} if as_plugin else managed.items():
        locked = layer.get("strictPluginOnlyCustomization")
        if locked is True or any(kind in ("hooks", "skills") for kind in _strings(locked)):
            message = f"{path} sets strictPluginOnlyCustomization, so only plugins are loaded."
            yield Finding(
                "policy", "problem", f"{message}\nUse Learner's plugin, if you are allowed to."
            )


def _sandbox(layers: _Layers) -> Iterator[Finding]:
    """Widening the sandbox is the person's decision, so the installer only says how."""
    path = _turned_on(layers, "sandbox", "enabled")
    if path is None or _turned_on(layers, "sandbox", "filesystem", "disabled"):
        return
    writable = (
        os.path.realpath(os.path.join(_anchor(source), os.path.expanduser(entry)).rstrip("*"))
        for source, layer in layers.items()
        for entry in _strings(_value(layer, "sandbox", "filesystem", "allowWrite"))
    )
    if not any(paths.is_within(os.path.realpath(paths.data_dir()), place) for place in writable):
        yield Finding(
            "sandbox",
            "problem",
            f"{shown(path)} turns the sandbox on, where Claude cannot record an answer or cut an "
            f'exercise.\nAdd "{shown(paths.data_dir())}" to sandbox.filesystem.allowWrite in '
            f"{shown(recognition.settings_path())}.",
        )


def _local_binding(layers: _Layers) -> Iterator[Finding]:
    path = _turned_on(layers, "sandbox", "enabled") if sys.platform == "darwin" else None
    if path and not _turned_on(layers, "sandbox", "network", "allowLocalBinding"):
        yield Finding(
            "sandbox",
            "problem",
            f"{shown(path)} turns the sandbox on, where on macOS Claude can start neither a "
            "course's kernel nor `learner course serve`.\nSet sandbox.network.allowLocalBinding "
            f"to true in {shown(recognition.settings_path())}.",
        )


def _malformed_hooks(user: dict[str, Any]) -> Iterator[Finding]:
    events = user.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        if not isinstance(groups, list) or not all(
            isinstance(_value(group, "hooks"), list) for group in groups
        ):
            yield Finding(
                "settings",
                "problem",
                f"An entry under hooks.{event} has no `hooks` list, so Claude Code may load no "
                f"hook at all.\nMend it in {shown(recognition.settings_path())}.",
            )


def _managed_files() -> Iterator[str]:
    for folder in MANAGED_FOLDERS:
        yield f"{folder}/managed-settings.json"
        parts = f"{folder}/managed-settings.d"
        names = files.names_in(parts) if os.access(parts, os.R_OK) else []
        yield from (f"{parts}/{n}" for n in names if n.endswith(".json") and n[0] != ".")


def _anchor(source: str) -> str:
    """What a relative path in a settings file starts from."""
    folder = os.path.dirname(source)
    return folder if source == recognition.settings_path() else folder.removesuffix("/.claude")


def _turned_on(layers: _Layers, *route: str) -> str | None:
    """The strongest file that has a switch, if it turns that switch on."""
    for path, layer in reversed(layers.items()):
        if (value := _value(layer, *route)) is not None:
            return path if value is True else None
    return None


def _value(settings: object, *route: str) -> object:
    for key in route:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _strings(value: object) -> list[str]:
    entries = value if isinstance(value, list) else []
    return [entry for entry in entries if isinstance(entry, str) and "\0" not in entry]
