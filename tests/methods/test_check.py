import json
import shutil

import pytest

from tests.methods.skills import COMPILED, HEAD, NAMES, SECTION, faults, replace, update_json
from tests.support import ROOT
from tests.support.pi import Pi
from tests.support.sandbox import snapshot

BODY = COMPILED[COMPILED.index("# Protocols") :]
BAD_FRONTMATTER = {
    "none": ("", "frontmatter"),
    "colon": ("---\nname: protocols\ndescription: Use it: often\n---\n", "frontmatter"),
    "twice": ("---\nname: protocols\ndescription: A\ndescription: B\n---\n", "frontmatter"),
    "list": ("---\n- protocols\n---\n", "frontmatter"),
    "silent": ("---\nname: protocols\n---\n", "description"),
    "number": ("---\nname: protocols\ndescription: 7\n---\n", "description"),
    "long": (f"---\nname: protocols\ndescription: {'😀' * 513}\n---\n", "description"),
    "capital": ("---\nname: Protocols\ndescription: A\n---\n", "name"),
}


def test_the_methods_in_this_checkout_have_no_fault_and_no_stale_section(sandbox):
    found = sandbox.run("methods", "check", "--json", cwd=ROOT, expect=None).json
    assert found == {"ok": True, "methods": sorted(NAMES), "faults": []}


def test_the_ten_references_each_work_an_example():
    references = [path for name in NAMES for path in (ROOT / "skills" / name).glob("references/*")]
    assert len(references) == 10
    assert [path for path in references if "\n## Worked example\n" not in path.read_text()] == []


def test_away_from_any_method_check_takes_the_shipped_ones_and_compile_refuses(sandbox):
    result = sandbox.run("methods", "check", "--json")
    assert result.json["methods"] == sorted(NAMES)
    assert "Learner's own" in result.err
    assert "holds no method" in sandbox.run("methods", "compile", expect=1).err
    assert "holds no method" in sandbox.run("methods", "check", ".", expect=1).err
    assert "is not a folder" in sandbox.run("methods", "check", "nowhere", expect=1).err


def test_skills_without_a_policy_are_passed_over_and_linked_ones_are_not(sandbox, skill):
    skills = sandbox.claude_dir / "skills"
    (skills / "learn").mkdir(parents=True)
    (skills / "learn/SKILL.md").write_text("No method.\n")
    (skills / "protocols").symlink_to(skill.folder)
    for folder in (sandbox.claude_dir, skills, skills / "protocols"):
        assert sandbox.run("methods", "check", "--json", cwd=folder).json["methods"] == [
            "protocols"
        ]


def test_one_trailing_space_is_stale(sandbox, skill):
    replace(skill.text, "a drill.", "a drill. ")
    assert "learner methods compile" in sandbox.run("methods", "check", skill.folder, expect=1).out


@pytest.mark.parametrize(
    ("frontmatter", "field"),
    [
        *BAD_FRONTMATTER.values(),
        ("---\nname: other\ndescription: A\n---\n", "name"),
        (f"---\nname: {'[' * 2000}\n---\n", "frontmatter"),
        (f"---\nname: {'x' * 20_000}\n---\n", "frontmatter"),
    ],
    ids=[*BAD_FRONTMATTER, "other", "deep", "huge"],
)
def test_bad_frontmatter_is_a_fault(sandbox, skill, frontmatter, field):
    skill.text.write_text(frontmatter + BODY)
    assert faults(sandbox, skill.folder) == [("SKILL.md", field)]


def test_the_real_pi_complains_of_the_same_frontmatter(sandbox, model):
    pi = Pi(sandbox, model)
    for name, (frontmatter, _) in BAD_FRONTMATTER.items():
        (pi.agent_dir / "skills" / name).mkdir(parents=True)
        (pi.agent_dir / "skills" / name / "SKILL.md").write_text(frontmatter + BODY)
    faulted = {found["path"].split("/")[-2] for found in pi.discover()["diagnostics"]}
    assert faulted == set(BAD_FRONTMATTER)


def test_a_method_needs_a_question_and_steps(sandbox, skill):
    skill.text.write_text(HEAD.replace("Who may say what, and when?", "") + SECTION + "## Steps\n")
    assert faults(sandbox, skill.folder) == [("SKILL.md", "Core Question"), ("SKILL.md", "Method")]


def test_a_skill_file_must_exist_in_utf_8(sandbox, skill):
    skill.text.write_text(COMPILED, "utf-16")
    assert faults(sandbox, skill.folder) == [("SKILL.md", "file")]
    skill.text.unlink()
    assert faults(sandbox, skill.folder) == [("SKILL.md", "file")]


def test_all_faults_of_a_package_come_at_once_and_nothing_is_written(sandbox, package):
    skills = package / "skills"
    update_json(skills / "conceptualize/judgment.json", when=["Something else."])
    replace(skills / "exercise/SKILL.md", "## When to Stop", "## Afterword")
    (skills / "patternize/references/recurrence-and-forces.md").unlink()
    (skills / "patternize/state.json").write_text("{}")
    replace(package / "extensions/learning.ts", 'name: "exercise"', 'name: "exercises"')
    for name in ("extensions/judgment.ts", "scripts/validate-artifact.mjs", "schemas/graph.json"):
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text("")
    pi = json.loads((package / "package.json").read_text())["pi"]
    pi = {"extensions": ["./extensions"], "skills": pi["skills"][1:], "prompts": []}
    update_json(package / "package.json", pi=pi, keywords=[], dependencies={"judgment": "1"})
    before = snapshot(package)
    assert faults(sandbox, package) == [
        ("SKILL.md", "Context Directions"),
        ("SKILL.md", "When to Stop"),
        ("judgment.json", "references[1].path"),
        ("package.json", "keywords"),
        ("package.json", "dependencies"),
        ("package.json", "pi.prompts"),
        ("package.json", "pi.extensions"),
        ("package.json", "pi.skills"),
        ("learning.ts", "METHODS"),
        ("learning.ts", "METHODS"),
        ("judgment.ts", "file"),
        ("graph.json", "file"),
        ("validate-artifact.mjs", "file"),
        ("state.json", "file"),
    ]
    assert faults(sandbox, skills) == faults(sandbox, package)
    assert snapshot(package) == before


def test_a_lost_policy_or_chooser_is_noticed(sandbox, package):
    (package / "skills/exercise/judgment.json").unlink()
    assert faults(sandbox, package) == [("learning.ts", "METHODS")]
    shutil.rmtree(package / "extensions")
    assert faults(sandbox, package) == [("learning.ts", "file")]


def test_another_projects_manifest_is_not_held_to_our_rules(sandbox, skill):
    project = sandbox.home / "project"
    shutil.copytree(skill.folder, project / "skills/protocols")
    (project / "package.json").write_text('{"dependencies": {"left-pad": "1"}}')
    assert sandbox.run("methods", "check", project).out.startswith("No faults")
