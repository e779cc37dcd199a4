"""The registry of languages. Hooks may import it: a language's module loads when asked for."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.syntax.language import Language


class Entry:
    """What a hook may know of a language, without paying for its module.

    `signs` are its file endings, its whole names after a `/`, and its interpreters after a `!`.
    """

    def __init__(self, signs: str, comment: str = "//", *, indents: bool = False) -> None:
        self.signs, self.comment, self.indents = signs.split(), comment, indents


# One line for each module of this package. With no file to go by, runners are tried in this order.
REGISTRY = {
    "python": Entry("py pyw !python", "#", indents=True),
    "javascript": Entry("js jsx mjs cjs !node"),
    "typescript": Entry("ts mts cts"),
    "tsx": Entry("tsx"),
    "go": Entry("go"),
    "rust": Entry("rs"),
    "java": Entry("java"),
    "kotlin": Entry("kt kts"),
    "csharp": Entry("cs"),
    "ruby": Entry("rb rake gemspec /rakefile /gemfile !ruby", "#"),
    "php": Entry("php phtml !php"),
    "c": Entry("c"),
    # A header may be either, and the C++ grammar reads both.
    "cpp": Entry("cc cpp cxx c++ h hh hpp hxx h++ ipp inl tpp"),
}
_BY_SIGN = {sign: name for name, entry in REGISTRY.items() for sign in entry.signs}


def named(name: str) -> Language:
    language: Language = __import__(f"{__name__}.{name}", fromlist=["LANGUAGE"]).LANGUAGE
    return language


def every() -> list[Language]:
    return [named(name) for name in REGISTRY]


def name_of(path: str, source: bytes = b"") -> str:
    """A key of the registry, or "". By the file's name, or by its `#!` line if it has no ending."""
    ending = ending_of(path)
    name = _BY_SIGN.get(ending or f"/{os.path.basename(path).lower()}", "")
    return name or ("" if ending else _BY_SIGN.get(f"!{interpreter_of(source)}", ""))


def language_of(path: str, source: bytes = b"") -> Language | None:
    return named(name) if (name := name_of(path, source)) else None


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
