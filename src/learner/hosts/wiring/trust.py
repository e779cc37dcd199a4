"""The commands that a misled model may run unasked, and those that only the person decides.

Light, for hooks.
"""

from learner.session import command_line
from learner.session.reply import Reply

# These run no project code, and write only inside the repository and Learner's data folder.
ALLOWED = {
    "quiz": (),
    "status": (),
    "check": (),
    "ready": (),
    "fill": ("cut", "list", "hint", "keep", "diff", "restore"),
    "coach": ("review", "record"),
    "pilot": ("submit",),
    "course": (
        *("init", "scaffold", "student", "insert", "reconcile", "status"),
        *("next", "tick", "map", "html", "serve", "drift", "start", "checkpoint"),
    ),
}

# An ask rule beats any allow rule, however broad.
ASKED = {
    "sync": ("push", "pull", "use"),
    "pilot": ("on", "forget"),
    "coach": ("off", "delegate"),
    "course": ("share", "reset"),
    "config": (),
    "on": (),
    "scan": (),
    "install": (),
    "uninstall": (),
}


def ask_by_hook(command: str, reply: Reply) -> None:
    """For an agent that has nowhere to keep the ask rules."""
    if is_asked(command):
        reply.ask_person("Only you can decide on this Learner command.")


def is_asked(command: str) -> bool:
    """Whether any part of a command line is one of `ASKED`, by whatever path."""
    if len(command) > command_line.COMMAND_LIMIT:
        return True
    for words in filter(None, map(command_line.program_of, command_line.simple_commands(command))):
        if _is_asked([word for word in words if not word.startswith("-")]):
            return True
    return False


def is_plainly_asked(command: str) -> bool:
    """Whether it is one of `ASKED` and nothing else, spelt so that a rule on its words matches."""
    import re

    commands = command_line.simple_commands(command)
    unquoted = re.sub(r"""'[^']*'|"[^"$`\\]*["]""", "", command)
    is_plain = len(commands) == 1 and set(unquoted).isdisjoint("<>$`*?[{(~\\&")
    return is_plain and _is_asked(commands[0])


def _is_asked(words: list[str]) -> bool:
    program, name, sub, *_ = *words, "", "", ""
    if program == "learner":
        return name in ASKED and (not ASKED[name] or sub in ASKED[name])
    return program in ("learner-install", "learner-uninstall")
