"""The languages that Learner can parse, and which one a file is in. Loads no grammar."""

import os


class Language:
    """`module.entry()` gives the tree-sitter grammar."""

    __slots__ = ("entry", "module", "name", "title")

    def __init__(self, name: str, title: str, module: str = "", entry: str = "language") -> None:
        self.name = name
        self.title = title
        self.module = f"tree_sitter_{module or name}"
        self.entry = entry


PYTHON = Language("python", "Python")
JAVASCRIPT = Language("javascript", "JavaScript")
TYPESCRIPT = Language("typescript", "TypeScript", entry="language_typescript")
TSX = Language("tsx", "TSX", "typescript", "language_tsx")
GO = Language("go", "Go")
RUST = Language("rust", "Rust")
JAVA = Language("java", "Java")
C = Language("c", "C")
CPP = Language("cpp", "C++")
CSHARP = Language("csharp", "C#", "c_sharp")
RUBY = Language("ruby", "Ruby")
KOTLIN = Language("kotlin", "Kotlin")

_ENDINGS = {
    PYTHON: "py pyw",
    JAVASCRIPT: "js jsx mjs cjs",
    TYPESCRIPT: "ts mts cts",
    TSX: "tsx",
    GO: "go",
    RUST: "rs",
    JAVA: "java",
    C: "c",
    # A header may be either, and the C++ grammar reads both.
    CPP: "cc cpp cxx c++ h hh hpp hxx h++ ipp inl tpp",
    CSHARP: "cs",
    RUBY: "rb rake gemspec",
    KOTLIN: "kt kts",
}
LANGUAGES = tuple(_ENDINGS)
_BY_ENDING = {e: language for language, endings in _ENDINGS.items() for e in endings.split()}
_BY_NAME = {"rakefile": RUBY, "gemfile": RUBY}
_BY_INTERPRETER = {"python": PYTHON, "node": JAVASCRIPT, "ruby": RUBY}


def language_of(path: str, source: bytes = b"") -> Language | None:
    """By the file's name, or by the `#!` line of `source` when the name has no ending."""
    ending = ending_of(path)
    if ending:
        return _BY_ENDING.get(ending)
    return _BY_NAME.get(os.path.basename(path).lower()) or _BY_INTERPRETER.get(
        interpreter_of(source)
    )


def ending_of(path: str) -> str:
    """`py` for `src/Cart.PY`."""
    return os.path.splitext(path)[1][1:].lower()


def interpreter_of(source: bytes) -> str:
    """`python` for a script that starts with `#!/usr/bin/env python3.11`."""
    if not source.startswith(b"#!"):
        return ""
    for word in source[2:200].partition(b"\n")[0].decode(errors="replace").split():
        name = os.path.basename(word).rstrip("0123456789.")
        if name != "env" and not name.startswith("-"):
            return name
    return ""
