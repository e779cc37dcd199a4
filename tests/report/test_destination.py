import pytest


@pytest.mark.parametrize("command", ["export", "report"])
def test_someone_elses_file_is_kept_and_our_own_is_just_replaced(sandbox, command):
    repo = sandbox.repo({"notes.md": "precious", "notes.md.bak": "older"})
    assert "now in notes.md.bak1" in sandbox.run(command, "-o", "notes.md", cwd=repo).err
    later = {"LEARNER_NOW": "2031-01-01T00:00:00Z"}
    assert sandbox.run(command, "-o", "notes.md", cwd=repo, env=later).err == ""
    kept = {path.name: path.read_text() for path in repo.root.glob("*.bak*")}
    assert kept == {"notes.md.bak": "older", "notes.md.bak1": "precious"}


def test_an_ending_that_names_no_format_is_refused(sandbox):
    said = sandbox.run("export", "-o", "x.xlsx", expect=2).err
    assert "no .xlsx files" in said and ".csv" in said and not (sandbox.home / "x.xlsx").exists()
    assert (
        sandbox.run("export", "-o", "x.xlsx", "--format", "csv", "--json").json["format"] == "csv"
    )
    assert sandbox.run("export", "-o", "notes", "--json").json["format"] == "md"
