"""The environment holds what the project's own manager would install, from where it would."""

import json
import subprocess
import zipfile

import pytest

from tests.course.building import PROJECT, Course, exercise
from tests.course.indexes import index_env

APP = {"till.py": PROJECT["src/till/__init__.py"]}
full = pytest.mark.full


def pyproject(name, *dependencies, more=""):
    listed = json.dumps(dependencies)
    return f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {listed}\n{more}'


@pytest.fixture
def install(sandbox, shared_cache):
    """Installs a course's environment, and gives the versions of the packages that are named."""
    env = index_env(sandbox, shared_cache)

    def run(repo, manager, *names, init=(), **variables):
        course = Course(sandbox, repo).plan(exercise(), manager=manager)
        course.run("init", *init)
        course.scaffold(exercise())
        python = course.run("env", "--json", env=env | variables, timeout=1200).json["python"]
        assert repo.git("status", "--porcelain", "--ignored", "--", ":!learn") == ""
        code = (
            "import sys, ipykernel, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
        )
        run.python = python
        return subprocess.check_output([python, "-c", code, *names], text=True).split()

    run.env = env
    return run


def private_wheel(folder, name, version):
    (folder / name).mkdir(parents=True)
    file = f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(folder / name / file, "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{info}/RECORD", "")
    (folder / name / "index.html").write_text(f'<a href="{file}">{file}</a>')


@pytest.mark.parametrize("taught", [".", pytest.param("packages/till", marks=full)])
def test_a_locked_workspace_with_private_sources_and_an_override(sandbox, install, taught):
    private_wheel(sandbox.home / "index", "mdurl", "0.0.9")
    backend = PROJECT["pyproject.toml"].partition("\n\n")[2]
    settings = f"""[tool.uv]
override-dependencies = ["iniconfig==1.1.1"]
[tool.uv.workspace]
members = ["packages/*"]
[tool.uv.sources]
mdurl = {{ index = "ours" }}
toml = {{ path = "vendor/toml" }}
[[tool.uv.index]]
name = "ours"
url = "{(sandbox.home / "index").as_uri()}"
explicit = true
"""
    repo = sandbox.repo(
        {
            "pyproject.toml": settings,
            "packages/till/pyproject.toml": pyproject(
                "till-roll", "idna==3.6", "iniconfig>=2", "mdurl", "toml", more=backend
            ),
            "packages/till/src/till/__init__.py": APP["till.py"],
            "vendor/toml/pyproject.toml": pyproject("toml", more=backend),
            "vendor/toml/src/toml/__init__.py": "",
        }
    )
    for _ in range(2):
        subprocess.run("uv lock", shell=True, cwd=repo, env=sandbox.env | install.env, check=True)
        declared = repo / "packages/till/pyproject.toml"
        declared.write_text(declared.read_text().replace("idna==3.6", "idna"))
    repo.commit()
    names = ("idna", "iniconfig", "mdurl", "toml", "till-roll")
    versions = install(repo, "pip", *names, init=["--project", taught], UV_FROZEN="1")
    assert versions == ["3.6", "1.1.1", "0.0.9", "1", "1"]


def test_a_project_whose_own_manager_is_missing_is_refused(sandbox):
    repo = sandbox.repo(APP | {"pyproject.toml": pyproject("till"), "uv.lock": "version = 1\n"})
    error = Course(sandbox, repo).build(exercise(), manager="pip").run("env", expect=1).err
    assert "needs uv" in error and "public package in place of a private one" in error


@full
def test_a_private_package_that_is_not_installed_is_never_fetched(sandbox, install):
    sources = '[tool.uv.sources]\nmdurl = { path = "../mdurl" }\n'
    repo = sandbox.repo(APP | {"pyproject.toml": pyproject("till", more=sources)})
    course = Course(sandbox, repo).build(exercise(dependencies=["mdurl"]))
    assert "could be anyone's" in course.run("env", env=install.env, expect=1).err


@full
def test_uv_with_no_lock_file_leaves_none_behind(sandbox, install):
    repo = sandbox.repo(APP | {"pyproject.toml": pyproject("till", "idna==3.6")})
    assert install(repo, "uv", "idna", UV_FROZEN="1") == ["3.6"]
    subprocess.run([install.python, "-Bc", "import till"], check=True)


@full
def test_poetry_keeps_to_its_own_constraints(sandbox, install):
    declared = """[tool.poetry]
package-mode = false
[tool.poetry.dependencies]
python = "~3.11"
pydantic = "^1.10"
"""
    if index := install.env.get("PIP_INDEX_URL"):
        declared += f'[[tool.poetry.source]]\nname = "mirror"\nurl = "{index}"\n'
    [version] = install(sandbox.repo(APP | {"pyproject.toml": declared}), "poetry", "pydantic")
    assert version.startswith("1.10.")
    subprocess.run([install.python, "-Bc", "import till"], check=True)


@full
@pytest.mark.parametrize("manager", ["uv", "pip"])
def test_a_requirements_file_may_include_others(sandbox, install, manager):
    listed = {
        "requirements.txt": "-r requirements/base.txt\n",
        "requirements/base.txt": "idna==3.6",
    }
    assert install(sandbox.repo(APP | listed), manager, "idna") == ["3.6"]


@full
def test_a_conda_projects_environment_is_installed(sandbox, install):
    listed = "name: till\nchannels: [conda-forge]\ndependencies: [python=3.11, idna=3.6]\n"
    assert install(sandbox.repo(APP | {"environment.yml": listed}), "conda", "idna") == ["3.6"]


def test_a_course_with_no_notebooks_has_nothing_to_install(sandbox):
    course = Course(sandbox, sandbox.repo({"main.go": "package main\n"}))
    course.run("init", "--test", "--defaults")
    assert course.run("env", "--learn-dir", "learn_test", "--json").json["python"] is None
