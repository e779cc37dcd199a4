"""What is left of a change once its trivia is gone: layout, comments, imports, versions, wording.

This reads text and loads no grammar, so it serves every language, and a Stop can afford it.
"""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

from learner.project.testfiles import is_test
from learner.syntax import languages
from learner.syntax.comments import comment_of, kind_of

LOGIC, TEST, CONFIGURATION, TOOLING, DOCS, CHORE = range(6)
"""What a file is for, in the order in which it deserves a question.

Configuration is read by the product, and tooling by what builds and checks it.
"""

# Fewer new words than this are a mention or a correction, with nothing to explain.
_FEWEST_WORDS = 80
# Fewer lines of tooling than this are upkeep, such as a new dependency or a pinned compiler.
_FEWEST_TOOLING_LINES = 5
# A formatter's changes can be parted by a few short lines, such as brackets, that stayed.
_WIDEST_GAP = 6
_LONGEST_GROUP = 200

_DOCS = "md mdx markdown rst txt adoc org tex 1"
_CONFIGURATION = (
    "json jsonc json5 yml yaml toml ini cfg conf properties xml csproj mod gradle in csv tsv svg "
    "makefile dockerfile cmakelists.txt requirements.txt css scss less html htm gemspec"
)
_ROLES = dict.fromkeys(_DOCS.split(), DOCS) | dict.fromkeys(_CONFIGURATION.split(), CONFIGURATION)
_TOOLING = (
    "package.json tsconfig.json jsr.json deno.json pyproject.toml setup.cfg tox.ini cargo.toml "
    "requirements.txt go.mod pom.xml build.gradle composer.json "
    "build.rs setup.py noxfile.py build.gradle.kts gulpfile.js gruntfile.js rakefile"
)
_CHORES = ("changelog", "changes", "history", "news", "license", "licence", "authors", "notice")
_BESIDE_THE_PRODUCT = frozenset(("example", "examples", "benchmarks", "benches", "docs", "demo"))

# Each of these ends at the end of the line or text if it must, so none is searched for twice.
_STRINGS = (
    r'"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|`(?:\\.|[^`\\])*+`?'
    r'|"(?:\\.|[^"\\\n]|" ")*+"?|(?<![&<])\'(?:\\.|[^\'\\\n])*+\'?'
)
# Imports, and what only speaks to a linter.
_IMPORTS = (
    r"(?m)^[ \t]*(?:(?:from \S+ )?import\s(?:[^\n;({]*(?:\([^()]*\)|\{[^{}]*\}))?[^\n;]*"
    r"|export (?:type )?(?:\*[\w ]*|\{[^{}]*\} )from .*|(?:pub\S* )?use [\w:\\{},*\s]{1,2000};"
    r"|using [\w. =]+;|#include.*|package [\w.]+|(?:\w+ [\w{}, ]+ = )?require\w*[ (]\"[^\"]*\"\)?)"
    r";?[ \t]*$|^[ \t]*#!?\[(?:allow|warn|deny|doc)\([^\]]*\]"
)
_VERSION_FILE = re.compile(r"(?i)(?:^|/)_*(?:version|about)_*\.\w+$")
_STRING = r'"(?:\\.|[^"\\])*+"?'
_NAME = re.compile(r'(?<![\w."])[a-z]\w*')
_TOKEN = re.compile(rf"{_STRING}|[\w$]+|[-+*/%&|^<>=!?:]=+|&&|\|\||\?\?|\+\+|--|[-=]>|<-|\S")
_BEFORE_A_GROUP = frozenset(
    (*"=([{,:", "=>", "return", "yield", "in", "if", "elif", "while", "assert", "await")
)
_INERT = str.maketrans('()[]{}"', "⦅⦆⟦⟧⦃⦄'")
_AFTER_A_GROUP = frozenset(("", *")]{},:;_@"))


class Hunk:
    """Lines that changed together. Each side maps a line's number to its tokens.

    `at` is the line of the present text at which the hunk stands, even if it only removes.
    """

    __slots__ = ("added", "at", "removed")

    def __init__(self, at: int, added: dict[int, list[str]], removed: dict[int, list[str]]) -> None:
        self.at = at
        self.added = added
        self.removed = removed


def role_of(file: str) -> int:
    *folders, name = file.lower().split("/")
    role = _ROLES.get(kind_of(file), LOGIC)
    if name.endswith(("ignore", ".editorconfig", ".gitattributes", ".mailmap")) or (
        name.partition(".")[0] in _CHORES and (role == DOCS or "." not in name)
    ):
        return CHORE
    is_hidden = name.startswith(".") or (role == CONFIGURATION and file.startswith("."))
    if is_hidden or ".config." in name or name in _TOOLING.split():
        return TOOLING
    is_beside = _BESIDE_THE_PRODUCT.intersection(folders[:1]) or "playground" in folders
    return TEST if role == LOGIC and (is_beside or is_test(file)) else role


def hunks(file: str, text: str, before: str | None, lines: list[int] | None) -> list[Hunk]:
    """What there is to understand in the change from `before` to `text`.

    With `lines`, a hunk that writes none of them is someone else's. With no `before`, those lines
    count as new.
    """
    role = role_of(file)
    if role == CHORE:
        return []
    new = _bare_lines(file, role, text)
    if before is None or not new:
        found = [Hunk(n, {n: _TOKEN.findall(new[n])}, {}) for n in lines or new if n in new]
    else:
        found = _differences(_with_new_names(_bare_lines(file, role, before), new), new)
        found = _touched(found, before.split("\n"), text.split("\n"))
    if lines is not None:
        ours = set(lines)
        found = [hunk for hunk in found if not hunk.added or ours.intersection(hunk.added)]
        for hunk in found:
            hunk.added = {n: tokens for n, tokens in hunk.added.items() if n in ours}
    if role == TOOLING:
        size = sum(max(len(hunk.added), len(hunk.removed)) for hunk in found)
        return found if size >= _FEWEST_TOOLING_LINES else []
    return found if role != DOCS or _new_words(found) >= _FEWEST_WORDS else []


def _bare_lines(file: str, role: int, text: str) -> dict[int, str]:
    """The lines that say something, by number, with each kind of trivia in one spelling."""
    file = file.replace(".ipynb", ".py")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if role != DOCS:
        text = re.sub(_IMPORTS, _blanked, _without_comments(file, role, text))
    if _VERSION_FILE.search(file):
        text = re.sub(r"(?m)(?<=\w =) \(?\d[\w., ]*\)?(?=;?$)", " 0", text)
    rows = _without_versions(role, text).split("\n")
    language = languages.name_of(file, text[:200].encode(errors="replace"))
    if languages.REGISTRY[language].indents if language else kind_of(file) in ("yml", "yaml"):
        rows = _with_depths(rows)
    return {number: bare for number, row in enumerate(rows, 1) if (bare := row.strip())}


def _without_comments(file: str, role: int, text: str) -> str:
    comment = comment_of(file, text[:200].encode(errors="replace"))
    if comment is None:
        pattern = "(?!)"
    elif comment.closer:
        pattern = rf"{re.escape(comment.leader)}(?s:.*?)(?:{re.escape(comment.closer)}|\Z)"
    elif comment.leader == "//":
        pattern = r"(?<!\\)(?://.*|/\*(?s:.*?)(?:\*/|\Z))"
    else:
        pattern = rf"(?<![\w${{]){re.escape(comment.leader)}.*"

    def replace(match: re.Match[str]) -> str:
        if match[1] is not None or _is_docstring(match):
            return _blanked(match)
        return _spelled(match[0], keep_words=role > TEST)

    return re.sub(f"({pattern})|{_STRINGS}", replace, text)


def _is_docstring(string: re.Match[str]) -> bool:
    if not string[0].startswith(('"""', "'''")):
        return False
    lead = string.string[max(0, string.start() - 200) : string.start()].rstrip("ru")
    code, _, indent = lead.rpartition("\n")
    return not indent.strip() and not code.rstrip().endswith(("(", "[", ",", "=", "\\"))


def _spelled(string: str, *, keep_words: bool) -> str:
    """A string in one kind of quotes. Of a message, only what is filled into it is left."""
    if string.startswith(("'''", '"""')):
        # It is bracketed as a whole, so that its lines say nothing of how the code is nested.
        return f"[`{string[3:-3].translate(_INERT)}`]"
    if "\n" in string or len(string) < 2 or string[0] != string[-1]:
        return string
    inside = string[1:-1].replace('" "', "").replace("\\'", "'").replace('\\"', '"')
    is_message = re.search(r"[A-Za-z]{2} [a-z]+ [a-z]{2}", inside) and not re.search(
        r"(?i:^\W*(?:select|insert|update|delete)\b.*\b(?:from|into|set)\b)|\\[dwsb]| --?\w", inside
    )
    if is_message and not keep_words:
        inside = " ".join(re.findall(r"\{[^{}]*\}", inside))
    return '"' + inside.replace('"', "'") + '"'


def _without_versions(role: int, text: str) -> str:
    full = r"(?<![\d.])\d+\.\d+\.\d+(?![.\d]\d)(?:[-.+]?[a-z][\w.-]*)?"
    if role in (CONFIGURATION, TOOLING):
        pinned = r"(?<=[@^~=>])v?\d+(?:\.[\dx*]+)*\b|(?<=\")\d+\.\d+(?=\")|\b[0-9a-f]{40}\b"
        text = re.sub(f"{full}|{pinned}", "0", text)
    else:
        text = re.sub(f'(?<=["/v]){full}(?=")', "0", text)
    named = r"(?i)(version_*(?:info_*)?\"?(?:: \w+)? ?(?::=|[=:>]) ?[\"(]?v?)\d+(?:[.,] ?\w+)+"
    return re.sub(named, r"\g<1>0", text)


def _with_depths(rows: list[str]) -> list[str]:
    """Where indentation is syntax, each statement starts with how deeply it is nested."""
    marked, widths, open_brackets, goes_on = [], [0], 0, False
    for row in rows:
        bare = row.lstrip()
        if bare and not open_brackets and not goes_on:
            width = len(row) - len(bare)
            widths = [*(outer for outer in widths if outer < width), width]
            bare = f"_{len(widths)} {bare}"
        marked.append(bare)
        code = re.sub(_STRING, "", row) if '"' in row else row
        goes_on = code.endswith("\\")
        open_brackets += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        open_brackets = max(open_brackets, 0)
    return marked


def _with_new_names(old: dict[int, str], new: dict[int, str]) -> dict[int, str]:
    """The old lines, with each variable that was only renamed under its new name."""
    before, after = "\n".join(old.values()), "\n".join(new.values())
    old_uses, new_uses = Counter(_NAME.findall(before)), Counter(_NAME.findall(after))
    gone = [name for name in _variables_in(before, old_uses) if name not in new_uses]
    come = [name for name in _variables_in(after, new_uses) if name not in old_uses]
    if not gone or len(gone) != len(come):
        return old
    names = dict(zip(gone, come, strict=True))
    renamed = _NAME.sub(lambda name: names.get(name[0], name[0]), before)
    return dict(zip(old, renamed.split("\n"), strict=True))


def _variables_in(text: str, uses: Counter[str]) -> list[str]:
    """Those that are given a value and also read. A field or a named argument is seen elsewhere."""
    statements = "\n".join(row for row in text.split("\n") if not row.endswith(","))
    bound = dict.fromkeys(re.findall(r"(?<![\w.@$])[a-z]\w*+(?= :?= )", statements))
    return [name for name in bound if uses[name] > 1]


def _differences(old: dict[int, str], new: dict[int, str]) -> list[Hunk]:
    old_numbers, new_numbers = list(old), list(new)
    old_rows, new_rows = list(old.values()), list(new.values())
    found = []
    for group in _groups(old_rows, new_rows):
        (i1, _, j1, _), (_, i2, _, j2) = group[0], group[-1]
        if _is_layout(old_rows, new_rows, i1, i2, j1, j2):
            continue
        for i1, i2, j1, j2 in group:
            if len(group) == 1 or not _is_layout(old_rows, new_rows, i1, i2, j1, j2):
                added = {n: _TOKEN.findall(new[n]) for n in new_numbers[j1:j2]}
                removed = {n: _TOKEN.findall(old[n]) for n in old_numbers[i1:i2]}
                # What only removes belongs with the line above it, as in the function it was in.
                at = next(iter(added), new_numbers[max(j1 - 1, 0)])
                found.append(Hunk(at, added, removed))
    return found


def _touched(found: list[Hunk], old: list[str], new: list[str]) -> list[Hunk]:
    """After a lone bracket or quote, lines read differently although nobody has touched them."""
    for hunk in found:
        for gone, come in list(zip(reversed(hunk.removed), reversed(hunk.added), strict=False)):
            if old[gone - 1] != new[come - 1]:
                break
            del hunk.removed[gone], hunk.added[come]
    return [hunk for hunk in found if hunk.added or hunk.removed]


def _groups(old: list[str], new: list[str]) -> list[list[tuple[int, int, int, int]]]:
    """The ranges of rows that differ, with those that are close together in one group."""
    same = 0
    while same < min(len(old), len(new)) and old[same] == new[same]:
        same += 1
    tail = 0
    while tail < min(len(old), len(new)) - same and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    matcher = SequenceMatcher(None, old[same : len(old) - tail], new[same : len(new) - tail])
    groups: list[list[tuple[int, int, int, int]]] = []
    for tag, *ends in matcher.get_opcodes():
        i1, i2, j1, j2 = (end + same for end in ends)
        if tag != "equal":
            if not groups or j1 - groups[-1][-1][3] > _WIDEST_GAP:
                groups.append([])
            groups[-1].append((i1, i2, j1, j2))
    return groups


def _is_layout(old: list[str], new: list[str], i1: int, i2: int, j1: int, j2: int) -> bool:
    # One line on each side shows whether a bracket at the edge only groups.
    one, other = _essence(old[max(i1 - 1, 0) : i2 + 1]), _essence(new[max(j1 - 1, 0) : j2 + 1])
    return one[0] == other[0] or one[1] == other[1]


def _essence(rows: list[str]) -> list[str]:
    """The tokens, less those that formatters add and drop: separators and needless brackets.

    Whether braces look needless depends on the line breaks, so it comes without and with them.
    """
    tokens = [token for row in rows for token in (*_TOKEN.findall(row), "\n") if token != "\\"]
    needless = {at for at, token in enumerate(tokens) if token in (";", "\n")}
    opened, previous = [], len(tokens) - 1
    for at, token in enumerate(tokens):
        if token in ("(", "[", "{"):
            opened.append((at, tokens[previous]))
        elif token in (")", "]", "}"):
            start, lead = opened.pop() if opened else (at, "")
            inside = tokens[start + 1 : at] if at - start < _LONGEST_GROUP else ["\n"] * 3
            # The comma of `(x,)` makes a tuple.
            is_single = token == ")" and lead in _BEFORE_A_GROUP and inside.count(",") == 1
            if tokens[previous] == "," and not is_single:
                needless.add(previous)
            after = next((t for t in tokens[at + 1 : at + 3] if t != "\n"), "")
            if _only_groups(token, lead, inside, after):
                needless |= {start, at}
        previous = previous if token == "\n" else at
    # Neighbouring strings are one, wherever a formatter parts them.
    return [
        "\0".join(t for at, t in enumerate(tokens) if at not in gone).replace('"\0"', "")
        for gone in (needless, {at for at in needless if tokens[at] not in "{}"})
    ]


def _only_groups(closer: str, lead: str, inside: list[str], after: str) -> bool:
    if closer == "}":
        return lead in (")", "else") and inside.count("\n") == 2 and inside[0] == "\n"
    if closer != ")" or after == "=>":
        return closer == ")"
    is_tuple = "," in inside and lead in ("(", "[", "{", ",", ":")
    binds = after in ("and", "or") or not (after[:1] in _AFTER_A_GROUP or after[0].isalnum())
    return lead in _BEFORE_A_GROUP and not is_tuple and not binds


def _new_words(found: list[Hunk]) -> int:
    old = {token for hunk in found for tokens in hunk.removed.values() for token in tokens}
    new = [token for hunk in found for tokens in hunk.added.values() for token in tokens]
    return sum(token.isalpha() and token not in old for token in new)


def _blanked(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
