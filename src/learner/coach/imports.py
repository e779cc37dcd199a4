"""The outside libraries that a source file imports, read from its lines without a parser."""

from __future__ import annotations

import os
import re
import sys

from learner.authorship import lines
from learner.git.repository import Repository
from learner.syntax.languages import language_of

_LONGEST_LINE = 300
_JAVASCRIPT = r"""(?:\bfrom|\bimport|\brequire) ?\(?["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]"""
_JAVA = r"^import (?:static )?([a-z]\w*(?:\.[a-z]\w*){0,2})\."
_INCLUDE = r"^# ?include ?<(\w+)/"
_PATTERNS = {
    "python": r"^(?:from (\w+)[\w.]* import\b|import (\w[\w., ]*)(?:#|;|$))",
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": r'^(?:import )?(?:[\w.]+ )?"([\w-]+\.[a-z.]+(?:/[\w.-]+){1,2})[\w./-]*"$',
    "rust": r"^(?:pub )?(?:use|extern crate) ([a-z]\w*)",
    "java": _JAVA,
    "kotlin": _JAVA,
    "c": _INCLUDE,
    "cpp": _INCLUDE,
    "csharp": r"^using (?:static )?([A-Z]\w*(?:\.\w+)?)[\w.]*;",
    "ruby": r"""^require ["'](\w[\w-]*)""",
}
_NODE = (
    "assert buffer child_process crypto events fs http https net os path process readline stream "
    "url util worker_threads zlib"
)
_STANDARD = {
    "python": " ".join(sys.stdlib_module_names),
    "javascript": _NODE,
    "typescript": _NODE,
    "tsx": _NODE,
    "rust": "std core alloc crate self super",
    "java": "java javax",
    "kotlin": "java javax kotlin",
    "c": "sys arpa net netinet linux",
    "cpp": "sys arpa net netinet linux",
    "csharp": "System",
    "ruby": "date erb fileutils json logger net open3 optparse pathname set time uri yaml",
}
_OWN_PACKAGE = re.compile(r"^(?:package|namespace) (\w+\.\w+|[A-Z]\w*)", re.MULTILINE)
_GO_MODULE = re.compile(r"^module (\S+)", re.MULTILINE)


def libraries_in(repository: Repository, path: str, text: str) -> list[str]:
    language = language_of(path)
    if language is None and not path.endswith(".ipynb"):
        return []
    kind = language.name if language else "python"
    pattern, standard = re.compile(_PATTERNS[kind]), set(_STANDARD.get(kind, "").split())
    matches = (pattern.search(line.strip()[:_LONGEST_LINE]) for line in text.split("\n"))
    written = [match[match.lastindex or 0] for match in matches if match]
    if kind == "python":
        written = [re.split(r"[. ]", part.strip())[0] for w in written for part in w.split(",")]
    own = _own_prefixes(repository, text)
    return [
        name
        for name in dict.fromkeys(written)
        if name
        and name.partition(".")[0] not in standard
        and not name.startswith(own)
        and not _is_local(repository, path, name)
    ]


def _own_prefixes(repository: Repository, text: str) -> tuple[str, ...]:
    modules = _GO_MODULE.findall(lines.read_source(repository.absolute("go.mod")) or "")
    return (*_OWN_PACKAGE.findall(text)[:1], *("/".join(m.split("/")[:3]) for m in modules))


def _is_local(repository: Repository, path: str, name: str) -> bool:
    folders = {"src", "lib", "include", ""}
    folder, ending = path, os.path.splitext(path)[1]
    while folder := os.path.dirname(folder):
        folders.add(folder)
    return any(
        os.path.exists(repository.absolute(os.path.join(folder, name + suffix)))
        for folder in folders
        for suffix in ("", ending)
    )
