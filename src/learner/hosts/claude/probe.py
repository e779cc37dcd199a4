"""Playing a short session to the installed hooks, in a scratch repository and data folder."""

import os
import re
import tempfile
from typing import Any

import orjson

from learner import files, paths, process, textfile
from learner.errors import LearnerError
from learner.hosts.wiring import hooks

_FILE = "probe.py"
_CODE = (
    "def total(prices, discount):\n"
    "    subtotal = sum(prices)\n"
    "    if discount > subtotal:\n"
    "        raise ValueError(discount)\n"
    "    return subtotal - discount\n"
)
# In two pieces, so that this file is never itself taken for a leftover.
_HOLE = "def total(prices, discount):\n    # LEARNER" + "-TODO: add the prices up\n"
# For a hook whose own limit was edited away. The client would wait ten minutes.
_FALLBACK_SECONDS = 60
_OUTER_VARIABLES = ("CLAUDE", "GIT_", "LEARNER_")


def play(wired: dict[str, Any], env: dict[str, str]) -> None:
    """Check that the hooks in `wired` ask about an edit and block on a hole. Raises if not."""
    with tempfile.TemporaryDirectory(prefix="learner-doctor-") as scratch:
        session = _Session(os.path.realpath(scratch), wired, env)
        session.fire("SessionStart", source="startup")
        session.fire("UserPromptSubmit", prompt="Add a function that totals the prices.")
        session.write(_CODE)
        if _FILE not in session.stop():
            raise LearnerError("An edit was followed by no question.")
        session.write(_HOLE)
        if not re.search(r'"decision": ?"block"', session.stop()):
            raise LearnerError("A hole left in a file did not block the Stop.")
        session.fire("SessionEnd", reason="other")


class _Session:
    def __init__(self, scratch: str, wired: dict[str, Any], env: dict[str, str]) -> None:
        self._wired = wired
        self._root = f"{scratch}/project"
        self._config_dir = f"{scratch}/claude"
        self._env = {
            **{k: v for k, v in os.environ.items() if not k.startswith(_OUTER_VARIABLES)},
            **env,
            "CLAUDE_CONFIG_DIR": self._config_dir,
            "CLAUDE_CODE_SESSION_ID": "doctor",
            "CLAUDE_PROJECT_DIR": self._root,
            "CLAUDE_CODE_SESSION_ATTENDED": "1",
        }
        # An empty repository, made by hand since the machine need not have git.
        for folder in ("objects", "refs/heads"):
            files.make_dirs(f"{self._root}/.git/{folder}")
        files.write(f"{self._root}/.git/HEAD", b"ref: refs/heads/main\n", durable=False)
        files.write(f"{self._config_dir}/learner.json", b'{"level": "C"}', durable=False)

    def write(self, content: str) -> None:
        path = f"{self._root}/{_FILE}"
        original = textfile.read_text(path)
        call = {"tool_name": "Write", "tool_input": {"file_path": path, "content": content}}
        self.fire("PreToolUse", **call)
        files.write(path, content.encode(), durable=False)
        response = {"content": content, "originalFile": original}
        self.fire("PostToolUse", **call, tool_response=response)

    def stop(self) -> str:
        return self.fire("Stop", stop_hook_active=False, last_assistant_message="Done.")

    def fire(self, event: str, **fields: Any) -> str:
        """Run the event's commands as Claude Code would, and return what they print."""
        payload = {"hook_event_name": event, "session_id": "doctor", "cwd": self._root, **fields}
        tool = fields.get("tool_name")
        return "".join(
            self._run(event, hook, orjson.dumps(payload))
            for name, group, hook in hooks.hooks_in(self._wired)
            if name == event and hooks.is_ours(hook) and _matches(group.get("matcher"), tool)
        )

    def _run(self, event: str, hook: dict[str, Any], payload: bytes) -> str:
        stated = hook.get("timeout")
        timeout = stated if isinstance(stated, int | float) else _FALLBACK_SECONDS
        finished = process.run(
            ["/bin/sh", "-c", hook["command"]],
            timeout=timeout,
            cwd=self._root,
            env=self._env,
            stdin=payload,
        )
        if finished.timed_out:
            raise LearnerError(f"The {event} hook took over {timeout:g} s.")
        if not finished.ok:
            said = finished.output.strip()[-300:]
            raise LearnerError(f"The {event} hook exited with {finished.code}: {said}")
        log = paths.failure_log().replace(paths.claude_dir(), self._config_dir, 1)
        if failure := textfile.read_text(log):
            raise LearnerError(f"The {event} hook failed: {failure.splitlines()[0]}")
        return finished.output


def _matches(matcher: object, tool: str | None) -> bool:
    if tool is None or not isinstance(matcher, str) or matcher in ("", "*"):
        return True
    try:
        return re.fullmatch(matcher, tool) is not None
    except re.error:
        return False
