import shutil

import pytest

from tests.support.faults import each_fault

OLD, NEW = "just make the basket work", "a float loses pennies"


@pytest.fixture(autouse=True)
def quotes_and_their_copies(pilot):
    pilot.open_fixture()
    data = pilot.sandbox.data
    backup = data / "backups/2026-03-04T08-00-00Z"
    backup.mkdir(parents=True)
    shutil.copy(data / "pilot.md", backup)
    for copy in (backup, data / "pilot-evidence.md.bak", data / ".learner-0a1b2c.tmp"):
        shutil.copy(data / "pilot-evidence.md", copy)


def test_it_needs_one_scope_and_a_yes(pilot):
    before = pilot.kept()
    pilot.run("forget", "--yes", expect=2)
    pilot.run("forget", "--all", "--before", "2026-03-01", "--yes", expect=2)
    pilot.run("forget", "--before", "last week", "--yes", expect=2)
    assert "--yes" in pilot.run("forget", "--all", expect=1).err
    assert pilot.kept() == before


def test_before_keeps_that_day(pilot):
    assert pilot.run("forget", "--before", "2026-03-02", "--yes", "--json").json["removed"] == 1
    assert OLD not in pilot.kept() and pilot.kept().count(NEW) == 4


def test_all_leaves_the_scores_even_while_pilot_is_off(pilot):
    pilot.run("off")
    before = pilot.file("pilot.md")
    assert "Removed 3 quotes" in pilot.run("forget", "--all", "--yes").out
    assert OLD not in pilot.kept() and NEW not in pilot.kept()
    assert pilot.file("pilot.md") == before.replace(f'said "{OLD}"', "-")
    assert "No quotes are kept" in pilot.run("why").out


@pytest.mark.full
def test_a_second_try_finishes_whatever_a_fault_left(pilot):
    for run in each_fault(pilot.sandbox, "pilot", "forget", "--before", "2026-03-01", "--yes"):
        pilot.run("forget", "--all", "--yes")
        assert OLD not in pilot.kept() and NEW not in pilot.kept(), run
        assert pilot.file("pilot.md").count("| shop |") == 4, run
