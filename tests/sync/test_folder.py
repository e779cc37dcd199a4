"""Syncing through a folder."""

import pytest

from tests.support.faults import KILL, each_fault
from tests.support.sandbox import snapshot


@pytest.fixture
def drive(desk, laptop, server):
    folder = desk.home / "shared drive"
    folder.mkdir()
    for machine in (desk, laptop):
        del machine.env["LEARNER_GITHUB_TOKEN"]
        machine.sync("use", folder)
    yield folder
    assert server.requests == []


def test_two_homes_converge_with_no_token_and_no_network(desk, laptop, drive):
    (drive / "README.md").write_text("mine")
    assert laptop.refused("pull") == "not-a-record"
    desk.push("--cards")
    for path in drive.iterdir():
        # As git does on checking out with `core.autocrlf`.
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    laptop.quiz("revisit", "on the train")
    assert laptop.refused("push", "--yes") == "needs-pull"
    assert "2 weak spots" in laptop.sync("pull").out
    laptop.push("--cards")
    assert "The remote is ahead" in desk.sync("status").out
    desk.pull()
    assert desk.facts() == laptop.facts() and "on the train" in desk.facts()["spots"]
    assert (drive / "README.md").read_text() == "mine"


def test_a_folder_that_is_half_copied_or_gone_is_refused(desk, laptop, drive):
    desk.push()
    (drive / "memory.md").write_text(desk.text("memory.md").replace("mock", "stub"))
    assert laptop.refused("pull") == "incomplete" and "(desk)" in laptop.said
    drive.rename(desk.home / "unplugged")
    assert desk.refused("push") == laptop.refused("pull") == "no-folder"
    assert not drive.exists()


def test_other_peoples_files_and_links_are_left_alone(desk, drive):
    (drive / "memory.md").write_text("a diary")
    for _ in range(2):
        assert desk.refused("push", "--yes") == "not-a-record"
    (drive / "memory.md").rename(desk.home / "diary")
    (drive / "recap.md").symlink_to(desk.home / "diary")
    assert desk.refused("push", "--yes") == desk.refused("pull") == "not-a-record"
    assert list(snapshot(drive)) == ["recap.md"] and (desk.home / "diary").read_text() == "a diary"


def test_a_killed_push_is_finished_by_the_next(desk, drive):
    for run in each_fault(desk, "sync", "push", "--yes", faults=[KILL], every=17):
        desk.push()
        assert not desk.pull()["changed"], run
