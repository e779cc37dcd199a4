"""Telling a call of one function from a call of its namesake, without knowing any types."""

from __future__ import annotations

import os
import re

from learner.syntax import parsing
from learner.syntax.facts import text_in
from learner.syntax.functions import functions_in

_ITSELF = {"self", "Self", "this", "cls"}
_REMARK = re.compile(r'(?s:""".*?"""|/\*.*?(?:\*/|\Z))|\s(?://|# ).*')


def surely_calls(root: str, caller: tuple[str, str], called: tuple[str, str]) -> bool:
    """Each is a file and a function's whole name. In doubt, the answer is no."""
    (file, name), (owner, _, word) = caller, called[1].rpartition(".")
    source = text_in(f"{root}/{file}").encode()
    functions = functions_in(file, source)
    if {(file, f.name) for f in functions if f.name.rpartition(".")[2] == word} - {called}:
        return False
    code = "\n".join(parsing.text_of(f.node, source) for f in functions if f.name == name)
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
