"""Syntax that a grammar lacks hides no function, and changes no function's name."""

import pytest

from learner.syntax.functions import functions_in

TYPESCRIPT = "function before() {}\n%s\nclass Shelf {\n  %s\n  lend() {}\n}\nfunction after() {}\n"
PYTHON = "def before(): ...\nclass Shelf%s:\n    %s\n    def lend(self): ...\ndef after(): ...\n"
JAVA = "%s class Shelf {\n  void before() { %s }\n  void lend() {}\n  void after() {}\n}\n"
RUST = "fn before() {}\n%s\nimpl Shelf {\n    fn lend() { %s }\n}\nfn after() {}\n"
CASES = {
    "export type *": ("a.ts", TYPESCRIPT % ("export type * from './types'", "")),
    "import defer": ("a.ts", TYPESCRIPT % ("import defer * as late from './late'", "")),
    "attributes": ("a.js", TYPESCRIPT % ("export * from './a.json' with { type: 'json' }", "")),
    "variance": ("a.ts", TYPESCRIPT % ("interface Box<in out T> { value: T }", "accessor n = 1")),
    "overloads": (
        "a.ts",
        TYPESCRIPT % ("interface Get {\n  <A>(a: A): Box<A>\n\n  <A, B>(a: A, b: B): B\n}", ""),
    ),
    "unheard of, in TypeScript": ("a.ts", TYPESCRIPT % ("const n = a |> f(%)", "lazy tally = 1")),
    "a default type": ("a.py", PYTHON % ("[T = int]", "pass")),
    "nested default types": ("a.py", PYTHON % ("[T = dict[str, list[int]], *Ts = *U]", "pass")),
    "unheard of, in Python": ("a.py", PYTHON % ("", "size = shelf?.size ?? 0")),
    "a value class": ("A.java", JAVA % ("import module java.base;\nvalue", "")),
    "unheard of, in Java": ("A.java", JAVA % ("", "var a = b with { size = 1; };")),
    "a const trait": ("a.rs", RUST % ("const trait Size { const N: usize; }", "")),
    "unheard of, in Rust": ("a.rs", RUST % ("", "let a = b.use ?? c;")),
    "a generic method": (
        "a.go",
        "package a\nfunc before() {}\nfunc (s *Shelf) lend[T any](t T) {}\nfunc after() {}\n",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_functions_on_both_sides_are_found_under_their_names(case):
    file, source = CASES[case]
    found = {function.name: function.first_line for function in functions_in(file, source.encode())}
    owner = "Shelf." * file.endswith(".java")
    assert list(found) == [f"{owner}before", "Shelf.lend", f"{owner}after"]
    for name, line in found.items():
        assert name.rpartition(".")[2] in source.split("\n")[line - 1]
