"""What each agent waits for in a turn, against Claude Code. Hooks start in its own shell."""

from __future__ import annotations

import itertools
import json
import time
from pathlib import Path

from benchmarks import hooks
from benchmarks.bench_hooks import COMMANDS, EDITS
from benchmarks.bench_stop import make_tree
from benchmarks.harness import LEARNER, Bench, Work
from learner.hosts import REGISTRY

ROUNDS = 21
SHELLS = {
    "codex": ["/bin/bash", "-c"],
    "copilot": ["/bin/bash", "--norc", "--noprofile", "-c"],
    "pi": ["/bin/sh", "-c"],
}
WIRING = {
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/learner.json",
    "pi": ".pi/agent/extensions/learner/hooks.json",
}
# How often a turn has each event, with its kind of tool.
TURN = {
    ("UserPromptSubmit", ""): 1,
    ("PreToolUse", "edit"): EDITS,
    ("PostToolUse", "edit"): EDITS,
    ("PreToolUse", "shell"): COMMANDS,
    ("PostToolUse", "shell"): COMMANDS,
    ("Stop", ""): 1,
}


def measure(bench: Bench) -> None:
    bench.run(LEARNER, "install", "--level", "C", "--yes", *(f"--agent={n}" for n in REGISTRY))
    tree = make_tree(bench, "app", 300, 4000)
    time.sleep(2.1)
    transcript = bench.folder / "events.jsonl"
    said = {"type": "assistant.message", "data": {"content": "A step. " * 200}}
    transcript.write_text(f"{json.dumps(said)}\n" * 1000)
    calls, latest = itertools.count(), []

    def work_of(host: str, event: str, kind: str) -> Work:
        fields = _tools(host, tree / "d0/e0/f1.js").get(kind, {"prompt": "Add a discount"})
        work = _hook(bench, host, event, tree, transcript_path=str(transcript), **fields)
        payload = work.stdin.removesuffix(b"}")

        def after_a_pause() -> None:
            # While a model thinks, the background finishes what the last hook left to it.
            if latest:
                bench.perform(_hook(bench, latest.pop(), "Stop", tree))
                time.sleep(0.05)
            latest.append(host)
            work.stdin = payload + b', "tool_use_id": "%d"}' % next(calls)

        work.before = after_a_pause
        return work

    for host in REGISTRY:
        bench.perform(_hook(bench, host, "SessionStart", tree, source="startup"))
    works = {f"{host} {step}": work_of(host, *step) for host in REGISTRY for step in TURN}
    times = bench.time(works, ROUNDS)
    turns = {
        host: sum(n * times[f"{host} {step}"] for step, n in TURN.items()) for host in REGISTRY
    }
    for host in SHELLS:
        label = f"a turn in {REGISTRY[host]} ÷ in Claude Code"
        bench.report_ratio(label, turns[host], turns["claude"], at_most=2)
    hooks.assert_no_failures(bench)
    ledgers = b"".join(path.read_bytes() for path in bench.claude_dir.glob("learner/**/*.jsonl"))
    if unnoted := [host for host in REGISTRY if f'"{host}"'.encode() not in ledgers]:
        raise RuntimeError(f"No edit was noted for {unnoted}")


def _tools(host: str, file: Path) -> dict[str, dict[str, object]]:
    """One edit and one command, as each agent reports them."""
    original, path = file.read_text(), str(file)
    old, new = original.splitlines()[-1], "total(1);"
    hunk = f"-{old}\n+{new}\n"
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunk}*** End Patch"
    edits: dict[str, dict[str, object]] = {
        "claude": {
            "tool_name": "Edit",
            "tool_input": {"file_path": path, "old_string": old, "new_string": new},
            "tool_response": {"originalFile": original},
        },
        "codex": {"tool_name": "apply_patch", "tool_input": {"command": patch}},
        "copilot": {
            "tool_name": "Edit",
            "tool_input": {"path": path, "old_str": old, "new_str": new},
        },
        "pi": {"tool_name": "edit", "tool_input": {"path": path}, "patch": f"@@ -1 +1 @@\n{hunk}"},
    }
    shell = "bash" if host == "pi" else "Bash"
    command = {"command": "npm test 2>&1 | tail"}
    return {"edit": edits[host], "shell": {"tool_name": shell, "tool_input": command}}


def _hook(bench: Bench, host: str, event: str, cwd: Path, **fields: object) -> Work:
    if host == "claude":
        return hooks.hook(bench, event, cwd, session=host, **fields)  # type: ignore[arg-type]
    groups = json.loads((bench.home / WIRING[host]).read_text())["hooks"][event]
    tool = fields.get("tool_name")
    group = next(g for g in groups if not tool or tool in g["matcher"].split("|"))
    command = [*SHELLS[host], group.get("hooks", [group])[0]["command"]]
    payload = {"session_id": host, "cwd": str(cwd), **fields}
    # The shell finds the session's id only in JSON without spaces, which is what agents send.
    sent = json.dumps(payload, separators=(",", ":")).encode()
    return Work(command, cwd, sent, check=lambda output: output == b"")
