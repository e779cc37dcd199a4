from hypothesis import given, settings
from hypothesis import strategies as st

from learner.course.drift import fingerprint
from learner.course.drift.fingerprint import Source, take

LINES = st.lists(st.sampled_from(["", "}", "a = 1", "b = 2", " b = 2", "c", "d", "e"]), max_size=12)


@settings(max_examples=500)
@given(LINES, LINES.filter(bool), LINES, LINES)
def test_intact_means_the_very_same_lines(above, cited, below, today):
    lines = (len(above) + 1, len(above) + len(cited))
    then = [*above, *cited, *below]
    mark = take(Source(then), lines, "a.py", "")
    assert fingerprint.intact(Source(then), mark, lines) == lines
    assert fingerprint.intact(Source(["new", *then]), mark, lines) == (lines[0] + 1, lines[1] + 1)
    if found := fingerprint.intact(Source(today), mark, lines):
        assert today[found[0] - 1 : found[1]] == cited
    for estimate in (fingerprint.edited, fingerprint.rewritten):
        if found := estimate(Source(today), mark, lines):
            assert 1 <= found[0] <= found[1] <= len(today)


def test_a_repeated_line_is_told_by_its_neighbours():
    then = ["def a():", "  return 0", "def b():", "  return 0", "END"]
    mark = take(Source(then), (4, 4), "a.py", "")
    assert fingerprint.intact(Source([*then[2:4], *then[:2]]), mark, (4, 4)) == (2, 2)
    edited = Source([*then[:3], "  return 1", "END"])
    assert fingerprint.intact(edited, mark, (4, 4)) is None
    assert fingerprint.rewritten(edited, mark, (4, 4)) == (4, 4)


def test_a_file_of_one_repeated_line_is_followed():
    source = Source(["x"] * 50_000)
    assert fingerprint.intact(source, take(source, (900, 999), "a", ""), (900, 999)) == (900, 999)
