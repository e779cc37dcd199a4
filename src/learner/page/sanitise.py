"""The last filter on markup that was made from other people's text."""

import re

import nh3

_TAGS = {
    *("h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "span", "blockquote", "pre", "hr", "br"),
    *("ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "details", "summary"),
    *("a", "img", "b", "i", "em", "strong", "code", "kbd", "sub", "sup", "s", "del", "mark"),
    *("input", "label"),
}
_ATTRIBUTES = {
    "*": {"id", "class"},
    "a": {"href", "title"},
    "img": {"src", "alt", "title"},
    "input": {"checked", "disabled", "aria-label"},
    "label": {"for"},
    "details": {"open"},
    "ol": {"start"},
    "th": {"align"},
    "td": {"align"},
}
_EMBEDDED_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml);base64,")


def _checked(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _EMBEDDED_IMAGE.match(value) else None
    if attribute == "href" and re.sub(r"[\0- ]", "", value).lower().startswith("data:"):
        return None
    return value


def clean(markup: str) -> str:
    """`markup` with balanced tags, and with nothing in it that runs or loads."""
    return nh3.clean(
        markup,
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=_checked,
        generic_attribute_prefixes={"data-"},
        set_tag_attribute_values={"input": {"type": "checkbox"}},
        url_schemes={"http", "https", "mailto", "data"},
    )
