"""Telling Learner's entries in Claude Code's settings from everybody else's. Light, for hooks."""

from __future__ import annotations

import os

from learner import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PLUGIN = "learner@learner"
SHELL_PLUGINS = ("learner@learning-with-claude", "learner@claude-community")
SHELL_SCRIPTS = (
    *("learner-onboard.sh", "learner-update-check.sh", "learner-agent-track.sh"),
    *("learner-record-edit.sh", "learner-quiz.sh", "learner-cleanup.sh", "learner-config.sh"),
    *("learner-event.sh", "learner-sync.sh", "learner-self-update.sh"),
    *("pilot-brief.sh", "pilot-nudge.sh", "pilot-record.sh"),
    *("coach-armed-check.sh", "coach-gate.sh", "coach-watch.sh"),
)
_GUARD = "[ -x "
_LONGEST_PATH = 8192


def settings_path() -> str:
    return f"{paths.claude_dir()}/settings.json"


def plugins_dir() -> str:
    chosen = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{paths.claude_dir()}/plugins"
    return os.path.abspath(os.path.expanduser(chosen))


def hooks_in(settings: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each hook with its event and its group. Whatever has the wrong shape is passed over."""
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in _objects(groups):
            for hook in _objects(group.get("hooks")):
                yield event, group, hook


def program_of(hook: object) -> str | None:
    """The executable, still quoted for the shell, if this is a hook that some version wrote.

    Each of those tests that a program named `learner` exists, then runs its `hook` command.
    """
    command = _command(hook)
    after_guard = command.partition(_GUARD)[2][:_LONGEST_PATH]
    for ending in ("/learner ]", "/learner' ]", '/learner" ]'):
        folder, found, _ = after_guard.partition(ending)
        program = folder + ending.removesuffix(" ]")
        if found and f" {program} hook " in command:
            return program
    return None


def is_ours(hook: object) -> bool:
    return program_of(hook) is not None


def is_wired(settings: dict[str, Any]) -> bool:
    return any(is_ours(hook) for _, _, hook in hooks_in(settings))


def is_shell_edition(hook: object) -> bool:
    """Whether a hook runs one of the shell edition's scripts, and nothing besides."""
    bare = _command(hook).replace('"', "").replace("'", "").replace("}", "")
    folder, _, rest = bare.rpartition("/hooks/")
    return (
        rest.partition(" ")[0] in SHELL_SCRIPTS
        and folder.endswith((".claude", "CLAUDE_CONFIG_DIR", paths.claude_dir()))
        and not any(sign in bare for sign in (";", "&&", "|", "\n"))
    )


def has_shell_edition(settings: dict[str, Any]) -> bool:
    return any(is_shell_edition(hook) for _, _, hook in hooks_in(settings))


def enabled_plugins(settings: dict[str, Any]) -> list[str]:
    """The plugins, of this edition or the shell one, that bring Learner's hooks with them."""
    plugins = settings.get("enabledPlugins")
    if not isinstance(plugins, dict):
        return []
    return [name for name in (PLUGIN, *SHELL_PLUGINS) if plugins.get(name)]


def double_install(settings: dict[str, Any], *, as_plugin: bool = False) -> str | None:
    """If two copies of Learner answer each event, which ones and the remedy."""
    plugins = enabled_plugins(settings)
    as_plugin = as_plugin or PLUGIN in plugins
    in_settings = is_wired(settings)
    if not (as_plugin or in_settings):
        return None
    for name in plugins:
        if name != PLUGIN:
            return f"its earlier plugin runs too.\nRun `claude plugin uninstall {name}`."
    if has_shell_edition(settings):
        return "the scripts of its shell edition run too.\nRun `learner install` to remove them."
    if as_plugin and in_settings:
        remedy = "Run `learner install` to keep only" if PLUGIN in plugins else "Disable"
        return f"as a plugin and in settings.json.\n{remedy} the plugin."
    return None


def _command(hook: object) -> str:
    command = hook.get("command") if isinstance(hook, dict) else None
    return command if isinstance(command, str) else ""


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
