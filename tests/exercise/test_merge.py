"""Any cut of any file restores exactly, and edits outside the holes are kept or refused."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from learner import textfile
from learner.cuts.snapshot import lines_of
from learner.errors import LearnerError
from learner.fill import holes
from learner.fill.merge import Merge
from tests.exercise.samples import CART, PROGRAMS, answered

SHORT = "def f(a):\n    b = g()\n    if a > b:\n        a = 0\n    return a + 1\n"
SCRIPT = "x=1\ny=2\n"

encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
line_ends = st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
text_lines = st.lists(st.text("ab \t#}é\x0c\x85", max_size=6), min_size=1, max_size=12)


@st.composite
def saved(draw, lines):
    """Lines as some editor saved them."""
    ends = draw(line_ends)
    text = "".join(line + draw(st.sampled_from(ends)) for line in draw(lines))
    return (text.rstrip("\r\n") if draw(st.booleans()) else text).encode(draw(encodings))


@st.composite
def cuts(draw):
    file = draw(st.sampled_from([*PROGRAMS, "a.sh", "a.yml", "a.html", "a.sql"]))
    source = st.just(PROGRAMS[file].splitlines()) if file in PROGRAMS else text_lines
    data = draw(saved(source) | st.binary(min_size=1) if file not in PROGRAMS else saved(source))
    length = len(lines_of(textfile.decode(data))) or 1
    first = draw(st.integers(1, length))
    lines = (first, draw(st.integers(first, length)))
    whole = file in PROGRAMS and draw(st.booleans())
    choices = {"lines": None if whole else lines, "hints": draw(st.lists(st.text(), max_size=2))}
    try:
        return file, data, holes.cut(file, data, count=draw(st.integers(1, 4)), **choices)
    except LearnerError:
        assume(False)


@settings(max_examples=400)
@given(cuts())
def test_any_cut_restores_to_the_original_bytes(made):
    _, data, cut = made
    assert cut.data != data
    assert Merge(cut.holes, data, cut.data, cut.data).restored() == data


@settings(max_examples=300)
@given(
    cuts(),
    st.lists(st.sampled_from(["x", "g(1,\n\t\t\t2)", "0 or 1"]), min_size=4, max_size=4),
    line_ends,
)
def test_any_answers_give_way_however_the_editor_saves_them(made, answers, ends):
    file, data, cut = made
    assume(file in PROGRAMS)
    text = answered(textfile.with_plain_newlines(textfile.decode(cut.data)), *answers)
    attempt = text.replace("\n", ends[0]).encode()
    assert Merge(cut.holes, data, cut.data, attempt).restored() == data


def restored(file, source, edit, **choices):
    cut = holes.cut(file, source.encode(), **{"count": 2} | choices)
    data = Merge(cut.holes, source.encode(), cut.data, edit(cut.data.decode()).encode()).restored()
    return data and data.decode()


@pytest.mark.parametrize("answers", [None, ("a < b", "a - 1"), ("a > b", "a + 1")])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "import os\n" + text,
        lambda text: text + "\n\ndef extra():\n    return a + 1\n",
        lambda text: text + "print(f(1))\n",
        lambda text: text.replace("g()", "g(a)"),
        lambda text: text.replace("a = 0", "a = 10"),
        lambda text: text.replace("        a = 0", "        note(a)\n        a = 0"),
        lambda text: text.replace("a = 0\n", "a = 0\n        note(a)\n"),
    ],
)
def test_edits_beside_a_hole_are_kept(edit, answers):
    def work(text):
        return edit(answered(text, *answers) if answers else text)

    assert restored("a.py", SHORT, work) == edit(SHORT)


@pytest.mark.parametrize(
    "rewrite",
    [
        "    c = a\n    c += 1\n\n    return c\n",
        "    if a:\n        return a + 2\n    return 1\n",
        "return a\n",
        "",
    ],
)
def test_an_answer_may_take_any_number_of_lines(rewrite):
    def work(text):
        return answered(text, "a").replace("    return LEARNER_HOLE_2\n", rewrite)

    assert restored("a.py", SHORT, work) == SHORT


def test_a_function_added_after_a_braced_one_is_kept():
    extra = "\nfunction more() {\n    return 2;\n}\n"
    source = PROGRAMS["a.js"].removesuffix("total(3);\n")
    assert restored("a.js", source, lambda text: answered(text, "n", "n") + extra) == source + extra


def test_a_paragraph_added_after_a_top_level_answer_is_kept():
    def work(text):
        return "x=1\ny=3\n\necho more\n"

    assert restored("a.sh", SCRIPT, work, lines=(2, 2)) == SCRIPT + "\necho more\n"


def test_an_answer_written_under_a_lone_marker_gives_way():
    def work(text):
        return text.replace("lines\n", "lines\nb: 3\n")

    assert restored("a.yml", "a: 1\nb: 2\nc: 3\n", work, lines=(2, 2)) == "a: 1\nb: 2\nc: 3\n"


def test_untouched_holes_follow_their_function():
    def swap(text):
        head, total, count = text.split("\n\n\n")
        return f"{head}\n\n\n{count}\n\n{total}\n"

    assert restored("cart.py", CART, swap, function="total") == swap(CART)


def test_kept_edits_take_the_line_ends_of_the_original():
    source = SHORT.replace("\n", "\r\n").rstrip()

    def work(text):
        return "import os\n" + text.replace("\r\n", "\n") + "\nf(1)\n"

    assert restored("a.py", source, work) == f"import os\r\n{source}\r\nf(1)\r\n"


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "def f(a):\n    return max(a, 0)\n",
        lambda text: "",
        lambda text: text.replace("if LEARNER", "while LEARNER"),
        lambda text: answered(text, "a", "a").replace("    b = g()\n", ""),
        lambda text: answered(text, "a", "a + 2") + "\n    cleanup()\n",
    ],
)
def test_nothing_is_guessed_where_an_edit_runs_into_a_hole(edit):
    assert restored("a.py", SHORT, edit) is None
