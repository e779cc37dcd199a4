import json
import os

import pytest

from tests.course.building import Course
from tests.support.sandbox import snapshot
from tests.support.terminal import Terminal


def config(course):
    return json.loads((course / "internals/.config.json").read_text())


def test_defaults_are_never_taken_silently(course):
    error = course.run("init", expect=1).err
    assert "--env-manager (the default is pip) and --depth" in error
    assert "--defaults" in error
    assert course.run("init", "--detect", "--json").json["language"] == "python"
    assert not course.folder.exists()


def test_the_config_has_the_specified_shape(course):
    course.run("init", "--defaults", "--notes", "-", stdin="Two `evenings`\n")
    stored = config(course)
    assert stored["user"].pop("platform") in (
        "linux-x86_64",
        "linux-arm64",
        "macos-arm64",
        "macos-x86_64",
    )
    assert stored == {
        "user": {
            "domain_familiarity": "textbook",
            "framework_familiarity": "",
            "env_manager": "pip",
            "goal_notes": "Two `evenings`",
        },
        "repo": {"name": "app", "language": "python", "root": os.fspath(course.repo)},
        "tuning": {"depth": "comprehensive", "mode": "normal"},
    }


def test_a_second_init_changes_only_what_it_is_given(course):
    course.run("init", "--env-manager", "Mamba", "--depth", "light", "--project", "src")
    course.edit("internals/.config.json", '"tuning": {', '"mine": 1, "tuning": {')
    before = config(course)
    course.run("init", "--defaults", "--domain-familiarity", "none")
    assert config(course) == before | {"user": before["user"] | {"domain_familiarity": "none"}}
    assert (before["user"]["env_manager"], before["repo"]["name"]) == ("conda", "src")


@pytest.mark.parametrize(
    ("name", "manager"),
    [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("environment.yml", "conda")],
)
def test_the_manager_is_detected(course, name, manager):
    course.repo.commit({name: "", "requirements.txt": ""})
    assert course.run("init", "--detect", "--json").json["env_manager"] == manager


def test_another_language_is_named_and_offered_a_reading_course(sandbox):
    files = {"a.ts": "", "b.tsx": "", "tool.py": "", "vendor/c.py": "", "docs/conf.py": ""}
    course = Course(sandbox, sandbox.repo(files))
    error = course.run("init", "--depth", "light", expect=1).err
    assert "not mainly Python (it is typescript)" in error
    assert "reading course, with inline exercises" in error
    assert "reading course" in course.run("init", "--defaults").err
    assert config(course)["repo"]["language"] == "typescript"


def test_a_trial_is_light_and_stays_in_its_own_folder(course):
    course.run("init", "--test", "--defaults", "--learn-dir", "learn", expect=1)
    answer = course.run(
        "init", "--test", "--env-manager", "uv", "--depth", "comprehensive", "--json"
    )
    assert answer.json["tuning"] == {"depth": "light", "mode": "test"}
    assert course.repo.git("status", "--porcelain") == "?? learn_test/\n"
    inside = course.run("init", "--json", cwd=course.repo / "learn_test/internals").json
    assert (inside["learn_dir"], inside["tuning"]["mode"]) == ("learn_test", "test")


@pytest.mark.parametrize("place", ["..", "../other", ".", ".git/hooks", ".GIT/x", "link/learn"])
def test_a_course_must_lie_inside_the_repository(course, sandbox, place):
    (course.repo / "link").symlink_to(sandbox.home)
    before = snapshot(sandbox.home)
    assert (
        "not a folder inside"
        in course.run("init", "--defaults", "--learn-dir", place, expect=1).err
    )
    assert snapshot(sandbox.home) == before


def test_a_cloned_config_cannot_point_links_outside(finished, sandbox):
    (sandbox.home / "private.txt").write_text("mine")
    finished.edit("internals/.config.json", "/home/author/app", str(sandbox.home))
    finished.append("curriculum.md", "\n[a](private.txt)\n")
    assert [failure["check"] for failure in finished.failures()] == ["link"]


def test_a_person_at_a_terminal_is_asked(course, sandbox):
    with Terminal([sandbox.executable, "course", "init"], course.repo, sandbox.env) as terminal:
        terminal.wait_for("Environment manager (uv, pip, poetry, conda) [pip]")
        terminal.enter("poetry")
        terminal.wait_for("Depth")
        terminal.press("Enter")
        terminal.wait_for("python, poetry, comprehensive")
