def checked(name):
    return (
        f"def {name}(items, limit):\n    for item in items:\n        if item > limit:\n"
        f"            raise ValueError('{name}')\n    return len(items)\n"
    )


def test_with_no_history_a_quiz_is_on_what_most_of_the_code_rests_on(sandbox):
    users = {
        f"shop/page{n}.py": f"from shop.money import settle\n\n{checked(f'p{n}')}" for n in range(4)
    }
    others = {
        "shop/__init__.py": "",
        "tests/test_money.py": checked("test_it"),
        "a.py": checked("a"),
    }
    repo = sandbox.repo({"shop/money.py": checked("settle"), **users, **others})
    sandbox.configure(level="C")

    def offered():
        brief = sandbox.run("quiz", "brief", "--branch", "--json", cwd=repo).json
        assert brief["central"]
        return [place["function"] for place in brief["places"]]

    assert offered()[0] == "settle" and "test_it" not in offered()
    assert "the most central functions" in sandbox.run("quiz", "brief", cwd=repo).out

    ask = "quiz ask --style code --domain Code --file shop/money.py --line 2 --prompt Why? --json"
    asked = sandbox.run(*ask.split(), cwd=repo).json["id"]
    sandbox.run("quiz", "answer", asked, "--verdict", "ok", "--concept", "Limits", cwd=repo)
    assert "settle" not in offered()
    sandbox.configure(untrackGlobs=["shop/*"])
    assert offered() == ["a"]
