"""What `coach record` leaves in recap.md and libs.md."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from learner.record import history, libs, recap
from tests.coach.conftest import code

LIBS = (
    "# Libraries covered\r\n|Library|Seen|Angle covered|Verdict|\r\n|-|-|-|-|\r\n"
    "|httpx|2026-03-03|default timeouts|⚠️ revisit|\r\n\r\nMy own note\r\n"
)


@pytest.fixture
def record(sandbox, repo):
    sandbox.env["LEARNER_NOW"] = "2026-04-01T10:00:00Z"
    return lambda *words, **how: sandbox.run("coach", "record", *words, cwd=repo, **how)


def recap_of(sandbox):
    text = (sandbox.data / "recap.md").read_text()
    return recap.themes(text), history.rows(text)


def test_a_finding_opens_a_theme_and_comes_back_with_the_code_as_it_was(sandbox, repo, record):
    repo.write("a.py", "def read(x, y):\n    if x:\n        x | y\n")
    record("finding", "--stdin", stdin="theme: Error handling\nnote: a.py:3 `x | y`\nis lost\n")
    themes, [row] = recap_of(sandbox)
    assert themes == [("Code", "Error handling", False)]
    assert row.line == (
        "| 2026-04-01 | app | Code | coach | ⚠️ revisit | a.py:3 `x ¦ y` is lost | Error handling |"
    )
    assert "Error handling" in (sandbox.data / "memory.md").read_text()
    repo.write("a.py", "def read(x, y):\n    return x | y\n")
    sandbox.env["LEARNER_NOW"] = "2026-04-02T08:00:00Z"
    [card] = sandbox.run("review", "--json", cwd=repo).json["cards"]
    assert card["question"].startswith("What goes wrong")
    assert card["exercise"] == "def read(x, y):\n    if x:\n        x | y"


def test_a_missed_question_comes_back_in_its_own_words(sandbox, repo, record):
    texts = ["--library=httpx", "--angle=timeouts", "--prompt=How long?", "--expected=5 s"]
    record("library", "--verdict=revisit", *texts)
    assert [row.style for row in recap_of(sandbox)[1]] == ["coach-lib"]
    assert "| httpx |" in (sandbox.data / "libs.md").read_text()
    sandbox.env["LEARNER_NOW"] = "2026-04-02T08:00:00Z"
    [card] = sandbox.run("review", "--json", cwd=repo).json["cards"]
    assert (card["question"], card["concept"]) == ("How long?", "httpx: timeouts")


def test_two_acks_from_different_diffs_master_a_theme(sandbox, repo, review, record):
    def ack(lines=None):
        if lines:
            repo.write("a.py", code(lines, "a"))
            review()
        return record("ack", "--theme", "error handling", "--json").json

    assert "coach review" in record("ack", "--theme", "Naming", expect=1).err
    record("finding", "--theme", "Error handling")
    assert ack(1) == {"theme": "Error handling", "mastered": False, "repeated": False}
    assert ack() == {"theme": "Error handling", "mastered": False, "repeated": True}
    assert ack(2)["mastered"]
    assert recap_of(sandbox)[0] == [("Code", "Error handling", True)]
    record("finding", "--theme", "Error handling")
    assert not ack(3)["mastered"]
    assert recap_of(sandbox)[0] == [("Code", "Error handling", False)]


def test_a_library_keeps_one_row_for_each_angle(sandbox, record):
    (sandbox.data / "libs.md").write_bytes(("\ufeff" + LIBS).encode())
    for angle in ("Default  timeouts", "retries"):
        record("library", "--library", "HTTPX", "--angle", angle, "--verdict", "ok")
    assert (sandbox.data / "libs.md").read_bytes().decode() == "\ufeff" + LIBS.replace(
        "|httpx|2026-03-03|default timeouts|⚠️ revisit|",
        "| httpx | 2026-04-01 | default timeouts | ✅ ok |\r\n"
        "| HTTPX | 2026-04-01 | retries | ✅ ok |",
    )
    assert [row.style for row in recap_of(sandbox)[1]] == ["coach-lib"] * 2


def test_an_older_or_equal_library_row_changes_nothing():
    older = libs.Row("httpx", "2026-01-01", "default timeouts", "ok")
    assert libs.add(LIBS, [older]) == libs.add(LIBS, libs.parse(LIBS)) == LIBS
    assert libs.parse(libs.add("", [older])) == [older]


def test_a_right_answer_opens_no_theme(sandbox, record):
    record("answer", "--verdict", "ok", "--theme", "Naming")
    themes, [row] = recap_of(sandbox)
    assert (themes, row.verdict, row.theme) == ([], "ok", "")


def test_bad_input_records_nothing(sandbox, record):
    assert "--verdict and --angle" in record("library", "--library", "x", expect=2).err
    assert "always revisit" in record("finding", "--theme=a", "--verdict=ok", expect=2).err
    assert "300 is the most" in record("finding", "--theme", "x" * 301, expect=1).err
    assert "not a domain" in record("finding", "--theme=a", "--domain=Art", expect=1).err
    assert not (sandbox.data / "recap.md").exists()


def test_sessions_that_record_at_once_lose_nothing(sandbox, record):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: record("finding", "--theme", f"Theme {n}"), range(6)))
    assert [len(found) for found in recap_of(sandbox)] == [6, 6]
