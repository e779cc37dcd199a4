"""What a course says of the code that can be checked without running anything."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from learner import textfile
from learner.course.drift.citations import citations_in, documents
from learner.course.folder import Course, Failure, read_source
from learner.course.markdown import Fence, Line, Link
from learner.syntax import functions, languages, parsing
from learner.syntax.language import Language

_NAME = r"\(?\*?[A-Za-z_$][\w$]*\)?(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*"
_SPAN = rf"`({_NAME})(?:\(\))?`\**"
_BEFORE = re.compile(rf"{_SPAN}(?:,? (?:in|at)| ?[,:(—–-])? ?\**$")
_AFTER = re.compile(rf"\**,? ?[(:—–-]? ?\**{_SPAN}")
_LINES = re.compile(r"[\w./-]*:L?\d+(?:\s?[-–—]\s?L?\d+)?")
_LIKE_CODE = re.compile(r"[._:]\w|[a-z][A-Z]")
# What people write where they leave code out.
_LEFT_OUT = re.compile(r"(?<![\w\])])(?:\.\.\.|…)(?![\w\[({]),?")
_ALIASES = {"golang": "go", "c#": "csharp", "node": "javascript", "python3": "python"}


def check(course: Course) -> Iterator[Failure]:
    """Each block of code that does not parse, and each citation that names the wrong symbol."""
    parsed = documents(course)
    citations = [c for c in citations_in(course, parsed) if c.file]
    source = cache(lambda file: read_source(course, file) or b"")

    def quotable() -> Iterator[str]:
        return (textfile.decode(source(file)) for file in {c.file for c in citations})

    for name, document in parsed.items():
        for fence in document.document.fences:
            if (language := language_of(fence)) and not _parses(language, fence.code, quotable):
                message = f"This block is not valid {language.title}."
                remedy = "Correct it. If it is not meant to be, make it a `text` block."
                yield Failure("code", course.shown(name), fence.first, message, remedy)
    for citation in citations:
        name, link, file = citation.key.document, citation.link, citation.file or ""
        line = parsed[name].document.lines[link.line - 1]
        if link.cited and (symbol := _misnamed(line, link, link.cited, file, source(file))):
            first, last = link.cited
            message = f"It names `{symbol}`, which lines {first}-{last} of {file} do not hold."
            remedy = "Cite its own lines. If it has only moved, run `learner course drift --fix`."
            yield Failure("citation", course.shown(name), link.line, message, remedy)


def language_of(fence: Fence) -> Language | None:
    name = _ALIASES.get(fence.language, fence.language)
    name = name if name in languages.REGISTRY else languages.name_of(f"a.{name}")
    return languages.named(name) if name and not fence.code.lstrip().startswith(">>>") else None


def _parses(language: Language, code: str, quotable: Callable[[], Iterable[str]]) -> bool:
    """Whether a block is a program, a part of one, a list of signatures or a true quotation."""
    code = textwrap.dedent(code)
    if language.name == "python":
        code = re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", code)
    if _fits(language, code):
        return True
    lines = [line.strip() for line in code.split("\n") if line.strip()]
    if all(_fits(language, line) for line in lines):
        return True
    pieces = ["".join(piece.split()) for piece in _LEFT_OUT.split(code)]
    return any(all(piece in "".join(text.split()) for piece in pieces) for text in quotable())


def _misnamed(
    line: Line, link: Link, lines: tuple[int, int], path: str, source: bytes
) -> str | None:
    """A symbol that the citation names, and that its lines neither hold nor lie in."""
    named = list(_named(line, link, os.path.basename(path)))
    if not named or not source:
        return None
    first, last = lines
    cited = b"\n".join(textfile.as_utf8(source).splitlines()[first - 1 : last])
    defined = functions.functions_in(path, source)
    for name, is_sure in named:
        parts = re.findall(r"[\w$]+", name)
        exact = [f for f in defined if f".{f.name}".endswith("." + ".".join(parts))]
        around = [f for f in defined if f.first_line <= last and first <= f.last_line]
        if any(parts[-1] in f.name.split(".") for f in around if not exact or f in exact):
            continue
        # A comment above a function, or a call of it, may rightly be what is cited.
        mentioned = re.search(rf"(?<![\w$]){re.escape(parts[-1])}(?![\w$])".encode(), cited)
        namesake = exact and any(f.name.rpartition(".")[2] == parts[-1] for f in around)
        if namesake or (not mentioned and (exact or is_sure)):
            return name
    return None


def _named(line: Line, link: Link, file: str) -> Iterator[tuple[str, bool]]:
    """Each name in or right beside a link, and whether it can only be meant as what is cited."""
    text = _LINES.sub(" ", link.text).replace(file, " ")
    yield from ((name, True) for name in re.findall(_SPAN, text))
    bare = re.sub(r"`[^`]*`", " ", text).strip(" ,:—–-*").removesuffix("()").removesuffix(" in")
    if re.fullmatch(_NAME, bare):
        yield bare, bool(_LIKE_CODE.search(bare))
    before = _BEFORE.search(line.text[: link.text_span[0] - line.start - 1][-300:])
    after = _AFTER.match(line.text[link.target_span[1] - line.start + 1 :])
    yield from ((found[1], False) for found in (before, after) if found)


def _fits(language: Language, code: str) -> bool:
    sample = language.sample
    inner = sample.rfind("{") + 1
    frames = [
        ("", ""),
        # In the sample's function, in a class, and as a signature or a bare expression.
        (sample[:inner], "}" * sample.count("{")),
        ("class A {", "}"),
        *(("", end) for end in (";", "{}", ": pass", " pass")),
        *((start, end) for start in ("class A {", "interface A {") for end in (";}", "{}}")),
        (sample[:inner], ";" + "}" * sample.count("{")),
        ("x = {", "}"),
    ]
    for text in dict.fromkeys([code, _LEFT_OUT.sub("", code), _LEFT_OUT.sub("x", code)]):
        for start, end in frames:
            joined = f"{start}\n{text.rstrip()}" + (f"\n{end}" if end.startswith("}") else end)
            try:
                if not parsing.parse(
                    language, f"{joined}\n".encode(errors="replace")
                ).root_node.has_error:
                    return True
            except parsing.UnparsableError:
                return False
    return False
