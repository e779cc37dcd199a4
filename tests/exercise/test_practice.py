"""Where the holes go, and whether a pass means something."""

import subprocess

import pytest

from learner.fill import hints, holes, switching
from learner.fill.choosing import Aim
from learner.project import testrun
from tests.exercise.samples import CART, CART_TEST, PROGRAMS, RIGHT, answer, cut_cart
from tests.exercise.test_working import fill, outcomes
from tests.project.shops import SHOPS, SLOW, TOOLS, opened

RUNNERS = [pytest.param(name, marks=[pytest.mark.full] * (name in SLOW)) for name in SHOPS]
LONG = """\
def price_of(order, rates):
    if order.weight > rates.heavy:
        order.fee += rates.surcharge * order.weight
    if order.country not in rates.zones:
        return rates.abroad + order.fee
    return rates.base * order.count - order.discount


def label(order, rates):
    lines = order.address.splitlines()
    return lines[0] + rates.suffix
"""


def taken(file, source, count=1, **aim):
    cut = holes.cut(file, source.encode(), count=count, aim=Aim(**aim))
    return [hole.answer_in(source.encode()) for hole in cut.holes]


@pytest.mark.parametrize("name", RUNNERS)
def test_a_guard_that_no_test_takes_is_unproven_until_one_does(sandbox, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    how = {"env": env, "timeout": 900}
    repo.write(shop.test, shop.files[shop.test].replace("rest(1, 3)", "rest(3, 3)"))
    fill(sandbox, repo, "cut", shop.source, "--function", "rest")
    never = "False" if shop.source.endswith(".py") else "false"
    answer(repo / shop.source, never, "paid + price")
    said = fill(sandbox, repo, "check", expect=1, **how).out
    assert "given" in said.partition(" fails:")[0].lower() and "13" in said and "7" in said

    path = repo / shop.source
    path.write_text(path.read_text().replace("paid + price", "paid - price"))
    result = fill(sandbox, repo, "check", "--json", expect=1, **how).json
    assert (result["tests"], result["unproven_holes"]) == ("unproven", [1])
    assert "hole 1" in result["message"] and outcomes(sandbox) == []

    repo.write(shop.test, shop.files[shop.test])
    path.write_text(path.read_text().replace(never, "price > paid"))
    assert fill(sandbox, repo, "check", "--json", **how).json["control"] == "noticed"
    assert outcomes(sandbox) == ["ok"]


@pytest.mark.parametrize("name", [each for each in RUNNERS if each.values[0] == "go"])
def test_one_build_holds_the_original_and_each_wrong_answer(sandbox, name):
    shop, (repo, env) = SHOPS[name], opened(sandbox, name)
    source = shop.files[shop.source].encode()
    wrong = source.replace(b"paid - price", b"learnerZero(paid - price)")
    harmless = source.replace(b"paid < price", b"paid <= price")
    switch = switching.between(shop.source, "rest", source, [wrong, harmless])
    repo.write(shop.source, switch.file)
    command = testrun.until_a_failure("cd shop && go test ./... -run Given")
    commands = [command, *(switch.command_for(each, command) for each in switch.versions)]
    runs = [testrun.run(each, str(repo.root), env=env) for each in commands]
    assert [(run.passed, run.failed_a_test) for run in runs] == [
        (True, False),
        (False, True),
        (True, False),
    ]


def test_an_answer_that_no_control_could_try_is_not_recorded_as_right(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    answer(repo / "cart.py", "limit < price", "result")
    repo.write(".git/only-here", "")
    said = fill(sandbox, repo, "check", "--test", "test -e .git/only-here").out
    assert "not recorded as right" in " ".join(said.split())
    assert outcomes(sandbox) == ["question.skipped"]


def test_the_run_widens_only_for_a_hole_that_goes_unnoticed(sandbox):
    near = "import unittest\nfrom cart import total\nclass T(unittest.TestCase):\n"
    near += "    def test_empty(self): total([], 1)\n"
    files = {"cart.py": CART, "test_cart.py": near, "till.py": "from cart import total as sum_up\n"}
    files["test_far.py"] = CART_TEST.replace("cart import", "till import").replace(
        "total", "sum_up"
    )
    repo = sandbox.repo(files)
    fill(sandbox, repo, "cut", "cart.py", "--function", "total")
    answer(repo / "cart.py", *RIGHT)
    done = fill(sandbox, repo, "check", "--json")
    first, second = (line for line in done.err.splitlines() if line.startswith("Running"))
    assert "test_far" not in first and "test_far" in second and done.json["control"] == "noticed"


def test_wider_tests_run_once_for_a_hole_that_they_miss_too_and_not_again(sandbox):
    log = sandbox.base / "runs"
    test = "import unittest, cart\nclass T(unittest.TestCase):\n    def test_it(self): {}\n"
    files = {"cart.py": CART, "test_cart.py": test.format("cart.total([], 1)")}
    repo = sandbox.repo(files | {"test_far.py": test.format(f"open('{log}', 'a').write('.')")})
    fill(sandbox, repo, "cut", "cart.py", "--function", "total", "--blanks", "1")
    answer(repo / "cart.py", RIGHT[0])
    for _ in range(2):
        assert fill(sandbox, repo, "check", "--json", expect=1).json["tests"] == "unproven"
        assert log.read_text() == "."


def test_an_answer_that_only_wider_tests_can_judge_fails_on_them(sandbox):
    near = "import unittest\nfrom cart import total\nclass T(unittest.TestCase):\n"
    near += "    def test_empty(self): total([], 1)\n"
    far = CART_TEST.replace("cart import", "till import").replace("total", "sum_up")
    files = {"cart.py": CART, "test_cart.py": near, "till.py": "from cart import total as sum_up\n"}
    repo = sandbox.repo(files | {"test_far.py": far})
    fill(sandbox, repo, "cut", "cart.py", "--function", "total")
    answer(repo / "cart.py", "price < limit", RIGHT[1])
    assert fill(sandbox, repo, "check", "--json", expect=1).json["tests"] == "failed"


def test_wider_tests_that_fail_with_the_original_too_are_not_held_against_the_answer(sandbox):
    near = "import unittest\nfrom cart import total\nclass T(unittest.TestCase):\n"
    near += "    def test_empty(self): total([], 1)\n"
    far = "import unittest, cart\nclass T(unittest.TestCase):\n    def test_it(self): self.fail()\n"
    repo = sandbox.repo({"cart.py": CART, "test_cart.py": near, "test_far.py": far})
    fill(sandbox, repo, "cut", "cart.py", "--function", "total")
    answer(repo / "cart.py", *RIGHT)
    done = fill(sandbox, repo, "check", "--json", expect=1)
    assert "test_far" in done.err and done.json["tests"] == "unproven"


@pytest.mark.parametrize("flags", [(), ("ship.py",), ("ship.py", "--function", "price_of")])
def test_the_hole_goes_on_the_agents_line_and_elsewhere_next_time(sandbox, flags):
    sandbox.configure(level="C", blanksPerExercise=1)
    repo = sandbox.repo({"ship.py": LONG.replace(" - order.discount", ""), "cart.py": CART})
    sandbox.claude_writes(repo, "ship.py", LONG)
    seen = []
    for _ in range(3):
        cut = fill(sandbox, repo, "cut", *flags, "--json").json
        seen.append((cut["file"], cut["holes"][0]["line"]))
        fill(sandbox, repo, "restore")
    assert seen[0] == ("ship.py", 6) and len(set(seen)) == 3


def test_with_no_file_and_no_agent_it_picks_code_that_has_tests(sandbox):
    repo = sandbox.repo({"ship.py": LONG, "cart.py": CART, "test_cart.py": CART_TEST})
    assert fill(sandbox, repo, "cut", "--json").json["function"] == "total"
    assert "need a FILE" in fill(sandbox, repo, "cut", "--function", "total", expect=2).err
    empty = sandbox.repo({"a.py": "A = 1\n"}, name="empty")
    assert "No function here" in fill(sandbox, empty, "cut", expect=1).err


def test_with_no_file_it_picks_neither_a_twin_nor_an_inline_test(sandbox):
    twins = LONG + LONG.replace("price_of", "cost_of").replace("heavy", "bulky")
    body = "let mut n = a;\n for i in b..c {\n n += i * a - b;\n if n > c * b { return; }\n }\n"
    inline = f"#[cfg(test)]\nmod tests {{\n fn sums() {{\n {body} }}\n}}\n"
    repo = sandbox.repo({"ship.py": twins, "src/lib.rs": inline})
    assert "No function here" in fill(sandbox, repo, "cut", expect=1).err


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "a.go",
            "package a\nfunc f() int {\n if err != nil {\n  return 0\n }\n return a*b + a\n}\n",
        ),
        (
            "a.py",
            "def f(a, b):\n  # Skip when age is over the limit.\n"
            "  if age > limit: return\n  return a*b + a\n",
        ),
        (
            "a.py",
            "def f(a, b):\n  if a.size > b.size: pass\n"
            "  x = 0 if a.size > b.size else 1\n  return a*b + a\n",
        ),
        ("a.py", "def f(a, b):\n  if i < 0 or i >= len(a): return\n  return a*b + a\n"),
        (
            "a.py",
            "def f(a, b):\n  if len(a.old) != len(a.kept): return\n  return a*b + a\n"
            "X = len(a.new) != len(a.kept)\n",
        ),
        ("a.py", "def f(a, b):\n  if len(a) != 2: return\n  return a*b + a\n"),
        ("a.py", "def f(a, b):\n  if a.kind == Kind.Open: return\n  return a*b + a\n"),
        ("a.py", "def f(a, b):\n  if b and a is not None: return\n  return a*b + a\n"),
        ("a.py", "def f(a, b):\n  # Too late.\n  if a.due < b.now: return\n  return a*b + a\n"),
        ("a.js", "function f(a, b) {\n for (; at >= 0; at -= 2) {}\n return a*b + a\n}"),
        ("a.py", "def f(a, b):\n  if low > b.low: return\n  return a*b + a\nZ = y > b.y\n"),
        pytest.param(
            "a.py",
            "def f(a, b):\n  if a.due < b.now: return\n  return a*b + a\n"
            + "Y = 1\n" * 2000
            + "LATE = a.due < b.now\n",
            id="far off in the file",
        ),
        ("a.py", "def f(a, b):\n  if a.size > 211: return\n  return a*b + a\n"),
        ("a.py", "def f(a, b):\n  if a is None or b is None: return\n  return a*b + a\n"),
        (
            "a.py",
            "def f(a, b):\n  if age > limit:\n    # The age is over the limit.\n    return\n"
            "  return a*b + a\n",
        ),
        ("a.py", "def f(a, b):\n  if a == 'x-secret-header': return\n  return a*b + a\n"),
    ],
)
def test_boilerplate_and_what_is_given_away_or_unknowable_stays(file, source):
    assert taken(file, source) == ["a*b + a"]


def test_an_anonymous_function_goes_by_its_route_in_a_fill_and_in_a_drill(sandbox):
    app = (
        "const routes = {};\nconst app = { get: (path, handler) => (routes[path] = handler) };\n"
        "app.get('/carts/:id', (paid, price) => {\n  if (paid < price) {\n    return 0;\n  }\n"
        "  return paid - price;\n});\nmodule.exports = routes;\n"
    )
    test = (
        "const routes = require('./app');\nrequire('node:test')('change', () => {\n"
        "  const got = [routes['/carts/:id'](10, 3), routes['/carts/:id'](1, 3)];\n"
        "  require('node:assert').deepEqual(got, [7, 0]);\n});\n"
    )
    package = '{"scripts": {"test": "node --test"}}'
    repo = sandbox.repo({"app.js": app, "app.test.js": test, "package.json": package})
    for flags in ((), ("app.js", "--function", "GET /carts/:id")):
        assert fill(sandbox, repo, "cut", *flags, "--json").json["function"] == "GET /carts/:id"
        fill(sandbox, repo, "restore")
    sandbox.run("drill", "start", cwd=repo, env=TOOLS)
    assert sandbox.run("drill", "reveal", "--json", cwd=repo).json["function"] == "GET /carts/:id"


@pytest.mark.parametrize("file", PROGRAMS)
def test_a_larger_hole_takes_a_whole_statement(file):
    [statement] = taken(file, PROGRAMS[file], size="statement")
    assert statement.startswith("if") and "sum = 1" in statement and "sum + n" not in statement


def test_an_expert_writes_the_whole_body_and_is_checked_on_its_logic(sandbox):
    sandbox.configure(level="E")
    shop, (repo, env) = SHOPS["unittest"], opened(sandbox, "unittest")
    [hole] = fill(sandbox, repo, "cut", shop.source, "--json").json["holes"]
    assert hole["kind"] == "body" and "price:" not in (repo / shop.source).read_text()
    *_, last = (fill(sandbox, repo, "hint", "--json").json["hint"] for _ in range(hints.STAGES))
    assert last == "Its steps are:\nif …\n    return …\nreturn …"
    answer(repo / shop.source, "return max(paid - price, 0)")
    assert fill(sandbox, repo, "check", "--json", env=env).json["control"] == "noticed"


def test_watch_checks_at_each_save_until_the_tests_pass(sandbox):
    repo, _ = cut_cart(sandbox, tests=True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [sandbox.executable, "fill", "watch"]
    with subprocess.Popen(command, cwd=repo, env=sandbox.env, **pipes) as watch:

        def until_it_waits():
            said = ""
            while (line := watch.stdout.readline()) and not line.startswith("Waiting"):
                said += line
            return said

        assert "Hole 1 is open" in until_it_waits()
        answer(repo / "cart.py", "price < limit", "result")
        assert "0 != 5" in until_it_waits()
        repo.write("cart.py", CART.replace("price > limit", "limit < price"))
        assert "The tests pass" in until_it_waits()
        assert watch.wait(60) == 0
    assert outcomes(sandbox) == ["ok"]


def test_watch_takes_no_checkout_for_an_answer(sandbox):
    repo = sandbox.repo({"cart.py": CART, "test_cart.py": CART_TEST})
    fill(sandbox, repo, "cut", "cart.py")
    repo.git("checkout", "cart.py")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [sandbox.executable, "fill", "watch"]
    with subprocess.Popen(command, cwd=repo, env=sandbox.env, **pipes) as watch:
        said = watch.stdout.readline()
        watch.terminate()
    assert "git may have done that" in said and outcomes(sandbox) == []
