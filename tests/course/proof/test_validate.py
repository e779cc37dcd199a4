import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from learner import process
from tests.course.building import PROJECT, SOLUTION, Course, exercise
from tests.support.sandbox import Sandbox

NOTE_PID = "import os\nopen(os.environ['PIDS'], 'a').write(f'{os.getpid()} ')\n"


def guided(source):
    return {"guided_cells": [{"cell_type": "code", "source": NOTE_PID + source}]}


FAULTY = {
    "asserts nothing": ({"validation_code": "print('ok')"}, "pass on the untouched scaffold"),
    "has no checks": ({"validation_code": ""}, "no code in a cell tagged role:validation"),
    "wrong solution": (
        {"solution_code": "def gross(cents):\n    return cents"},
        "do not pass on the solution: cell 9 (validation) raises AssertionError, "
        "at `assert gross(100) == 120`",
    ),
    "broken setup": (
        {"setup_code": "import nowhere"},
        "cell 3 (setup) raises ModuleNotFoundError: No module named 'nowhere'",
    ),
    "scaffold is the answer": ({"scaffold_code": SOLUTION}, "pass on the untouched scaffold"),
    "solution leans on the scaffold": (
        {"scaffold_code": "K = 120", "solution_code": "def gross(c):\n    return c * K // 100"},
        "NameError",
    ),
    "accepts None": ({"validation_code": "gross(100)"}, "accept a stub that returns None"),
    "catches no break": (
        {
            "solution_code": "def gross(cents):\n    return cents + tax(cents)",
            "validation_code": "assert gross(100) is not None",
        },
        "catch no break",
    ),
    "only crashes catch": (
        {
            "solution_code": "def gross(cents):\n    return 'EUR ' + str(cents)",
            "validation_code": "assert isinstance(gross(100), str)",
        },
        "catch no break",
    ),
    "kills the kernel": (guided("os._exit(0)"), "cell 4 (guided-code) exits"),
    "calls sys.exit": (guided("import sys; sys.exit(0)"), "cell 4 (guided-code) exits"),
    "calls exit": (guided("exit()"), "cell 4 (guided-code) exits"),
    "calls input": (guided("input()"), "cell 4 (guided-code) reads input"),
    "asks a password": (guided("import getpass; getpass.getpass()"), "(guided-code) reads input"),
    "reads stdin": (guided("import sys; sys.stdin.read()"), "cell 4 (guided-code) reads input"),
    "floods": (guided("while True: print('x' * 999)"), "cell 4 (guided-code) floods its output"),
    "unseen checks that the solution fails": (
        {"unseen_code": "assert gross(5) == 5"},
        "a check that the notebook does not show raises AssertionError",
    ),
    "Django is not set up": (
        {"setup_code": "raise type('ImproperlyConfigured', (Exception,), {})()"},
        "call `django.setup()`",
    ),
    "scaffold asks": ({"scaffold_code": "gross = input"}, "(validation) reads input"),
}
SOUND = {
    "plain": {},
    "no state or file is shared": {
        "setup_code": "import os, till\nfrom till import tax\n"
        "assert not hasattr(till, 'seen') and not os.path.exists('seen')\n"
        "assert os.path.exists('../../pyproject.toml') and os.path.exists('README.md')\n"
        "till.seen = open('seen', 'w')"
    },
    "magics and await": {
        "solution_code": "%xmode Plain\nasync def gross(c):\n    return c + tax(c)",
        "validation_code": "import asyncio\nawait asyncio.sleep(0)\nassert await gross(100) == 120",
    },
    "a guided cell that is meant to raise": {
        "guided_cells": [
            {"cell_type": "code", "source": "tax(None)", "metadata": {"tags": ["raises-exception"]}}
        ]
    },
    "never imports the project": {"setup_code": "tax = lambda cents: cents // 5"},
    "Django may query": {
        "setup_code": "import os\nfrom till import tax\n"
        "assert os.environ['DJANGO_ALLOW_ASYNC_UNSAFE']"
    },
    "a cell magic": {"solution_code": "%%time\ndef gross(c):\n    return c + tax(c)"},
    "the kernel is on loopback, and takes signed messages only": {
        "setup_code": "import ipykernel\nfrom till import tax\n"
        "info = ipykernel.get_connection_info(unpack=True)\n"
        "assert info['ip'] == '127.0.0.1' and len(info['key']) > 30"
    },
    "variables only": {
        "scaffold_code": "total = None",
        "solution_code": "total = tax(50)",
        "validation_code": "assert total == 10",
    },
    "a break loops for ever": {
        "solution_code": "def gross(c):\n    while c < 120:\n        c += 20\n    return c",
        "validation_code": "assert gross(100) == 120",
    },
    "a fork cannot run it": {
        "setup_code": "import os\nfrom till import tax\nPID = os.getpid()",
        "solution_code": "def gross(c):\n    return c + tax(c)",
        "validation_code": "assert os.getpid() == PID\nassert gross(100) != 80 and gross(5)",
    },
}


@pytest.fixture(scope="module")
def proven(tmp_path_factory, executable, shared_cache):
    """Every case above as one course, validated once."""
    box = Sandbox(tmp_path_factory.mktemp("proof").resolve(), executable, shared_cache)
    cases = {name: changes for name, (changes, _) in FAULTY.items()} | SOUND
    course = Course(box, box.repo(PROJECT))
    course.build(*(exercise(n, **changes) for n, changes in enumerate(cases.values(), 1)))
    course.result = course.validate(
        "--json", env={"PIDS": str(box.base / "pids")}, expect=1, timeout=600
    )
    course.by_case = dict(zip(cases, course.result.json["notebooks"], strict=True))
    return course


@pytest.mark.parametrize("case", FAULTY)
def test_a_faulty_exercise_fails_by_name(proven, case):
    result = proven.by_case[case]
    assert FAULTY[case][1] in " ".join(result["failures"])
    report = proven.report(result["exercise"])
    assert (report["validator_passed"], report["nbconvert_passed"]) == (False, False)


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_exercise_is_proven(proven, case):
    assert proven.by_case[case]["failures"] == []
    assert proven.by_case[case]["breaks"]["caught"] > 0


def test_only_an_exercise_that_never_imports_the_project_is_warned_of(proven):
    assert [case for case, result in proven.by_case.items() if result["warnings"]] == [
        "never imports the project"
    ]


def test_settings_that_are_read_from_a_relative_env_file_get_a_remedy_that_works(sandbox):
    project = {f"backend/{name}": text for name, text in PROJECT.items()}
    project["backend/src/till/settings.py"] = "SECRET = open('../.env').read()"
    course = Course(sandbox, sandbox.repo(project | {".env": "A=1"})).plan(exercise())
    course.run("init", "--project", "backend")
    setup = "import os\n{}\nfrom till import settings, tax\n{}"
    course.scaffold(exercise(setup_code=setup.format("", "")))
    [failure] = course.validate("--json", expect=1).json["notebooks"][0]["failures"]
    course.scaffold(exercise(setup_code=setup.format(*failure.split("`")[-4::2])))
    course.validate()


def test_the_breaks_that_the_checks_miss_are_listed(proven):
    missed = proven.by_case["plain"]["breaks"]["missed"]
    assert missed == [{"line": 4, "change": "`raise ValueError` is left out"}]
    [missed] = proven.by_case["a fork cannot run it"]["breaks"]["missed"]
    assert missed["change"] == "`return c + tax(c)` gives a wrong value"


def test_the_report_keeps_the_earlier_fields(proven):
    number = proven.by_case["plain"]["exercise"]
    report = proven.report(number)
    log = report.pop("nbconvert_log")
    assert (
        report.items()
        >= {
            "exercise": str(number),
            "title": "Add the tax",
            "curriculum_section": "1.1",
            "validator_passed": True,
            "nbconvert_passed": True,
            "validator_report": None,
            "validator_skipped_reason": "light mode",
        }.items()
    )
    assert log["env_healthy"]
    assert log["cells"][0] == {"cell": 2, "role": "setup", "errored": False, "status": "OK"}
    broken = proven.report(proven.by_case["broken setup"]["exercise"])["nbconvert_log"]
    assert not broken["env_healthy"]
    assert broken["cells"][0]["status"] == "UNEXPECTED_FAILURE"
    assert broken["cells"][0]["error"]["ename"] == "ModuleNotFoundError"


def test_only_proven_exercises_advance(proven):
    plan = (proven / "internals/exercise-plan.md").read_text()
    assert plan.count("status: validated   # moves forward") == len(SOUND)
    assert plan.count("status: scaffolded") == len(FAULTY)


def test_it_shows_progress_and_leaves_nothing_behind(proven):
    total = len(FAULTY) + len(SOUND)
    assert f"[{total}/{total}]" in proven.result.err
    assert len(proven.result.err.splitlines()) == total + 1
    assert running(proven.sandbox.base / "pids") == []
    assert sorted(os.listdir(proven.folder)) == [
        ".gitignore",
        "curriculum.md",
        "internals",
        "notebooks",
    ]
    assert not (proven / "notebooks/seen").exists()
    assert os.listdir(proven.sandbox.base / "tmp") == []
    assert proven.repo.git("status", "--porcelain") == "?? learn/\n"
    assert sorted(os.listdir(proven.sandbox.home)) == [".claude", "app"]


def running(pids):
    """The noted processes that are still there after a moment to die in."""
    numbers = list(map(int, Path(pids).read_text().split()))
    assert numbers
    deadline = time.monotonic() + 10
    while any(map(process.birthmark, numbers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(process.birthmark, numbers))


HANG = (
    "import signal, subprocess, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"
    "child = subprocess.Popen(['sleep', '600'])\n"
    "open(os.environ['PIDS'], 'a').write(f'{child.pid} {os.getppid()} ')\ntime.sleep(600)"
)


def test_a_cell_that_hangs_fails_within_the_limit(course, tmp_path):
    course.build(exercise(**guided(HANG)))
    result = course.validate("--timeout", 3, env={"PIDS": str(tmp_path / "pids")}, expect=1)
    assert "cell 4 (guided-code) hangs: it was still running after 3 s" in result.out
    assert running(tmp_path / "pids") == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_kernel_outlives_a_stopped_run(course, sandbox, tmp_path, stop):
    course.build(exercise(**guided(HANG)))
    pids = tmp_path / "pids"
    command = [sandbox.executable, "course", "validate", "--python", sys.executable]
    with subprocess.Popen(
        command,
        cwd=course.repo,
        env=sandbox.env | {"PIDS": str(pids)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while run.poll() is None and not (pids.exists() and len(pids.read_text().split()) == 3):
            time.sleep(0.05)
        run.send_signal(stop)
    assert running(pids) == []
    assert not list(course.folder.glob(".learner-*"))


def test_a_kernel_ends_when_the_process_that_forked_it_is_killed(course, tmp_path):
    orphan = "import time\nos.kill(os.getppid(), 9)\ntime.sleep(600)"
    course.build(exercise(**guided(orphan)))
    result = course.validate(env={"PIDS": str(tmp_path / "pids")}, expect=1)
    assert "cell 4 (guided-code) exits: the kernel died" in result.out
    assert running(tmp_path / "pids") == []


def test_notebooks_run_side_by_side(course, tmp_path):
    def waiting(mine, other):
        return (
            f"import os, time\nfrom till import tax\nopen('{tmp_path}/{mine}', 'w')\n"
            f"while not os.path.exists('{tmp_path}/{other}'): time.sleep(0.01)"
        )

    course.build(exercise(1, setup_code=waiting(1, 2)), exercise(2, setup_code=waiting(2, 1)))
    assert "2 of 2 notebooks proven" in course.validate().out


def test_an_answer_keeps_the_proof_and_a_changed_exercise_does_not(finished):
    before = finished.report_file().read_bytes()
    finished.type_into("scaffold", SOLUTION)
    finished.type_into("scaffold", "1 / 0", new_cell_above=True)
    # No environment is installed, so anything but a skip would be refused.
    assert finished.run("validate", "--json").json["notebooks"][0]["skipped"]
    assert finished.failures() == []
    assert "proven    notebooks/" in finished.validate("--force").out
    assert json.loads(before)["proof"]["fingerprint"] == finished.report()["proof"]["fingerprint"]

    finished.type_into("validation", "assert gross(100) == 120")
    assert "is stale" in finished.failures()[0]["message"]
    assert "is not installed yet" in finished.run("validate", expect=1).err


def test_a_change_in_the_code_that_it_imports_proves_it_again(finished):
    finished.repo.write("src/till/__init__.py", PROJECT["src/till/__init__.py"].replace("20", "5"))
    assert "do not pass on the solution" in finished.validate(expect=1).out


def test_a_python_without_a_kernel_is_refused(finished, tmp_path):
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", tmp_path / "v"], check=True)
    error = finished.run("validate", "--force", "--python", tmp_path / "v", expect=1).err
    assert "No module named 'ipykernel'" in error
    assert finished.report()["nbconvert_passed"]


@pytest.mark.parametrize("stored", ["report", "notebook"])
def test_a_newer_format_is_refused_untouched(finished, stored):
    path = finished.report_file() if stored == "report" else finished.notebook()
    path.write_text(newer := path.read_text().replace('"version": 1', '"version": 2'))
    assert "is in format 2" in finished.validate(expect=1).out
    assert path.read_text() == newer
