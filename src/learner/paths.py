"""Where Learner keeps things."""

import os


def home() -> str:
    return os.path.expanduser("~")


def claude_dir() -> str:
    """`$CFG`: Claude Code's folder, which holds the one record whichever agent is in use."""
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or f"{home()}/.claude")


def data_dir() -> str:
    return f"{claude_dir()}/learner"


def data_file(name: str) -> str:
    return f"{data_dir()}/{name}"


def global_config() -> str:
    return f"{claude_dir()}/learner.json"


def project_config(root: str) -> str:
    return f"{root}/.claude/learner.local.json"


def sessions_dir() -> str:
    return data_file("sessions")


def failure_log() -> str:
    return data_file("failures.log")


def cache_dir() -> str:
    base = os.environ.get("XDG_CACHE_HOME", "")
    # The XDG specification says to ignore a relative path.
    return f"{base if base.startswith('/') else home() + '/.cache'}/learner"


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Neither is resolved through links."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def shown(path: str) -> str:
    """A path as people write it."""
    start = home().rstrip("/")
    return "~" + path[len(start) :] if start and is_within(path, start) else path
