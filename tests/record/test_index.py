"""The index is only a cache: whatever happens to it or the logs, it says what they say."""

import time
from datetime import datetime

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import files, paths
from learner.git.repository import find
from learner.record import cards, due, events, index, log, schedule
from learner.record.index import Index
from learner.record.schedule import DAY

NOW = 1_800_000_000


def answered(number, moment=NOW, theme="Floats", verdict="ok"):
    fields = {"verdict": verdict, "domain": "Code", "theme": theme}
    return log.entry(events.ANSWERED, f"q_{number}", moment, **fields)


def append(name, *entries):
    for entry in entries:
        files.append_line(paths.data_file(name), orjson.dumps(entry), durable=False)


def test_a_damaged_or_missing_index_is_rebuilt(record):
    record.quiz("ok", concept="floats")
    record.day = 30
    expected = record.status()
    path = record.sandbox.data / index.NAME
    whole = path.read_bytes()
    for damaged in (b"not a database" * 99, whole[:5000], whole[:-16384] + b"\xff" * 16384):
        path.write_bytes(damaged)
        assert record.status() == expected
    path.unlink()
    assert record.status() == expected
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_index_of_the_earlier_layout_is_replaced(record):
    earlier = record.write("index-v1.sqlite3", b"a cache")
    record.quiz("ok")
    assert record.status()["answered"] == 1 and not earlier.exists()


def test_an_answer_that_follows_a_skip_is_counted_in_its_place():
    append(events.NAME, log.entry(events.SKIPPED, "q_1", NOW))
    assert Index().count("skip") == 1
    append(events.NAME, answered(1), answered(1))
    assert (Index().count("skip"), Index().count("ok")) == (0, 1)


def test_asking_when_a_retired_concept_would_be_due_does_not_bring_it_back():
    append(events.NAME, answered(1))
    append(cards.NAME, log.entry(cards.RETIRED, "q_1", NOW))
    key = cards.theme_key("Code", "Floats")
    assert Index().due_times([key]) == {key: schedule.due_after([(NOW, "ok")])}
    assert Index().due(NOW + 999 * DAY) == []


def test_a_log_that_is_replaced_edited_or_removed_is_read_afresh():
    path = paths.data_file(events.NAME)
    append(events.NAME, answered(1), answered(2))
    assert Index().count("ok") == 2
    files.write(path, b"\n".join(orjson.dumps(answered(n)) for n in (3, 4, 5)) + b"\n")
    assert (Index().count("ok"), Index().card("q_1")) == (3, None)
    with open(path, "r+b") as file:
        file.write(b"#")
    assert Index().count("ok") == 2
    files.remove(path)
    assert Index().count("ok") == 0


def test_a_line_is_counted_once_it_is_whole():
    append(events.NAME, answered(1))
    line = orjson.dumps(answered(2))
    for part, count in ((line[:20], 1), (line[20:], 2), (b"\r\n", 2)):
        with open(paths.data_file(events.NAME), "ab") as file:
            file.write(part)
        assert Index().count("ok") == count


def test_lines_of_the_wrong_shape_are_passed_over(record):
    odd = answered(1) | {"domain": [], "theme": 3, "anchor": {"file": 1}, "files": "x"}
    deep = orjson.dumps(answered(4))[:-1] + b',"note":' + b"[" * 900 + b"]" * 900 + b"}"
    lines = [odd, answered(2) | {"ts": "soon"}, answered(3) | {"id": 7}, [], answered(5)]
    record.write(events.NAME, b"\xef\xbb\xbf" + b"\r\n".join([*map(orjson.dumps, lines), deep]))
    record.quiz("ok")
    assert record.status()["answered"] == 3


def test_due_cards_are_found_by_file_even_from_another_machine(record, sandbox, monkeypatch):
    record.repo.write("tax.py", "RATE = 1\n")
    floats = record.quiz("revisit", concept="floats")
    record.answer(record.ask(file="tax.py", line=1), "revisit", concept="rates")
    namesake = sandbox.repo({"cart.py": "x = 1\n"}, name="other/shop")
    record.answer(record.ask(cwd=namesake), "revisit", concept="elsewhere")
    here = find(str(record.repo.root))

    monkeypatch.setenv("LEARNER_NOW", record.env["LEARNER_NOW"])
    assert due.cards_in(here, ["cart.py"]) == []
    monkeypatch.setenv("LEARNER_NOW", "2026-03-04")
    assert [card.id for card in due.cards_in(here, ["cart.py", "none.py"])] == [floats]
    assert {card.concept for card in due.cards_in(here, None)} == {"floats", "rates"}
    namesake.root.rename(sandbox.home / "moved")
    assert {card.concept for card in due.cards_in(here, ["cart.py"])} == {"floats"}
    record.repo.git("clone", "-q", ".", sandbox.home / "laptop/store")
    (sandbox.data / "projects.json").unlink()
    laptop = find(str(sandbox.home / "laptop/store"))
    assert {card.concept for card in due.cards_in(laptop, ["cart.py"])} == {"floats"}


def test_intervals_grow_with_right_answers_and_fall_back_after_a_miss():
    results, intervals = [], []
    moment = NOW
    for verdict in ("revisit", "ok", "ok", "ok", "revisit"):
        results.append((moment, verdict))
        intervals.append(schedule.days_between(moment, schedule.due_after(results)))
        moment = schedule.due_after(results)
    assert intervals[0] == 1 and intervals[:4] == sorted(set(intervals[:4]))
    assert intervals[4] < intervals[2]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Auckland", "America/Los_Angeles"])
def test_answers_on_the_same_calendar_days_are_due_on_the_same_day(zone, monkeypatch):
    def due_after_steps_of(hours):
        start = datetime(2026, 3, 5, 12).timestamp()
        verdicts = ["revisit", *["ok"] * 5]
        results = [(start + n * hours * 3600, verdict) for n, verdict in enumerate(verdicts)]
        return datetime.fromtimestamp(schedule.due_after(results))

    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        early, late = due_after_steps_of(23.75), due_after_steps_of(24.25)
    time.tzset()
    assert early == late == datetime(2026, 3, 22)


results = st.tuples(st.integers(0, 60), st.sampled_from("AB"), st.sampled_from(["ok", "revisit"]))


@given(st.lists(results, max_size=12, unique_by=lambda result: result[0]), st.data())
def test_the_schedule_is_the_same_in_whatever_order_and_batches_lines_arrive(history, data):
    files.remove(paths.data_dir())
    entries = []
    for number, (day, concept, verdict) in enumerate(history):
        entries.append((events.NAME, answered(number, NOW + day * DAY, verdict=verdict)))
        entries.append((cards.NAME, log.entry(cards.CLOSED, f"q_{number}", NOW, concept=concept)))
    for name, entry in data.draw(st.permutations(entries)):
        append(name, entry)
        if data.draw(st.booleans()):
            Index().due(NOW + 30 * DAY)
    expected = [
        schedule.due_after(sorted((NOW + d * DAY, v) for d, c, v in history if c == concept))
        for concept in {result[1] for result in history}
    ]
    assert sorted(row[0] for row in Index().due(NOW + 999 * DAY)) == sorted(expected)
