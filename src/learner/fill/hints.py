"""Three hints for a hole, made from the code that was there. None of them spells it out."""

from __future__ import annotations

import re

from learner.cuts.snapshot import Hole
from learner.textfile import with_plain_newlines

STAGES = 3

_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|\w+|\s+|.""")
_KEYWORDS = (
    *("and", "or", "not", "in", "is", "of", "as", "new", "await", "typeof", "instanceof"),
    *("if", "then", "else", "for", "while", "do", "done", "fi", "end", "match", "return"),
    *("def", "lambda", "let", "const", "var", "mut", "self", "this"),
)
_QUESTIONS = {
    "condition": "When should the code under it run, and when must it not?",
    "step": "What has to change on each round for the loop to get to its result?",
    "update": "Which value changes here, and by how much?",
    "items": "What does the body of the loop expect to be handed, one at a time?",
    "return": "What does the caller expect back at this point?",
    "result": "What should this come to, given how its value is used?",
    "value": "How do the lines below use this value?",
    "action": "What has to have happened before the next line runs?",
    "lines": "What do the lines below need that nothing above provides?",
}
_FEATURES = {
    "compares values": r"[=!]=|\s[<>]=?\s|\s(?:in|is|instanceof)\s",
    "combines tests": r"&&|\|\||\b(?:and|or)\b",
    "negates something": r"(?<!\w)!(?!=)|\bnot\b",
    "does arithmetic": r"\s[-+*/%]{1,2}=?\s|\+\+|--",
    "makes a call": r"[\w!]\(",
    "looks something up by index or key": r"[\w)\]]\[",
}
_MOST_SHOWN = 2000


def hints_for(hole: Hole, original: bytes) -> list[str]:
    """From the gentlest to the strongest."""
    tokens = _TOKEN.findall(with_plain_newlines(hole.answer_in(original)[:_MOST_SHOWN]))
    return [_nudge(hole, tokens), _ingredients(tokens), _outline(tokens)]


def _nudge(hole: Hole, tokens: list[str]) -> str:
    code = "".join('""' if _is_text(token) else token for token in tokens)
    features = [feature for feature, pattern in _FEATURES.items() if re.search(pattern, code)]
    question = _QUESTIONS.get(hole.kind, _QUESTIONS["lines"])
    return f"{question} The original {_in_words(features)}." if features else question


def _ingredients(tokens: list[str]) -> str:
    words = [token for token in tokens if not token.isspace()]
    names = sorted({t for t in words if t.isidentifier() and t not in _KEYWORDS}, key=str.lower)
    if len(words) == 1:
        return "It is a single name or value."
    values = [
        ("a number", any(t[0].isdigit() for t in words)),
        ("some text", any(map(_is_text, words))),
    ]
    used = names + [value for value, present in values if present]
    return f"It uses {_in_words(used)}." if used else "It uses no names at all."


def _outline(tokens: list[str]) -> str:
    outline = "".join(map(_masked, tokens))
    if outline == "".join(tokens):
        outline = re.sub(r"\S", "_", outline)
    return f"Its shape is:\n{outline}" if "\n" in outline else f"Its shape is: {outline}"


def _masked(token: str) -> str:
    if _is_text(token):
        return f"{token[0]}…{token[0]}"
    if token in _KEYWORDS or not re.match(r"\w", token):
        return token
    shown = token[0] if len(token) > 2 and token.isidentifier() else ""
    return shown.ljust(len(token), "_")


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'"


def _in_words(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
