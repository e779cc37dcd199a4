"""A first hint leads to the tests and callers of this function, and not of a namesake."""

import pytest

QUERY = """class Query:
    def test(self, check):
        return [row for row in self.rows if check(row) and row > 0]

    def fragment(self, wanted):
        def test(row):
            if wanted not in row or len(row) > 9:
                return False
            return True

        return test

    def search(self, word):
        return [row for row in self.rows if word in row and len(row) < 9]

    def first(self, word):
        return self.test(self.search(word))
"""
TESTS = """from query import Query


def test_custom():
    assert Query().test(bool)


def test_part():
    assert Query().fragment("a")
"""


@pytest.fixture
def repo(sandbox):
    return sandbox.repo({"query.py": QUERY, "test_query.py": TESTS, "pytest.ini": "[pytest]\n"})


def first_hint(sandbox, repo, function):
    sandbox.run("fill", "cut", "query.py", "--function", function, cwd=repo)
    return sandbox.run("fill", "hint", "--json", cwd=repo).json["hint"]


def test_a_closure_has_the_tests_of_the_function_around_it(sandbox, repo):
    hint = first_hint(sandbox, repo, "Query.fragment.test")
    assert 'Its tests include "test_part", in test_query.py.' in hint
    assert "Query.first" not in hint


def test_a_caller_is_named(sandbox, repo):
    assert "See how Query.first in query.py uses search." in first_hint(sandbox, repo, "search")


@pytest.mark.parametrize(
    ("code", "is_named"),
    [
        ("def show(text):\n    return re.search('a', text)\n", False),
        ("def show(page):\n    return page.query.search('a')\n", False),
        ("def show(search):\n    return Query(search)\n", False),
        ("class Log:\n    def show(self):\n        return self.search('a')\n", False),
        ("def show():\n    return 1  # Query.search() is slower.\n", False),
        ("def show(found: Query):\n    return found.search('a')\n", True),
        ("def show():\n    found = Query()\n    return found.search('a')\n", True),
    ],
)
def test_a_caller_of_a_namesake_is_not_named(sandbox, code, is_named):
    query = QUERY.replace("self.search(word)", "self.pattern.search(word)")
    repo = sandbox.repo({"query.py": query, "view.py": f"from query import Query\n\n\n{code}"})
    hint = first_hint(sandbox, repo, "search")
    assert ("See how" in hint) == is_named == ("See how show in view.py uses search." in hint)


def test_a_title_that_is_a_template_is_left_out(sandbox):
    code = "export function cap(n) {\n  return n > limit(n) ? n - 1 : n * 2\n}\n"
    titles = ("`via ${name}`", "'doubles it'", "'doubles it'")
    tests = "".join(f"test({title}, () => cap(1))\n" for title in titles)
    head = "import test from 'node:test'\nimport { cap } from './cap.js'\n"
    package = '{"type": "module", "scripts": {"test": "node --test"}}'
    repo = sandbox.repo({"cap.js": code, "cap.test.js": head + tests, "package.json": package})
    sandbox.run("fill", "cut", "cap.js", cwd=repo)
    hint = sandbox.run("fill", "hint", "--json", cwd=repo).json["hint"]
    assert 'Its tests include "doubles it", in cap.test.js.' in hint


def test_a_misspelt_function_gets_the_near_names_alone(sandbox, repo):
    error = sandbox.run("fill", "cut", "query.py", "--function", "serch", cwd=repo, expect=1).err
    assert "Did you mean:\n  Query.search" in error
    assert "fragment" not in error
