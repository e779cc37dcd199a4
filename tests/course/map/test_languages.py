"""For each language: its entry points, imports, public symbols and the tests that reach them."""

import pytest

from tests.exercise import corpus


class Mapped:
    def __init__(self, sandbox, files):
        self.found = sandbox.run("course", "map", "--json", "--all", cwd=sandbox.repo(files)).json
        self.modules = {module["path"]: module for module in self.found["modules"]}
        self.entries = {entry["path"]: entry["why"] for entry in self.found["entry_points"]}
        self.imports = {path: m["imports"] for path, m in self.modules.items() if m["imports"]}

    def symbols(self, path):
        return [symbol["name"] for symbol in self.modules[path]["symbols"]]


def test_python(sandbox):
    found = Mapped(
        sandbox,
        {
            "pyproject.toml": '[project.scripts]\nshelf = "shelf.cli:main"\n',
            "src/shelf/__init__.py": "from .loans import lend\n",
            "src/shelf/cli.py": "import json, shelf.loans as l\ndef f():\n from . import fees\n",
            "src/shelf/loans.py": (
                '"""Do not import shelf.cli here."""\nfrom .store.disk import *\nLIMIT: int = 3\n'
                "@cache\nasync def lend(): ...\ndef _helper(): ...\n"
                "if FAST:\n    class Loan: ...\nelse:\n    class Loan: ...\n"
            ),
            "src/shelf/fees.py": "__all__ = ['fee']\ndef fee(): ...\ndef other(): ...\n",
            "src/shelf/json.py": "",
            "src/shelf/store/disk.py": "from .. import fees\n",
            "tools/seed.py": "import helper\nif __name__ == '__main__':\n    def local(): ...\n",
            "tools/helper.py": "",
            "tests/test_loans.py": "from shelf import lend\nlend()\n",
        },
    )
    assert found.imports == {
        "src/shelf/__init__.py": ["src/shelf/loans.py"],
        "src/shelf/cli.py": ["src/shelf/fees.py", "src/shelf/loans.py"],
        "src/shelf/loans.py": ["src/shelf/store/disk.py"],
        "src/shelf/store/disk.py": ["src/shelf/fees.py"],
        "tools/seed.py": ["tools/helper.py"],
    }
    assert found.entries == {
        "src/shelf/cli.py": "the command shelf",
        "src/shelf/__init__.py": "the package shelf",
        "tools/seed.py": "runs as a script",
    }
    assert found.modules["src/shelf/loans.py"]["symbols"] == [
        {"name": "LIMIT", "kind": "constant", "line": 3, "tests": 0},
        {"name": "lend", "kind": "function", "line": 5, "tests": 1},
        {"name": "Loan", "kind": "class", "line": 8, "tests": 0},
    ]
    assert found.symbols("src/shelf/fees.py") == ["fee"]
    assert found.modules["src/shelf/fees.py"]["tests"] == ["tests/test_loans.py"]
    assert found.modules["src/shelf/cli.py"]["tests"] == []


def test_javascript(sandbox):
    found = Mapped(
        sandbox,
        {
            "package.json": '{"name": "shelf", "main": "lib/shelf", "bin": {"desk": "bin/run"}}',
            "bin/run.js": "require('..'); // require('../lib/late')\n",
            "lib/shelf.js": (
                "const fees = require('./fees');\nconst fs = require('fs');\n"
                "module.exports = Shelf;\nShelf.prototype.lend = function () {\n"
                "  return import('./late.mjs');\n};\n"
            ),
            "lib/fees/index.js": "exports.fee = () => 1;\nmodule.exports = { rate, waive() {} };\n",
            "lib/late.mjs": "export default class Late {}\nexport const a = 1, b = () => <p/>;\n",
            "lib/shelf.test.js": "const Shelf = require('./shelf');\n",
        },
    )
    assert found.imports == {
        "bin/run.js": ["lib/shelf.js"],
        "lib/shelf.js": ["lib/fees/index.js", "lib/late.mjs"],
    }
    assert found.entries == {"bin/run.js": "the command desk", "lib/shelf.js": "the package shelf"}
    assert found.symbols("lib/shelf.js") == ["Shelf", "Shelf.lend"]
    assert set(found.symbols("lib/fees/index.js")) == {"fee", "rate", "waive"}
    assert set(found.symbols("lib/late.mjs")) == {"Late", "a", "b"}
    assert found.modules["lib/late.mjs"]["tests"] == ["lib/shelf.test.js"]


def test_typescript(sandbox):
    found = Mapped(
        sandbox,
        {
            "app/tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"], // alias\n}}}',
            "app/src/View.tsx": "import '@s/core';\nimport type { T } from '@/types';\n",
            "app/src/types.ts": "export interface T {}\nexport type U = T;\nenum Hidden {}\n",
            "core/package.json": '{"name": "@s/core", "exports": {".": {"import": "./dist/a.js"}}}',
            "core/src/a.ts": "export * from './loans.js';\n",
            "core/src/loans.ts": "function f() {}\nexport { f as lend };\n",
            "core/__tests__/loans.ts": "import { lend } from '../src/loans';\n",
        },
    )
    assert found.imports == {
        "app/src/View.tsx": ["app/src/types.ts", "core/src/a.ts"],
        "core/src/a.ts": ["core/src/loans.ts"],
    }
    assert found.entries == {"core/src/a.ts": "the package @s/core"}
    assert found.found["languages"] == {"typescript": 5}
    assert found.symbols("app/src/types.ts") == ["T", "U"]
    assert found.modules["core/src/loans.ts"]["symbols"][0]["tests"] == 1


def test_go(sandbox):
    found = Mapped(
        sandbox,
        {
            "go.mod": "module example.invalid/shelf\n",
            "cmd/shelf/main.go": (
                'package main\nimport (\n"fmt"\nl "example.invalid/shelf/loans"\n)\n'
                "func main() { fmt.Println(l.Lend()) }\n"
            ),
            "loans/loans.go": (
                "package loans\n// Not Unused.\ntype Loan struct{}\nconst (\nA, B = 1, 2\n)\n"
                "func Lend() int { return fee() }\nfunc (l *Loan) Due() {}\nfunc hidden() {}\n"
            ),
            "loans/fees.go": "package loans\nfunc fee() int { return 1 }\n",
            "loans/unused.go": "package loans\nvar Unused = 1\n",
            "loans/loans_test.go": "package loans\nfunc TestLend() { Lend() }\n",
        },
    )
    assert found.imports == {
        "cmd/shelf/main.go": ["loans/loans.go"],
        "loans/loans.go": ["loans/fees.go"],
    }
    assert found.entries == {"cmd/shelf/main.go": "has func main"}
    assert found.symbols("loans/loans.go") == ["Loan", "A", "B", "Lend", "Loan.Due"]
    assert found.modules["loans/fees.go"]["tests"] == ["loans/loans_test.go"]
    assert found.modules["loans/unused.go"]["tests"] == []


def test_rust(sandbox):
    found = Mapped(
        sandbox,
        {
            "Cargo.toml": '[package]\nname = "book-shelf"\n',
            "src/main.rs": "use book_shelf::loans::{self, fees::{fee as f}};\nfn main() {}\n",
            "src/lib.rs": "pub mod loans;\ncfg_disk! {\n    mod store;\n}\n",
            "src/loans.rs": (
                "pub mod fees;\npub struct Loan;\npub(crate) fn inner() {}\n"
                "impl Loan {\n pub fn due() { crate::store::save() }\n fn hidden() {}\n}\n"
            ),
            "src/loans/fees.rs": "use super::Loan;\npub fn fee() {}\n#[test]\nfn works() {}\n",
            "src/store/mod.rs": "use std::fs;\npub fn save() {}\n",
            "tests/api.rs": "use book_shelf::loans::Loan;\n",
        },
    )
    assert found.imports == {
        "src/main.rs": ["src/loans.rs", "src/loans/fees.rs"],
        "src/lib.rs": ["src/loans.rs", "src/store/mod.rs"],
        "src/loans.rs": ["src/loans/fees.rs", "src/store/mod.rs"],
        "src/loans/fees.rs": ["src/loans.rs"],
    }
    assert found.entries == {"src/lib.rs": "the crate book_shelf", "src/main.rs": "has fn main"}
    assert found.symbols("src/loans.rs") == ["Loan", "Loan.due"]
    assert found.modules["src/loans/fees.rs"]["tests"] == ["src/loans/fees.rs", "tests/api.rs"]


def test_java(sandbox):
    main, test = "src/main/java/com/example/", "src/test/java/com/example/LoanTest.java"
    found = Mapped(
        sandbox,
        {
            f"{main}App.java": (
                "package com.example;\nimport static com.example.build.Fee.of;\n"
                "class App { public static void main(String[] a) { new Loan(); } }\n"
            ),
            f"{main}Loan.java": (
                "package com.example;\nimport com.example.build.*;\n/** Not App. */\n"
                "public class Loan {\n public Rate due() {}\n void hidden() {}\n}\n"
            ),
            f"{main}build/Fee.java": "package com.example.build;\npublic record Fee() {}\n",
            f"{main}build/Rate.java": (
                "package com.example.build;\npublic interface Rate { int get(); }\n"
            ),
            test: "package com.example;\nclass LoanTest { Loan loan; }\n",
        },
    )
    assert found.imports == {
        f"{main}App.java": [f"{main}Loan.java", f"{main}build/Fee.java"],
        f"{main}Loan.java": [f"{main}build/Rate.java"],
    }
    assert found.entries == {f"{main}App.java": "has a main method"}
    assert found.symbols(f"{main}Loan.java") == ["Loan", "Loan.due"]
    assert found.symbols(f"{main}build/Rate.java") == ["Rate", "Rate.get"]
    assert found.modules[f"{main}build/Rate.java"]["tests"] == [test]


@pytest.mark.full
@pytest.mark.parametrize(
    ("language", "chief"),
    [
        ("Python", "console.py"),
        ("JavaScript", "linter.js"),
        ("TypeScript", "Observable.ts"),
        ("Go", "command.go"),
        ("Rust", "search.rs"),
        ("Java", "StringUtils.java"),
    ],
)
def test_a_real_package_s_chief_module_ranks_near_the_top(sandbox, language, chief):
    repo = sandbox.repo({".gitignore": "cache/\nvendor/\n"})
    corpus.source_files(language, repo.root)
    found = sandbox.run("course", "map", "--json", cwd=repo).json
    assert chief in [module["path"].rpartition("/")[2] for module in found["modules"][:10]]
    assert found["skipped"]["unparsable"] <= found["files"] // 50
