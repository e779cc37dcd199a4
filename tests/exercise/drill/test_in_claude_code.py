"""`/learner drill` in the real Claude Code, with a model that follows the reference."""

from tests.exercise.drill.projects import SHOP, differing, drill_folders, fix
from tests.exercise.test_working import outcomes
from tests.support.model import bash, tool


def test_a_drill_is_started_hinted_at_and_passed(sandbox, claude, model):
    sandbox.run("install", "--yes")
    repo = sandbox.repo(SHOP)
    reference = sandbox.claude_dir / "skills/learner/references/drill.md"
    # A drill runs the project's code, so the person has to allow it.
    allowed = ("--allowedTools", "Bash(learner drill *)")

    model.script(tool("Read", file_path=str(reference)), bash("learner drill start"), "Find it.")
    first = claude.run("/learner drill", repo, *allowed)
    skill, instructions, started = model.heard()
    assert "The request: drill" in skill and "Run `learner drill start`" in instructions
    (home,) = drill_folders(sandbox)
    copy = home / repo.root.name
    assert str(copy) in started and "FAILED" in started
    assert differing(repo, copy) == ["shop/cart.py"] and repo.git("status", "--porcelain") == ""

    fix(repo, copy)
    model.script(*(bash(f"learner drill {verb}") for verb in ("hint", "check", "reveal")), "Good.")
    second = claude.run("A hint, then check.", repo, "--resume", first.session, *allowed)
    hint, check, reveal = model.heard()[-3:]
    assert "Hint 1 of 3" in hint and "you fixed it" in check and "The original:" in reveal
    assert first.denials == second.denials == []
    assert outcomes(sandbox) == ["ok"]
