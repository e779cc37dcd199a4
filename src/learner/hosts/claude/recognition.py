"""Telling Learner's entries in Claude Code's settings from everybody else's. Light, for hooks."""

from __future__ import annotations

import os

from learner import paths, textfile
from learner.errors import LearnerError
from learner.hosts.wiring.hooks import command_of, hooks_in, is_wired

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.git.repository import Repository
    from learner.session.reply import Reply

PLUGIN = "learner@learner"
SHELL_PLUGINS = ("learner@learning-with-claude", "learner@claude-community")
SHELL_SCRIPTS = (
    *("learner-onboard.sh", "learner-update-check.sh", "learner-agent-track.sh"),
    *("learner-record-edit.sh", "learner-quiz.sh", "learner-cleanup.sh", "learner-config.sh"),
    *("learner-event.sh", "learner-sync.sh", "learner-self-update.sh"),
    *("pilot-brief.sh", "pilot-nudge.sh", "pilot-record.sh"),
    *("coach-armed-check.sh", "coach-gate.sh", "coach-watch.sh"),
)


def settings_path() -> str:
    return f"{paths.claude_dir()}/settings.json"


def settings_of(repository: Repository | None) -> list[str]:
    """A project's own files, the weaker first."""
    names = ("settings.json", "settings.local.json")
    return [f"{repository.root}/.claude/{name}" for name in names] if repository else []


def read_settings(path: str) -> dict[str, Any]:
    """Empty for a file that cannot be read, from which Claude Code takes nothing either."""
    try:
        return textfile.read_object(path) or {}
    except LearnerError:
        return {}


def plugins_dir() -> str:
    chosen = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or f"{paths.claude_dir()}/plugins"
    return os.path.abspath(os.path.expanduser(chosen))


def is_shell_edition(hook: object) -> bool:
    """Whether a hook runs one of the shell edition's scripts, and nothing besides."""
    bare = command_of(hook).replace('"', "").replace("'", "").replace("}", "")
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


def warn_if_double(reply: Reply) -> None:
    settings, as_plugin = read_settings(settings_path()), "CLAUDE_PLUGIN_ROOT" in os.environ
    cause = double_install(settings, as_plugin=as_plugin)
    # Both copies come here. The plugin's keeps quiet when the other can see the fault.
    if cause and not (as_plugin and double_install(settings) and is_wired(settings)):
        reply.notify(f"🎓 Learner is installed twice: {' '.join(cause.splitlines())}")
