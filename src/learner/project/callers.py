"""Telling a call of one function from a call of its namesake, without knowing any types."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from learner.syntax import parsing
from learner.syntax.facts import text_in
from learner.syntax.functions import functions_in

_ITSELF = {"self", "Self", "this", "cls"}
_REMARK = re.compile(r'(?s:""".*?"""|/\*.*?(?:\*/|\Z))|\s(?://|# ).*')


def sure_callers(
    root: str, users: Iterable[tuple[str, str]], called: tuple[str, str]
) -> Iterator[tuple[str, str]]:
    """The users that surely call a function. Each is a file and a function's whole name."""
    word = called[1].rpartition(".")[2]
    for file, in_file in groupby(users, lambda user: user[0]):
        source = text_in(f"{root}/{file}").encode()
        texts: dict[str, list[str]] = {}
        for function in functions_in(file, source):
            texts.setdefault(function.name, []).append(parsing.text_of(function.node, source))
        if {(file, name) for name in texts if name.rpartition(".")[2] == word} - {called}:
            continue
        for _, name in in_file:
            if _calls(name, "\n".join(texts.get(name, ())), called):
                yield file, name


def _calls(name: str, code: str, called: tuple[str, str]) -> bool:
    """In doubt, the answer is no."""
    owner, _, word = called[1].rpartition(".")
    code = _REMARK.sub("", code)
    if owner:
        receivers = _of_class(owner.rpartition(".")[2], code)
        if name.startswith(f"{owner}."):
            # Where methods take a `self`, a bare name is never one of them.
            receivers |= _ITSELF if re.search(r"\bself\b", code) else {*_ITSELF, ""}
    else:
        # A module goes by the name of its file, or of its folder.
        receivers = {"", *os.path.splitext(called[0])[0].split("/")[-2:]}
    calls = re.findall(rf"(?<![\w.:>])(?:(\w+)(?:\.|::|->))?{re.escape(word)}\(", code)
    return not receivers.isdisjoint(calls)


def _of_class(name: str, code: str) -> set[str]:
    """The class and its variables: `q: Query`, `q = Query()`, `q *Query` and `Query q`."""
    kind = re.escape(name)
    after = re.findall(rf"\b(\w+)(?::| :?=|(?= \*| {kind}[,)])) [&*]?(?:mut |new )?{kind}\b", code)
    return {name, *after, *re.findall(rf"\b{kind} [&*]?(\w+)", code)}
