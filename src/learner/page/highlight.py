"""Source text as coloured markup. The colours of the classes are in web/base.css."""

import functools
import html
import itertools
import os
import time

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType
from pygments.util import ClassNotFound

from learner.textfile import storable

# Lexers are regular expressions, and some take quadratic time. Past a limit, text stays plain.
LONGEST_COLOURED_LINE = 2_000
MOST_COLOURED_CHARACTERS = 500_000
COLOURING_SECONDS = 3.0

_CLASSES = {
    Comment: "c",
    Comment.Preproc: "k",
    Keyword: "k",
    Keyword.Constant: "n",
    Keyword.Type: "t",
    Operator.Word: "k",
    String: "s",
    Number: "n",
    Name.Attribute: "f",
    Name.Builtin: "t",
    Name.Class: "t",
    Name.Decorator: "f",
    Name.Exception: "t",
    Name.Function: "f",
    Name.Tag: "k",
    Generic.Deleted: "k",
    Generic.Heading: "f",
    Generic.Inserted: "s",
    Generic.Prompt: "c",
    Generic.Subheading: "f",
}


# A served page is rendered again at each reload, mostly from the same text.
@functools.lru_cache(maxsize=512)
def coloured_lines(text: str, *, language: str = "", file_name: str = "") -> tuple[str, ...]:
    """The markup of each line of `text`, whose lines end in `\\n`. Each stands by itself."""

    def marked_up(name: str, part: str) -> str:
        part = html.escape(part, quote=False)
        return f'<span class="{name}">{part}</span>' if name else part

    lines = classed_lines(text, language=language, file_name=file_name)
    return tuple("".join(itertools.starmap(marked_up, line)) for line in lines)


def classed_lines(
    text: str, *, language: str = "", file_name: str = ""
) -> list[list[tuple[str, str]]]:
    """Each line of `text` as its parts, each after the name of its class, which may be empty."""
    text = storable(text).removesuffix("\n") + "\n"
    lexer = _lexer_for(language.lower(), os.path.basename(file_name))
    tokens = (lexer and _tokens(lexer, text)) or [("", text)]
    lines: list[list[tuple[str, str]]] = [[]]
    for name, run in itertools.groupby(tokens, key=lambda token: token[0]):
        first, *others = "".join(value for _, value in run).split("\n")
        lines[-1] += [(name, first)] if first else []
        lines += [[(name, part)] if part else [] for part in others]
    return lines[:-1]


def _tokens(lexer: Lexer, text: str) -> list[tuple[str, str]] | None:
    if (
        len(text) > MOST_COLOURED_CHARACTERS
        or max(map(len, text.split("\n"))) > LONGEST_COLOURED_LINE
    ):
        return None
    deadline = time.thread_time() + COLOURING_SECONDS
    tokens: list[tuple[str, str]] = []
    for kind, value in lexer.get_tokens(text):
        if len(tokens) % 64 == 0 and time.thread_time() > deadline:
            return None
        tokens.append((_class_of(kind), value))
    # A few lexers drop or rewrite text, and the text matters more than its colours.
    return tokens if "".join(value for _, value in tokens) == text else None


@functools.cache
def _lexer_for(language: str, file_name: str) -> Lexer | None:
    try:
        if language:
            return lexers.get_lexer_by_name(language, stripnl=False)
        return lexers.get_lexer_for_filename(file_name, stripnl=False) if file_name else None
    except ClassNotFound:
        return None


@functools.cache
def _class_of(kind: _TokenType) -> str:
    return _CLASSES.get(kind) or (_class_of(kind.parent) if kind.parent else "")
