"""What leaves the machine, and only after a yes."""

import json

import pytest

from tests.support.terminal import Terminal
from tests.sync.server import DESCRIPTION, Reply
from tests.sync.support import SHELL_GIST


def test_the_first_push_shows_the_record_and_needs_a_yes(desk, server):
    refused = desk.sync("push", expect=1)
    dry = desk.sync("push", "--dry-run")
    for said in (refused.out, dry.out):
        assert "anyone with its URL can read" in said
        assert "what a mock hides" in said and "Why round here?" in said
        assert "Errors add up." not in said
    assert "--yes" in refused.err and "Nothing was sent" in dry.out
    assert server.requests == [] and not (desk.data / "sync.json").exists()


def test_what_is_previewed_is_what_is_sent_and_nothing_private_goes(desk, server):
    desk.configure(level="C", PilotEnabled=True)
    for name in ("pilot.md", "pilot-evidence.md", "ledger/a.jsonl", "exercises/1/original"):
        desk.write(name, "PRIVATE")
    desk.env["LEARNER_NOW"] = "2026-03-05T10:00:00Z"
    shown = desk.sync("push", "--dry-run", "--full", "--json").json["files"]
    desk.push()
    assert server.files == {file["name"]: file["content"] for file in shown}
    assert set(server.files) == set(SHELL_GIST) - {"libs.md"}
    assert json.loads(server.files["learner.json"]) == {"level": "C"}
    assert [(g["description"], g["public"]) for g in server.gists.values()] == [
        (DESCRIPTION, False)
    ]
    assert not any(b"PRIVATE" in request.body for request in server.requests)


def test_a_long_file_is_previewed_by_its_end_unless_all_is_asked_for(desk):
    desk.write("memory.md", "".join(f"- [Code][shop] spot {n}.\n" for n in range(30)))
    short = desk.sync("push", "--dry-run").out
    assert "22 earlier lines" in short and "spot 22." in short and "spot 21." not in short
    assert "spot 0." in desk.sync("push", "--dry-run", "--full").out


def test_the_preview_words_every_field_and_hides_no_line(desk):
    asked = {"v": 1, "type": "question.asked", "id": "q_1", "ts": "2026-03-01T10:00:00Z"}
    asked |= {"prompt": 'Why "é"?\nSay.', "files": ["a.py", "b.py"], "anchor": {"line": 7}}
    desk.write("events.jsonl", json.dumps(asked | {"unknown": None}) + '\n{"torn": "li\n')
    desk.configure(untrackGlobs=["docs/*"], **{f"key{number}": number for number in range(9)})
    said = desk.sync("push", "--dry-run").out
    assert (
        "    2026-03-01T10:00:00Z  question.asked  q_1\n"
        "      v: 1; files: a.py, b.py; anchor: line 7; unknown: null\n"
        '      prompt: Why "é"?\n'
        "      Say.\n"
        '    {"torn": "li\n'
    ) in said
    assert "    untrackGlobs: docs/*\n" in said and "    pushedFrom: desk\n" in said


def test_cards_need_a_consent_of_their_own(desk, laptop, server):
    assert "--cards" in desk.sync("push", "--yes").out
    assert "cards.jsonl" not in server.files
    desk.sync("push", "--cards")
    desk.quiz("ok", "first")
    desk.sync("push")
    assert "Because of first." in server.files["cards.jsonl"]
    laptop.pull()
    assert laptop.facts() == desk.facts()
    assert "--yes" in laptop.sync("push", expect=1).err
    laptop.quiz("ok", "second")
    laptop.push()
    desk.pull()
    desk.quiz("ok", "third")
    desk.sync("push", "--no-cards")
    desk.sync("push")
    assert server.files["cards.jsonl"].count("Because of") == 1


def test_whole_functions_need_another_consent(desk, laptop, server):
    desk.push("--cards")
    repo = desk.repo({"tax.py": "def levy(price):\n    if price > 100:\n        return 20\n"})
    desk.run("fill", "cut", "tax.py", cwd=repo)
    desk.run("fill", "restore", "--verdict", "revisit", cwd=repo)
    assert "def levy" not in desk.sync("push", "--dry-run", "--full").out
    assert "add --code" in desk.sync("push", "--yes").out
    assert not any("def levy" in text for text in server.files.values())
    assert desk.sync("status", "--json").json["unpushed"]["cards"] == 0
    with Terminal([desk.executable, "sync", "push"], desk.home, desk.env, columns=80) as terminal:
        assert "def levy(price):" in terminal.wait_for("Send those too?")
        terminal.enter("y")
        terminal.wait_for("[exit 0]")
    laptop.pull()
    assert "def levy" in laptop.text("cards.jsonl") and laptop.facts() == desk.facts()


def test_a_terminal_asks_twice(desk, server):
    with Terminal([desk.executable, "sync", "push"], desk.home, desk.env, columns=80) as terminal:
        terminal.wait_for("Send your record to a secret gist")
        terminal.enter("y")
        screen = terminal.wait_for("Send cards.jsonl too")
        assert server.requests == [] and max(map(len, screen.splitlines())) <= 80
        terminal.enter("n")
        terminal.wait_for("[exit 0]")
    assert "cards.jsonl" not in server.files
    assert json.loads(desk.text("sync.json"))["consent"] == {"events": True, "cards": False}


def test_another_place_needs_a_new_consent(desk, server):
    desk.push("--cards")
    (desk.home / "drive").mkdir()
    desk.sync("use", "drive")
    assert "Anyone who can read that folder" in desk.sync("push", expect=1).out
    desk.push()
    assert not (desk.home / "drive/cards.jsonl").exists()


def test_a_push_over_a_newer_remote_is_refused_whatever_the_clocks_say(desk, laptop, server):
    desk.push()
    first = json.loads(server.files["manifest.json"])["pushedAt"]
    laptop.quiz("revisit", "late")
    assert laptop.refused("push", "--yes") == "needs-pull"
    laptop.pull()
    laptop.sync("push", "--yes", env={"LEARNER_NOW": "2001-01-01"})
    theirs = dict(server.files)
    assert json.loads(theirs["manifest.json"])["pushedAt"] > first
    assert desk.refused("push") == "remote-ahead" and "from laptop" in desk.said
    assert server.files == theirs


def test_the_loser_of_a_race_loses_nothing(desk, laptop, server):
    desk.push("--cards")
    laptop.pull()
    desk.quiz("revisit", "from the desk", "Desks")
    desk.configure(dailyQuestions=3)
    laptop.quiz("revisit", "from the laptop", "Laptops")
    server.fail("PATCH", desk.push)
    laptop.push("--cards")
    assert "from the desk" not in server.files["memory.md"]
    desk.pull()
    desk.push()
    laptop.pull()
    assert {"from the desk", "from the laptop"} <= set(laptop.facts()["spots"])
    assert {"Desks", "Laptops"} <= set(laptop.facts()["themes"])
    assert laptop.settings() == {"dailyQuestions": 3} and laptop.facts() == desk.facts()


@pytest.mark.parametrize("fault", ["cut the request", "cut the reply", "obey, then 502"])
@pytest.mark.parametrize("stays_down", [False, True])
def test_a_retry_never_makes_a_second_gist(desk, server, fault, stays_down):
    server.fail("POST", fault)
    if stays_down:
        server.fail("GET", lambda: None)
        server.fail("GET", Reply(401, {}))
    failed = stays_down or fault == "cut the request"
    desk.sync("push", "--yes", expect=int(failed))
    server.faults.clear()
    desk.quiz("ok", "meanwhile")
    desk.push()
    assert len(server.gists) == 1 and "meanwhile" in server.files["recap.md"]


def test_a_push_whose_answer_was_lost_is_known_again_by_a_pull(desk, server):
    desk.push()
    desk.quiz("revisit", "brief")
    server.fail("PATCH", "cut the reply")
    server.fail("GET", lambda: None)
    server.fail("GET", Reply(401, {}))
    assert desk.refused("push") == "unreachable"
    desk.quiz("ok", "brief")
    assert not desk.pull()["changed"]


def test_blank_files_are_never_sent_and_an_emptied_log_is_deleted(desk, laptop, server):
    assert laptop.refused("push", "--yes") == "empty-record"
    desk.write("memory.md", " \n")
    desk.push()
    for _ in range(2):
        desk.write("events.jsonl", "")
        desk.push()
    assert "events.jsonl" not in server.files
    laptop.pull()
    assert laptop.text("memory.md") == "" and laptop.text("recap.md") == desk.text("recap.md")


def test_lost_library_rows_and_a_public_or_foreign_gist_are_refused(laptop, server):
    gist = server.add(SHELL_GIST)
    laptop.pull()
    laptop.write("libs.md", "")
    assert laptop.refused("push", "--yes") == "needs-pull"
    laptop.pull()
    server.gists[gist]["public"] = True
    assert laptop.refused("push", "--yes") == "public-gist"
    laptop.sync("use", server.add({"memory.md": "a diary"}, "mine"))
    assert laptop.refused("push", "--yes") == "not-a-record"
    assert {request.method for request in server.requests} == {"GET"}


def test_status_tells_what_is_unpushed_and_when_to_pull(desk, laptop, server):
    assert "does not sync yet" in desk.sync("status").out and server.requests == []
    url = desk.push()["remote"]
    assert "Not pushed  nothing" in desk.sync("status").out
    desk.quiz("revisit", "new", "New theme")
    laptop.pull()
    laptop.push()
    found = desk.sync("status", "--json").json
    assert found["remote"] == url and found["has_base"] and found["remote_ahead"]
    assert found["last_push"] and found["last_pull"] is None
    counts = {"weak_spots": 1, "themes": 1, "history_rows": 1, "events": 2}
    assert found["unpushed"] == counts | {"libraries": 0, "cards": 0}
    server.gists.clear()
    offline = desk.sync("status", expect=1)
    assert "2 events" in offline.out and "404" in offline.err
    desk.sync("use", "gist")
    assert desk.push()["remote"] != url


def test_a_purge_names_the_gist_even_after_a_move_to_a_folder(desk):
    url = desk.push()["remote"]
    (desk.home / "drive").mkdir()
    desk.sync("use", "drive")
    assert url in desk.run("uninstall", "--purge", "--yes").out
