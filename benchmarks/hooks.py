"""Hooks as Claude Code starts them: the installed command, through a shell."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

SESSION = "bench"


def install(bench: Bench) -> None:
    bench.run(LEARNER, "install", "--level", "C", "--yes")


def hook(
    bench: Bench,
    event: str,
    cwd: Path,
    *,
    check: Callable[[bytes], bool] = lambda output: output == b"",
    session: str = SESSION,
    background: bool = False,
    **fields: object,
) -> Work:
    groups = json.loads((bench.claude_dir / "settings.json").read_text())["hooks"][event]
    tool = fields.get("tool_name")
    group = next(g for g in groups if not tool or tool in g["matcher"].split("|"))
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd), **fields}
    env = {
        "CLAUDE_CODE_SESSION_ID": session,
        "CLAUDE_CODE_SESSION_ATTENDED": "1",
        "CLAUDE_PID": str(os.getpid()),
        "CLAUDE_PROJECT_DIR": str(cwd),
    }
    (wired,) = (each for each in group["hooks"] if each.get("async", False) == background)
    command = ["/bin/sh", "-c", wired["command"]]
    return Work(command, cwd, json.dumps(payload).encode(), env, check=check)


def assert_no_failures(bench: Bench) -> None:
    """A hook that fails is quick, and would flatter the figures."""
    log = bench.claude_dir / "learner/failures.log"
    if log.exists():
        raise RuntimeError(log.read_text())
