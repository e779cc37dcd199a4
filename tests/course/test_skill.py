"""The installed skill in the real Claude Code, with a scripted model."""

import json
import re

from tests.course.building import curriculum, exercise, manifest
from tests.course.indexes import index_env
from tests.support import ROOT
from tests.support.model import bash, tool

SKILL = ROOT / "skills/learn"


def code_blocks(reference):
    text = (SKILL / "references" / reference).read_text()
    return re.findall(r"(?ms)^```(?:json)?\n(learner .*?|\{.*?)\n```$", text)


def test_learn_test_builds_a_proven_course_in_its_own_folder(
    course, sandbox, claude, model, shared_cache
):
    sandbox.run("install", "--yes", "--level", "C")
    sandbox.env |= index_env(sandbox, shared_cache)
    files = {
        "curriculum.md": curriculum([1]),
        "internals/exercise-plan.md": manifest([1]),
        "internals/specs/exercise-01.json": json.dumps({"exercises": [exercise()]}),
    }
    [stages] = code_blocks("test.md")
    model.script(
        tool("Read", file_path=str(sandbox.claude_dir / "skills/learn/references/test.md")),
        bash("learner course init --detect"),
        bash("learner course init --test --env-manager uv --notes 'Two evenings'"),
        bash("learner course map --json --learn-dir learn_test"),
        *(
            tool("Write", file_path=f"{course.repo.root}/learn_test/{n}", content=t)
            for n, t in files.items()
        ),
        *map(bash, stages.split("\n")),
        "The trial passed.",
    )
    # These two run the project's code, so the installer leaves them to the person.
    mine = ["--allowedTools", "Bash(learner course env *)", "Bash(learner course validate *)"]

    run = claude.run("/learn test", course.repo, *mine, timeout=600)

    heard = model.heard()
    assert "The request: test" in heard[0]
    assert "Write only in `learn_test/`" in heard[1]
    assert "every check passes" in heard[-1]
    assert run.denials == []
    assert run.result["result"] == "The trial passed."
    assert course.repo.git("status", "--porcelain", "--ignored", "--", ":!learn_test") == ""
    assert (course.repo / "learn_test/curriculum.html").exists()


def test_a_course_quiz_comes_back_in_review(finished, sandbox, claude, model):
    sandbox.run("install", "--yes", "--level", "C")
    ask, answer = code_blocks("quiz.md")
    ask = ask.replace("PATH", "src/till/__init__.py").replace("--line N", "--line 5")

    def record(request):
        question = model.heard()[-1].split()[0]
        return bash(answer.replace("ID", question).replace("--verdict ok", "--verdict revisit"))

    model.script(bash(ask), record, "Noted.")
    assert claude.run("/learn quiz 1.1", finished.repo).denials == []

    later = {"LEARNER_NOW": "2099-01-01T00:00:00Z"}
    assert sandbox.run("status", "--json", cwd=finished.repo, env=later).json["due"] == 1
    assert '"course"' in (sandbox.data / "cards.jsonl").read_text()


def test_the_spec_that_the_skill_shows_is_proven(course):
    course.repo.commit(
        {
            f"src/shelf/{path.name}": path.read_text()
            for path in (ROOT / "examples/shelf/src/shelf").glob("*.py")
        }
    )
    [spec] = code_blocks("exercise-spec.md")
    course.build(*json.loads(spec)["exercises"], depth="comprehensive").validate()
    [verdict] = [block for block in code_blocks("exercises.md") if block.startswith("{")]
    course.run("student", 1, stdin=verdict)
