"""No hook can reach sync or the network, on any path."""

import ast
import json
import subprocess

from tests.support import ROOT

NETWORK = {"requests", "urllib3", "http", "socket", "ssl", "asyncio", "ftplib", "smtplib"}
MODULES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src/learner").rglob("*.py")
}
HOOKS = [name for name in MODULES if name.startswith(("learner.hook", "learner.hosts"))]


def reachable(roots):
    """Everything that these modules import, at the top or in any function, at any remove."""
    seen, waiting = set(), list(roots)
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        waiting.append(name.rpartition(".")[0])
        for node in ast.walk(ast.parse(MODULES[name].read_text())) if name in MODULES else ():
            if isinstance(node, ast.Import):
                waiting += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert not node.level
                waiting += [f"{node.module}.{alias.name}" for alias in node.names]
    return seen


def test_no_import_leads_from_a_hook_to_sync_or_a_network_library():
    forbidden = NETWORK | {"urllib.request", "learner.sync", "learner.cli"}
    assert "learner.record.transaction" in reachable(HOOKS)
    assert reachable(HOOKS) & forbidden == set()
    assert {"requests", "learner.sync"} <= reachable(["learner.cli.sync"])


def test_no_wired_hook_opens_a_socket_on_a_machine_that_syncs(desk, server):
    desk.configure(level="C", pilotEnabled=True, coach=True)
    desk.push()
    desk.quiz("revisit", "not pushed yet")
    server.requests.clear()
    repo = desk.repo({"a.py": "x = 1\n"})
    repo.write("a.py", "def f():\n    return 2\n")
    payload = {"session_id": "s1", "cwd": str(repo.root), "prompt": "sync", "tool_name": "Write"}
    payload["tool_input"] = {"file_path": str(repo / "a.py"), "content": "x = 2\n"}
    events = json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"]
    assert {"SessionStart", "Stop", "SessionEnd"} <= set(events)
    for event in events:
        trace = desk.base / "trace"
        strace = ["strace", "-f", "-qq", "-e", "trace=socket,execve", "-o", trace]
        subprocess.run(
            [*strace, desk.executable, "hook", event],
            input=json.dumps(payload).encode(),
            env=desk.env,
            capture_output=True,
            check=True,
        )
        assert "execve" in trace.read_text() and "AF_INET" not in trace.read_text(), event
    assert server.requests == [] and desk.failures() == ""
