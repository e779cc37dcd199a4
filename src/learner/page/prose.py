"""Markdown in which HTML is text, except for comments and a few harmless tags.

Those tags are written anew, without the attributes that they came with. Unlike CommonMark, this
goes on reading Markdown inside `<details>`, as the authors of hints and answers expect.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from learner.page.highlight import coloured_lines
from learner.textfile import storable, with_plain_headings

LONGEST_COMMENT_LINES = 200
# HTML parsers take quadratic time on deep nesting. A tag inside this many of its kind is text.
DEEPEST_TAG = 8

_PAIRED = {
    *("a", "b", "i", "em", "strong", "code", "kbd", "sub", "sup", "s", "del", "mark", "span"),
    *("p", "pre", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "summary"),
}
_HARMLESS_ATTRIBUTES = {
    *("href", "id", "name", "title", "src", "alt", "width", "height", "open", "align", "class"),
    *("target", "rel", "markdown"),
}
_ATTRIBUTE = (
    r"""\s{1,40}+([a-z]{1,12}+)(?:=("[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s"'<>]{1,2000}+))?"""
)
_TAG = re.compile(rf"<(/?)([a-z]{{1,8}}+)((?:{_ATTRIBUTE}){{0,8}}+)\s{{0,40}}+/?>", re.IGNORECASE)
_STARTS_AFRESH = re.compile(r"</?details\b|<a (?:id|name)=", re.IGNORECASE)
_INTERRUPTS = ["paragraph", "reference", "blockquote"]


def parse(text: str) -> list[Token]:
    """The tokens of markdown-it, with `details_open`, `summary_open` and `anchor` among them."""
    tokens = _PARSER.parse(with_plain_headings(storable(text)))
    for token in tokens:
        if token.children:
            token.children = _paired(token.children)
        elif token.type in ("th_open", "td_open") and token.attrs:
            token.attrs = {"align": str(token.attrs["style"]).removeprefix("text-align:")}
    return list(_balanced(_lifted(tokens)))


def render(tokens: list[Token]) -> str:
    """Markup that is still to go through `sanitise.clean`."""
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def markup(text: str) -> Token:
    """A token that renders as exactly `text`."""
    return Token("html_inline", "", 0, content=text)


def text_in(tokens: list[Token]) -> str:
    kinds = ("text", "code_inline", "image")
    return "".join(" " if t.type == "softbreak" else t.content * (t.type in kinds) for t in tokens)


def _comment_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    opening = state.bMarks[start] + state.tShift[start]
    if not state.src.startswith("<!--", opening):
        return False
    last = min(end, start + LONGEST_COMMENT_LINES) - 1
    closing = state.src.find("-->", opening, state.eMarks[last])
    line = start + state.src.count("\n", opening, max(closing, opening))
    if closing < 0 or state.src[closing + 3 : state.eMarks[line]].strip():
        return False
    if not silent:
        state.line = line + 1
    return True


def _paragraph_break(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only ends what came before, so that a list item does not swallow the `</details>` below."""
    return silent and bool(
        _STARTS_AFRESH.match(state.src, state.bMarks[start] + state.tShift[start])
    )


def _tag(state: StateInline, silent: bool) -> bool:
    if state.src.startswith("<!--", state.pos):
        closing = state.src.find("-->", state.pos, min(state.posMax, state.pos + 2000))
        state.pos = state.pos if closing < 0 else closing + 3
        return closing >= 0
    found = _TAG.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    name = found[2].lower()
    written = re.findall(_ATTRIBUTE, found[3], re.IGNORECASE)
    attributes = {key.lower(): html.unescape(value.strip("\"'")) for key, value in written}
    if (
        name not in (*_PAIRED, "details", "img", "br")
        or not attributes.keys() <= _HARMLESS_ATTRIBUTES
        or not state.md.validateLink(attributes.get("href") or attributes.get("src", ""))
    ):
        return False
    if not silent:
        token = state.push("closing_tag" if found[1] else "tag", name, 0)
        token.content, token.meta = found[0], attributes
    state.pos = found.end()
    return True


def _paired(children: list[Token]) -> list[Token]:
    """Turn tags into tokens. One that is not closed within its paragraph stays text."""
    waiting: dict[str, list[int]] = {}
    result = list(children)
    for index, token in enumerate(children):
        if token.type not in ("tag", "closing_tag"):
            continue
        result[index] = Token("text", "", 0, content=token.content)
        if token.tag not in _PAIRED:
            result[index] = _single(token)
        elif token.type == "tag":
            opened = waiting.setdefault(token.tag, [])
            opened += [index] if len(opened) < DEEPEST_TAG else []
        elif waiting.get(token.tag):
            start = waiting[token.tag].pop()
            result[start], result[index] = _pair(children[start])
    return result


def _single(tag: Token) -> Token:
    if tag.tag == "details":
        if tag.type == "closing_tag":
            return Token("details_close", "details", -1)
        return Token("details_open", "details", 1, attrs={"open": ""} if "open" in tag.meta else {})
    if tag.tag == "img":
        label = Token("text", "", 0, content=tag.meta.get("alt", ""))
        source = {"src": tag.meta.get("src", "")}
        return Token("image", "img", 0, attrs={**source}, children=[label], content=label.content)
    return markup("<br>")


def _pair(tag: Token) -> tuple[Token, Token]:
    if tag.tag == "a" and "href" in tag.meta:
        opening = Token("link_open", "a", 1, attrs={"href": tag.meta["href"]})
        return opening, Token("link_close", "a", -1)
    if tag.tag == "a":
        name = tag.meta.get("id") or tag.meta.get("name", "")
        return Token("anchor", "span", 1, attrs={"id": name}), markup("</span>")
    return Token(f"{tag.tag}_open", tag.tag, 1), Token(f"{tag.tag}_close", tag.tag, -1)


def _lifted(tokens: list[Token]) -> Iterator[Token]:
    """Split each paragraph at its `details` and `summary` tags, which are blocks."""
    stream = iter(tokens)
    for token in stream:
        if token.type != "paragraph_open":
            # In a heading or a table cell there is no room for a dropdown.
            token.children = token.children and [c for c in token.children if c.tag != "details"]
            yield token
            continue
        inline, _ = next(stream), next(stream)
        run: list[Token] = []
        in_summary = False
        for child in inline.children or []:
            if child.tag in ("details", "summary"):
                yield from _paragraph(run, inline, bare=in_summary)
                yield child
                run, in_summary = [], child.type == "summary_open"
            else:
                run.append(child)
        yield from _paragraph(run, inline, bare=False)


def _paragraph(run: list[Token], inline: Token, *, bare: bool) -> Iterator[Token]:
    held = Token("inline", "", 0, map=inline.map, children=run)
    is_blank = not text_in(run).strip() and all(token.type != "image" for token in run)
    if bare or is_blank:
        yield held
    else:
        yield from (
            Token("paragraph_open", "p", 1, map=inline.map),
            held,
            Token("paragraph_close", "p", -1),
        )


def _balanced(tokens: Iterator[Token]) -> Iterator[Token]:
    """End each dropdown inside the block where it began, whatever its author wrote."""
    stack: list[Token] = []
    unclosed: list[Token] = []
    for token in tokens:
        if token.type == "details_close":
            if unclosed:
                unclosed.pop().meta["ended"] = True
        elif token.type == "details_open" and len(unclosed) == DEEPEST_TAG:
            yield markup("&lt;details&gt;")
        else:
            ends_all = token.nesting < 0 or token.tag in ("h1", "h2", "h3")
            while ends_all and stack and stack[-1].type == "details_open":
                if not stack.pop().meta:
                    unclosed.pop()
                yield markup("</details>")
            yield token
            if token.nesting > 0:
                stack.append(token)
                unclosed += [token] if token.type == "details_open" else []
            elif token.nesting < 0 and stack:
                stack.pop()
        while stack and stack[-1].meta.get("ended"):
            stack.pop()
            yield markup("</details>")


def _highlighted(code: str, language: str, _: str) -> str:
    return "\n".join(coloured_lines(code, language=language))


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Targets stay as written, for the page to resolve."""
        return url


_PARSER = _Parser("js-default", {"highlight": _highlighted, "maxNesting": 40})
_PARSER.block.ruler.before("table", "comment", _comment_block, {"alt": _INTERRUPTS})
_PARSER.block.ruler.before("paragraph", "paragraph_break", _paragraph_break, {"alt": _INTERRUPTS})
_PARSER.inline.ruler.before("html_inline", "tag", _tag)
