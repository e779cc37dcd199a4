"""The record's commands: against starting Python, and on a long record against an empty one."""

from __future__ import annotations

import json
import time
from pathlib import Path

from benchmarks.harness import IMPORT_CLICK, LEARNER, Bench, Work

EVENTS = 100_000
CONCEPTS = 10_000
THEMES = 60
WEAK_SPOTS = 100
FUNCTIONS = 40

ASK = [LEARNER, "quiz", "ask", "--style", "code", "--domain", "Code", "--file", "cart.py"]
ASK += ["--line", "30", "--prompt", "What does this return for an empty cart?"]


def measure(bench: Bench) -> None:
    repo = _repository(bench)
    empty, long = bench.folder / "record-empty", bench.folder / "record-long"
    _write_long_record(long / "learner", repo)
    started = time.perf_counter()
    bench.run("env", f"CLAUDE_CONFIG_DIR={long}", LEARNER, "status", cwd=repo)
    rebuilt = time.perf_counter() - started

    works = {"click": Work(IMPORT_CLICK, repo), "--help": Work([LEARNER, "--help"], repo)}
    for size, folder in (("empty", empty), ("long", long)):
        folder.mkdir(exist_ok=True)
        (folder / "learner.json").write_text('{"level": "C"}')
        works |= {f"{name} {size}": work for name, work in _works(bench, repo, folder).items()}
    times = bench.time(works)

    bench.report_ratio("--help / import click", times["--help"], times["click"], at_most=1.5)
    for name in ("status", "quiz ask", "quiz answer"):
        label = f"{name} / import click"
        bench.report_ratio(label, times[f"{name} empty"], times["click"], at_most=1.5)
    for name, at_most in (("status", 2), ("quiz answer", 2), ("Stop", 1.1), ("SessionEnd", 1.1)):
        label = f"{name}, {EVENTS:,} events / none"
        bench.report_ratio(label, times[f"{name} long"], times[f"{name} empty"], at_most=at_most)
    bench.report(f"indexing {EVENTS:,} events, once", rebuilt, "s")


def _works(bench: Bench, repo: Path, folder: Path) -> dict[str, Work]:
    env = {"CLAUDE_CONFIG_DIR": str(folder), "CLAUDE_CODE_SESSION_ID": "asking"}

    def ask(session: str) -> str:
        settings = [f"CLAUDE_CONFIG_DIR={folder}", f"CLAUDE_CODE_SESSION_ID={session}"]
        return bench.run("env", *settings, *ASK, cwd=repo).decode().strip()

    answer = [LEARNER, "quiz", "answer", "ID", "--verdict", "ok"]
    answer += ["--concept", "an empty sum", "--theme", "Edge cases", "--expected", "Zero."]

    def next_answer() -> None:
        # Each answer opens or closes a weak spot and moves its theme, so every file is written.
        answer[3], answer[5] = ask("answering"), "revisit" if answer[5] == "ok" else "ok"

    def hook(event: str, **more: object) -> Work:
        payload = {"hook_event_name": event, "session_id": event, "cwd": str(repo)}
        return Work([LEARNER, "hook", event], repo, json.dumps(payload).encode(), env, **more)

    return {
        "status": Work([LEARNER, "status"], repo, env=env, check=lambda out: b"Level" in out),
        "quiz ask": Work(ASK, repo, env=env, check=lambda out: out.startswith(b"q_")),
        "quiz answer": Work(
            answer, repo, env=env, before=next_answer, check=lambda out: b"Weak spot" in out
        ),
        "Stop": hook("Stop"),
        "SessionEnd": hook("SessionEnd", before=lambda: ask("SessionEnd")),
    }


def _repository(bench: Bench) -> Path:
    repo = bench.home / "record-shop"
    repo.mkdir()
    function = "def total_{0}(prices):\n    kept = [p for p in prices if p > {0}]\n"
    function += "    return round(sum(kept), 2)\n\n\n"
    (repo / "cart.py").write_text("".join(map(function.format, range(FUNCTIONS))))
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        bench.run("git", *step, cwd=repo)
    return repo


def _write_long_record(folder: Path, repo: Path) -> None:
    """Five years of answers, each with its two events, its card and its history row."""
    events, cards, rows = [], [], []
    answers = EVENTS // 2
    for number in range(answers):
        moment = time.gmtime(time.time() - (answers - number) * 3000)
        head = {"v": 1, "id": f"q_{number}", "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", moment)}
        concept, theme = f"concept {number % CONCEPTS}", f"Theme {number % THEMES}"
        verdict, mark = ("ok", "✅") if number % 3 else ("revisit", "⚠️")
        anchor = {"file": f"src/module_{number % 500}.py", "line": 12}
        asked = {"session": "s", "repo": repo.name, "root": str(repo), "style": "code"}
        asked |= {"mode": "granular", "level": "C", "domain": "Code", "files": [anchor["file"]]}
        asked |= {"prompt": f"What happens when the list is empty, in case {number}?"}
        answered = {"verdict": verdict, "domain": "Code", "theme": theme}
        events.append(head | {"type": "question.asked", **asked, "anchor": anchor})
        events.append(head | {"type": "question.answered", **answered})
        cards.append(head | {"type": "card.opened", "kind": "quiz", "anchor": anchor})
        cards.append(head | {"type": "card.closed", "concept": concept, "expected": "Zero."})
        cells = (head["ts"][:10], repo.name, "Code", "code", f"{mark} {verdict}", concept, theme)
        rows.append(f"| {' | '.join(cells)} |\n")
    folder.mkdir(parents=True)
    for name, lines in (("events.jsonl", events), ("cards.jsonl", cards)):
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    spots = (f"- [Code][{repo.name}] concept {n} — seen: 2026-03-01\n" for n in range(WEAK_SPOTS))
    (folder / "memory.md").write_text("".join(spots))
    themes = "".join(f"- Theme {number}\n" for number in range(THEMES))
    header = "| Date | Repo | Domain | Style | Verdict | Note | Theme |\n" + "|---" * 7 + "|\n"
    (folder / "recap.md").write_text(
        f"## To improve\n### Code\n{themes}## Mastered\n## Session history\n{header}{''.join(rows)}"
    )
