"""Learner's entries among the hooks of a settings file, told from the rest. Light, for hooks."""

from __future__ import annotations

from learner.hosts.payloads import object_of, objects_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from learner.hosts.wiring.settings import Settings

    Hooks = dict[str, list[dict[str, Any]]]

EVERY_HOOK = ("hooks", "*", "*", "hooks")
_GUARD = "[ -x "
_LONGEST_PATH = 8192


def hooks_in(settings: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each hook with its event and its group. Whatever has the wrong shape is passed over."""
    for event in (events := object_of(settings, "hooks")):
        for group in objects_of(events, event):
            for hook in objects_of(group, "hooks"):
                yield event, group, hook


def program_of(hook: object) -> str | None:
    """The executable, still quoted for the shell, if this is a hook that some version wrote.

    Each of those tests that a program named `learner` exists, then runs its `hook` command.
    """
    command = command_of(hook)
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


def programs_in(settings: dict[str, Any]) -> list[str]:
    """The executables that our hooks run."""
    import shlex

    def unquoted(program: str) -> str:
        try:
            return " ".join(shlex.split(program))
        except ValueError:
            return program

    return sorted({unquoted(p) for _, _, hook in hooks_in(settings) if (p := program_of(hook))})


def command_of(hook: object) -> str:
    return text_of(hook, "command") if isinstance(hook, dict) else ""


def set_hooks(settings: Settings, wanted: Hooks, is_old: Callable[[object], bool]) -> None:
    """Leave `wanted` as our only hooks, and none that `is_old`. Those already right stay put."""
    present = {_identity(*entry) for entry in hooks_in(settings.values())}
    # Adding comes first, so that a list which is about to be refilled keeps its place.
    for event, groups in wanted.items():
        for group in groups:
            missing = [h for h in group["hooks"] if _identity(event, group, h) not in present]
            if missing:
                settings.add("hooks", event, group | {"hooks": missing})
    unseen = {_identity(*entry) for entry in hooks_in({"hooks": wanted})}

    def is_surplus(hook: Any, above: list[Any]) -> bool:
        if not is_ours(hook):
            return is_old(hook)
        identity = _identity(above[0], above[1], hook)
        surplus = identity not in unseen
        unseen.discard(identity)
        return surplus

    settings.remove(EVERY_HOOK, is_surplus)


def _identity(event: str, group: Any, hook: dict[str, Any]) -> str:
    import json

    matcher = group.get("matcher") if isinstance(group, dict) else None
    return json.dumps([event, matcher or "", hook], sort_keys=True)
