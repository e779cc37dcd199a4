import subprocess
import sys

import pytest

from learner.syntax import comments, languages, parsing
from learner.syntax.functions import functions_in

NAMES = {
    "a.py": ("class A:\n  @x\n  def m(self):\n    def n(): return 1\n    return 2\n", "A.m A.m.n"),
    "a.js": (
        "class A { m() { return 1 } f = () => 2 }\nconst g = (a) => { function h() {} }\n"
        "A.prototype.z = function () {}\nmodule.exports = { k() { return { j() {} } } }\n",
        "A.m A.f g g.h A.z k k.j",
    ),
    "a.ts": (
        "namespace N { export abstract class A { m(): void {} abstract n(): void } }",
        "N.A.m",
    ),
    "a.tsx": ("export const A = memo((p: P) => <a />)\nconst b = xs.map((x) => x + 1)", "A"),
    "a.go": ("package a\nfunc (c *Cart[T]) M() int { return 1 }\nfunc f() {}\n", "Cart.M f"),
    "a.rs": ("impl<'a> Show for Cart<'a> { fn m(&self) { fn n() {} } }", "Cart.m Cart.m.n"),
    "A.java": ("class A { A() {} void m() { new B() { void n() {} }; } }", "A.A A.m A.m.n"),
    "a.c": ("static char *f(int a) { return 0; }\nint g(void);\n", "f"),
    "a.cpp": (
        "namespace n { template <class T> int &A<T>::f() const { return x; }\n"
        "struct B { ~B() {} bool operator<(B b) { return 1; } }; }",
        "A.f B.~B B.operator<",
    ),
    "A.cs": ("class A { int M() => 1; void K() { int L(int a) { return a; } } }", "A.M A.K A.K.L"),
    "a.rb": (
        "module M\nclass A::B\ndef m(a)\n1\nend\ndef self.k = 2\nend\nend\n",
        "M.A.B.m M.A.B.k",
    ),
    "a.kt": ("class A {\n fun m(): Int = 1\n}\nfun String.e() {\n}\n", "A.m e"),
}
TWO = "# é\ndef one():\n    return 'é'\n\ndef two():\n    pass\n"


@pytest.mark.parametrize("file", NAMES)
def test_functions_have_qualified_names(file):
    source, names = NAMES[file]
    assert [function.name for function in functions_in(file, source.encode())] == names.split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_the_same_however_the_file_was_saved(encoding, newline):
    found = functions_in("A.PY", TWO.replace("\n", newline).encode(encoding))
    assert [(f.name, f.first_line, f.last_line) for f in found] == [("one", 2, 3), ("two", 5, 6)]


def test_what_cannot_be_parsed_has_no_functions(monkeypatch):
    assert functions_in("notes.txt", b"def f(): pass") == []
    assert functions_in("a.py", b"def f(): pass\n" + b" " * parsing.SIZE_LIMIT) == []
    assert functions_in("a.js", b"[" * 20_000 + b"function f() {}" + b"]" * 20_000) == []
    monkeypatch.setattr(parsing, "TIME_LIMIT_SECONDS", 0)
    with pytest.raises(parsing.UnparsableError, match="took over"):
        parsing.parse(languages.named("go"), b"package slow")


@pytest.mark.parametrize(
    ("file", "source", "comment"),
    [
        ("src/Cart.KT", b"", "// x"),
        ("Rakefile", b"", "# x"),
        ("bin/serve", b"#!/usr/bin/env -S node --watch\n", "// x"),
        ("bin/deploy", b"#!/bin/bash\n", "# x"),
        ("Dockerfile.dev", b"", "# x"),
        ("CMakeLists.txt", b"", "# x"),
        ("query.sql", b"", "-- x"),
        ("page.html", b"", "<!-- x -->"),
        ("notes.txt", b"", None),
        ("data.json", b"", None),
        ("sql", b"", None),
    ],
)
def test_comment_syntax_follows_the_name(file, source, comment):
    found = comments.comment_of(file, source)
    assert (found and found.around("x")) == comment


def test_only_the_needed_grammar_loads():
    probe = (
        "import sys; from learner.syntax.functions import functions_in as f; f('a.go', b'');"
        "print(*(m for m in sys.modules if m.startswith('tree_sitter_') and '.' not in m))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "tree_sitter_go\n"


def test_a_handler_is_named_by_its_route_or_its_event():
    source = b"""
app.get('/carts/:id', auth, async (c) => { return c.json(1) })
el.addEventListener("click", function () { go(1) })
const save = debounce(async () => { await put(1) })
cache.get('key', () => { go(1) })
it('works', () => { items.map((item) => item + 1).then(() => go(1)) })
"""
    names = [function.name for function in functions_in("a.js", source)]
    assert names == ["GET /carts/:id", "on click", "save"]


def test_a_function_knows_the_one_around_it_even_if_that_has_no_name():
    source = b"run(() => {\n  function a() {\n    function b() {}\n  }\n});\nfunction c() {}\n"
    found = {f.name: f.outer and f.outer.type for f in functions_in("a.js", source)}
    assert found == {"a": "arrow_function", "a.b": "function_declaration", "c": None}
