"""A pull takes only the record, backs up first, and is all or nothing."""

import json
import stat

import pytest

from tests.support.faults import each_fault
from tests.support.sandbox import snapshot
from tests.sync.support import FORMATS, RECORD, SHELL_GIST, long_log


def test_a_gist_of_the_shell_edition_pulls_whole_and_keeps_its_format(laptop, server):
    server.add(SHELL_GIST)
    laptop.pull()
    laptop.push()
    for name in ("memory.md", "recap.md", "libs.md", "events.jsonl"):
        assert laptop.text(name) == server.files[name] == SHELL_GIST[name]
        assert stat.S_IMODE((laptop.data / name).stat().st_mode) == 0o600
    ours, theirs = (json.loads(files["manifest.json"]) for files in (server.files, SHELL_GIST))
    assert set(server.files) == set(SHELL_GIST) and set(ours) >= set(theirs)
    assert (ours["schemaVersion"], ours["counts"]) == (1, theirs["counts"])
    assert laptop.run("status", "--json").json["level"] == "J"


def test_the_shell_editions_own_state_is_a_base_and_a_consent(laptop, server):
    server.add(SHELL_GIST, gist_id="abc123")
    laptop.take("gist-shell-v1").take("sync-shell-v1")
    laptop.write("memory.md", SHELL_GIST["memory.md"].replace("- [Tests]", "Closed: "))
    laptop.pull()
    assert list(laptop.facts()["spots"]) == ["rounding before summing prices"]
    laptop.sync("push")


def test_our_own_stored_formats_open(laptop, server):
    files = {path.name: path.read_text() for path in (FORMATS / "gist-v1").iterdir()}
    server.add(files, gist_id="abc123")
    laptop.take("sync-v1")
    found = laptop.sync("status", "--json").json
    assert found["has_base"] and found["sends_cards"] and found["remote_ahead"] is False
    assert laptop.pull()["changes"]["cards"] == 5
    for name in ("sync-base/last-push.json", "sync.json"):
        laptop.write(name, json.dumps(json.loads(laptop.text(name)) | {"v": 2}))
        laptop.refused("pull")
        assert f"{name} is in format 2" in laptop.said


def test_a_push_of_the_shell_edition_closes_weak_spots_unless_it_raced(laptop, server):
    def shell_pushes(day, files):
        manifest = {"schemaVersion": 1, "pushedAt": f"2099-01-0{day}T00:00:00Z"}
        server.files.update(files | {"manifest.json": json.dumps(manifest)})

    server.add(SHELL_GIST)
    laptop.pull()
    laptop.quiz("revisit", "raced")
    laptop.push()
    shell_pushes(1, SHELL_GIST)
    laptop.pull()
    assert "raced" in laptop.facts()["spots"]
    laptop.push()
    shell_pushes(2, {"memory.md": "- [Code] raced — seen: 2099-01-01\n"})
    laptop.pull()
    assert laptop.facts()["spots"] == {"raced": "2099-01-01"}
    assert "Ask about decimals next." in laptop.text("memory.md")


def test_a_pull_cannot_loosen_privacy_or_choose_a_file(desk, server):
    desk.configure(level="S", disabledPaths=["/srv/mine"], dailyQuestions=4)
    settings = {"level": "J", "pilotEnabled": True, " PILOTENABLED": "true", "dailyQuestions": -1}
    settings |= {"disabledPaths": ["/srv/client"], "DisabledPaths": None, "disabledpaths": 7}
    extra = ("../settings.json", "pilot.md", "sync.json", "journal.json", ".bashrc")
    server.add(
        SHELL_GIST | dict.fromkeys(extra, "PLANTED") | {"learner.json": json.dumps(settings)}
    )
    desk.pull()
    assert desk.settings() == {
        "level": "J",
        "disabledPaths": ["/srv/mine", "/srv/client"],
        "dailyQuestions": 4,
    }
    server.files["learner.json"] = '{"disabledPaths": []}'
    desk.pull()
    assert desk.settings()["disabledPaths"] == ["/srv/mine", "/srv/client"]
    assert not any(b"PLANTED" in data for data in snapshot(desk.home).values())


def test_the_backup_is_the_record_as_it_was_without_pilots_data(desk, server):
    server.add(SHELL_GIST)
    desk.configure(level="S")
    desk.write("pilot-evidence.md", "a quote")
    before = desk.record()
    dry = desk.pull("--dry-run")
    assert desk.record() == before and not (desk.data / "sync.json").exists()
    pulled = desk.pull()
    assert pulled["changes"] == dry["changes"] and pulled["changes"]["events"] == 2
    assert snapshot(pulled["backup"]) == {n.split("/")[-1]: data for n, data in before.items()}
    assert desk.text("events.jsonl").startswith(before["learner/events.jsonl"].decode())
    assert desk.pull()["backup"] is None


def test_only_our_ten_newest_backups_are_kept(desk, server):
    server.add(SHELL_GIST)
    names = [f"2026-01-{day}T08-00-00Z" for day in range(10, 21)]
    for name in names:
        desk.write(f"backups/{name}/memory.md", "old")
    desk.write("sync.json", json.dumps({"backups": ["..", *names[1:]]}))
    desk.pull()
    kept = sorted(path.name for path in (desk.data / "backups").iterdir())
    assert len(kept) == 11 and names[0] in kept and names[1] not in kept


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"manifest.json": '{"schemaVersion": 2}'}, "is in format 2"),
        ({"manifest.json": "[]"}, "not one that Learner wrote"),
        ({"recap.md": None}, "has no recap.md"),
        ({"memory.md": "- [Code][shop] only one\n"}, "memory.md at https"),
        ({"events.jsonl": None}, "does not match"),
        ({"events.jsonl": '{"v": 2}\n{}\n'}, "is in format 2"),
        ({"learner.json": "[" * 100_000}, "does not hold a JSON object"),
        ({"learner.json": json.dumps({"disabledPaths": ["/" + "x" * 9994]})}, "at most"),
        (
            {
                "cards.jsonl": '{"id":"q","type":"t","ts":"2026-01-01","x":'
                + "[" * 300
                + "]" * 300
                + "}"
            },
            "nested",
        ),
    ],
)
def test_a_damaged_gist_is_refused_whole(desk, server, files, said):
    desk.configure(disabledPaths=["/srv/mine"])
    server.add({name: text for name, text in (SHELL_GIST | files).items() if text})
    desk.refused("pull")
    assert said in desk.said and not (desk.data / "sync-base").exists()


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_pages_saved_another_way_merge_alike_and_stay_that_way(desk, laptop, server, codec):
    server.add({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in SHELL_GIST.items()})
    laptop.take("record-v1")
    for name in ("memory.md", "recap.md"):
        laptop.write(name, laptop.text(name).replace("\n", "\r\n").encode(codec))
    desk.pull()
    laptop.pull()
    laptop.push()
    for name in ("memory.md", "recap.md"):
        saved = desk.text(name).replace("\n", "\r\n").encode(codec)
        assert (laptop.data / name).read_bytes() == saved and server.files[name] == desk.text(name)


def test_the_gist_is_found_on_any_page_or_named(laptop, server):
    assert laptop.refused("pull") == "no-gist"
    first = server.add(SHELL_GIST)
    for _ in range(230):
        server.add({"a.txt": "a"}, None)
    assert laptop.pull("--dry-run")["remote"].endswith(first)
    second = server.add(SHELL_GIST | {"memory.md": "- one\n- two\n"})
    assert laptop.refused("pull") == "ambiguous-gist" and first in laptop.said
    laptop.pull(f"https://gist.github.com/someone/{first}#file-memory-md")
    assert laptop.pull(second)["remote"] == laptop.pull()["remote"]
    assert len(laptop.facts()["spots"]) == 2
    for target in ("../../user", "no-such-folder", "", laptop.data, laptop.claude_dir):
        assert laptop.refused("use", target) == "bad-target"


def test_two_homes_converge_on_a_large_record_through_cut_connections(desk, laptop, server):
    desk.write("events.jsonl", desk.text("events.jsonl") + long_log(1_500_000))
    laptop.write("events.jsonl", long_log(300_000, "q_other"))
    for machine in (desk, laptop):
        machine.quiz("revisit", "the same slip")
    expected = sum(len(machine.facts()["logs"][0]) for machine in (desk, laptop))
    server.fail("POST", "cut the request")
    assert desk.refused("push", "--yes", "--cards") == "unreachable"
    server.fail("POST", "cut the reply")
    desk.push("--cards")
    server.fail("GET", "end the reply early", "events.jsonl", times=3)
    assert laptop.refused("pull") == "unreachable"
    server.fail("GET", "cut the reply", "/gists/")
    server.fail("GET", "cut the reply", "events.jsonl", times=2)
    laptop.pull()
    server.fail("PATCH", "cut the request")
    assert laptop.refused("push", "--yes", "--cards") == "unreachable"
    server.fail("PATCH", "cut the reply")
    laptop.push("--cards")
    desk.pull()
    assert desk.facts() == laptop.facts() and len(desk.facts()["logs"][0]) == expected
    assert desk.text("recap.md") == laptop.text("recap.md")
    assert desk.text("recap.md").count("the same slip") == 2
    assert desk.run("status", "--json").json == laptop.run("status", "--json").json
    assert len(server.gists) == 1 and not any(fault.times for fault in server.faults)


def _pull_under_faults(desk, server, every):
    server.add(SHELL_GIST)
    desk.configure(level="S")
    desk.run("status")
    before = desk.record()
    outcomes = set()
    for run in each_fault(desk, "sync", "pull", every=every):
        desk.run("status")
        interrupted = desk.record()
        outcomes.add(interrupted == before)
        assert (desk.data / "sync-base/manifest.json").exists() == (interrupted != before), run
        assert run.result.code or interrupted != before, run
        if interrupted != before:
            (backup,) = (desk.data / "backups").glob("2*")
            assert len(snapshot(backup)) == len(before), run
        desk.pull()
        assert interrupted in (before, desk.record()), run
        assert len(desk.record()) == len(RECORD) + 1 and desk.settings()["level"] == "J", run
        assert desk.text("recap.md").count("kept the retry") == 2, run
    assert outcomes == {True, False}


def test_a_fault_at_some_writes_leaves_all_or_nothing(desk, server):
    _pull_under_faults(desk, server, every=31)


@pytest.mark.full
def test_a_fault_at_every_write_leaves_all_or_nothing(desk, server):
    _pull_under_faults(desk, server, every=1)


def test_without_cards_each_exercise_and_drill_is_still_reviewed_by_itself(desk, laptop):
    prompts = {"Complete total.": "fill", "Complete levy.": "fill", "Find the bug.": "drill"}
    for prompt, kind in prompts.items():
        asked = ["--style", "code", "--domain", "Code", "--kind", kind, "--prompt", prompt]
        question = desk.run("quiz", "ask", *asked).out.strip()
        desk.run("quiz", "answer", question, "--verdict", "revisit", "--concept", prompt[::-1])
    desk.push("--no-cards")
    laptop.pull()
    due = laptop.run("review", "--json", env={"LEARNER_NOW": "2999-01-01"}).json["cards"]
    assert {(prompt, prompt) for prompt in prompts} <= {(c["concept"], c["question"]) for c in due}
