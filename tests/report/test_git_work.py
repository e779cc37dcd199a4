"""The map through everyday git work. Every step goes through the executable."""

import time

import pytest

from tests.report.history import History, function
from tests.support.formatters import formatted
from tests.support.sandbox import Repo

TOTAL = function("total", 8)


class Days(History):
    def answer(self, file, at, verdict, repo=None, concept=None):
        repo = repo or self.repo
        text = (repo / file).read_text()
        line = text[: text.index(at)].count("\n") + 1
        ask = ["--style=code", "--domain=Code", f"--file={file}", f"--line={line}", "--prompt=Why?"]
        question = self.sandbox.run("quiz", "ask", *ask, "--json", cwd=repo).json["id"]
        close = ["skip"] if verdict == "skip" else ["answer", f"--verdict={verdict}"]
        self.sandbox.run("quiz", *close, question, f"--concept={concept or at}", cwd=repo)

    def report(self):
        """Whenever the report is read, `status` must have just said the same."""
        status = self.run("status", "--json").json["understood"]
        report = super().report()
        assert (status["lines"], status["percent"]) == (report["lines"], report["percent"])
        return report

    def due(self):
        cards = self.run("review", "--here", "--list", "--json").json["cards"]
        return [(card["file"], card["code"]) for card in cards]

    def rewrite(self, file, old, new):
        self.repo.write(file, (self.repo / file).read_text().replace(old, new))

    def beside(self, folder):
        return Repo(self.sandbox.home / folder, self.sandbox.env)


@pytest.fixture
def days(sandbox, monkeypatch):
    return Days(sandbox, monkeypatch.setenv)


@pytest.fixture
def shop(days):
    """Claude has written `total`, which is committed and shown."""
    days.claude_writes("cart.py", TOTAL)
    days.repo.commit()
    days.answer("cart.py", "def total", "ok")
    return days


def test_a_rewrite_on_a_branch_or_one_that_is_undone_leaves_main_as_it_was(shop):
    rewritten = TOTAL.replace("value +", "value * 2 -")
    shop.repo.git("checkout", "-qb", "work")
    shop.claude_writes("cart.py", rewritten)
    shop.repo.commit()
    assert shop.states() == {"total": ("fading", 8)}
    shop.repo.git("checkout", "-q", "main")
    assert shop.states() == {"total": ("shown", 8)}
    shop.claude_writes("cart.py", function("other", 3))
    assert shop.states() == {"other": ("never_asked", 3)}
    shop.repo.git("restore", "cart.py")
    assert shop.states() == {"total": ("shown", 8)}


def test_a_worktrees_answers_count_while_it_exists_and_after_it_has_gone(days):
    tree = days.beside("trees/feature")
    days.repo.git("worktree", "add", "-qb", "feature", tree)
    days.sandbox.claude_writes(tree, "cart.py", TOTAL + function("count", 4))
    days.answer("cart.py", "def total", "ok", tree)
    days.answer("cart.py", "def count", "revisit", tree)
    tree.commit()
    days.repo.git("merge", "--squash", "feature")
    days.repo.commit()
    days.go_to(1.5)
    for step in (("status",), ("worktree", "remove", tree)):
        days.repo.git(*step)
        assert days.states() == {"total": ("shown", 8), "count": ("missed", 4)}
        assert (days.report()["due"], days.due()) == (1, [("cart.py", "unchanged")])


def test_a_moved_folder_keeps_its_map_and_a_namesake_in_its_place_gets_none(shop):
    old, moved = shop.repo, shop.beside("elsewhere")
    old.root.rename(moved.root)
    namesake = shop.sandbox.repo({"cart.py": TOTAL, "other.txt": "x\n"}, name="shop")
    shop.go_to(1)
    shop.repo = moved
    assert shop.states() == {"total": ("shown", 8)}
    shop.go_to(30)
    assert shop.due() == [("cart.py", "unchanged")]
    shop.repo = namesake
    assert (shop.states(), shop.due()) == ({}, [])


def test_two_projects_with_one_name_share_no_weak_spot_card_or_note(days):
    other = days.sandbox.repo({"cart.py": TOTAL}, name="work/shop")
    days.repo.commit({"cart.py": TOTAL})
    days.answer("cart.py", "def total", "revisit")
    days.answer("cart.py", "def total", "ok", other)
    record = days.run("export", "--format", "json").json
    assert len({question["repo"] for question in record["questions"]}) == 2
    assert len(record["weak_spots"]) == 1
    here = days.run("export", "--format", "json", "--here").json["questions"]
    assert [question["verdict"] for question in here] == ["revisit"]
    assert days.run("export", "--format", "anki", "--json").json["count"] == 2


def test_answers_follow_a_file_through_two_renames_and_past_a_re_export(days):
    days.claude_writes("cart.py", TOTAL)
    days.repo.commit()
    days.repo.git("mv", "cart.py", "basket.py")
    days.answer("basket.py", "def total", "ok")
    days.repo.git("mv", "basket.py", "order.py")
    assert days.states() == {"total": ("shown", 8)}
    days.repo.commit({"cart.py": "from order import total\n"})
    assert days.states() == {"total": ("shown", 8)}
    days.go_to(30)
    assert days.due() == [("order.py", "unchanged")]


def test_a_miss_follows_its_function_through_a_rename_and_into_another_file(days):
    days.claude_writes("cart.py", TOTAL + function("count", 9))
    days.answer("cart.py", "def total", "revisit")
    days.go_to(2)
    days.rewrite("cart.py", "def total", "def grand_total")
    assert days.states()["grand_total"] == ("missed", 7)
    assert days.due() == [("cart.py", "unchanged")]
    days.repo.write("sums.py", function("mine", 20) + TOTAL)
    days.repo.write("cart.py", function("count", 9))
    assert days.states() == {"total": ("missed", 8), "count": ("never_asked", 9)}
    assert days.due() == [("sums.py", "unchanged")]


LONG = "price_with_tax(item, region = 'north', rounding = 'half-up'), shipping(item, express), 0"
UNTIDY = {
    "cart.py": f"def total(item,express):\n  if item: return max({LONG})\n  return min({LONG})\n",
    "cart.js": (
        "function total(item,express) {\n  const f = x => x * 1.50\n"
        f"  if (item) return Math.max({LONG})\n  return {{'a': f(1), 'b': 'it\\'s'}}\n}}\n"
    ),
    "cart.go": (
        "package cart\nfunc total(a int,b int) int {\nif (a>b) {return a-b};\nreturn a*b+1 }\n"
    ),
}


@pytest.mark.parametrize("file", UNTIDY)
def test_a_real_formatter_changes_neither_author_nor_state(days, file):
    days.claude_writes(file, UNTIDY[file])
    days.answer(file, "total", "ok")
    tidy = formatted(file, UNTIDY[file])
    assert tidy != UNTIDY[file]
    days.repo.write(file, tidy)
    assert days.report()["lines"] == sum(map(bool, tidy.splitlines()))
    assert days.states()["total"][0] == "shown"


def test_a_persons_file_is_not_claudes_for_looking_like_one_on_a_branch(days):
    days.repo.commit({"bun/cart.py": TOTAL})
    time.sleep(0.02)
    days.repo.git("checkout", "-qb", "node")
    days.claude_writes("node/cart.py", TOTAL.replace("+ 6", "+ 60"))
    days.repo.commit()
    assert [place["file"] for place in days.report()["places"]] == ["node/cart.py"]
    days.repo.git("checkout", "-q", "main")
    assert days.states() == {}
    days.repo.git("branch", "-D", "node")
    days.repo.write("bun/cart.py", f"{TOTAL}# Saved again.\n")
    assert days.states() == {}


@pytest.mark.parametrize(("at", "verdict"), [("def total", "skip"), ("def count", "revisit")])
def test_only_a_right_answer_on_that_code_renews_a_fading_place(shop, at, verdict):
    shop.claude_writes("cart.py", TOTAL + function("count", 3))
    shop.go_to(30)
    shop.answer("cart.py", at, verdict, concept="def total")
    assert shop.states()["total"] == ("fading", 8)


def test_what_moves_up_into_a_deleted_passage_is_not_missed(days):
    below = "SHIPPING = {'north': 4}\nEXPRESS = SHIPPING['north'] * 2\n"
    days.claude_writes("rates.py", f"TAX = {{'north': 0.2}}\nREDUCED = TAX['north'] / 4\n\n{below}")
    days.answer("rates.py", "TAX", "revisit")
    assert days.report()["states"]["missed"] == 2
    days.claude_writes("rates.py", below)
    assert days.states() == {"": ("never_asked", 2)}


def test_an_answer_on_a_decorator_counts_for_its_function(days):
    days.claude_writes("cart.py", f"@route('/total')\n@cached\n{TOTAL}")
    days.answer("cart.py", "@route", "ok")
    assert days.states() == {"total": ("shown", 10)}


def test_one_figure_after_a_rename_and_the_loss_of_half_the_file(shop):
    rest = function("count", 10)
    shop.claude_writes("cart.py", TOTAL + rest + function("refund", 30))
    shop.repo.git("mv", "cart.py", "basket.py")
    assert shop.report()["percent"] == 17
    shop.repo.write("basket.py", TOTAL + rest)
    assert shop.report()["percent"] == 44


def test_an_explanation_outlasts_all_but_a_change_of_logic(days):
    def state():
        places = days.run("ready", "--json", expect=None).json["places"]
        return [(place["file"], place["function"], place["state"]) for place in places]

    days.repo.git("checkout", "-qb", "work")
    days.repo.commit({"cart.py": UNTIDY["cart.py"]})
    days.run("quiz", "explained", "--verdict=ok", "--at=cart.py:2")
    days.repo.git("checkout", "-q", "main")
    days.repo.commit({"tax.py": function("levy", 4)})
    days.repo.git("rebase", "-q", "main", "work")
    assert state() == [("cart.py", "total", "explained")]
    days.repo.write("cart.py", formatted("cart.py", UNTIDY["cart.py"]))
    assert state() == [("cart.py", "total", "explained")]
    days.rewrite("cart.py", "    if item:", "    # No item costs nothing.\n    if item:  # Mostly.")
    assert state() == [("cart.py", "total", "explained")]
    days.rewrite("cart.py", "if item:", "if not item:")
    assert state() == [("cart.py", "total", "lapsed")]
    days.rewrite("cart.py", "if not item:", "if item:")
    days.repo.git("mv", "cart.py", "basket.py")
    assert state() == [("basket.py", "total", "explained")]
    days.rewrite("basket.py", "def total", "def cost")
    assert state() == [("basket.py", "cost", "explained")]
    days.rewrite("basket.py", "if item:", "if not item:")
    assert state() == [("basket.py", "cost", "unexplained")]
