"""Syncing through a folder."""

import shutil

import pytest

from learner.sync import earlier
from tests.support.faults import KILL, each_fault
from tests.support.sandbox import snapshot
from tests.sync.support import FORMATS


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


@pytest.mark.parametrize("pushes", [1, 2, 5])
def test_a_closed_weak_spot_stays_closed_after_a_push_from_an_offline_drive(
    desk, laptop, drive, pushes
):
    desk.quiz("revisit", "rounding")
    desk.push()
    laptop.pull()
    offline = shutil.copytree(drive, drive.with_name("offline"))
    desk.quiz("ok", "rounding")
    for number in range(pushes):
        desk.quiz("revisit", f"at the desk {number}")
        desk.push()
    shutil.copytree(offline, drive, dirs_exist_ok=True)
    laptop.quiz("revisit", "on the train")
    laptop.push()
    desk.pull()
    assert "rounding" not in desk.facts()["spots"]
    assert {"on the train", "at the desk 0"} <= desk.facts()["spots"].keys()
    desk.push()
    laptop.pull()
    assert laptop.facts()["spots"] == desk.facts()["spots"]


def test_an_earlier_base_opens_and_only_so_many_are_kept(desk, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(desk.claude_dir))
    desk.take("earlier-base-v1")
    assert earlier.load("0123456789abcdef") == {"memory.md": "- [Code][shop] é\n".encode()}
    desk.write("sync-base/earlier/torn.json.gz", b"\x1f\x8b\x08")
    assert earlier.load("torn") == earlier.load("../../memory") == {}
    monkeypatch.setattr(earlier, "ANCESTORS_KEPT", 2)
    for name in "abcd":
        earlier.keep(name, {"memory.md": name.encode()})
    assert len(snapshot(desk.data / "sync-base/earlier")) == 2


@pytest.mark.parametrize("name", ["cards.jsonl", "recap.md"])
@pytest.mark.parametrize("kept", [None, 0, 300, -5])
def test_a_late_or_truncated_file_is_refused_and_status_says_so(desk, laptop, drive, name, kept):
    desk.push("--cards")
    whole = (drive / name).read_bytes()
    (drive / name).unlink()
    if kept is not None:
        (drive / name).write_bytes(whole[:kept])
    assert laptop.refused("pull") == "incomplete" and name in laptop.said
    assert name in laptop.sync("status", expect=1).err
    (drive / name).write_bytes(whole)
    laptop.pull()
    assert laptop.facts() == desk.facts()


def test_late_cards_are_noticed_in_a_folder_that_has_no_digest_of_them(laptop, drive):
    shutil.copytree(FORMATS / "gist-v1", drive, dirs_exist_ok=True)
    (drive / "cards.jsonl").unlink()
    assert laptop.refused("pull") == "incomplete"


@pytest.mark.parametrize("damaged", [b"", b'{"schemaVersion": 1, "pu', b"\0" * 64])
def test_a_damaged_manifest_is_mended_as_the_refusal_says(desk, laptop, drive, damaged):
    desk.push()
    laptop.pull()
    desk.quiz("revisit", "at the desk")
    desk.push()
    (drive / "manifest.json").write_bytes(damaged)
    for words in (["pull"], ["push", "--yes"]):
        laptop.refused(*words)
        assert "`learner sync push --repair`" in laptop.said
    # Even on the machine that did not push last, it loses nothing.
    laptop.quiz("revisit", "on the train")
    laptop.push("--repair")
    desk.pull()
    assert {"at the desk", "on the train"} <= desk.facts()["spots"].keys()


def test_a_repair_never_writes_over_a_place_that_is_new_to_the_machine(desk, drive):
    (drive / "manifest.json").write_text("someone else's")
    assert desk.refused("push", "--yes", "--repair") == "not-a-record"
    assert snapshot(drive) == {"manifest.json": b"someone else's"}
