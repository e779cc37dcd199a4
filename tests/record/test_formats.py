"""Records as earlier editions and releases left them, and `events import`."""

import shutil
import subprocess

from learner.record import importing
from tests.support import ROOT
from tests.support.sandbox import snapshot

FORMATS = ROOT / "tests/fixtures/formats"


def imported(record, *flags):
    return record.run("events", "import", "--json", *flags).json


def test_a_stored_record_opens_whole(record):
    shutil.copytree(FORMATS / "record-v1", record.sandbox.data)
    before = record.texts()
    record.day = 30
    status = record.status()
    assert (len(status["weak_spots"]), len(status["themes"]), status["answered"]) == (2, 3, 3)
    assert [(card["concept"], card["code"], card["line"]) for card in record.due()] == [
        ("rounding before summing", "unchanged", 5),
        ("Input validation", "unchanged", 10),
    ]
    assert record.texts() == before


def test_import_takes_the_rows_before_the_first_event_once(record):
    shutil.copytree(FORMATS / "record-v1", record.sandbox.data)
    before = record.text("events.jsonl")
    counts = {"imported": 2, "already": 0, "invalid": 2, "live": 3}
    assert imported(record, "--dry-run") == counts and record.text("events.jsonl") == before
    assert imported(record) == counts
    assert imported(record) == counts | {"imported": 0, "already": 2}
    assert record.text("events.jsonl").startswith(before)
    skipped, missed = record.events()[-2:]
    assert (skipped["type"], skipped["ts"]) == ("question.skipped", "2026-02-09T00:00:00Z")
    assert (missed["verdict"], missed["theme"]) == ("revisit", "Test doubles")
    assert "Test doubles" in [card["concept"] for card in record.due()]


def test_a_rows_id_is_its_posix_cksum():
    row = "| 2026-03-02 |  shop | Code | fill | ✅ ok | guard   added | Input validation |\r"
    assert importing.row_id(row) == "q_imp_823726900_63"
    long = f"|{'é' * 300}|"
    printed = subprocess.run(["cksum"], input=long.encode(), capture_output=True, check=True).stdout
    assert importing.row_id(long) == "q_imp_" + "_".join(printed.decode().split())


def test_the_betas_files_are_read_where_they_lie(record):
    folder = shutil.copytree(FORMATS / "record-beta", record.repo / ".claude")
    before = snapshot(folder)
    status = record.status()
    assert [tuple(spot.values()) for spot in status["weak_spots"]] == [
        ("Code", "shop", "portée des variables", "2025-11-04"),
        ("Data & DB", "shop", "jointure externe", "2025-11-03"),
    ]
    assert [theme["mastered"] for theme in status["themes"]] == [False, True]
    assert "events import" in record.run("status").out

    assert imported(record)["imported"] == 2 and imported(record)["already"] == 2
    assert [(e["repo"], e["domain"], e["style"], e["verdict"]) for e in record.events()] == [
        ("shop", "Data & DB", "fill", "revisit"),
        ("shop", "Code", "architecture", "ok"),
    ]
    assert snapshot(folder) == before

    record.quiz("ok", weak_spot="jointure externe", theme="Jointures")
    status = record.status()
    assert [spot["concept"] for spot in status["weak_spots"]] == ["portée des variables"]
    assert [theme["mastered"] for theme in status["themes"]] == [True, True]


def test_a_beta_file_that_links_out_of_a_clone_is_ignored(record, sandbox):
    outside = shutil.copytree(FORMATS / "record-beta", sandbox.home / "outside")
    (record.repo / ".claude").symlink_to(outside)
    before = snapshot(outside)
    assert record.status()["weak_spots"] == []
    record.quiz("ok", concept="jointure externe", theme="Jointures")
    assert snapshot(outside) == before


def test_a_stored_journal_is_completed_and_a_newer_one_refused(record, sandbox):
    journal = (FORMATS / "journal-v1/journal.json").read_text()
    record.write(".memory.md.staged", "- [Code][shop] floats — seen: 2026-03-02\n")
    record.write("journal.json", journal.replace('"v":1', '"v":2', 1))
    assert "is in format 2" in record.run("status", expect=1).err
    record.write("journal.json", journal)
    status = record.status()
    assert (status["answered"], len(status["weak_spots"])) == (1, 1)
    assert not (sandbox.data / "journal.json").exists()
