"""The Claude Code process behind a hook."""

import os

from learner import files
from learner.session.state import Session


def pid() -> int:
    # Old clients do not say, but the hook's command ends in `exec`, so they are our parent.
    stated = os.environ.get("CLAUDE_PID", "")
    return int(stated) if stated.isdecimal() else os.getppid()


def name_session_to_bash(session: Session) -> None:
    """Let the commands that Claude runs know their session, which old clients do not tell them."""
    exports = os.environ.get("CLAUDE_ENV_FILE")
    if exports and "CLAUDE_CODE_SESSION_ID" not in os.environ:
        quoted = session.id.replace("'", "'\\''")
        files.append_line(exports, f"export LEARNER_SESSION_ID='{quoted}'".encode(), durable=False)
