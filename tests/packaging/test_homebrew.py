import hashlib
import re
from pathlib import Path

import pytest

from learner import __version__
from tests.packaging import run, smoke

ADDRESS = "https://example.invalid/learner"
TAGS = {
    "macos-arm64": "arm64_big_sur",
    "macos-x86_64": "big_sur",
    "linux-arm64": "arm64_linux",
    "linux-x86_64": "x86_64_linux",
}
DRIVER = Path(__file__).with_name("homebrew.rb")


def formula_for(names, folder):
    from release.formula import formula
    from release.project import Project

    archives = {name: folder / f"learner-2.3.4-{name}.tar.gz" for name in names}
    for name, file in archives.items():
        file.write_text(name)
        (folder / f"learner-2.3.4.{TAGS[name]}.bottle.tar.gz").write_text(TAGS[name])
    return formula(Project("2.3.4", "Summary", ADDRESS, 0), archives, folder), archives


@pytest.mark.parametrize(
    ("platform", "needed"),
    [(["macos", "arm"], "linux"), (["macos", "intel"], "linux"), (["linux", "arm"], "x86_64")],
)
def test_a_target_that_was_left_out_is_refused(tmp_path, platform, needed):
    text, _ = formula_for(["linux-x86_64"], tmp_path)
    (tmp_path / "learner.rb").write_text(text)
    assert needed in run("ruby", DRIVER, tmp_path / "learner.rb", *platform, tmp_path, expect=1)
    assert text.count("any_skip_relocation") == 1


def test_each_target_gets_its_own_archive_bottle_and_checksums(tmp_path):
    text, archives = formula_for(TAGS, tmp_path)

    assert f'root_url "{ADDRESS}/releases/download/v2.3.4"' in text
    for tag in TAGS.values():
        assert f' {tag}: "{hashlib.sha256(tag.encode()).hexdigest()}"' in text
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

    said = run("ruby", DRIVER, release / "learner.rb", "linux", "intel", keg)

    assert "learner-install" in said
    assert int(re.search(r"(\d+) assertions", said)[1]) >= 4
    assert {file.name for file in keg.rglob("*")} >= {"learner.1", "_learner", "learner.fish"}
    poured = sandbox.base / "poured"
    poured.mkdir()
    run("tar", "-xf", *release.glob("*.x86_64_linux.bottle.tar.gz"), "-C", poured)
    assert run("diff", "-r", "--no-dereference", poured, keg.parents[1]) == ""
    linked = sandbox.base / "brew/bin"
    linked.mkdir()
    for program in (keg / "bin").iterdir():
        (linked / program.name).symlink_to(program)
    smoke(linked, sandbox)
    assert "brew upgrade learner" in run(linked / "learner", "update")
