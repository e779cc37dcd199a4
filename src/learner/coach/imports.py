"""The outside libraries that a source file imports, read from its lines without a parser."""

from __future__ import annotations

import os
import re

from learner.git.repository import Repository
from learner.syntax.languages import language_of

_LONGEST_LINE = 300


def libraries_in(repository: Repository, path: str, text: str) -> list[str]:
    language = language_of(path.replace(".ipynb", ".py"))
    if language is None or not language.library:
        return []
    pattern, standard = re.compile(language.library), language.standard.split()
    matches = filter(None, (pattern.search(s.strip()[:_LONGEST_LINE]) for s in text.split("\n")))
    written = (name for m in matches for name in language.split_libraries(m[m.lastindex or 0]))
    own = tuple(language.own_prefixes(repository.root, text))
    return [
        name
        for name in dict.fromkeys(written)
        if name.partition(".")[0] not in standard
        and not name.startswith(own)
        and not _is_local(repository, path, name)
    ]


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
