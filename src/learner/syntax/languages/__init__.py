"""The registry of languages. Hooks may import it: a language's module loads when asked for."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.syntax.language import Language

# Each module of this package, with its file endings, its whole names after a `/`, and its
# interpreters after a `!`. With no file to go by, test runners are tried in this order.
REGISTRY = {
    "python": "py pyw !python",
    "javascript": "js jsx mjs cjs !node",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt kts",
    "csharp": "cs",
    "ruby": "rb rake gemspec /rakefile /gemfile !ruby",
    "c": "c",
    # A header may be either, and the C++ grammar reads both.
    "cpp": "cc cpp cxx c++ h hh hpp hxx h++ ipp inl tpp",
}
_BY_SIGN = {sign: name for name, signs in REGISTRY.items() for sign in signs.split()}


def named(name: str) -> Language:
    language: Language = __import__(f"{__name__}.{name}", fromlist=["LANGUAGE"]).LANGUAGE
    return language


def every() -> list[Language]:
    return [named(name) for name in REGISTRY]


def language_of(path: str, source: bytes = b"") -> Language | None:
    """By the file's name, or by the `#!` line of `source` when the name has no ending."""
    name = _BY_SIGN.get(ending_of(path) or f"/{os.path.basename(path).lower()}")
    if not name and not ending_of(path):
        name = _BY_SIGN.get(f"!{interpreter_of(source)}")
    return named(name) if name else None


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
