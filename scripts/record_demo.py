"""Records docs/images/demo.svg: the real Claude Code and dist/learner, with a scripted model.

Run it as `.venv/bin/python -m scripts.record_demo`, after `scripts/build`.
"""

import re
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from html import escape
from pathlib import Path

from tests.support import ROOT
from tests.support.claude_code import ClaudeCode
from tests.support.model import ScriptedModel, bash, text_of, tool
from tests.support.sandbox import Sandbox
from tests.support.terminal import Terminal

COLUMNS, ROWS, LINE_HEIGHT, SECONDS_PER_FRAME = 96, 25, 18, 4
PROMPTS = ("❯", "$", ">")
CART = "def total(prices):\n    return sum(round(price, 2) for price in prices)\n"
QUESTION = "What does total([0.334, 0.334, 0.334]) return?"
ANSWER = "0.99, because each price is rounded before the sum."


def frames(sandbox: Sandbox, model: ScriptedModel) -> Iterator[str]:
    repo = sandbox.repo({"README.md": "A shop\n"}, name="shop")
    sandbox.run("install", "--level", "J", "--yes")
    claude = ClaudeCode(sandbox, model)
    claude.skip_onboarding(repo)
    ask = "learner quiz ask --style code --domain Code --file cart.py --line 2"
    grade = f"--verdict revisit --concept 'when prices are rounded' --expected '{ANSWER}'"
    model.script(
        tool("Write", file_path=str(repo / "cart.py"), content=CART),
        "I added total() to cart.py.",
        bash("learner quiz brief"),
        bash(f"{ask} --prompt '{QUESTION}'"),
        f"cart.py:2. {QUESTION} You can say skip.",
        lambda request: bash(
            "learner quiz answer {} {}".format(re.findall(r"q_\d\w+", text_of(request))[-1], grade)
        ),
        f"Not quite: {ANSWER} It will come back for review.",
    )
    command = [*claude.program, "--permission-mode", "acceptEdits"]
    with Terminal(command, repo, claude.env, COLUMNS) as terminal:
        terminal.wait_for("accept edits")
        for typed, awaited in (("Add a cart total", "say skip"), ("1.0", "for review")):
            terminal.enter(typed)
            terminal.wait_for(awaited)
            time.sleep(2)
            conversation = terminal.screen().partition("❯")[2].partition("─" * 20)[0]
            yield "❯" + conversation

    later = {"LEARNER_NOW": (datetime.now(UTC) + timedelta(days=2)).isoformat(), "PS1": "$ "}
    with Terminal(["sh"], repo, sandbox.env | later, COLUMNS) as terminal:
        terminal.enter("learner review  # two days later, with no model")
        yield terminal.wait_for("Enter to reveal")
        terminal.enter("0.99")
        terminal.wait_for("Did you have it?")
        terminal.enter("y")
        yield terminal.wait_for("Reviewed 1")


def as_svg(screens: list[str]) -> str:
    count = len(screens)
    groups = []
    for number, screen in enumerate(screens):
        lines = [line.rstrip() for line in screen.splitlines() if not re.match(r"✻| {60}", line)]
        rows = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip().split("\n")[-ROWS:]
        texts = "".join(
            f'<text x="16" y="{LINE_HEIGHT * row + 28}" '
            f'class="{"typed" if line.startswith(PROMPTS) else "shown"}">{escape(line)}</text>\n'
            for row, line in enumerate(rows)
        )
        groups.append(f'<g style="animation-delay:{number * SECONDS_PER_FRAME}s">\n{texts}</g>\n')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" '
        f'viewBox="0 0 {COLUMNS * 8 + 32} {ROWS * LINE_HEIGHT + 28}">\n<style>\n'
        "text{font:13px Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#e6e3da;white-space:pre}\n"
        f".typed{{fill:#6fd3c1}}g{{opacity:0;animation:show {count * SECONDS_PER_FRAME}s "
        f"step-end infinite}}\n@keyframes show{{0%{{opacity:1}}{100 / count:g}%{{opacity:0}}}}\n"
        f'</style>\n<rect width="100%" height="100%" rx="8" fill="#1d2024"/>\n{"".join(groups)}'
        "</svg>\n"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as server:
        base = Path(folder).resolve()
        recorded = list(frames(Sandbox(base, ROOT / "dist/learner", base / "cache"), server))
    (ROOT / "docs/images/demo.svg").write_text(as_svg(recorded))
