import hashlib
import re
from pathlib import Path

import pytest

from learner import __version__
from tests.packaging import run, smoke

ADDRESS = "https://example.invalid/learner"


def test_each_target_gets_its_own_archive_and_checksum(tmp_path):
    from freeze.targets import TARGETS
    from release.formula import formula
    from release.project import Project

    archives = {name: tmp_path / f"learner-2.3.4-{name}.tar.gz" for name in TARGETS}
    for name, file in archives.items():
        file.write_text(name)
    text = formula(Project("2.3.4", "Summary", ADDRESS, 0), archives)

    assert run("ruby", "-wc", input=text) == "Syntax OK\n"
    assert f'homepage "{ADDRESS}"' in text
    for name, file in archives.items():
        system, processor = name.replace("x86_64", "intel").replace("arm64", "arm").split("-")
        found = re.search(
            rf'on_{system} .*?on_{processor} do\s+url "(.*?)"\s+sha256 "(.*?)"', text, re.S
        )
        assert found[1] == f"{ADDRESS}/releases/download/v2.3.4/{file.name}"
        assert found[2] == hashlib.sha256(name.encode()).hexdigest()


@pytest.mark.full
def test_the_formula_installs_the_real_archive_and_passes_its_own_test(sandbox, release):
    keg = sandbox.base / "brew/Cellar/learner" / __version__
    driver = Path(__file__).with_name("homebrew.rb")

    said = run("ruby", driver, release / "learner.rb", "linux", "intel", keg)

    assert "learner-install" in said
    assert int(re.search(r"(\d+) assertions", said)[1]) >= 4
    assert {file.name for file in keg.rglob("*")} >= {"learner.1", "_learner", "learner.fish"}
    linked = sandbox.base / "brew/bin"
    linked.mkdir()
    for program in (keg / "bin").iterdir():
        (linked / program.name).symlink_to(program)
    smoke(linked, sandbox)
    assert "brew upgrade learner" in run(linked / "learner", "update")
