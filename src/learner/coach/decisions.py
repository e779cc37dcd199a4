"""Noticing a call that would switch the coach off or loosen it, so that the person is asked.

Permission rules match a command's text, and miss other spellings of it. This is for a model that
means well: one that hides the command in a script is not stopped.
"""

from learner.session import command_line

QUESTION = "This could turn Learner's coach off or loosen it, which is your decision."

_SETTINGS_FILES = ("learner.json", "learner.local.json")
_READERS = ("cat", "cd", "echo", "grep", "head", "jq", "ls", "rg", "tail", "test", "wc")
_SHELLS = ("sh", "bash", "zsh", "dash", "eval")
_DEEPEST_SHELL = 3


def is_loosening(command: str, depth: int = 0) -> bool:
    if len(command) > command_line.COMMAND_LIMIT or depth > _DEEPEST_SHELL:
        return True
    commands = [command_line.program_of(w) for w in command_line.simple_commands(command)]
    if any(name in command for name in _SETTINGS_FILES) and not _only_reads(command, commands):
        return True
    # In `$(which learner) coach off`, the arguments stand apart from the program.
    if "learner)" in command and any(map(_is_switch, commands)):
        return True
    return any(
        any(is_loosening(script, depth + 1) for script in words[1:])
        if words[0] in _SHELLS
        else _runs_switch(words)
        for words in commands
        if words
    )


def _only_reads(command: str, commands: list[list[str]]) -> bool:
    return not command_line.may_write(command) and all(
        words[0] in (*_READERS, "learner") for words in commands if words
    )


def _runs_switch(words: list[str]) -> bool:
    if words[0] in _READERS:
        return False
    # The program may follow a launcher, as in `uv run learner` or `python -m learner`.
    names = [word.rpartition("/")[2] for word in words]
    return "learner-uninstall" in names or (
        "learner" in names and _is_switch(words[names.index("learner") + 1 :])
    )


def _is_switch(arguments: list[str]) -> bool:
    name, *rest = [word for word in arguments if not word.startswith("-")] or [""]
    return (
        name in ("off", "uninstall")
        or (name == "coach" and rest[:1] in (["off"], ["delegate"]))
        or (name == "config" and bool(rest))
    )
