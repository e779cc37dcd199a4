"""Edges that a search for names gets wrong. benchmarks/maps has the real projects."""

import pytest

from tests.course.map.test_languages import Mapped


def test_a_file_with_syntax_that_the_grammar_lacks_is_read(sandbox):
    overloads = "".join(f"  <A{n}>(path: A{n}): Box<A{n}>\n\n" for n in range(30))
    found = Mapped(
        sandbox,
        {
            "src/index.ts": "export type * from './types'\nexport * from './box'\n",
            "src/types.ts": (
                f"import type {{ Box }} from './box'\nexport interface Get {{\n{overloads}}}\n"
                "export type Late = import('./late').Late\n"
            ),
            "src/box.ts": "export class Box<in out T> {}\n",
            "src/late.ts": "export type Late = 1\n",
            "shelf.py": "import fees\nclass A[T = int]:\n    import disk\ndef lend(): ...\n",
            "fees.py": "",
            "disk.py": "",
        },
    )
    assert found.found["skipped_files"] == []
    assert found.imports == {
        "src/index.ts": ["src/box.ts", "src/types.ts"],
        "src/types.ts": ["src/box.ts", "src/late.ts"],
        "shelf.py": ["disk.py", "fees.py"],
    }
    assert found.symbols("src/types.ts") == ["Get", "Late"]
    assert found.symbols("shelf.py") == ["A", "lend"]


def test_the_scripts_of_components_are_read(sandbox):
    found = Mapped(
        sandbox,
        {
            "package.json": "{}",
            "src/main.ts": "import App from './App.vue'\ncreateApp(App).mount('#app')\n",
            "src/App.vue": (
                "<template><p>import a from './unused'</p></template>\n"
                "<!-- <script>import './unused'</script> -->\n"
                '<script setup lang="ts" generic="T extends Map<A, B>">\n'
                "import Row from '@/Row.svelte'\n</script>\n"
                '<script src="./extra.js"></script>\n'
            ),
            "src/Row.svelte": (
                "<h1>Row</h1>\r\n<script>\r\nimport { fee } from '$lib/fees'\r\n"
                "export function total() {}\r\n</script>\r\n"
            ),
            "src/lib/fees.ts": "export const fee = 1\n",
            "src/extra.js": "",
            "src/unused.ts": "",
        },
    )
    assert found.imports == {
        "src/main.ts": ["src/App.vue"],
        "src/App.vue": ["src/Row.svelte", "src/extra.js"],
        "src/Row.svelte": ["src/lib/fees.ts"],
    }
    assert found.modules["src/Row.svelte"]["symbols"][0]["line"] == 4
    assert found.entries == {"src/main.ts": "starts the application"}


def test_typescript_follows_inherited_paths_and_a_package_s_own_tables(sandbox):
    found = Mapped(
        sandbox,
        {
            "tsconfig.base.json": '{"compilerOptions": {"paths": {"db": ["./db/main.ts"]}}}',
            "db/main.ts": "",
            "app/tsconfig.json": '{"extends": "../tsconfig.base"}',
            "app/package.json": '{"imports": {"#log": {"node": "./log.js"}}}',
            "app/log.ts": "",
            "app/globals.d.ts": "",
            "app/a.ts": (
                '/// <reference path="globals.d.ts" />\n'
                "import 'db'\nimport '#log'\nimport '@s/ui/forms/text'\n"
                "const sample = `import './unused'`\n"
            ),
            "app/unused.ts": "",
            "ui/package.json": '{"name": "@s/ui", "exports": {"./forms/*": "./dist/f/*.js"}}',
            "ui/src/f/text.tsx": "",
        },
    )
    assert found.imports == {
        "app/a.ts": ["app/globals.d.ts", "app/log.ts", "db/main.ts", "ui/src/f/text.tsx"]
    }


def test_go_tells_a_method_a_field_and_a_local_from_a_function_of_that_name(sandbox):
    files = {
        "string.go": "func String(name string) {}\nfunc size() int { return 0 }",
        "bool.go": "type boolValue bool\nfunc (b boolValue) String() string { return b.String() }",
        "field.go": "type box struct{ size int }\nvar one = box{size: 1}.size",
        "local.go": "func count(String int) int { size := String; return size }",
        "set.go": "type Set struct{}\nfunc New() *Set { return nil }",
        "parse.go": "func (s *Set) Parse() {}",
        "other.go": "type Other struct{}\nfunc (o Other) Parse() {}",
        "use.go": 'func run() { New().Parse(); String("a") }',
    }
    found = Mapped(sandbox, {name: f"package flags\n{text}\n" for name, text in files.items()})
    assert found.imports == {"parse.go": ["set.go"], "use.go": ["parse.go", "set.go", "string.go"]}


def test_java_follows_the_compiler_s_scopes_and_the_results_of_calls(sandbox):
    files = {
        "a/Desk.java": "import b.Loan;\nclass Desk { class Fee {} Fee f; int n = Loan.of().days; }",
        "a/Loan.java": "class Loan {}",
        "a/Fee.java": "class Fee {}",
        "b/Loan.java": "public class Loan { public static Term of() {} public Rate rate() {} }",
        "b/Term.java": "public class Term { public int days; }",
        "b/Rate.java": "public class Rate {}",
    }
    found = Mapped(sandbox, {name: f"package {name[0]};\n{text}\n" for name, text in files.items()})
    assert found.imports["a/Desk.java"] == ["b/Loan.java", "b/Term.java"]


def test_each_skipped_file_is_named_with_its_reason(sandbox):
    files = {"a.py": "", "broken.py": "def f(:\n", "App.swift": "", "dist/a.js": ""}
    repo = sandbox.repo(files)
    skipped = sandbox.run("course", "map", "--json", cwd=repo).json["skipped_files"]
    assert [tuple(file.values()) for file in skipped] == [
        ("broken.py", "unparsable", "nothing in it parses as Python"),
        ("App.swift", "unsupported", "the imports of .swift files are not read"),
        ("dist/a.js", "generated", "it is named like output"),
    ]
    said = sandbox.run("course", "map", cwd=repo).out
    assert all(file["path"] in said and file["why"] in said for file in skipped)


def test_a_brace_in_text_does_not_end_a_body(sandbox):
    found = Mapped(
        sandbox,
        {
            "go.mod": "module shelf\n",
            "a.go": (
                "package shelf\nfunc First() {\n\t_ = `\n}\nfunc Quoted() {\n`\n\t_ = '{' // {\n"
                '\tLate("\\"{")\n}\nfunc Second() {\n\t/* } */\n}\ntype Third struct{}\n'
            ),
            "b.go": "package shelf\nfunc Late(string) {\n\tnot go at all\n}\n",
            "A.java": (
                "/*\n * Why.\n */public/**/class A {\n"
                '  public void first() { f("""\n  }" """, \'}\'); // }\n    }\n'
                "    public void second() throws E { new R(1); /* { */\n  }\n}\n"
            ),
            "R.java": "public record R(int size) {\n  public int twice() { return 2; }\n}\n",
        },
    )
    assert found.imports == {"a.go": ["b.go"], "A.java": ["R.java"]}
    assert found.symbols("a.go") == ["First", "Second", "Third"]
    assert [symbol["line"] for symbol in found.modules["a.go"]["symbols"]] == [2, 10, 13]
    assert found.symbols("A.java") == ["A", "A.first", "A.second"]
    assert [symbol["line"] for symbol in found.modules["A.java"]["symbols"]] == [3, 4, 7]
    assert found.symbols("R.java") == ["R", "R.twice"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_indented_body_hides_no_import_and_moves_no_line(sandbox, line_end):
    files = {
        "a.py": (
            '\nclass First:\n    def lend(self):\n        """Lends."""\n\n        return 1\n'
            "    def late(self):\n        import b\n"
            'def second():\n    return """\ndef quoted():\n    x"""\n'
            "def third(\n    size,\n) -> int:\n    x = 1\n# Why.\n    return x\nLAST = 1\n"
        ),
        "b.py": "",
        "a.ts": (
            "\nexport function first() {\n  return `\n}\nexport function quoted() {\n  `\n}\n"
            "export class Second {\n  lend() {\n    // import './c'\n  }\n"
            "  late() {\n    return import('./b')\n  }\n}\n"
            "const third = () => {\n  return 1\n}\nexport {\n  third,\n}\n"
        ),
        "b.ts": "\nfunction start() {\n  // app.listen(80)\n}\n" * 3,
        "c.ts": "\nfunction start() {\n  app.listen(80)\n}\n" * 3,
        "src/lib.rs": "mod a;\nmod b;\n",
        "src/a.rs": (
            "\npub struct First {\n    size: u8,\n}\nimpl First {\n"
            "    pub fn lend<'a>() {\n        let _ = '}';\n    }\n"
            "    pub fn late() {\n        crate::b::run();\n    }\n}\n"
            "mod tests {\n    #[test]\n    fn lends() {\n        lend();\n    }\n}\n"
        ),
        "src/b.rs": "",
    }
    found = Mapped(sandbox, {path: text.replace("\n", line_end) for path, text in files.items()})

    def lines(path):
        return {symbol["name"]: symbol["line"] for symbol in found.modules[path]["symbols"]}

    assert found.imports == {
        "a.py": ["b.py"],
        "a.ts": ["b.ts"],
        "src/lib.rs": ["src/a.rs", "src/b.rs"],
        "src/a.rs": ["src/b.rs"],
    }
    assert lines("a.py") == {"First": 2, "second": 9, "third": 13, "LAST": 19}
    assert lines("a.ts") == {"first": 2, "Second": 8, "third": 20}
    assert lines("src/a.rs") == {"First": 2, "First.lend": 6, "First.late": 9}
    assert found.modules["src/a.rs"]["tests"] == ["src/a.rs"]
    assert [entry["path"] for entry in found.found["entry_points"]] == ["c.ts"]
