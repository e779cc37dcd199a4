import re
import subprocess

import pytest

from tests.course.building import PROJECT, Course, exercise
from tests.course.indexes import index_env
from tests.support.sandbox import snapshot

CODE = PROJECT["src/till/__init__.py"]
# In each, the folder, the distribution and the package all have different names.
LAYOUTS = {
    "src": PROJECT,
    "unpackaged": {
        "till.py": "import iniconfig\n" + CODE,
        "requirements.txt": "iniconfig  # ini\n",
    },
    "setup.py": {
        "till/__init__.py": CODE,
        "setup.py": "import setuptools\nN = 'till-roll'\n"
        "setuptools.setup(name=N, packages=['till'])",
    },
}
SLOW_CASES = [
    *((manager, "src") for manager in ("pip", "conda")),
    *((manager, layout) for manager in ("uv", "pip") for layout in ("unpackaged", "setup.py")),
]
CASES = [("uv", "src"), *(pytest.param(*case, marks=pytest.mark.full) for case in SLOW_CASES)]


@pytest.fixture
def network(sandbox, shared_cache):
    return {"env": index_env(sandbox, shared_cache), "timeout": 1200}


def assert_the_notebooks_open_with(python, course, env):
    """The README's command finds the course's kernel, though the user has one of that name."""
    theirs = course.sandbox.home / ".local/share/jupyter/kernels/python3"
    theirs.mkdir(parents=True)
    (theirs / "kernel.json").write_text('{"argv": [], "display_name": "", "language": "python"}')
    readme = (course / "notebooks/README.md").read_text()
    command = re.sub(r"jupyter ?lab \.\.", "jupyter kernelspec list", readme.split("```")[1][2:])
    unactivated = {k: v for k, v in env.items() if not v.endswith("/other")}
    listed = subprocess.check_output(
        command,
        shell=True,
        cwd=course / "notebooks",
        env=course.sandbox.env | unactivated,
        text=True,
    )
    assert python.replace("bin/python", "share/jupyter/kernels/python3") in listed


@pytest.mark.parametrize(("manager", "layout"), CASES)
def test_the_project_is_installed_editable_and_kept_up_to_date(sandbox, network, manager, layout):
    course = Course(sandbox, sandbox.repo(LAYOUTS[layout], name="my app"))
    course.build(exercise(), manager=manager)
    other = sandbox.home / "other"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", other], check=True)
    untouched = snapshot(other)
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT", "PIP_TARGET"):
        network["env"][name] = str(other)

    course.run("env", **network)
    course.scaffold(
        exercise(setup_code="import mdurl\nfrom till import tax", dependencies=["mdurl>=0.1"])
    )
    python = course.run("env", "--json", **network).json["python"]

    assert python == str(course / "notebooks/.venv/bin/python")
    course.run("validate")
    assert snapshot(other) == untouched
    assert not (sandbox.home / ".local/share/jupyter").exists()
    assert course.repo.git("status", "--porcelain", "--ignored", "--", ":!learn") == ""
    assert_the_notebooks_open_with(python, course, network["env"])
    [source] = [name for name, text in LAYOUTS[layout].items() if CODE in text]
    course.repo.write(source, CODE.replace("20", "5"))
    probe = [python, "-c", "import till; print(till.RATE)"]
    assert subprocess.check_output(probe, cwd=other, env=sandbox.env) == b"5\n"


def test_a_failure_shows_the_managers_own_words(sandbox, network):
    course = Course(sandbox, sandbox.repo(PROJECT)).build(exercise(dependencies=["mdurl>2,<1"]))
    error = course.run("env", expect=1, **network).err
    assert "`uv pip install " in error and "exited with" in error
    assert "No solution found" in error


def test_a_missing_manager_is_named(course):
    course.build(exercise(), manager="poetry")
    assert "needs poetry, which is not on your PATH" in course.run("env", expect=1).err


def test_the_notebooks_own_needs_are_listed_whichever_the_manager(course):
    course.plan(exercise())
    for manager in ("uv", "pip", "poetry", "conda"):
        course.run("init", "--env-manager", manager)
        course.scaffold(exercise())
        present = {path.name for path in (course / "notebooks").iterdir()}
        assert present == {"README.md", ".gitignore", "requirements.txt", course.notebook().name}
        assert not [failure for failure in course.failures() if failure["check"] == "manager"]


def test_the_first_versions_description_of_the_project_is_withdrawn_unless_edited(finished):
    described = finished / "notebooks/pyproject.toml"
    original = described.read_text()
    described.write_text(original + "# mine\n")
    assert "pyproject.toml is not read" in finished.scaffold(exercise()).err
    described.write_text(original)
    finished.scaffold(exercise())
    assert not described.exists()
    assert "uv run" not in (finished / "notebooks/README.md").read_text()


def test_an_edited_environment_file_is_kept(course):
    course.build(exercise(), manager="pip")
    course.append("notebooks/requirements.txt", "rich\n")
    result = course.scaffold(exercise(dependencies=["mdurl"]))
    assert (course / "notebooks/requirements.txt").read_text().endswith("jupyterlab\nrich\n")
    assert "was kept" in result.err
    assert "mdurl" in result.err


def test_the_project_is_never_fetched_from_an_index(course):
    course.build(exercise(dependencies=["Till_Roll", "a>1", "A[b]<3"]), manager="pip")
    listed = (course / "notebooks/requirements.txt").read_text().split("\n")
    assert listed == ["a[b]<3,>1", "ipykernel", "jupyterlab", ""]


def test_a_linked_requirements_file_copies_nothing_in(sandbox):
    course = Course(sandbox, sandbox.repo({"till.py": CODE}))
    (sandbox.home / "private").write_text("invented-token\n")
    (course.repo / "requirements.txt").symlink_to(sandbox.home / "private")
    course.build(exercise(), manager="pip")
    assert (course / "notebooks/requirements.txt").read_text() == "ipykernel\njupyterlab\n"
