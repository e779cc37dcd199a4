"""Pilot: a 200 MB transcript in linear time and little memory, and hooks that stay quick."""

from __future__ import annotations

import fcntl
import json
import sys
import time
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

MEGABYTE = 1024 * 1024
SCORED_SESSIONS = 500


def measure(bench: Bench) -> None:
    repo = bench.home / "app"
    repo.mkdir()
    bench.run("git", "init", "-q", cwd=repo)
    _hooks(bench, repo)
    _transcripts(bench, repo)


def _hooks(bench: Bench, repo: Path) -> None:
    transcript = _write_transcript(bench.folder / "hooks.jsonl", repo, MEGABYTE // 4)
    on, off = (_configured(bench, name, enabled=name == "on") for name in ("on", "off"))
    rows = "| 2026-03-02 | app | 2 | 1 | - | 2~ | - |\n" * SCORED_SESSIONS
    live = "- live: direction | say what done means | until 2999-01-01\n"
    (on / "learner/pilot.md").write_text(f"## Sessions\n{rows}## Manoeuvres\n{live}")

    def settle() -> None:
        # The counting outlives its hook, and must not slow the run that follows it.
        with (on / "learner/pilot-counting.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)

    def unnudged() -> None:
        (on / "learner/sessions/s1/pilot.json").unlink(missing_ok=True)

    for label, event, fields, before, says in (
        ("SessionStart, a brief due", "SessionStart", {"source": "startup"}, settle, b"brief"),
        ("UserPromptSubmit", "UserPromptSubmit", {"prompt": "why does it fail?"}, settle, b""),
        ("UserPromptSubmit, nudging", "UserPromptSubmit", {"prompt": "fix"}, unnudged, b"Pilot"),
        ("SessionEnd", "SessionEnd", {}, settle, b""),
    ):
        payload = _payload(repo, transcript, "s1", **fields)
        works = {
            folder.name: Work(
                [LEARNER, "hook", event],
                repo,
                payload,
                {"CLAUDE_CONFIG_DIR": str(folder)},
                before,
                lambda output, says=says if folder == on else b"": says in output,
            )
            for folder in (on, off)
        }
        times = bench.time(works, rounds=61)
        bench.report_ratio(f"{label}: Pilot on / off", times["on"], times["off"], at_most=1.25)
    settle()
    assert "sid=s1" in (on / "learner/pilot-queue").read_text()


def _transcripts(bench: Bench, repo: Path) -> None:
    scoring, ending = {}, {}
    for size in (50, 200):
        transcript = _write_transcript(bench.folder / f"{size}.jsonl", repo, size * MEGABYTE)
        env = {"CLAUDE_CONFIG_DIR": str(_configured(bench, str(size), enabled=True))}
        end = Work([LEARNER, "hook", "SessionEnd"], repo, _payload(repo, transcript, "big"), env)
        # The dashboard waits for the detached counting, so the pair times all of it.
        both = ["sh", "-c", '"$0" hook SessionEnd; "$0" pilot --json', LEARNER]
        ending[str(size)] = Work(both, repo, end.stdin, env, check=lambda o: b'"queued":1' in o)
        scoring[str(size)] = Work(
            [LEARNER, "pilot", "score"], repo, env=env, check=lambda o: b"Session big" in o
        )
    for label, works in (("counting", ending), ("digest", scoring)):
        times = bench.time(works, rounds=3)
        bench.report_ratio(f"{label}: 200 MB / 50 MB", times["200"], times["50"], at_most=5)
    peak = bench.peak_megabytes(scoring["200"])
    bench.report("digest of 200 MB: peak memory", peak, "MB", at_most=100)
    bench.report("counting 200 MB: peak memory", _detached_peak(bench, end), "MB", at_most=100)


def _detached_peak(bench: Bench, work: Work) -> float:
    """Adopts the hook's orphan, as only its parent is told its peak. This needs Linux."""
    adopt = (
        "import ctypes, os, sys\n"
        "PR_SET_CHILD_SUBREAPER = 36\n"
        "ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)\n"
        "os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])\n"
        "os.wait()\n"
    )
    command = [sys.executable, "-c", adopt, *work.command]
    return bench.peak_megabytes(Work(command, work.cwd, work.stdin, work.env))


def _configured(bench: Bench, name: str, *, enabled: bool) -> Path:
    folder = bench.folder / name
    (folder / "learner").mkdir(parents=True)
    settings = {"level": "C", "pilotEnabled": enabled, "disabledPaths": ["~/private"]}
    (folder / "learner.json").write_text(json.dumps(settings))
    return folder


def _payload(repo: Path, transcript: Path, session: str, **fields: str) -> bytes:
    common = {"session_id": session, "cwd": str(repo), "transcript_path": str(transcript)}
    return json.dumps(common | fields).encode()


def _write_transcript(path: Path, repo: Path, size: int) -> Path:
    code = "total = price * quantity\n" * 60
    with path.open("w") as file:
        turn = 0
        while file.tell() < size:
            turn += 1
            stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1772442000 + turn * 30))
            edit = {"file_path": f"{repo}/src/module_{turn % 500}.py", "content": code}
            for kind, content in (
                ("user", f"change step {turn} of the checkout, and leave the tax code alone"),
                ("assistant", [{"type": "tool_use", "id": "t", "name": "Write", "input": edit}]),
                ("user", [{"type": "tool_result", "tool_use_id": "t", "content": code * 2}]),
            ):
                row = {"type": kind, "cwd": str(repo), "timestamp": stamp}
                file.write(json.dumps(row | {"message": {"content": content}}) + "\n")
    return path
