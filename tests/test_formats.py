"""Every stored format has a fixture, and a test that opens it."""

import json
import re
import shutil

import pytest

from tests.support import FIXTURES, ROOT

FORMATS = FIXTURES / "formats"
# Each module that checks a format's version, and the fixture of that format.
READERS = {
    "authorship/ledger.py": "ledger",
    "course/drift/store.py": "citations",
    "course/generated.py": "course",
    "course/notebook.py": "course",
    "course/personal.py": "course-progress",
    "course/proof/report.py": "course",
    "course/proof/transcripts.py": "real-code",
    "course/tasks.py": "real-code",
    "course/workspace.py": "course-copy",
    "drill/store.py": "drill",
    "cuts/snapshot.py": "exercise",
    "git/identity.py": "projects",
    "hosts/wiring/folders.py": "listing",
    "hosts/wiring/receipt.py": "install",
    "pilot/spans.py": "pilot-spans",
    "project/reach.py": "tests",
    "quiz/pacing.py": "pacing",
    "record/log.py": "record",
    "record/transaction.py": "journal",
    "report/notion.py": "export",
    "sync/base.py": "sync",
    "sync/earlier.py": "earlier-base",
    "sync/manifest.py": "gist",
    "sync/state.py": "sync",
}
READING = re.compile(r"\bversioned\.(?:read|checked)\(")
SOURCES = {
    str(path.relative_to(ROOT / "src/learner")): path.read_text()
    for path in (ROOT / "src/learner").rglob("*.py")
}


def test_every_version_of_every_format_has_a_fixture():
    checking = {name for name, text in SOURCES.items() if READING.search(text)}
    assert checking == set(READERS), "Name each new format here, and give it a fixture."
    for module, name in READERS.items():
        newest = int(re.search(r"^(?:VERSION|FORMAT) = (\d+)$", SOURCES[module], re.MULTILINE)[1])
        for version in range(1, newest + 1):
            assert (FORMATS / f"{name}-v{version}").is_dir(), f"{module} has no fixture v{version}"


@pytest.mark.parametrize("name", sorted(path.name for path in FORMATS.iterdir()))
def test_a_test_names_each_fixture(name):
    tests = (path for path in ROOT.glob("tests/**/*.py") if "node_modules" not in path.parts)
    assert any(re.search(rf"""["/]{re.escape(name)}["/]""", path.read_text()) for path in tests)


def test_the_first_settings_open_and_keep_what_is_not_ours(sandbox):
    repo, fixture = sandbox.repo(), FORMATS / "config-v1"
    shutil.copy(fixture / "learner.json", sandbox.claude_dir)
    repo.write(".claude/learner.local.json", (fixture / "learner.local.json").read_text())
    shown = sandbox.run("config", "--json", cwd=repo).json
    expected = {"level": "J", "enabled": False, "coach": True, "blanksPerExercise": 3}
    expected |= {"questionStyles": ["architecture", "fill"], "untrackGlobs": ["*.sql"]}
    expected |= {"synthesisFrequency": "rare", "disabledPaths": ["~/clients", "~/secret"]}
    assert {name: shown[name] for name in expected} == expected

    sandbox.run("config", "blanksPerExercise=1")
    stored = json.loads((sandbox.claude_dir / "learner.json").read_text())
    assert stored == json.loads((fixture / "learner.json").read_text()) | {"blanksPerExercise": 1}
    shutil.copy(fixture / "retired-keys", sandbox.data)
    assert "recapEvery" not in str(sandbox.hook("SessionStart", repo))
