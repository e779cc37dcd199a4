"""`learner scan` on Claude Code's transcripts."""

import json
from datetime import UTC, datetime, timedelta

from tests.report.history import function
from tests.scan.test_history import mapped, scan, stored


def wrote(path, text, *, failed=False):
    """A Write's two rows, with no word of what the file held, as in a subagent's transcript."""
    given = {"file_path": str(path), "content": text}
    call = {"type": "tool_use", "id": str(path), "name": "Write", "input": given}
    result = {"type": "tool_result", "tool_use_id": str(path), "is_error": failed}
    soon = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    return [{"message": {"content": [block]}, "timestamp": soon} for block in (call, result)]


def keep(sandbox, name, cwd, *edits, tail=""):
    path = sandbox.claude_dir / f"projects/any/{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [{"message": {"content": "my prompt"}}, *(row for edit in edits for row in edit)]
    path.write_text("".join(json.dumps(row | {"cwd": str(cwd)}) + "\n" for row in rows) + tail)


def test_the_edits_that_succeeded_here_give_known_lines(sandbox):
    repo = sandbox.repo({"cart.py": function("mine", 9)})
    cart = function("mine", 9) + function("total", 10)
    texts = {name: function(name, 5) for name in ("refused", "flow", "tree", "above", "inner")}
    repo.commit({"cart.py": cart} | {f"{name}.py": text for name, text in texts.items()})
    repo.git("reset", "-q", "HEAD~1")
    sandbox.repo({"inner.py": texts["inner"]}, name="app/nested")
    keep(
        sandbox,
        "s1",
        repo.root,
        wrote(repo / "cart.py", cart),
        wrote(repo / "refused.py", texts["refused"], failed=True),
        wrote(repo / "nested/inner.py", texts["inner"]),
        wrote(repo / ".claude/worktrees/gone/tree.py", texts["tree"]),
        wrote(f"{repo.root}/nul\0.py", "x = 1"),
        tail='{"message": {"content": [{"type": "tool_use", "id',
    )
    flow = wrote(repo / "flow.py", texts["flow"])
    keep(sandbox, "s1/subagents/workflows/w1/agent-a", repo.root, flow)
    keep(sandbox, "s2", sandbox.home, wrote(repo / "above.py", texts["above"]))
    keep(
        sandbox, "s3", sandbox.home / "app2", wrote(sandbox.home / "app2/inner.py", texts["inner"])
    )

    assert "4 transcripts of Claude Code" in sandbox.run("scan", cwd=repo, expect=1).out
    rehearsed = sandbox.run("scan", "--dry-run", "--json", cwd=repo).json
    assert (rehearsed["lines"], rehearsed["unopened"]) == (0, 4)
    assert scan(sandbox, repo, "--dry-run")["lines"] == 25
    found = scan(sandbox, repo)["sources"]["transcript"]
    assert found == {"lines": 25, "likely_lines": 0, "read": 3, "skipped": 1, "added": 25}
    assert mapped(sandbox, repo) == {
        "total": (10, 0, "claude"),
        **dict.fromkeys(("flow", "tree", "above"), (5, 0, "claude")),
    }
    before = stored(sandbox)
    assert scan(sandbox, repo)["added"] == 0 and stored(sandbox) == before
    kept = b"".join(path.read_bytes() for path in sandbox.data.rglob("*") if path.is_file())
    assert b"my prompt" not in kept and b"total_3" not in kept


def test_a_session_in_a_disabled_folder_is_not_read(sandbox):
    repo = sandbox.repo({"README.md": "# App\n"})
    repo.write("a.py", function("a", 5))
    keep(sandbox, "s1", repo / "private", wrote(repo / "a.py", function("a", 5)))
    sandbox.configure(disabledPaths=[str(repo / "private")])
    found = scan(sandbox, repo)
    assert (found["lines"], found["sources"]["transcript"]["read"]) == (0, 0)
