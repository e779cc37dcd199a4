"""The folders in a repository from which git and Claude Code take orders.

Claude Code asks before it writes there, so a command that it may run unasked never does.
"""

import os

from learner import paths

_NAMES = (".git", ".claude")


def folder_holding(root: str, real: str) -> str | None:
    """The protected folder that a real path below `root` is or lies in, if there is one."""
    # On macOS, `.GIT` is the same folder.
    for name in real[len(root) :].lower().split("/"):
        if name in _NAMES:
            return name
    claude_dir = os.path.realpath(paths.claude_dir())
    if claude_dir != root and paths.is_within(claude_dir, root):
        return claude_dir if paths.is_within(real.lower(), claude_dir.lower()) else None
    return None
