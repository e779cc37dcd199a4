"""Each rule of the merge, on the texts alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.errors import LearnerError
from learner.record import history, libs, memory, recap
from learner.sync.merge import logs, pages, settings
from learner.sync.merge.pages import Sides

NO_EVENTS = logs.Union(b"", "").answers()
TABLE = "## Session history\n" + "".join(f"{line}\n" for line in history.HEADER)


def spot(concept, day=1, remark=""):
    return f"- [Code][shop] {concept} — seen: 2026-03-0{day}{remark}\n"


def row(day, verdict="ok", theme="Naming"):
    return history.Row(f"2026-03-0{day}", "shop", "Code", "coach", verdict, "", theme).line + "\n"


def page(improve=(), mastered=(), rows=()):
    listed = ["".join(f"- {name}\n" for name in names) for names in (improve, mastered)]
    sections = "## To improve\n### Code\n{}## Mastered\n### Code\n{}".format(*listed)
    return sections + TABLE + "".join(rows)


def merged_recap(base, ours, theirs):
    return pages.recap(Sides(base, ours, theirs), NO_EVENTS)


def test_a_deletion_wins_and_so_does_the_later_date():
    base = spot("closed here") + spot("closed there") + spot("missed again") + spot("noted")
    ours = spot("closed there", 2) + spot("missed again", 3) + spot("noted") + spot("ours")
    theirs = spot("closed here", 2) + spot("Missed again", 2) + spot("noted", 1, " (ask)")
    assert pages.memory(Sides(base, ours, theirs + spot("theirs", 4, " see docs"))).text == (
        spot("missed again", 3)
        + spot("noted", 1, " (ask)")
        + spot("ours")
        + spot("theirs", 4, " see docs")
    )


def test_notes_travel_and_one_changed_on_both_sides_stays_in_both_versions():
    base = f"{spot('a')}\nold\n\nshared\n"
    ours = f"{spot('a')}{spot('b')}\nold\n\nshared, our way\n"
    theirs = f"# Title\n\n{spot('a')}  under a\n\nshared, their way\n\n```\nx\n\ny\n```\n"
    assert pages.memory(Sides(base, ours, theirs)).text == (
        f"# Title\n\n{spot('a')}  under a\n{spot('b')}\n\nshared, our way\n"
        "\nshared, their way\n\n```\nx\n\ny\n```\n"
    )


def test_their_heading_never_swallows_our_themes():
    theirs = page(["A"]).replace("## Mastered", "### Notes\n- read more\n## Mastered")
    text = merged_recap(None, page(["A", "B"], ["C"]), theirs).text
    assert [theme.name for theme in recap.themes(text)] == ["A", "B", "C"]
    assert "### Notes\n- read more\n" in text


def test_themes_merge_three_ways_and_the_latest_row_settles_a_dispute():
    base = page(["Moved", "Dropped"], ["Ours moved"])
    ours = page(["Moved", "Dropped", "Ours moved", "Naming"], ["Both"], [row(1, "ok", "Both")])
    rows = [row(2), row(3, "revisit", "Both"), row(4, "skip")]
    theirs = page(["both", "Their  own"], ["moved", "Ours moved", "naming"], rows)
    assert {t.name: t.mastered for t in recap.themes(merged_recap(base, ours, theirs).text)} == {
        "Moved": True,
        "Ours moved": False,
        "Naming": True,
        "Both": False,
        "Their  own": False,
    }


def test_near_duplicates_are_kept_and_reported():
    merged = merged_recap(None, page(["Numeric precision"]), page(["Numerical precision", "Other"]))
    assert merged.near_duplicates == [["Numeric precision", "Numerical precision"]]
    assert len(recap.themes(merged.text)) == 3


def test_too_many_themes_are_refused():
    with pytest.raises(LearnerError, match="over 2000 themes"):
        merged_recap(None, "", page(map(str, range(2001))))


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [(None, 1, 1, 1), (None, 1, 2, 2), (0, 1, 1, 2), (1, 2, 2, 3), (1, 1, 2, 2), (2, 0, 2, 2)],
)
def test_identical_rows_without_events_are_counted_against_the_base(base, ours, theirs, expected):
    before = None if base is None else page(rows=[row(1)] * base)
    spaced = page(rows=[row(1).replace(" | ", "  |")] * theirs)
    text = merged_recap(before, page(rows=[row(1)] * ours), spaced).text
    assert len(history.rows(text)) == expected


def test_rows_are_sorted_by_date_and_an_unreadable_one_survives():
    odd = "| some day | shop |\n"
    text = merged_recap(None, page(rows=[row(1), odd, row(4)]), page(rows=[row(2), row(5)])).text
    assert text == page(rows=[row(1), odd, row(2), row(4), row(5)])


def test_libraries_are_united_and_a_stale_verdict_does_not_come_back():
    def table(*rows):
        return libs.add("", [libs.Row(name, f"2026-03-0{day}", "use", v) for name, day, v in rows])

    base = table(("a", 1, "revisit"), ("b", 1, "revisit"))
    ours = table(("a", 1, "ok"), ("b", 1, "revisit"))
    theirs = table(("a", 1, "revisit"), ("B", 2, "ok"), ("c", 1, "ok"))
    expected = table(("a", 1, "ok"), ("b", 2, "ok"), ("c", 1, "ok"))
    assert set(libs.parse(pages.libs(Sides(base, ours, theirs)).text)) == set(libs.parse(expected))


def test_a_setting_that_they_changed_wins_and_one_that_only_we_changed_stays():
    base = {"level": "J", "coach": True, "dailyQuestions": 5}
    ours = {"Level": "C", "coach": True, "dailyQuestions": 1, "pilotEnabled": True, "mine": None}
    theirs = {"level": "S", "dailyQuestions": 5, "pilotEnabled": False, "later": [1]}
    assert settings.applied(ours, settings.changes(base, ours, theirs)) == {
        "level": "S",
        "dailyQuestions": 1,
        "pilotEnabled": True,
        "mine": None,
        "later": [1],
    }


LINES = [spot("a"), spot("b", 2), spot("b", 3, " hm"), row(1), row(2), TABLE, "## To improve\n"]
LINES += ["## Mastered\n", "### Code\n", "- One\n", "- Two\n", "  nested\n", "\n", "prose\n"]
TEXTS = st.lists(st.sampled_from(LINES), max_size=12).map("".join)


@given(TEXTS, TEXTS)
def test_with_no_base_any_two_pages_keep_every_entry_and_note(ours, theirs):
    spots = pages.memory(Sides(None, ours, theirs)).text
    rows = merged_recap(None, ours, theirs).text
    for side in (ours, theirs):
        assert {s.key for s in memory.parse(side)} <= {s.key for s in memory.parse(spots)}
        assert set(history.rows(side)) <= set(history.rows(rows))
        assert {t.key for t in recap.themes(side)} <= {t.key for t in recap.themes(rows)}
        assert "prose" not in side or ("prose" in spots and "prose" in rows)


@given(TEXTS, TEXTS)
def test_an_unchanged_remote_changes_no_weak_spot(base, ours):
    assert pages.memory(Sides(base, ours, base)).text == ours
