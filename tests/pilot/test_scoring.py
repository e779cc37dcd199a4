import pytest

from learner.pilot import digest, logbook
from tests.pilot.conftest import calls, result, scores, typed
from tests.support.faults import each_fault

REQUEST = "add the discount,\nleave the tax code alone"


def test_scores_and_quotes_are_recorded_and_the_session_leaves_the_queue(pilot):
    pilot.end(typed(REQUEST), calls("Write", content="x\n" * 60), result(), typed("looks fine"))
    shown = pilot.run("score").out
    assert "Session s1 (2026-03-02, shop, 2 of 2 messages)" in shown
    assert "[1] add the discount, leave the tax code alone\n    (Claude made 1 edit)" in shown
    text = scores("2 | “discount, leave the tax”", "1|looks fine").capitalize()
    pilot.submit("\ufeff" + text.replace("\n", "\r\n\r\n"))
    assert pilot.file("pilot.md").startswith(
        "## Sessions\n| Date | Repo | Dir | Ver | Con | Wri | Note |\n"
        "|---|---|---|---|---|---|---|\n"
        "| 2026-03-02 | shop | 2 | 1 | - | 0~ | - |\n\n## Index\n- direction: — (1 of 4 scores)\n"
    )
    assert pilot.file("pilot-evidence.md") == (
        '## 2026-03-02\nshop — direction: "discount, leave the tax"\n'
        'shop — verification: "looks fine"\n'
    )
    assert pilot.queued() == {}
    assert "scored already" in pilot.submit(expect=1).err
    assert 'shop, verification: "looks fine"' in pilot.run("why", "2026-03-02").out


def test_a_score_without_a_true_quote_is_refused(pilot):
    paste = 'before <pasted_content id="1">pasted words</pasted_content id="1"> after'
    pilot.end(typed(REQUEST), result(text="tool words"), typed(paste), typed("word " * 60))
    before = pilot.kept()
    for text, reason in (
        (scores("3 | be careful with rounding"), "does not occur"),
        (scores("3 | tool words"), "does not occur"),
        (scores("3 | pasted words"), "does not occur"),
        (scores("3 | before after"), "does not occur"),
        (scores("3 | count"), "does not occur"),
        (scores("2 | the discount", "0"), "needs a quote"),
        (scores('3 | ""'), "needs a quote"),
        (scores("3 | " + "word " * 41), "the most is 200"),
        (scores("5 | the discount"), "must be 0, 1"),
        (scores() + "writing: 4 | the discount", "Not understood"),
        ("direction: -", "verification: its line is missing"),
        ("x" * 20_000, "over 16384 bytes"),
    ):
        assert reason in pilot.submit(text, expect=1).err
    assert pilot.kept() == before


def test_a_digest_is_bounded_and_keeps_the_opening_and_the_longest(pilot):
    long = "start " + "middle " * 5000 + "finish"
    pilot.end(typed("opening"), *[typed(f"ok {i} " * 40) for i in range(500)], typed(long))
    messages = pilot.messages()
    assert len(messages) == digest.MESSAGES and sum(map(len, messages)) <= digest.CHARACTERS
    assert messages[0] == "opening"
    assert messages[-1].startswith("start middle") and messages[-1].endswith("middle finish")


def test_an_answer_to_a_quiz_is_marked(pilot):
    pilot.end(typed("go"), calls("Bash", command="learner quiz ask --style code"), typed("it sums"))
    assert "[2] (answers a Learner question) it sums" in pilot.run("score").out


def test_sessions_that_end_during_scoring_stay_queued(pilot):
    for session in ("s1", "s2", "s3", "s4"):
        pilot.end(typed("hello"), session=session)
    batch = pilot.run("score", "--json").json
    assert ([s["id"] for s in batch["sessions"]], batch["waiting"]) == (["s1", "s2", "s3"], 1)
    pilot.end(typed("late"), session="s5")
    pilot.end(typed("resumed meanwhile"), session="s2")
    pilot.submit(session="s1")
    pilot.submit(session="s3")
    assert "has changed" in pilot.submit(session="s2", expect=1).err
    assert list(pilot.queued()) == ["s4", "s5", "s2"]
    assert pilot.run("--json").json["scored"] == 2


def test_a_moved_transcript_is_found(pilot):
    pilot.end(typed("hello"))
    pilot.transcript().parent.rename(pilot.transcript().parent.with_name("-worktree"))
    assert pilot.messages() == ["hello"]


@pytest.mark.parametrize("every", [17, pytest.param(1, marks=pytest.mark.full)])
def test_a_fault_neither_loses_a_session_nor_scores_it_twice(pilot, every):
    pilot.end(typed("hello"))
    text = scores("1 | hello")
    for run in each_fault(pilot.sandbox, "pilot", "submit", "s1", stdin=text, every=every):
        pilot.submit(text, expect=None)
        assert pilot.file("pilot.md").count("| shop |") == 1, run
        assert pilot.file("pilot-evidence.md").count("hello") == 1, run
        assert pilot.file("pilot-queue") == "", run


@pytest.mark.parametrize(
    ("developer", "claude", "score"),
    [
        *((None, 90, None), (0, 0, None), (0, 51, 0), (0, 50, 1), (9, 100, 1), (10, 100, 2)),
        *((39, 100, 2), (40, 100, 3), (100, 100, 3), (101, 100, 4), (1, 0, 4)),
    ],
)
def test_the_writing_score(developer, claude, score):
    assert logbook.writing_score(developer, claude) == score


def test_an_index_needs_four_scores_takes_the_last_ten_and_rounds_a_half_up():
    assert logbook.index_of([4, 4, 4]) is None
    assert logbook.index_of([2, 2, 3, 3]) == 63
    assert logbook.index_of([0] * 5 + [4] * 10) == 100


@pytest.mark.parametrize(
    ("values", "profile"),
    [
        *(((70, 70, 70), "Pilot"), ((69, 70, 70), "Co-pilot"), ((0, 50, 49), "Observer")),
        *(((0, 49, 50), "Backseat"), ((24, 49, 24), "Cargo"), ((25, 0, 0), "Passenger")),
        ((100, 100, None), None),
    ],
)
def test_the_profile(values, profile):
    assert logbook.profile(dict(zip(logbook.JUDGED_AXES, values, strict=True))) == profile
