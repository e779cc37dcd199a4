"""Exercises in the real code: rebuilding a function, and replaying a commit."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from learner.course import folder, tasks
from learner.syntax import languages, parsing
from tests.course.building import Course, curriculum, manifest
from tests.project.shops import SHOPS, opened
from tests.support import FIXTURES
from tests.support.sandbox import Repo, snapshot

CART = '''def rest(paid, price):
    """The change to give."""
    if paid < price:
        return 0
    return paid - price


def shipping(total):
    if total >= 50:
        return 0
    return 5


def unloved(total):
    return total * 2 + 1
'''
TESTS = """import unittest
from shop.cart import rest, shipping, unloved

class T(unittest.TestCase):
    def test_rest(self):
        self.assertEqual([rest(10, 3), rest(1, 3), rest(3, 3)], [7, 0, 0])
    def test_shipping(self):
        self.assertEqual([shipping(51), shipping(49)], [0, 5])
"""
AT_THE_LIMIT = "    def test_limit(self):\n        self.assertEqual(shipping(50), 0)\n"


def spec(number, **target):
    words = {"title": "Give change", "goal": "Pay.", "task_description": "Never give less than 0."}
    return {"number": number, "exercise_type": "create", **words, **target}


def rebuild(number=1, file="shop/cart.py", function="rest", **more):
    return spec(number, rebuild={"file": file, "function": function}, **more)


def planned(sandbox, repo, *specs, link="shop/cart.py", expect=0):
    course, numbers = Course(sandbox, repo), [each["number"] for each in specs]
    course.run("init", "--defaults")
    text = curriculum(numbers).replace("[__init__.py:4-5](src/till/__init__.py)", f"[it]({link})")
    repo.write("learn/curriculum.md", text)
    repo.write("learn/internals/exercise-plan.md", manifest(numbers, "project"))
    course.said = course.scaffold(*specs, expect=expect).err
    return course


def started(course, number=1):
    return Path(course.run("start", number, "--json").json["folder"])


@pytest.fixture
def shop(sandbox):
    files = {"shop/__init__.py": "", "tests/__init__.py": "", "tests/test_cart.py": TESTS}
    repo = sandbox.repo(files | {"shop/cart.py": CART.replace(">=", ">"), ".gitignore": "dist\n"})
    fixed = {"shop/cart.py": CART, "tests/test_cart.py": TESTS + AT_THE_LIMIT}
    repo.commit(fixed, "Fix shipping at the limit")
    repo.write("dist/cart.py", CART)
    return repo


@pytest.fixture
def built(sandbox, shop):
    course = planned(sandbox, shop, rebuild(), spec(2, replay={"commit": "HEAD"}))
    course.run("validate")
    course.run("insert")
    return course


def test_a_teammate_does_both_kinds_from_zero_and_the_real_tree_is_never_touched(built, sandbox):
    assert built.run("reconcile", "--json").json["proven"] == [
        f"Exercise {number}, Add the tax" for number in (1, 2)
    ]
    assert built.run("env", "--json").json["python"] is None
    built.run("share", "--yes")
    built.repo.commit()
    built.repo.git("clone", "-q", ".", "../theirs")
    theirs = Course(sandbox, Repo(sandbox.home / "theirs", sandbox.env))
    assert "learner course start 1" in (theirs / "curriculum.md").read_text()
    assert "has not been started" in theirs.run("check", 1, expect=1).err

    copy = started(theirs)
    assert "The change to give." in (copy / "shop/cart.py").read_text()
    assert "There is no answer in" in theirs.run("check", 1, expect=1).out
    (copy / "shop/cart.py").write_text(CART.replace("paid - price", "paid"))
    assert started(theirs) == copy
    wrong = theirs.run("check", 1, expect=1).out
    assert "2 of 3 checks pass" in wrong and "[10, 0, 3] != [7, 0, 0]" in wrong
    assert theirs.run("next", "--json").json["action"] == "revisit"
    (copy / "shop/cart.py").write_text(CART.replace("paid - price", "abs(price - paid)"))
    assert theirs.run("check", 1, "--json").json["ticked"] == "1.1:exercise-01"

    copy = started(theirs, 2)
    assert (copy / "shop/cart.py").read_text() == CART.replace(">=", ">")
    (copy / "shop/cart.py").write_text(CART.replace(">= 50", "> 49"))
    assert theirs.run("check", 2, "--json").json["ticked"] == "1.1:exercise-02"
    assert theirs.repo.git("status", "--porcelain") == ""
    later = {"LEARNER_NOW": "2099-01-01T00:00:00Z"}
    assert "Exercise 1" in sandbox.run("review", "--list", cwd=theirs.repo, env=later).out


def test_the_copy_does_not_give_the_answer_away_and_starting_runs_nothing(built, sandbox):
    built.repo.write("shop/__init__.py", f"open({str(sandbox.home / 'ran')!r}, 'w')")
    result = built.run("start", 1)
    copy = started(built)
    assert "paid - price" not in result.out and "shop/cart.py:3" in result.out
    assert not [name for name, data in snapshot(copy.parent).items() if b"paid - price" in data]
    assert "paid - price" not in Repo(copy, sandbox.env).git("log", "-p", "--all")
    assert not (copy / "learn").exists() and not (sandbox.home / "ran").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [("tests/test_cart.py", "pass"), ("tests/test_cart.py", None), ("conftest.py", "")],
)
def test_changed_tests_are_refused(built, name, text):
    copy = started(built)
    (copy / "shop/cart.py").write_text(CART)
    (copy / name).unlink() if text is None else (copy / name).write_text(text)
    assert f"nothing was graded: {name}" in built.run("check", 1, expect=1).err
    assert built.run("status", "--json").json["done"] == 0


def test_an_exercise_that_the_tests_do_not_hold_is_not_proven(sandbox, shop):
    weak = TESTS + "    def test_unloved(self):\n        unloved(1)\n"
    course = planned(sandbox, shop, rebuild(function="unloved"))
    assert "The tests pass on the start" in course.run("validate", expect=1).out
    shop.write("tests/test_cart.py", weak)
    assert "catch no break" in course.run("validate", expect=1).out
    shop.write("tests/test_cart.py", weak + "        assert False\n")
    assert "do not pass on the real code" in course.run("validate", expect=1).out
    assert "failed" in course.run("insert", expect=1).err
    assert "is not proven" in course.run("start", 1, expect=1).err


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ({"rebuild": {"file": "shop/cart.py", "function": "rests"}}, "Name one of: rest"),
        ({"rebuild": {"file": "../outside.py", "function": "f"}}, "has no source file"),
        ({"rebuild": {"file": "tests/test_cart.py", "function": "test_rest"}}, "part of the tests"),
        ({"rebuild": "rest"}, "it needs one of"),
        ({"replay": {"commit": "--output=x"}}, "has no ordinary commit"),
        ({"replay": {"commit": "HEAD~1"}}, "cannot be taken back"),
        ({}, "does not fit its spec"),
    ],
)
def test_a_bad_target_is_refused_before_anything_is_written(sandbox, shop, target, said):
    course = planned(sandbox, shop, spec(1, **target), expect=1)
    assert said in course.said and not (course / "internals/tasks").exists()


def test_a_proof_lapses_with_the_code_under_it_and_the_learner_is_not_blamed(built):
    assert [each["skipped"] for each in built.run("validate", "--json").json["notebooks"]] == [
        True
    ] * 2
    built.repo.write("README.md", "Words change nothing.")
    assert built.failures() == []
    built.repo.write("tests/test_cart.py", TESTS.replace("[7, 0, 0]", "[8, 0, 0]"))
    assert "stale: tests/test_cart.py has changed" in built.failures()[0]["message"]
    (started(built) / "shop/cart.py").write_text(CART)
    assert "Your answer is not at fault" in built.run("check", 1, expect=1).err
    assert not (built.sandbox.data / "events.jsonl").exists()


def test_drift_names_an_exercise_whose_code_has_changed_or_gone(built):
    def drifted():
        found = built.run("drift", "--json", expect=1).json["exercises"]
        return [(each["changed"], each["gone"]) for each in found]

    built.run("reconcile")
    built.run("drift")
    built.repo.write("tests/test_cart.py", TESTS + AT_THE_LIMIT + "# More to come.\n")
    assert drifted() == [("tests/test_cart.py", False)] * 2
    assert built.run("next", "--json").json["action"] == "start"
    built.repo.write("shop/cart.py", CART.replace("def rest", "def change"))
    assert drifted() == [("shop/cart.py", True), ("shop/cart.py", False)]
    assert built.run("next", "--json").json["action"] == "drift"


def test_wider_tests_judge_too_but_not_those_that_fail_on_the_real_code(sandbox, shop):
    others = "".join(f"def test_other_{n}():\n    assert {n}\n" for n in range(40))
    ours = "def test_rest():\n    assert [rest(10, 3), rest(1, 3), rest(3, 3)] == [7, 0, 0]\n"
    shop.write("tests/test_cart.py", f"from shop.cart import rest\n{ours}{others}")
    shop.write("shop/till.py", "from shop.cart import rest as back\n")
    far = "from shop.till import back\ndef test_far():\n    assert back(99, 1) == 98\n"
    shop.write("tests/test_till.py", far)
    sandbox.env["PATH"] = f"{Path(sys.executable).parent}:{sandbox.env['PATH']}"
    course = planned(sandbox, shop, rebuild())
    course.run("validate")
    source = started(course) / "shop/cart.py"
    source.write_text(CART.replace("paid - price", "min(paid - price, 7)"))
    checks = course.run("check", 1, "--json", expect=1).json["checks"]
    assert ["test_far" in each["check"] for each in checks if not each["ok"]] == [True]
    source.write_text(CART)
    assert course.run("check", 1, "--json").json["ticked"]


def test_a_replay_runs_only_the_tests_that_lead_to_its_change(sandbox, shop):
    one = "class Other{}(unittest.TestCase):\n    def test_it(self):\n        pass\n"
    shop.write("tests/test_cart.py", TESTS + AT_THE_LIMIT + "".join(map(one.format, range(40))))
    course = planned(sandbox, shop, spec(1, replay={"commit": "HEAD"}))
    course.run("validate")
    started(course)
    assert "2 of 3 checks pass" in course.run("check", 1, expect=1).out


def test_more_breaks_are_tried_on_request(built):
    [found] = built.run("validate", 1, "--breaks", 3, "--json").json["notebooks"]
    assert found["breaks"]["caught"] + len(found["breaks"]["missed"]) == 3


def test_a_shared_course_gets_past_the_projects_ignore_rules(built):
    built.repo.write(".gitignore", "dist\n.conf*\ntasks/\n")
    assert built.run("share", "--yes", "--json").json["notes"] == []
    built.repo.commit()
    known = built.repo.git("ls-files", "learn")
    assert ".config.json" in known and "tasks/exercise-01.json" in known and "my-" not in known
    built.repo.git("rm", "-rq", "--cached", "learn")
    built.repo.write(".git/info/exclude", "learn/\n")
    assert "Git ignores learn/" in built.run("share", "--yes").err


def test_a_disabled_repository_is_left_alone(built, sandbox):
    sandbox.run("config", f"disabledPaths={built.repo.root}")
    before = snapshot(built.repo.root)
    for line in ("suggest", "start 1", "check 1", "watch", "share --yes", "reset --yes"):
        assert "under disabledPaths" in built.run(*line.split(), expect=1).err
    assert snapshot(built.repo.root) == before and not (sandbox.data / "courses").exists()


def test_new_words_reach_the_curriculum_and_keep_the_tick_and_any_edit(built):
    built.run("tick", "1.1:exercise-01")
    before = (built / "curriculum.md").read_text()
    assert built.scaffold(rebuild(task_description="Be fair.")).err == ""
    after = before.replace("Never give less than 0.", "Be fair.", 1)
    assert (built / "curriculum.md").read_text() == after and built.failures() == []
    built.edit("curriculum.md", "Be fair.", "Be kind.")
    assert "put its pending line back" in built.scaffold(rebuild()).err
    assert "Be kind." in (built / "curriculum.md").read_text()


def test_a_reset_keeps_the_work_and_gives_a_fresh_copy(built):
    (started(built) / "shop/cart.py").write_text(CART + "# mine")
    built.run("check", 1)
    result = built.run("reset", 1, "--yes", "--json").json
    assert (result["ticks"], result["answers"]) == (["1.1:exercise-01"], [1])
    assert "# mine" in (built.repo / result["saved"] / "exercise-01/shop/cart.py.txt").read_text()
    assert "NotImplementedError" in (started(built) / "shop/cart.py").read_text()


def test_watch_checks_each_save_and_moves_on(built, sandbox):
    command = [sandbox.executable, "course", "watch", "--json"]
    with subprocess.Popen(
        command, cwd=built.repo, env=sandbox.env, stdout=subprocess.PIPE
    ) as watch:
        try:
            events = map(json.loads, watch.stdout)
            for number in (1, 2):
                source = Path(next(events)["folder"]) / "shop/cart.py"
                assert not next(events)["ok"]
                (draft := source.with_suffix(".tmp")).write_text(CART)
                draft.replace(source)
                assert next(events)["ticked"] == f"1.1:exercise-0{number}"
            assert watch.wait(60) == 0
        finally:
            watch.kill()


def test_what_is_suggested_goes_into_a_spec_and_is_proven(sandbox, shop):
    before = snapshot(shop.root)
    found = sandbox.run("course", "suggest", "--json", cwd=shop).json["exercises"]
    assert snapshot(shop.root) == before
    assert {each["rebuild"]["function"] for each in found[:-1]} == {"rest", "shipping"}
    assert found[-1]["replay"] == {"commit": shop.git("rev-parse", "HEAD").strip()}
    planned(sandbox, shop, *(spec(n, **each) for n, each in enumerate(found, 1))).run("validate")


def test_a_function_that_its_twin_gives_away_is_not_suggested_first(sandbox, shop):
    twin = CART.partition("\n\n\n")[0].replace(
        "rest(paid, price):", "back(paid, price):\n    print()"
    )
    shop.write("shop/cart.py", f"{CART}\n\n{twin}\n")
    found = sandbox.run("course", "suggest", "--count", 1, "--json", cwd=shop).json["exercises"]
    assert found[0]["rebuild"]["function"] == "shipping"


@pytest.mark.full
@pytest.mark.parametrize("name", ["node", "go", "cargo", "maven"])
def test_each_toolchain_proves_and_grades(sandbox, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    sandbox.env |= env
    course = planned(sandbox, repo, rebuild(file=shop.source, function="rest"), link=shop.source)
    course.run("validate", timeout=1800)
    source = started(course) / shop.source
    assert (
        course.run("check", 1, "--json", expect=1, timeout=900).json["message"] == "The tests fail."
    )
    source.write_text(shop.files[shop.source])
    assert course.run("check", 1, "--json", timeout=900).json["ticked"]


def test_any_language_will_do_given_a_test_command(sandbox):
    code = 'rest() {\n  [ "$1" -lt "$2" ] && echo 0 && return\n  echo $(($1 - $2))\n}\n'
    check = '. ./cart.sh; [ "$(rest 10 3) $(rest 1 3)" = "7 0" ]\n'
    repo = sandbox.repo({"cart.sh": code.replace("echo 0", "echo 1"), "check.sh": check})
    repo.commit({"cart.sh": code})
    test = {"test": "sh check.sh"}
    specs = rebuild(file="cart.sh", **test), spec(2, replay={"commit": "HEAD"}, **test)
    course = planned(sandbox, repo, *specs, link="cart.sh")
    course.run("validate")
    for number in (1, 2):
        copy = started(course, number)
        course.run("check", number, expect=1)
        (copy / "cart.sh").write_text(code)
        course.run("check", number)
    (copy / "check.sh").write_text("true")
    assert "The tests have changed" in course.run("check", 2, expect=1).err


@pytest.fixture
def emptied(sandbox, monkeypatch):
    repo = sandbox.repo()
    monkeypatch.chdir(repo)

    def given(name, data):
        repo.write(name, data)
        return tasks.start_of(folder.locate(), tasks.Task(file=name, function="f")).given[name]

    return given


@pytest.mark.parametrize("name", languages.REGISTRY)
def test_every_language_has_a_stub_that_parses(emptied, name):
    language = languages.named(name)
    given = emptied(f"a.{languages.REGISTRY[name].signs[0]}", language.sample)
    assert b"Write this function" in given
    assert not parsing.parse(language, given).root_node.has_error


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.py",
            "\ufeffdef f(a):\r\n\t# Double it.\r\n\treturn a * 2\r\n",
            '\ufeffdef f(a):\r\n\traise NotImplementedError("Write this function")\r\n',
        ),
        (
            "a.ts",
            "export const f = (a: number) => a * 2\n",
            'export const f = (a: number) => {\n    throw new Error("Write this function");\n}\n',
        ),
        (
            "a.go",
            'package a\nimport (\n\t"fmt"\n\t"os"\n)\n\nvar _ = os.Args\n'
            "func f() {\n\tfmt.Print(os.Args)\n}\n",
            'package a\nimport (\n\t"os"\n)\n\nvar _ = os.Args\n'
            'func f() {\n\tpanic("Write this function")\n}\n',
        ),
    ],
)
def test_only_the_body_goes(emptied, name, before, after):
    assert emptied(name, before.encode()).decode() == after


def test_a_block_that_states_an_output_is_run(built):
    block = """
<!-- step:1.1:checkpoint-change -->
> **Checkpoint:** What is left of 10?
> <details><summary>Answer</summary>
>
> ```pycon
> >>> from shop.cart import rest
> >>> rest(10, 3)
> 7
> ```
> </details>

## Commands

```console run
$ cat > made.txt <<'END'
> hello
> END
$ cat made.txt
hello
$ cat <<END
$ 1
> 2
END
... 1 > 2
$ python3 -m unittest
... Ran 3 tests in ...
OK
```

```console
$ exit 1
```
"""
    built.append("curriculum.md", block)
    assert sum("until" in each for each in built.run("reconcile", "--json").json["unproven"]) == 2
    assert [each["ok"] for each in built.run("validate", "--json").json["outputs"]] == [True] * 2
    assert len(built.run("reconcile", "--json").json["proven"]) == 4
    assert not (built.repo / "made.txt").exists()
    built.edit("curriculum.md", "$ cat made.txt\n", "$ cat made.txt  \n")
    assert len(built.run("reconcile", "--json").json["proven"]) == 4
    built.repo.write("elsewhere.py", "")
    assert len(built.run("reconcile", "--json").json["proven"]) == 2

    built.edit("curriculum.md", "> 7\n", "> 8\n")
    built.edit("curriculum.md", "Ran 3", "Ran 4")
    built.run("validate", "--python", sys.executable, expect=1)
    first, second = built.failures()
    assert first["check"] == "output" and "Got:\n    7" in first["message"]
    assert "`python3 -m unittest` prints something else" in second["message"]


def test_the_first_formats_open(sandbox):
    fixture = FIXTURES / "formats/real-code-v1"
    repo = sandbox.repo()
    shutil.copytree(fixture, repo / "examples/tally")
    course = Course(sandbox, Repo(repo / "examples/tally", sandbox.env))
    assert len(course.run("reconcile", "--json").json["proven"]) == 4
    copy = started(course)
    stored = (FIXTURES / "formats/course-copy-v1/exercise.json").read_text()
    stored = stored.replace("COPY", str(copy)).replace("ROOT", str(repo.root))
    (copy.parent / "exercise.json").write_text(stored)
    shutil.copy(fixture / "split.js", copy / "examples/tally")
    assert course.run("check", 1, "--json").json["ticked"]
