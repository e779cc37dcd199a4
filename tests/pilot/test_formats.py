import pytest

from learner.pilot import dashboard
from tests.pilot.conftest import typed

SAVED_AS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "no-break": lambda text: text.replace("- live", "-\xa0live").replace("— ", "—\xa0").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "spaced": lambda text: text.replace("\n", " \n\n").replace("## Ses", "### ses").encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_shell_editions_files_open_however_they_were_saved(pilot, saved_as):
    pilot.open_fixture()
    for path in pilot.sandbox.data.iterdir():
        path.write_bytes(SAVED_AS[saved_as](path.read_text()))
    found = pilot.run("--json").json
    assert list(found["indices"].values()) == [35, 56, 31, 31]
    assert (found["profile"], found["scored"], found["queued"]) == ("Observer", 5, 1)
    assert found["manoeuvre"]["constraint"] == "name the result | and one limit"
    assert pilot.run("why", "--json").json["quotes"][1]["text"] == "no, a float loses pennies"
    pilot.run("score")
    assert pilot.run("--json").json["indices"]["writing"] == 40


def test_scoring_keeps_every_line_that_is_not_its_own(pilot):
    pilot.open_fixture()
    before = pilot.file("pilot.md").replace("writing: 31", "writing: 40")
    (pilot.sandbox.data / "pilot-queue").write_text("torn sid=\n" + pilot.file("pilot-queue"))
    pilot.run("score")
    row = "| 2026-03-03 | back office | - | - | - | 3 | transcript gone |\n"
    assert pilot.file("pilot.md") == before.replace("\nA remark", row + "\nA remark")
    assert (pilot.file("pilot-queue"), pilot.file("pilot-devlines")) == ("torn sid=\n", "other 7\n")


def test_a_session_that_the_shell_edition_queued_is_scored(pilot):
    pilot.open_fixture()
    pilot.write(typed("hello"), session="old-1")
    assert pilot.messages() == ["hello"]
    assert "direction -, verification -" in pilot.submit(session="old-1").out


def test_the_dashboard_and_the_status_line(pilot, monkeypatch):
    pilot.open_fixture()
    shown = pilot.run().out
    assert "Profile: Observer" in shown and "  verification   56  ███████████░░░░░░░░░\n" in shown
    assert "  2026-03-02   2   -   2   0~  shop\n" in shown
    monkeypatch.setenv("LEARNER_NOW", "2026-03-02")
    assert dashboard.status_line() == (
        "Observer, direction 35, verification 56, contradiction 31, writing 31, 1 to score, "
        "direction manoeuvre until 2026-03-16"
    )
    pilot.run("off")
    assert dashboard.status_line() is None


def test_spans_of_format_1_open_and_a_newer_format_is_left_untouched(pilot):
    pilot.open_fixture("pilot-spans-v1")
    pilot.end(typed("scored before"), typed("new"))
    assert pilot.messages() == ["new"]
    (pilot.sandbox.data / "pilot-spans.json").write_text('{"v": 2}')
    before = pilot.kept()
    assert "format 2" in pilot.submit(expect=1).err
    assert pilot.kept() == before
