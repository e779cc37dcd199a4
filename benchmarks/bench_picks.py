"""Replays real commits as an agent's edits, and scores what Learner would ask about.

    scripts/bench picks CLONE...

`picks-labels.txt` is model-labelled, from the diffs alone. Each line is a commit, its kind
(`logic`, `trivia` or `other`), and for logic the changed places as `FILE:FUNCTION`, with a `+`
before those that a reviewer would ask about. A clone with no labels has its latest commits printed.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import LEARNER, Bench, Work

LABELS = Path(__file__).with_name("picks-labels.txt")
UNLABELLED = 40
# Each measure, with the least and the most that it may be, in per cent.
MEASURES = {
    "first place is in the logic, beside tests or docs": (95, None),
    "of several functions, it is one worth asking about": (85, None),
    "trivial commits that bring a question": (None, 5),
    "commits that change logic and bring none": (None, 2),
}
Place = dict[str, str]


def measure(bench: Bench) -> None:
    if not bench.repositories:
        print("Name some clones to replay: scripts/bench picks CLONE...")
        return
    bench.run(LEARNER, "config", "level=C", "questionGapMinutes=0", "synthesisFrequency=off")
    rows = (line.split("\t") for line in LABELS.read_text().splitlines() if line[:1] != "#")
    labels = {commit: (kind, places) for commit, kind, *places in rows}
    results: dict[str, list[bool]] = defaultdict(list)
    for number, source in enumerate(bench.repositories):
        clone = bench.folder / f"clone-{number}"
        bench.run("git", "clone", "-q", "--shared", str(source), str(clone))
        commits = bench.run("git", "rev-list", "--no-merges", "HEAD", cwd=clone).decode().split()
        labelled = [commit for commit in commits if commit[:12] in labels]
        for commit in labelled or commits[:-1][:UNLABELLED]:
            changed, first = replay(bench, clone, commit)
            outcomes = judge(*labels[commit[:12]], changed, first) if labelled else {}
            for name, outcome in outcomes.items():
                results[name].append(outcome)
            if not labelled or any(o == bool(MEASURES[n][1]) for n, o in outcomes.items()):
                asked = f"{first['file']} {first['function']}" if first else "no question"
                print(f"  {source.name} {commit[:12]}: {asked}")
    for name, outcomes in sorted(results.items()):
        least, most = MEASURES[name]
        detail = f"{sum(outcomes)} of {len(outcomes)}"
        share = 100 * sum(outcomes) / len(outcomes)
        bench.report(name, share, "%", at_least=least, at_most=most, detail=detail)


def judge(kind: str, places: list[str], changed: set[str], first: Place | None) -> dict[str, bool]:
    in_logic, of_several, trivial, silent = MEASURES
    if kind != "logic":
        return {trivial: first is not None} if kind == "trivia" else {}
    outcomes = {silent: first is None}
    file, function = (first["file"], first["function"]) if first else ("", "")
    logic = {place.lstrip("+").partition(":")[0] for place in places}
    if changed - logic:
        outcomes[in_logic] = file in logic
    if len(places) > 1:
        # A label names the innermost function that has a name, without its class.
        outcomes[of_several] = f"+{file}:{function.rpartition('.')[2]}" in places
    return outcomes


def replay(bench: Bench, clone: Path, commit: str) -> tuple[set[str], Place | None]:
    """The files that a commit changes, and the first place of the question that it brings."""
    bench.run("git", "checkout", "-qf", f"{commit}^", cwd=clone)
    listed = bench.run("git", "diff", "--name-only", "-z", "HEAD", commit, cwd=clone)
    names = os.fsdecode(listed).split("\0")[:-1]
    before = {name: _text(clone / name) for name in names}
    bench.run("git", "checkout", "-qf", commit, cwd=clone)
    (bench.claude_dir / "learner/pacing.json").unlink(missing_ok=True)

    def hook(event: str, **fields: object) -> bytes:
        payload = {"hook_event_name": event, "session_id": commit, "cwd": str(clone), **fields}
        return bench.run(LEARNER, "hook", event, cwd=clone, stdin=json.dumps(payload).encode())

    for name in names:
        if (content := _text(clone / name)) is not None:
            given = {"file_path": str(clone / name), "content": content}
            response = {"content": content, "originalFile": before[name]}
            hook("PostToolUse", tool_name="Write", tool_input=given, tool_response=response)
    if not hook("Stop"):
        return set(names), None
    in_session = {"CLAUDE_CODE_SESSION_ID": commit}
    brief = bench.perform(Work([LEARNER, "quiz", "brief", "--json"], clone, env=in_session))
    return set(names), json.loads(brief)["places"][0]


def _text(path: Path) -> str | None:
    return path.read_bytes().decode(errors="replace") if path.is_file() else None
