"""A small workspace for each test runner: one file tests `rest`, and another is unrelated."""

import shlex
import subprocess
import sys
from typing import NamedTuple

from tests.support import OUTER_ENV

TOOLS = {
    "PATH": OUTER_ENV["PATH"],
    "RUSTUP_HOME": OUTER_ENV.get("RUSTUP_HOME", f"{OUTER_ENV['HOME']}/.rustup"),
}


class Shop(NamedTuple):
    source: str
    test: str
    files: dict
    packages: tuple = ()


def _python(head, check):
    return {
        "shop/__init__.py": "",
        "shop/cart.py": "def rest(paid, price):\n    if paid < price:\n        return 0\n"
        "    return paid - price\n",
        "tests/test_paying.py": f"from shop.cart import rest\n{head}",
        "tests/test_other.py": check,
    }


def _javascript(script, head):
    return {
        ".gitignore": "node_modules\n",
        "package.json": '{"private": true}',
        "packages/shop/package.json": f'{{"scripts": {{"test": "exit 1 && {script}"}}}}',
        "packages/shop/cart.js": "exports.rest = function (paid, price) {\n"
        "  if (paid < price) {\n    return 0;\n  }\n  return paid - price;\n};\n",
        "packages/shop/paying.test.js": f"{head}const assert = require('assert');\n"
        "const { rest } = require('./cart.js');\n"
        "test('change is given', () => {\n  assert.strictEqual(rest(10, 3), 7);\n"
        "  assert.strictEqual(rest(1, 3), 0);\n});\n",
        "packages/shop/other.test.js": f"{head}test('unrelated', () => {{ throw 1; }});\n",
    }


_POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><version>1</version>"
    "<properties><maven.compiler.source>8</maven.compiler.source>"
    "<maven.compiler.target>8</maven.compiler.target></properties>%s</project>"
)
_JUNIT = (
    "<artifactId>shop</artifactId><dependencies><dependency><groupId>junit</groupId>"
    "<artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>"
)
_JS = ("packages/shop/cart.js", "packages/shop/paying.test.js")
SHOPS = {
    "pytest": Shop(
        "shop/cart.py",
        "tests/test_paying.py",
        _python(
            "def test_change_is_given():\n    assert rest(10, 3) == 7\n"
            "    assert rest(1, 3) == 0\n",
            "def test_unrelated():\n    assert False\n",
        )
        | {".venv/bin/python": f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'},
    ),
    "unittest": Shop(
        "shop/cart.py",
        "tests/test_paying.py",
        _python(
            "import unittest\nclass T(unittest.TestCase):\n    def test_change_is_given(self):\n"
            "        self.assertEqual(rest(10, 3), 7)\n        self.assertEqual(rest(1, 3), 0)\n",
            "import unittest\nclass U(unittest.TestCase):\n    def test_unrelated(self): 1 / 0\n",
        )
        | {".venv/bin/python": '#!/bin/sh\nexec /usr/bin/python3 "$@"\n'},
    ),
    "node": Shop(
        *_JS, _javascript("node --test *.test.js", "const test = require('node:test');\n")
    ),
    "vitest": Shop(*_JS, _javascript("vitest --globals --coverage", ""), ("vitest@3.2.4",)),
    "jest": Shop(*_JS, _javascript("jest --coverage", ""), ("jest@29.7.0",)),
    "go": Shop(
        "shop/cart/cart.go",
        "shop/cart/paying_test.go",
        {
            "shop/go.mod": "module shop\n\ngo 1.12\n",
            "shop/cart/cart.go": "package cart\n\nfunc rest(paid, price int) int {\n"
            "\tif paid < price {\n\t\treturn 0\n\t}\n\treturn paid - price\n}\n",
            "shop/cart/paying_test.go": 'package cart\n\nimport "testing"\n\n'
            "func TestChangeIsGiven(t *testing.T) {\n"
            "\tif got := rest(10, 3); got != 7 || rest(1, 3) != 0 {\n"
            '\t\tt.Errorf("got %d, want 7", got)\n\t}\n}\n',
            "shop/cart/other_test.go": 'package cart\n\nimport "testing"\n\n'
            "func TestUnrelated(t *testing.T) { t.Fail() }\n",
        },
    ),
    "cargo": Shop(
        "shop/src/lib.rs",
        "shop/tests/paying.rs",
        {
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
            "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "shop/src/lib.rs": "pub fn rest(paid: i32, price: i32) -> i32 {\n"
            "    if paid < price {\n        return 0;\n    }\n    paid - price\n}\n",
            "shop/tests/paying.rs": "use shop::rest;\n#[test]\nfn change_is_given() {\n"
            "    assert_eq!(rest(10, 3), 7);\n    assert_eq!(rest(1, 3), 0);\n}\n",
            "shop/tests/other.rs": "#[test]\nfn unrelated() { panic!() }\n",
        },
    ),
    "maven": Shop(
        "shop/src/main/java/Cart.java",
        "shop/src/test/java/PayingTest.java",
        {
            ".gitignore": "target\n",
            "pom.xml": _POM % "<artifactId>all</artifactId><packaging>pom</packaging>"
            "<modules><module>shop</module></modules>",
            "shop/pom.xml": _POM % _JUNIT,
            "shop/src/main/java/Cart.java": "class Cart {\n"
            "  static int rest(int paid, int price) {\n    if (paid < price) {\n      return 0;\n"
            "    }\n    return paid - price;\n  }\n}\n",
            "shop/src/test/java/PayingTest.java": "import static org.junit.Assert.*;\n"
            "public class PayingTest {\n  @org.junit.Test public void changeIsGiven() {\n"
            "    assertEquals(7, Cart.rest(10, 3));\n"
            "    assertEquals(0, Cart.rest(1, 3));\n  }\n}\n",
            "shop/src/test/java/OtherTest.java": "public class OtherTest {\n"
            "  @org.junit.Test public void unrelated() { throw new Error(); }\n}\n",
        },
    ),
}
SLOW = ("vitest", "jest", "maven", "go")


def opened(sandbox, name):
    """The shop as a repository with its packages, and the environment that its tools need."""
    shop = SHOPS[name]
    repo = sandbox.repo(shop.files)
    if (repo / ".venv").exists():
        (repo / ".venv/bin/python").chmod(0o755)
    if shop.packages:
        install = ["npm", "install", "--no-save", "--no-package-lock", "--silent", *shop.packages]
        cache = {"npm_config_cache": str(sandbox.base / "npm")}
        subprocess.run(install, cwd=repo, env=OUTER_ENV | cache, check=True, timeout=900)
    network = {k: v for k, v in OUTER_ENV.items() if "proxy" in k.lower() or k == "MAVEN_OPTS"}
    return repo, TOOLS | network | {"GOCACHE": f"{sandbox.env['XDG_CACHE_HOME']}/go"}
