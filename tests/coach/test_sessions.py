"""Two sessions in one repository: what one owns does not reach the other."""

from tests.coach.conftest import in_session

SOURCE = "def f(a):\n    b = a * 2 + 1\n    return b + a * 3\n"


def test_a_session_is_not_told_to_restore_anothers_live_exercise(sandbox, repo):
    repo.commit({"f.py": SOURCE})
    for session in ("a", "b"):
        sandbox.hook("SessionStart", repo, session, source="startup")
    sandbox.run("fill", "cut", "f.py", cwd=repo, env=in_session("a"))
    cut = (repo / "f.py").read_text()
    assert sandbox.hook("Stop", repo, "b").keys() <= {"systemMessage"}
    sandbox.hook("SessionEnd", repo, "b")
    assert (repo / "f.py").read_text() == cut != SOURCE
