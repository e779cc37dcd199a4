"""One small function in each language, and the two parts that a cut should take from it."""

CART = '''\
import logging

log = logging.getLogger(__name__)


def total(prices, limit):
    """The sum of the prices over the limit."""
    log.debug("adding %s", len(prices))
    result = 0
    for price in prices:
        if price > limit:
            result = result + price
    print(result)
    return round(result, 2)


def count(prices):
    return len(prices)
'''
CART_TEST = """\
import unittest

from cart import total


class Total(unittest.TestCase):
    def test_adds_the_prices_over_the_limit(self):
        self.assertEqual(total([1, 2, 3], 1), 5)
"""
RIGHT = ("price > limit", "round(result, 2)")

_BODY = """\
    {declare} sum = 0;
    {log};
    if (n > 2) {{
        sum = 1;
    }}
    return sum + n;
"""


def _braced(head, declare, log, tail):
    return f"{head} {{\n{_BODY.format(declare=declare, log=log)}}}\n{tail}"


_SCRIPT = ("let", "console.log(n + 1)", "total(3);\n")
# Each has the condition `n > 2` and the result `sum + n`, and calls its function when run.
PROGRAMS = {
    "a.py": "import os\ndef total(n):\n    'Doc.'\n    sum = 0\n    print(n + 1)\n"
    "    if n > 2:\n        sum = 1\n    return sum + n\ntotal(3)\n",
    "a.js": _braced("function total(n)", *_SCRIPT),
    "a.ts": _braced("function total(n: number): number", *_SCRIPT),
    "a.tsx": _braced("const tag = <b />;\nconst total = (n: number) =>", *_SCRIPT),
    "a.go": 'package main\nimport "log"\nfunc total(n int) int {\n\tsum := 0\n'
    "\tlog.Println(n + 1)\n\tif n > 2 {\n\t\tsum = 1\n\t}\n\treturn sum + n\n}\n"
    "func main() { total(3) }\n",
    "a.rs": 'fn total(n: i32) -> i32 {\n    let mut sum = 0;\n    println!("{}", n + 1);\n'
    "    if n > 2 {\n        sum = 1;\n    }\n    sum + n\n}\nfn main() { total(3); }\n",
    "A.java": _braced("class A { static int total(int n)", "int", "System.out.println(n)", "}\n"),
    "a.c": _braced("#include <stdio.h>\nint total(int n)", "int", 'printf("%d", n)', ""),
    "a.cpp": _braced("#include <cstdio>\nint total(int n)", "int", 'std::printf("%d", n)', ""),
    "A.cs": _braced("class A { int total(int n)", "var", "Console.WriteLine(n)", "}\n"),
    "a.rb": "require 'set'\ndef total(n)\n  sum = 0\n  puts n + 1\n  if n > 2\n    sum = 1\n"
    "  end\n  sum + n\nend\ntotal(3)\n",
    "a.kt": "fun total(n: Int): Int {\n    var sum = 0\n    println(n + 1)\n    if (n > 2) {\n"
    "        sum = 1\n    }\n    return sum + n\n}\n",
}


def answered(text, *answers):
    """A cut file with its markers gone and these answers in its holes."""
    text = "".join(line for line in text.splitlines(True) if "LEARNER-TODO" not in line)
    for number, answer in enumerate(answers, 1):
        text = text.replace(f"LEARNER_HOLE_{number}", answer)
    return text


def cut_cart(sandbox, *options, tests=False, env=None):
    """A repository whose uncommitted cart.py has two holes in `total`, and the exercise's id."""
    repo = sandbox.repo({"test_cart.py": CART_TEST} if tests else {"README": "Shop\n"})
    repo.write("cart.py", CART)
    arguments = ("fill", "cut", "cart.py", "--function", "total", "--json", *options)
    return repo, sandbox.run(*arguments, cwd=repo, env=env).json["id"]


def answer(path, *answers):
    path.write_text(answered(path.read_text(), *answers))
