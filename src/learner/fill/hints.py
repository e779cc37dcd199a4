"""Three hints for a hole: what the code is for, what it takes, and how. None is the answer."""

from __future__ import annotations

import re
from collections.abc import Iterator

from learner import textfile
from learner.cuts.snapshot import Exercise, Hole
from learner.errors import LearnerError
from learner.git import repository
from learner.textfile import decode, with_plain_newlines

STAGES = 3

_TOKEN = re.compile(
    r""""(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|\w+|\s+|[-+*/%<>=!&|?^]+|."""
)
_KEYWORDS = (
    *("and", "or", "not", "in", "is", "of", "as", "new", "await", "typeof", "instanceof"),
    *("if", "then", "else", "for", "while", "do", "done", "fi", "end", "match", "return"),
    *("def", "lambda", "let", "const", "var", "mut", "self", "this", "elif", "raise", "throw"),
    *("try", "except", "catch", "break", "continue", "yield"),
)
_OPERATOR = re.compile(r"(?![-=]>)[-+*/%<>=!&|?^]+|and|or|not|is")
_QUESTIONS = {
    "condition": "When should the code under it run, and when must it not?",
    "step": "What has to change on each round for the loop to get to its result?",
    "update": "Which value changes here, and by how much?",
    "items": "What does the body of the loop expect to be handed, one at a time?",
    "return": "What does the caller expect back at this point?",
    "yield": "What should be handed out at this point?",
    "result": "What should this come to, given how its value is used?",
    "value": "How do the lines below use this value?",
    "action": "What has to have happened before the next line runs?",
    "lines": "What do the lines below need that nothing above provides?",
    "body": "What does the function get, and what must it give back or change?",
}
_FEATURES = {
    "compares values": r"[=!]=|\s[<>]=?\s|\s(?:is|instanceof)\s|^(?!.*\bfor\s).*\sin\s",
    "combines tests": r"&&|\|\||\b(?:and|or)\b",
    "negates something": r"(?<!\w)!(?!=)|\bnot\b",
    "does arithmetic": r"\s[-+*/%]{1,2}=?\s|\+\+|--",
    "makes a call": r"[\w!]\(",
    "looks something up by index or key": r"[\w)\]]\[",
}
_DOCSTRING = re.compile(r'''\s*[rR]?(?:"""|\'\'\')(.*?)(?:"""|\'\'\')''', re.DOTALL)
_COMMENTS_ABOVE = re.compile(r"((?:^[ \t]*(?://|/?\*|# ).*\n)+)(?:^[ \t]*(?:@|#\[).*\n)*\Z", re.M)
_NAMED_TEST = re.compile(
    r"""\b(?:it|test)\(\s*(["'`])(.{3,120}?)\1|\b(?:def|func) ([Tt]est\w+)"""
    r"|(?:#\[[\w:]*test\]|@Test\b)[^{;]{0,200}?(\w+)\(\)"
)
_MOST_SHOWN = 2000
_MOST_TESTS = 2
# More than sharing a name with something that the test calls.
_SURELY_ABOUT_IT = 5.4


def hints_for(hole: Hole, original: bytes, purpose: str = "") -> list[str]:
    """From the gentlest to the strongest."""
    answer = with_plain_newlines(hole.answer_in(original)[:_MOST_SHOWN])
    tokens = _TOKEN.findall(answer)
    question = _QUESTIONS.get(hole.kind, _QUESTIONS["lines"])
    line = with_plain_newlines(decode(original)).split("\n")[hole.original[0]]
    margin = len(line) - len(line.lstrip())
    if len(answer) > 3 and "".join(answer.split()) in "".join(purpose.split()):
        purpose = ""
    return [f"{purpose} {question}".strip(), _ingredients(tokens), _outline(tokens, margin)]


def purpose_of(exercise: Exercise, hole: Hole) -> str:
    """What the function's own words, its tests and its callers say that it is for."""
    from learner.project.callers import sure_callers
    from learner.project.copy_contents import Inventory
    from learner.project.reach import Suite
    from learner.syntax.facts import text_in
    from learner.syntax.functions import functions_in

    name = exercise.function
    if not name:
        return ""
    said = [f'Its description says: "{text}"' for text in _summary(exercise, hole)]
    names = [function.name for function in functions_in(exercise.file, exercise.original)]
    # Tests and callers reach a closure through the function around it.
    name = next((outer for outer in names if name.startswith(f"{outer}.")), name)
    word = name.rpartition(".")[2]
    try:
        suite = Suite(Inventory(repository.require(exercise.root)))
        scores, users = suite.scores(exercise.file, name), suite.users(exercise.file, name)
    except LearnerError:
        return " ".join(said)
    about_it = [test for test in scores if scores[test] >= _SURELY_ABOUT_IT]
    for test in sorted(about_it, key=lambda test: -scores[test])[:3]:
        text = text_in(f"{exercise.root}/{test}")
        if titles := _tests_of(text, word, hole.answer_in(exercise.original)):
            said.append(f"Its tests include {_in_words(titles)}, in {test}.")
            break
    callers = sure_callers(exercise.root, users, (exercise.file, name))
    if len(said) < 2 and (caller := next(callers, None)):
        said.append(f"See how {caller[1]} in {caller[0]} uses {word}.")
    return " ".join(said)


def _summary(exercise: Exercise, hole: Hole) -> Iterator[str]:
    """The first sentence of the docstring, or of the comment above the function."""
    from learner.syntax import parsing
    from learner.syntax.functions import functions_in

    source = textfile.as_utf8(exercise.original)
    for function in functions_in(exercise.file, source):
        if function.name == exercise.function and function.last_line > hole.original[0]:
            above = source.splitlines(keepends=True)[: function.first_line - 1][-60:]
            found = _DOCSTRING.match(parsing.text_of(function.body, source))
            found = found or _COMMENTS_ABOVE.search(b"".join(above).decode(errors="replace"))
            prose = re.sub(r"(?m)^[ \t]*(?:/[/*!]+|\*/?|#)|\*/", "", found[1] if found else "")
            first = re.split(r"(?<=\.)\s|\n\s*[\n@:]", prose.strip())[0]
            if " " in first and not first.startswith("@"):
                yield " ".join(first.split())[:200]
            return


def _tests_of(text: str, function: str, answer: str) -> list[str]:
    """The tests that name a function. Those whose titles share words with the hole come first."""
    heads = list(_NAMED_TEST.finditer(text))
    ends = [*(head.start() for head in heads[1:]), len(text)]
    titles = [
        head[2] or head[3] or head[4]
        for head, end in zip(heads, ends, strict=False)
        if re.search(rf"(?<![^\W_]){re.escape(function)}\b", text[head.start() : end])
    ]
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}", f"{answer} {function}")}
    # A title that a loop fills in names no one test.
    titles = [title for title in dict.fromkeys(titles) if "${" not in title]
    titles.sort(key=lambda title: -sum(word in title.lower() for word in words))
    return [f'"{title}"' for title in titles[:_MOST_TESTS]]


def _ingredients(tokens: list[str]) -> str:
    words = [token for token in tokens if not token.isspace()]
    if len(words) == 1:
        return "It is a single name or value."
    code = "".join('""' if _is_text(token) else token for token in tokens)
    features = [feature for feature, pattern in _FEATURES.items() if re.search(pattern, code)]
    names = sorted({t for t in words if t.isidentifier() and t not in _KEYWORDS}, key=str.lower)
    values = [
        ("a number", any(t[0].isdigit() for t in words)),
        ("some text", any(map(_is_text, words))),
    ]
    used = names + [value for value, present in values if present]
    does = f"The original {_in_words(features)}. " if features else ""
    return does + (f"It uses {_in_words(used)}." if used else "It uses no names at all.")


def _outline(tokens: list[str], margin: int) -> str:
    """The code without its crux: its operators, or else what it calls, or else its last word."""
    if (code := "".join(tokens)).count("\n") > 1:
        return "Its steps are:\n" + "\n".join(_steps(code, margin))
    pairs = list(enumerate(zip(tokens, [*tokens[1:], ""], strict=True)))
    crux = (
        [at for at, (token, _) in pairs if _OPERATOR.fullmatch(token)]
        or [at for at, (token, after) in pairs if after == "(" and token.isidentifier()]
        or [at for at, (token, _) in pairs if token[-1].isalnum() or _is_text(token)][-1:]
        or range(len(tokens))
    )
    return "Fill in the blanks: " + "".join(
        "__" if at in crux else t for at, t in enumerate(tokens)
    )


def _steps(code: str, margin: int) -> Iterator[str]:
    """How each line begins. The first has lost its margin already."""
    first, *rest = code.split("\n")
    for line in (first, *(line[margin:] for line in rest if re.match(r"\s*[^\s#/*]", line))):
        head = re.match(r"\s*(?:\}\s*)?(?:(?:let|const|var) )?[\w.]*(?: :?=(?!=))?", line)
        yield head[0] + " …" * (len(line.rstrip()) > head.end() + 1) if head else "…"


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'"


def _in_words(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
