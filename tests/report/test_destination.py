import pytest


@pytest.mark.parametrize("command", ["export", "report"])
def test_someone_elses_file_is_kept_and_our_own_is_just_replaced(sandbox, command):
    repo = sandbox.repo({"notes.md": "precious", "notes.md.bak": "older"})
    assert "now in notes.md.bak1" in sandbox.run(command, "-o", "notes.md", cwd=repo).err
    later = {"LEARNER_NOW": "2031-01-01T00:00:00Z"}
    assert sandbox.run(command, "-o", "notes.md", cwd=repo, env=later).err == ""
    kept = {path.name: path.read_text() for path in repo.root.glob("*.bak*")}
    assert kept == {"notes.md.bak": "older", "notes.md.bak1": "precious"}
