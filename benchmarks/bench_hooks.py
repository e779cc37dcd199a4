"""The hooks that need no git, against an empty Python, and what they add to a whole turn."""

from __future__ import annotations

import itertools
import time
from pathlib import Path

from benchmarks import hooks
from benchmarks.bench_stop import MOST_MEGABYTES, make_tree
from benchmarks.harness import BARE_PYTHON, Bench, Work

ROUNDS = 101
EDITS, COMMANDS = 10, 5


def measure(bench: Bench) -> None:
    hooks.install(bench)
    tree = make_tree(bench, "app", 300, 4000)
    time.sleep(2.1)
    works = turn_of(bench, tree)
    times = bench.time({"python": Work(BARE_PYTHON, tree), **works}, ROUNDS)
    for name in works:
        bench.report_ratio(f"{name} ÷ empty Python", times[name], times["python"])
    most = max(map(bench.peak_megabytes, works.values()))
    bench.report("memory of the largest", most, "MB", at_most=MOST_MEGABYTES)

    turn = times["UserPromptSubmit"] + times["Stop"]
    turn += EDITS * (times["PreToolUse, Edit"] + times["PostToolUse, Edit"])
    watched = times["PreToolUse, Bash, a script"] + times["PostToolUse, Bash, a script"]
    label = f"waited for, {EDITS} edits and {COMMANDS} scripts that change nothing ÷ empty Python"
    bench.report_ratio(label, turn + COMMANDS * watched, times["python"], at_most=12)
    turn += COMMANDS * (times["PreToolUse, Bash"] + times["PostToolUse, Bash"])
    label = f"waited for, {EDITS} edits and {COMMANDS} commands ÷ empty Python"
    bench.report_ratio(label, turn, times["python"], at_most=12)
    turn += COMMANDS * (times["PreToolUse, Bash, checked"] - times["PreToolUse, Bash"])
    bench.report_ratio("the same, if Learner must check each command", turn, times["python"])
    hooks.assert_no_failures(bench)


def turn_of(bench: Bench, tree: Path) -> dict[str, Work]:
    """Each hook of a session, with the payload that it usually gets."""
    file = tree / "d0/e0/f1.js"
    original = file.read_text()
    change = {"file_path": str(file), "old_string": original[-80:], "new_string": "total(1);\n"}
    edit = {"tool_name": "Edit", "tool_input": change, "tool_response": {"originalFile": original}}
    run = {"tool_name": "Bash", "tool_input": {"command": "npm test 2>&1 | tail"}}
    logged = {"tool_name": "Bash", "tool_input": {"command": "npm test >/dev/null"}}
    sed = {"tool_name": "Bash", "tool_input": {"command": "sed -i s/row/line/ d0/e0/f2.js"}}

    def start(session: str) -> Work:
        return hooks.hook(bench, "SessionStart", tree, session=session, source="startup")

    def after(first: Work, second: Work) -> Work:
        second.before = lambda: bench.perform(first)
        return second

    bench.perform(start(hooks.SESSION))
    bench.perform(start("sed"))
    # The Stop that is timed follows an edit.
    bench.perform(hooks.hook(bench, "PostToolUse", tree, background=True, **edit))
    calls = itertools.count()

    def edit_hook(*, background: bool) -> Work:
        # In a session of its own, so that no other hook finds a copy that it must note.
        session = "noting" if background else "copying"
        bench.perform(start(session))
        work = hooks.hook(
            bench, "PostToolUse", tree, session=session, background=background, **edit
        )
        payload = work.stdin.removesuffix(b"}")

        def make_new() -> None:
            work.stdin = payload + b', "tool_use_id": "%d"}' % next(calls)

        work.before = make_new
        return work

    def script_hook(event: str) -> Work:
        call = {"tool_name": "Bash", "tool_input": {"command": "python survey.py"}}
        work = hooks.hook(bench, event, tree, session="script", **call)
        payload = work.stdin.removesuffix(b"}")

        def make_new() -> None:
            work.stdin = payload + b', "tool_use_id": "%d"}' % next(calls)

        work.before = make_new
        return work

    bench.perform(start("script"))
    before_sed = hooks.hook(bench, "PreToolUse", tree, session="sed", **sed)
    return {
        "SessionStart": start("new"),
        "UserPromptSubmit": hooks.hook(bench, "UserPromptSubmit", tree, prompt="Add a discount"),
        "PreToolUse, Edit": hooks.hook(bench, "PreToolUse", tree, **edit),
        # The shell leaves the check to Learner, as it does once a coach has been on anywhere.
        "PreToolUse, Edit, checked": hooks.hook(bench, "PreToolUse", tree, session="none", **edit),
        "PostToolUse, Edit": edit_hook(background=False),
        "PostToolUse, Edit, in the background": edit_hook(background=True),
        "PreToolUse, Bash": hooks.hook(bench, "PreToolUse", tree, **run),
        "PreToolUse, Bash, checked": hooks.hook(bench, "PreToolUse", tree, **logged),
        "PostToolUse, Bash": hooks.hook(bench, "PostToolUse", tree, **run),
        "PreToolUse, Bash, a script": script_hook("PreToolUse"),
        "PostToolUse, Bash, a script": script_hook("PostToolUse"),
        "PreToolUse, Bash that edits": before_sed,
        "PostToolUse, Bash that edits": after(
            before_sed, hooks.hook(bench, "PostToolUse", tree, session="sed", **sed)
        ),
        "Stop": hooks.hook(bench, "Stop", tree, background_tasks=[]),
        "SessionEnd": after(start("old"), hooks.hook(bench, "SessionEnd", tree, session="old")),
    }
