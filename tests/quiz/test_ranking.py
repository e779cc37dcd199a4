"""What brings a question, and which place comes first."""

import pytest

from learner.authorship import substance

IN_SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}
CART = """def total(prices, member):
    if not prices:
        raise ValueError("the cart is empty")
    amount = sum(prices)
    if member and amount >= 100:
        amount -= 10
    return amount
"""
TESTS = "".join(
    f"def test_{n}():\n    for m in (True, False):\n        assert total([{n}], m) == {n}\n"
    for n in range(9)
)
ESSAY = " ".join(f"word{a}{b}".replace("word", "w") for a in "abcdefghij" for b in "abcdefghij")

TRIVIA = {
    "version": ("package.json", '{"version": "1.2.3"}', '{"version": "1.3.0-beta.1"}'),
    "version in code": ("a.py", '__version__ = "1.2"\n', '__version__ = "1.3.dev0"\n'),
    "build": ("x/__version__.py", "__build__ = 0x023401\n", "__build__ = 0x023402\n"),
    "version in parts": ("version.h", "int MINOR = 3;\n", "int MINOR = 4;\n"),
    "rustfmt": ("a.rs", "if f(a) {\n  b()\n} else {\n  c\n}\n", "if f(a) { b() } else { c }\n"),
    "renamed variable": ("a.go", "cout := f()\nif cout {\n}\n", "count := f()\nif count {\n}\n"),
    "dependency": ("deploy.yml", "image: redis:7.2.1\n", "image: redis:7.4.0\n"),
    "comment": ("a.py", CART, "# Sums.\n" + CART.replace("- 10", "- 10  # it's a discount")),
    "docstring": ("a.py", CART, CART.replace(":\n", ':\n    """If so,\n    raise."""\n', 1)),
    "block comment": ("a.go", "x := 1\n", "/* if a {\n b } */\nx := 1 // one\n"),
    "no grammar": ("a.lua", "x = 1\n", "-- one\nx = 1\n"),
    "black": ("a.py", "if a and \\\n   b:\n  f('x', y)\n", 'if a and b:\n    f(\n "x",\n y,\n)\n'),
    "brackets": ("a.py", "x = a + b\ny = 1\n", "x = (\n    a\n    + b\n)\ny = 1\n"),
    "prettier": ("a.ts", "f(x => 'a')\nif (a) b()\n", 'f((x) => "a");\nif (a) {\n  b();\n}\n'),
    "imports": ("a.ts", "import { a, b } from 'x'\nf()\n", "import {\n b,\n c } from 'y'\nf()\n"),
    "message": ("a.py", CART, CART.replace("the cart is empty", "your cart has no items")),
    "joined message": ("a.py", 'm = "the cart has " "no items"\n', 'm = "the cart has no items"\n'),
    "line ends": ("a.py", CART, "\ufeff" + CART.replace("\n", "\r\n\r\n")),
    "readme": ("README.md", "# Shop\n", "# Shop\n\nNow with totals, if you like.\n"),
    "changelog": ("CHANGELOG.md", "", ESSAY),
    "ignore": (".gitignore", "", "*.pyc\n"),
}
SUBSTANCE = {
    "boundary": ("a.py", CART, CART.replace(">=", ">")),
    "constant": ("a.py", "RATE = 0.2\n", "RATE = 0.3\n"),
    "indentation": ("a.py", CART, CART.replace("    return", "        return")),
    "format": ("store.py", "VERSION = 3\n", "VERSION = 4\n"),
    "other function": ("a.py", "x = min(a)\ny = min(b)\n", "x = max(a)\ny = max(b)\n"),
    "renamed and swapped": ("a.py", "a = 1\nb = 2\nf(a, b)\n", "c = 1\nd = 2\nf(d, c)\n"),
    "other setting": ("a.py", "verify = True\n", "verbose = True\n"),
    "braces": ("a.c", "if (a) { b(); c(); }\n", "if (a) b(); c();\n"),
    "precedence": ("a.js", "x = a + b * c\n", "x = (a + b) * c\n"),
    "logic's precedence": ("a.py", "x = a or b and c\n", "x = (a or b) and c\n"),
    "call": ("a.js", "return f\n", "return f()\n"),
    "tuple": ("a.py", 'x = ("a")\n', 'x = ("a",)\n'),
    "tuple argument": ("a.py", "f(a, b)\n", "f((a, b))\n"),
    "lost comma": ("a.py", 'x = ["a" "b"]\n', 'x = ["a", "b"]\n'),
    "separator": ("a.go", 'Split(s, ",")\n', 'Split(s, ";")\n'),
    "blank in a string": ("a.py", '"".join(x)\n', '" ".join(x)\n'),
    "query": ("a.py", 'q = "select id from a"\n', 'q = "select id from b"\n'),
    "slashes": ("a.js", "u = 'http://a' + 1\n", "u = 'http://a' + 2\n"),
    "pattern": ("a.js", r"r = /a\/\/b/" + "\n", r"r = /a\/\/c/" + "\n"),
    "address": ("a.py", 'HOST = "127.0.0.1"\n', 'HOST = "0.0.0.0"\n'),
    "order": ("a.go", "lock()\nread()\n", "read()\nlock()\n"),
    "commented out": ("a.rb", "check\nrun\n", "# check\nrun\n"),
    "no grammar": ("a.ex", "def f(x), do: x + 1\n", "def f(x), do: x - 1\n"),
    "unknown ending": ("a.xyz", "a = 1\n", "a = 2\n"),
    "setting": ("app.yml", "timeout: 30\n", "timeout: 0.5\n"),
    "essay": ("docs/design.md", "", ESSAY),
}


@pytest.mark.parametrize("case", TRIVIA)
def test_trivia_has_no_substance(case):
    file, before, after = TRIVIA[case]
    assert before != after and substance.hunks(file, after, before, None) == []


@pytest.mark.parametrize("case", SUBSTANCE)
def test_small_is_not_trivial(case):
    file, before, after = SUBSTANCE[case]
    assert substance.hunks(file, after, before, None)


@pytest.mark.parametrize(
    ("file", "before", "added"),
    [
        ("a.py", CART, 'r = re.compile(r"""\n    "[^"(]*\n""")\n'),
        ("a.py", CART, "art = '''\n:-(\n'''\n"),
        ("app.yml", "a:\n  b: 1\n  c:\n    d: 2\n", "mood: sad :(\n"),
    ],
)
def test_a_lone_bracket_changes_nothing_below_it(file, before, added):
    for old, new in ((before, added + before), (added + before, before)):
        hunks = substance.hunks(file, new, old, None)
        changed = {number for hunk in hunks for number in (*hunk.added, *hunk.removed)}
        assert changed == set(range(1, added.count("\n") + 1))


@pytest.fixture
def repo(sandbox):
    sandbox.configure(level="C", questionGapMinutes=0, dailyQuestions=1)
    return sandbox.repo({"cart.py": CART, "package.json": '{"version": "1.0.0"}\n'})


def places(sandbox, repo, *flags):
    return sandbox.run("quiz", "brief", "--json", *flags, cwd=repo, env=IN_SESSION).json["places"]


def test_the_function_comes_before_its_tests_and_the_chores_are_left_out(sandbox, repo):
    sandbox.claude_writes(repo, "tax.py", "def tax(price):\n    return price // 5\n")
    for name, text in {"test_tax.py": TESTS, "README.md": "Tax!\n", ".gitignore": "*.o\n"}.items():
        sandbox.claude_writes(repo, name, text)
    assert "a question on tax.py, test_tax.py (" in sandbox.hook("Stop", repo)["reason"]
    for flags in ((), ("--base", "HEAD")):
        first, *others = places(sandbox, repo, *flags)
        assert first["function"] == "tax"
        assert {place["file"] for place in others} == {"test_tax.py"}


@pytest.mark.parametrize(
    ("file", "role"),
    [
        ("src/main/java/poet/TypeSpec.java", substance.LOGIC),
        ("core/src/main/java/poet/test/TestKit.java", substance.LOGIC),
        ("src/test/java/poet/CartSpec.java", substance.TEST),
        ("tests/sample/src/main/java/Cart.java", substance.TEST),
        ("packages/nuxt/playground/store.ts", substance.TEST),
        ("src/main/window.test.ts", substance.TEST),
    ],
)
def test_a_name_like_a_tests_does_not_hide_the_product(file, role):
    assert substance.role_of(file) == role


def test_a_build_script_comes_after_the_product(sandbox, repo):
    script = (
        "fn main() {\n" + "".join(f"    if v < {n} {{ old({n}); }}\n" for n in range(6)) + "}\n"
    )
    sandbox.claude_writes(repo, "build.rs", script)
    sandbox.claude_writes(repo, "lib.rs", "fn twice(n: u8) -> u8 {\n    n * 2\n}\n")
    assert [place["file"] for place in places(sandbox, repo)] == ["lib.rs", "build.rs"]


def test_trivia_uses_up_none_of_the_days_questions(sandbox, repo):
    sandbox.claude_writes(repo, "package.json", '{"version": "1.0.1"}\n')
    sandbox.claude_writes(repo, "cart.py", "# The cart.\n" + CART)
    assert sandbox.hook("Stop", repo) == sandbox.hook("Stop", repo) == {}
    sandbox.claude_writes(repo, "cart.py", "# The cart.\n" + CART.replace(">=", ">"))
    assert "a question on cart.py (" in sandbox.hook("Stop", repo)["reason"]


def test_a_deleted_guard_is_shown_even_a_session_later_and_never_in_the_first_lines(sandbox, repo):
    guard = ["if not prices:", 'raise ValueError("the cart is empty")']
    rows = CART.splitlines(keepends=True)
    sandbox.claude_writes(repo, "cart.py", "".join([rows[0], *rows[3:]]), session="s0")
    repo.commit()
    sandbox.hook("SessionEnd", repo, session="s0")
    sandbox.claude_writes(repo, "b.py", "x = 1\n")
    sandbox.hook("Stop", repo)
    first = places(sandbox, repo)[0]
    assert (first["function"], first["removed"]) == ("total", guard)
    assert first["reason"] == "branches and error paths; code was removed"
    text = sandbox.run("quiz", "brief", cwd=repo, env=IN_SESSION).out
    assert text.endswith(f"The change in cart.py: total 1-5:\n-{guard[0]}\n-{guard[1]}\n")


def test_changed_lines_that_are_not_neighbours_are_shown_apart(sandbox, repo):
    before = "function put(m, k) {\n  if (m.a) {\n    fail()\n  }\n  m.b = 1\n}\n"
    repo.commit({"a.js": before})
    sandbox.claude_writes(repo, "a.js", before.replace("m.a", "m[k]").replace("m.b", "m[k]"))
    text = sandbox.run("quiz", "brief", cwd=repo, env=IN_SESSION).out
    assert text.endswith("-if (m.a) {\n+if (m[k]) {\n⋮\n-m.b = 1\n+m[k] = 1\n")


def test_a_small_fix_in_a_long_function_is_pointed_at(sandbox, repo):
    long = "function apply(a) {\n" + "".join(f"  a.p{n} = {n}\n" for n in range(110)) + "}\n"
    repo.commit({"a.js": long})
    sandbox.claude_writes(repo, "a.js", long.replace("a.p70 = 70", "if (a.on) a.p70 = 7"))
    text = sandbox.run("quiz", "brief", cwd=repo, env=IN_SESSION).out
    assert "- a.js: apply 1-112, changed at 72 (branches)\n" in text
    assert "\n-a.p70 = 70\n+if (a.on) a.p70 = 7\n" in text


def test_of_equal_changes_the_one_that_more_code_depends_on_comes_first(sandbox, repo):
    def function(name, sign):
        return f"def {name}(x):\n    return x {sign} 1\n"

    users = {f"user{n}.py": "from b import shared\n" for n in range(3)}
    repo.commit(users | {"a.py": function("lonely", "+"), "b.py": function("shared", "*")})
    repo.write("a.py", function("lonely", "-"))
    repo.write("b.py", function("shared", "/"))
    first, second = places(sandbox, repo)
    assert (first["function"], second["function"]) == ("shared", "lonely")
    assert first["reason"].endswith("named in 3 other files")


def test_what_the_rest_of_a_change_calls_comes_before_its_callers(sandbox, repo):
    caller = "def {0}(node):\n    return place(node, '{0}')\n"
    shared = "def place(node, how):\n    return [node, how]\n"
    repo.write("a.py", caller.format("append") + caller.format("after") + shared)
    assert places(sandbox, repo)[0]["function"] == "place"


def test_a_deleted_function_lends_no_weight_to_the_one_in_its_place(sandbox, repo):
    fee = "def fee(n):\n    if n > {}:\n        return 0\n    return 2\n"
    repo.commit({"cart.py": CART + fee.format(1)})
    repo.write("cart.py", "def label(x):\n    return str(x)\n" + fee.format(5))
    assert [place["function"] for place in places(sandbox, repo)] == ["fee", "label"]


def test_a_renamed_file_is_no_change(sandbox, repo):
    repo.git("checkout", "-qb", "work")
    repo.git("mv", "cart.py", "basket.py")
    repo.commit()
    assert places(sandbox, repo, "--base", "main") == []
    repo.write("basket.py", CART.replace("100", "50"))
    assert places(sandbox, repo, "--base", "main")[0]["changed"] == [5]


def test_what_a_tests_callbacks_define_is_no_place(sandbox, repo):
    test = "it('reads', () => {\n  const req = { header() { return 1 } }\n  check(req)\n})\n"
    repo.write("a.test.ts", test)
    assert [(p["function"], p["last_line"]) for p in places(sandbox, repo)] == [("", 4)]


def test_a_place_is_named_exactly_by_function_or_by_lines(sandbox, repo):
    method = "func (f *FlagSet) BoolVar(p *bool) {\n\tif p == nil {\n\t\tpanic(p)\n\t}\n}\n"
    repo.write("bool.go", f"package a\n{method}func BoolVar(p *bool) {{\n\tall.BoolVar(p)\n}}\n")
    named = [place["function"] for place in places(sandbox, repo, "--at", "bool.go:BoolVar")]
    assert named == ["BoolVar", "FlagSet.BoolVar"]
    repo.write("a:b.js", "const LIMIT = 5\nexport default { 'db:migrate'() { run() } }\n")
    assert places(sandbox, repo, "--at", "a:b.js:1-1")[0]["first_line"] == 1
    (function,) = [p["function"] for p in places(sandbox, repo, "--at", "a:b.js:2")]
    assert "db:migrate" in function
    assert places(sandbox, repo, "--at", f"a:b.js:{function}")[0]["function"] == function
    assert "1 to 2" in sandbox.run("quiz", "brief", "--at", "a:b.js:9", cwd=repo, expect=1).err
