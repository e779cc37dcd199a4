import shlex

import pytest

from learner.authorship import share
from learner.authorship.share import Share
from learner.config import layers
from learner.git import repository
from tests.report.history import function


def test_a_scripted_history_gives_all_four_states_with_known_counts(history):
    history.four_states()
    report = history.report()
    assert report["states"] == {"shown": 10, "fading": 12, "missed": 8, "never_asked": 20}
    assert (report["lines"], report["percent"]) == (50, 20)
    worth = [place["function"] for place in report["worth_asking"]]
    assert worth == ["refund", "discount", "levy", "rate"]
    assert report["weak_themes"] == [{"name": "Errors", "ok": 0, "revisit": 1, "note": "twice"}]
    assert report["weeks"][-1] == {"monday": "2026-03-30", "ok": 3, "revisit": 1}
    assert (report["due"], report["due_soon"][:3]) == (1, [0, 2, 3])
    assert "20% of the AI's 50 lines" in history.run("status").out
    assert report["file"].startswith(str(history.sandbox.data))


def test_understanding_survives_layout_and_neighbours_and_lapses_with_a_change(history):
    total = function("total", 6)
    history.claude_writes("cart.py", total)
    history.answer("cart.py", "def total", "ok")
    history.repo.write("cart.py", function("mine", 4) + total.replace("    ", "\t"))
    assert history.states() == {"total": ("shown", 6)}
    history.repo.write("cart.py", total.replace("+ 2", "- 2"))
    assert history.states() == {"total": ("fading", 5)}
    history.answer("cart.py", "def total", "ok")
    assert history.states() == {"total": ("shown", 5)}


def test_grading_oneself_shows_nothing_about_code_that_has_changed(history):
    from learner.quiz import review

    history.claude_writes("cart.py", function("total", 6) + function("count", 3))
    history.answer("cart.py", "def total", "ok")
    history.answer("cart.py", "def count", "ok")
    history.claude_writes("cart.py", function("total", 7) + function("count", 3))
    history.go_to(10)
    for item in review.due_items(repository.find(history.repo), only_here=True, limit=5)[0]:
        review.grade(item, "ok")
    assert history.states() == {"total": ("fading", 7), "count": ("shown", 3)}


def test_one_answer_covers_no_other_function_and_no_other_repository(history):
    text = "RATE = 1\nFEE = 2\n\nCAP = 3\n\n\n" + function("total", 6)
    history.claude_writes("cart.py", text)
    history.answer("cart.py", None, "ok")
    other = history.sandbox.repo({"cart.py": text}, name="elsewhere/shop")
    history.answer("cart.py", "def total", "ok", repo=other)
    assert history.report()["states"]["never_asked"] == 9
    history.answer("cart.py", "RATE", "ok")
    assert history.report()["states"] == {"shown": 2, "fading": 0, "missed": 0, "never_asked": 7}


def test_overloads_and_inner_functions_stand_apart(history):
    methods = "int f(int a) {\nreturn a;\n}\nint f(long b) {\nb++;\nreturn 2;\n}\n"
    history.claude_writes("A.java", f"class A {{\n{methods}}}\n")
    history.claude_writes("b.py", "def outer():\n" + function("inner", 5, "    ") + "    pass\n")
    history.answer("A.java", "return a", "ok")
    history.answer("b.py", "inner_1", "revisit")
    found = {(p["function"], p["state"], p["lines"]) for p in history.report()["places"]}
    assert found == {
        *(("A.f", "shown", 3), ("A.f", "never_asked", 4), ("", "never_asked", 2)),
        *(("outer", "never_asked", 2), ("outer.inner", "missed", 5)),
    }


@pytest.mark.parametrize("committed", [True, False])
def test_a_renamed_file_keeps_its_lines_and_its_answers(history, committed):
    history.claude_writes("cart.py", function("total", 6))
    history.answer("cart.py", "def total", "ok")
    (history.repo / "cart.py").rename(history.repo / "basket.py")
    if committed:
        history.repo.commit()
    history.claude_writes("basket.py", function("total", 6) + function("count", 3))
    assert history.states() == {"total": ("shown", 6), "count": ("never_asked", 3)}


def test_the_cached_share_follows_every_kind_of_change(history):
    def check(lines, shown):
        home = repository.find(history.repo)
        assert share.current(home, layers.load(home))[:2] == (lines, shown)

    check(0, 0)
    history.claude_writes("a.py", function("one", 6))
    check(6, 0)
    history.claude_writes("b.py", function("two", 4))
    check(10, 0)
    history.answer("a.py", "def one", "ok", concept="sums")
    check(10, 6)
    history.go_to(5)
    check(10, 0)
    history.answer("b.py", "def two", "ok", concept="sums")
    check(10, 4)
    history.answer("a.py", "def one", "ok", concept="sums")
    check(10, 10)
    (history.repo / "a.py").rename(history.repo / "c.py")
    check(10, 10)
    history.repo.write("c.py", function("one", 5))
    check(9, 4)
    history.sandbox.configure(untrackGlobs=["c.py"])
    check(4, 4)
    for name in ("events.jsonl", "cards.jsonl"):
        (history.sandbox.data / name).write_text("")
    check(4, 0)
    (history.repo / "b.py").unlink()
    check(0, 0)


@pytest.mark.parametrize("kept", [0, 40, -1])
def test_a_cache_that_was_cut_short_is_made_again(history, tmp_path, monkeypatch, kept):
    history.claude_writes("a.py", function("one", 6))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "own-cache"))
    home = repository.find(history.repo)
    places = share.all_places(home, layers.load(home))
    (cache,) = (tmp_path / "own-cache/learner/shares").iterdir()
    cache.write_bytes(cache.read_bytes()[:kept])
    assert share.all_places(home, layers.load(home)) == places != []


def test_the_share_is_never_rounded_to_all_or_nothing():
    percents = [Share(1000, shown).percent for shown in (0, 1, 505, 999, 1000)]
    assert (percents, Share(0, 0).percent) == ([0, 1, 51, 99, 100], None)


def test_the_brief_favours_what_is_not_shown(history):
    history.four_states()
    changed = history.run("quiz", "brief", "--at", "src/cart.py", "--json").json
    assert [p["function"] for p in changed["places"][:4]] == ["refund", "discount", "mine", "total"]
    history.repo.commit()
    fallback = history.run("quiz", "brief", "--branch").out
    assert "- src/cart.py: refund 33-40 (money; missed)\n" in fallback
    assert "- src/cart.py: discount 24-30 (money; fading)\n" in fallback


def test_a_suggested_command_survives_the_shell_and_names_a_real_place(history):
    history.claude_writes("-it's $(a) `b`.py", function("total", 6))
    program, request = shlex.split(history.report()["worth_asking"][0]["command"])
    place = request.removeprefix("/learner quiz ")
    assert (program, place) == ("claude", "./-it's $(a) `b`.py:total")
    assert history.run("quiz", "brief", "--at", place, "--json").json["places"]


def test_refusals_leave_everything_as_it_was(history):
    history.claude_writes("cart.py", function("total", 6))
    assert "git repository" in history.sandbox.run("report", expect=1).err
    assert "own record" in history.run("report", "-o", history.sandbox.data / "a", expect=1).err
    assert "ordinary file" in history.run("report", "-o", ".", expect=1).err
    (ledger,) = (history.sandbox.data / "ledger").iterdir()
    ledger.write_text(ledger.read_text() + '{"v": 1, "file": 3, "added": 1}\n{"v": 3}\n')
    assert "format 3" in history.run("report", expect=1).err
    assert "format 3" in history.run("status").out
    history.sandbox.configure(disabledPaths=[str(history.repo.root)])
    assert "disabledPaths" in history.run("report", expect=1).err
    assert history.run("status", "--json").json["understood"] is None
