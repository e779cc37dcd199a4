"""A first `scan` of a long history against `git log -p`, and of a gigabyte of transcripts.

The history is made up. Each clone that is named is scanned too.
"""

from __future__ import annotations

import json
import random
import shutil
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

COMMITS, AGENTS_COMMITS = 3000, 50
FILES, FUNCTIONS = 300, 25
MEGABYTES = (250, 1000)
SESSION_MEGABYTES = 10


def measure(bench: Bench) -> None:
    repo = bench.home / "shop"
    _write_history(bench, repo)
    for folder in (repo, *bench.repositories):
        log = Work(["sh", "-c", "git log -p >/dev/null"], folder)
        works = {"log": log, "scan": _first_scan(bench, folder, bench.claude_dir, "likely_lines")}
        times = bench.time(works, rounds=5)
        label = f"scan / git log -p, {folder.name}"
        bench.report_ratio(label, times["scan"], times["log"], at_most=3)

    works = {}
    for size in MEGABYTES:
        _write_transcripts(repo, bench.folder / f"claude-{size}", size)
        works[str(size)] = _first_scan(bench, repo, bench.folder / f"claude-{size}", "lines")
    small, large = works
    times = bench.time(works, rounds=1)
    bench.report_ratio(f"scan, {large} MB / {small} MB", times[large], times[small], at_most=4.8)
    peak = bench.peak_megabytes(works[large])
    bench.report(f"scan of {large} MB of transcripts, peak memory", peak, "MB", at_most=150)


def _first_scan(bench: Bench, repo: Path, claude_dir: Path, field: str) -> Work:
    def forget() -> None:
        shutil.rmtree(claude_dir / "learner", ignore_errors=True)
        for cache in ("ledgers", "shares"):
            shutil.rmtree(bench.home / ".cache/learner" / cache, ignore_errors=True)

    return Work(
        [LEARNER, "scan", "--yes", "--json"],
        repo,
        env={"CLAUDE_CONFIG_DIR": str(claude_dir)},
        before=forget,
        check=lambda out: json.loads(out)[field] > 0,
    )


def _function(name: str, version: int) -> str:
    steps = (
        f"    if value > {version}:\n        {name}_{n} = value + {version}\n" for n in range(5)
    )
    return f"def {name}(value):\n{''.join(steps)}    return value\n\n\n"


def _write_history(bench: Bench, repo: Path) -> None:
    """After the first, each commit rewrites one function in each of three files of 350 lines."""
    chance = random.Random(0)
    texts = [[_function(f"step_{f}_{n}", 0) for n in range(FUNCTIONS)] for f in range(FILES)]
    stream = []
    for number in range(COMMITS):
        is_agents = number % (COMMITS // AGENTS_COMMITS) == 1
        message = "Work\n" + "\nCo-authored-by: Claude <noreply@anthropic.com>\n" * is_agents
        who = f"committer bench <bench@example.invalid> {1_700_000_000 + 3600 * number} +0000"
        stream.append(f"commit refs/heads/main\n{who}\ndata {len(message)}\n{message}")
        for file in chance.sample(range(FILES), 3) if number else range(FILES):
            place = chance.randrange(FUNCTIONS)
            texts[file][place] = _function(f"step_{file}_{place}", number)
            text = "".join(texts[file])
            stream.append(f"M 644 inline part_{file}.py\ndata {len(text)}\n{text}")
    bench.run("git", "init", "-q", "-b", "main", str(repo))
    bench.run("git", "fast-import", "--quiet", cwd=repo, stdin="".join(stream).encode())
    bench.run("git", "repack", "-adfq", cwd=repo)
    bench.run("git", "reset", "-q", "--hard", cwd=repo)


def _write_transcripts(repo: Path, claude_dir: Path, megabytes: int) -> None:
    """Every session is in the repository. One tool call in five is an edit, each unlike."""
    folder = claude_dir / "projects/shop"
    folder.mkdir(parents=True)
    texts = [(repo / f"part_{file}.py").read_text() for file in range(FILES)]
    number = 0
    for session in range(megabytes // SESSION_MEGABYTES):
        with (folder / f"{session}.jsonl").open("w") as out:
            while out.tell() < SESSION_MEGABYTES * 10**6:
                number += 1
                file = number // 5 % FILES
                given = {"file_path": f"{repo}/part_{file}.py"}
                name, said, response = "Read", texts[file], {"file": {"content": texts[file]}}
                if number % 5 == 0:
                    new = texts[file].split("\n\n\n")[number // 5 // FILES % FUNCTIONS]
                    old = _function(f"draft_{number}", number).rstrip()
                    given |= {"old_string": old, "new_string": new}
                    name, said = "Edit", "The file has been updated."
                    response = {"originalFile": texts[file].replace(new, old)}
                call = {"type": "tool_use", "id": str(number), "name": name, "input": given}
                result = {"type": "tool_result", "tool_use_id": str(number), "content": said}
                for block, more in ((call, {}), (result, {"toolUseResult": response})):
                    row = {"cwd": str(repo), "message": {"content": [block]}, **more}
                    moment = f"2024-06-{1 + session % 28:02}T09:{number // 60 % 60:02}:00Z"
                    out.write(json.dumps(row | {"timestamp": moment}) + "\n")
