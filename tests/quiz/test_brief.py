import pytest

CART = """import math


class Cart:
    def total(self):
        return 0

    def size(self):
        return 1
"""
IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="senior", questionGapMinutes=0)
    return sandbox.repo({"cart.py": CART})


def brief(sandbox, repo, *flags, env=IN_SESSION):
    return sandbox.run("quiz", "brief", "--json", *flags, cwd=repo, env=env).json


def places(facts):
    return [tuple(place.values())[:4] for place in facts["places"]]


def miss(sandbox, repo, concept, file="cart.py", prompt="What is returned?"):
    env = {"LEARNER_NOW": "2026-03-02T09:00:00Z"}
    flags = ["--style", "code", "--domain", "Code", "--file", file, "--prompt", prompt]
    question = sandbox.run("quiz", "ask", *flags, "--json", cwd=repo, env=env).json["id"]
    answer = ["--verdict", "revisit", "--concept", concept, "--expected", "THE ANSWER"]
    sandbox.run("quiz", "answer", question, *answer, cwd=repo, env=env)
    return question


def test_it_names_what_claude_changed_and_not_what_the_developer_did(sandbox, repo):
    by_claude = CART.replace("return 0", "return sum(self.prices)") + "\n\nTAX = 20\n"
    sandbox.claude_writes(repo, "cart.py", by_claude)
    repo.write("cart.py", "# Mine\n" + by_claude.replace("return 1", "return 2"))
    repo.write("mine.py", "y = 1\n")
    sandbox.hook("Stop", repo)
    facts = brief(sandbox, repo)
    assert (facts["level"], facts["mode"], facts["style"]) == ("S", "granular", "code")
    assert places(facts) == [("cart.py", "Cart.total", 6, 7), ("cart.py", "", 13, 13)]


def test_styles_take_turns_among_those_allowed(sandbox, repo):
    sandbox.configure(questionStyles=["archi", "fill"], synthesisFrequency="off")
    seen = []
    for number in range(3):
        sandbox.claude_writes(repo, "cart.py", CART.replace("return 0", f"return {number}0"))
        sandbox.hook("Stop", repo)
        seen.append(brief(sandbox, repo)["style"])
    assert seen == ["architecture", "fill", "architecture"]


def test_a_branch_is_its_commits_and_the_uncommitted_work(sandbox, repo):
    repo.git("checkout", "-qb", "feature")
    repo.commit({"committed.py": "a = 1\nb = 2\n", "dist/out.js": "x", "cart.py": CART + "\n\n"})
    repo.write("uncommitted.py", "c = 3\n")
    expected = ["committed.py", "uncommitted.py"]
    assert brief(sandbox, repo, "--base", "main")["files"] == expected
    assert brief(sandbox, repo, "--branch")["files"] == expected
    assert brief(sandbox, repo, env={})["files"] == ["uncommitted.py"]


def test_one_function_can_be_chosen(sandbox, repo):
    assert places(brief(sandbox, repo, "--at", "cart.py:size")) == [("cart.py", "Cart.size", 8, 9)]
    refusal = sandbox.run("quiz", "brief", "--at", "cart.py:sum", cwd=repo, expect=1)
    assert "Cart.total, Cart.size" in refusal.err


@pytest.mark.parametrize("name", ["../.claude/learner.json", "link", ".env"])
def test_it_reads_nothing_outside_the_repository_and_no_secret(sandbox, repo, name):
    (repo / "link").symlink_to(sandbox.claude_dir / "learner.json")
    repo.write(".env", "KEY=1\n")
    assert "Name" in sandbox.run("quiz", "brief", "--at", name, cwd=repo, expect=1).err
    offered = brief(sandbox, repo, "--branch")
    assert offered["central"] and offered["files"] == ["cart.py"]


def test_a_due_concept_comes_back_with_its_file_and_without_its_answer(sandbox, repo):
    question = miss(sandbox, repo, "empty carts")
    sandbox.claude_writes(repo, "other.py", "x = 1\n")
    assert brief(sandbox, repo)["due"] == []
    sandbox.claude_writes(repo, "cart.py", CART + "y = 2\n")
    facts = brief(sandbox, repo)
    assert [card["id"] for card in facts["due"]] == [question]
    assert [spot["concept"] for spot in facts["weak_spots"]] == ["empty carts"]
    text = sandbox.run("quiz", "brief", cwd=repo, env=IN_SESSION).out
    assert question in text
    assert "THE ANSWER" not in text + str(facts)


def test_cards_due_on_one_day_come_in_the_order_of_the_review(sandbox, repo):
    questions = [miss(sandbox, repo, concept) for concept in ("empty carts", "rounding")]
    sandbox.claude_writes(repo, "cart.py", CART + "y = 2\n")
    reviewed = sandbox.run("review", "--json", cwd=repo).json["cards"]
    assert [card["id"] for card in reviewed] == sorted(questions, reverse=True)
    assert [card["id"] for card in brief(sandbox, repo)["due"]] == sorted(questions, reverse=True)


@pytest.mark.parametrize("styles", ["auto", ["fill"]])
def test_an_automatic_question_loads_at_most_4_kb(sandbox, repo, styles):
    sandbox.configure(questionStyles=styles, level="D")
    names = [f"{'フォルダ' * 10}/{'long_name_' * 8}{number}.py" for number in range(22)]
    for name in names:
        functions = "".join(f"def {'f' * 40}{n}():\n    return {n}\n" for n in range(10))
        sandbox.claude_writes(repo, name, functions)
    for number in range(6):
        miss(sandbox, repo, f"{'概念' * 60} {number}", names[-1], "なぜ" * 300)
    trigger = sandbox.hook("Stop", repo)["reason"]
    text = sandbox.run("quiz", "brief", cwd=repo, env=IN_SESSION).out
    assert len((trigger + text).encode()) <= 4000
    assert names[-1] in text
