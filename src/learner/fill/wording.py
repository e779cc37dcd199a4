"""What is written into a hole: the marker's hint, and a placeholder that fails loudly."""

from __future__ import annotations

import re

from learner.cuts.marker import MARKER
from learner.syntax.comments import Comment

PLACEHOLDERS = rb"LEARNER_HOLE_\d+"
HINT_LIMIT = 200

TASKS = {
    "condition": "write the condition",
    "step": "write the step that each round of the loop takes",
    "update": "bring the running value up to date",
    "items": "say what the loop goes over",
    "return": "write the value to return",
    "yield": "write the value to yield",
    "result": "write the result of this block or callback",
    "value": "write the value that is assigned here",
    "action": "write the call that belongs here",
    "lines": "write the missing lines",
    "body": "write the body of this function",
}
# Data and markup are not run, so they get the marker alone.
_FILLERS = {
    ': "${{}?is still to be written}"': "sh bash zsh ksh dash",
    "{}()": "lua swift scala sc groovy gradle jl ex exs nim cr gd coffee fs fsx vb pyx pyi r",
    "{}();": "dart zig d sol cu m mm glsl hlsl wgsl metal pl pm perl",
    "({})": "lisp el clj cljs cljc scm rkt",
    "{}": "hs elm purs ml sml ps1 psm1 fish tcl bat cmd vim asm f90 f95 f03 f08",
    "{};": "sql psql js",
    "$(error {})": "mk makefile gnumakefile",
    "RUN {}": "dockerfile containerfile",
}


def placeholder(number: int) -> str:
    """A name that nothing defines, so that compiling or running it fails and names it."""
    return f"LEARNER_HOLE_{number}"


def filler_without_grammar(kind: str) -> str:
    return next((text for text, kinds in _FILLERS.items() if kind in kinds.split()), "")


def marker_text(kind: str, hint: str, answer: str, comment: Comment, source: bytes) -> str:
    """The marker with the hint that was asked for, unless that gives the answer away."""
    hint = _harmless(hint, comment)
    if not hint.isascii() and not _is_utf8(source):
        hint = hint.encode("ascii", "replace").decode()
    squeezed = "".join(answer.split())
    if not hint or (not squeezed.isalnum() and squeezed in "".join(hint.split())):
        hint = TASKS[kind]
    return f"{MARKER}: {hint}"


def only_words(hint: str) -> str:
    """With no grammar a marker may land in a string or a heredoc, where `$(…)` would run."""
    return re.sub(r"[^\w,.:?=+/-]", " ", hint.replace("'", ""))


def _harmless(hint: str, comment: Comment) -> str:
    """The hint as one line that cannot end its comment, or make the next line part of it."""
    text = "".join(c if c.isprintable() else " " for c in hint)
    text = re.sub(rf"{MARKER}:?|LEARNER_HOLE", " ", text)
    # Java reads \u000a as a new line, PHP stops at ?>, and Python obeys "coding:".
    text = re.sub(r"(?<=\\)(?=u)|(?<=\?)(?=>)|(?<=coding)(?=[:=])|(?<=<)(?=/)", " ", text)
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", text)
    if comment.closer:
        text = re.sub(r'(?<=-)(?=-)|(?<=[*#])(?=[)}])|(?<=\()(?=\*)|"', " ", text)
    return " ".join(text.split()).rstrip("\\/^` ")


def _is_utf8(source: bytes) -> bool:
    try:
        source.decode()
    except UnicodeDecodeError:
        return False
    return True
