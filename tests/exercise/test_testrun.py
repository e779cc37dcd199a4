"""Finding a project's tests, and telling how they went."""

import os
import shlex
import signal
import subprocess
import sys
import time

import pytest

from learner import process
from learner.project import testrun
from tests.exercise.samples import cut_cart
from tests.support import OUTER_ENV

NPM = '{"scripts": {"test": "node --test"}}'
PROJECTS = [
    ({"tests/test_a.py": "def test(): pass"}, "a.py", "-m pytest -q -p no:cacheprovider"),
    ({"tests/test_a.py": "import unittest"}, "a.py", "-m unittest discover -s tests"),
    ({"test_a.py": "", ".venv/bin/python": ""}, "a.py", ".venv/bin/python -m pytest"),
    ({"package.json": "\ufeff" + NPM}, "a.ts", "npm test"),
    ({"web app/package.json": NPM, "go.mod": ""}, "web app/src/a.js", "cd './web app' && npm test"),
    ({"package.json": NPM, "go.mod": ""}, "cmd/a.go", "go test ./..."),
    ({"Cargo.toml": ""}, "src/a.rs", "cargo test"),
    ({"pom.xml": ""}, "src/A.java", "mvn -B test"),
    ({"gradlew": ""}, "src/A.kt", "./gradlew test"),
    ({"a.sln": ""}, "A.cs", "dotnet test"),
    ({"Gemfile": "", "spec/a_spec.rb": ""}, "lib/a.rb", "bundle exec rspec"),
    ({"Makefile": "all:\ncheck: all\n"}, "a.py", "make check"),
    ({"package.json": NPM}, "query.sql", "npm test"),
    ({"package.json": NPM}, "a.py", None),
    ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, "a.js", None),
    ({"package.json": "{"}, "a.js", None),
]
EMPTY_SUITES = [
    ({}, f"{shlex.quote(sys.executable)} -m pytest"),
    ({}, f"{shlex.quote(sys.executable)} -m unittest discover"),
    ({}, "node --test"),
    ({"go.mod": "module a\n", "a.go": "package a\n"}, "go test ./..."),
    ({"Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/lib.rs": ""}, "cargo test"),
]


def project(sandbox, files):
    repo = sandbox.repo()
    for name, content in files.items():
        repo.write(name, content)
    return str(repo.root)


@pytest.mark.parametrize(("files", "file", "command"), PROJECTS)
def test_the_command_fits_the_file(sandbox, files, file, command):
    found = testrun.detect(project(sandbox, files), file)
    assert command in found if command else found is None


@pytest.mark.parametrize(("files", "command"), EMPTY_SUITES)
def test_running_no_tests_is_not_a_pass(sandbox, files, command):
    assert testrun.run(command, project(sandbox, files), env=OUTER_ENV).status == "no_tests"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("true", "passed"),
        ("false", "failed"),
        ("no-such-runner", "cannot_run"),
        ("echo running 2 tests; echo running 0 tests", "passed"),
    ],
)
def test_the_status_follows_the_exit_code(tmp_path, command, status):
    assert testrun.run(command, str(tmp_path)).status == status


def test_the_tests_end_when_learner_is_told_to(sandbox):
    repo, _ = cut_cart(sandbox)
    command = [sandbox.executable, "fill", "check", "--test", "echo $$ >p; mv p pid; sleep 300"]
    with subprocess.Popen(command, cwd=repo, env=sandbox.env, stderr=subprocess.DEVNULL) as learner:
        while not (repo / "pid").exists():
            assert learner.poll() is None
            time.sleep(0.02)
        os.kill(learner.pid, signal.SIGTERM)
    assert process.birthmark(int((repo / "pid").read_text())) is None


def test_the_tests_are_not_told_to_leave_out_colours(tmp_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    run = testrun.run(r"""test -z "$NO_COLOR" && printf '\033[31mred\033[0m'""", str(tmp_path))
    assert run.passed and run.output == "red"
