import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.page import prose, sanitise, shell
from learner.page.highlight import coloured_lines


def rendered(markdown):
    return sanitise.clean(prose.render(prose.parse(markdown))).replace("\n", "")


class Tags(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.found = []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


@pytest.mark.parametrize(
    "markdown",
    [
        "<details><summary>Hint</summary>Use `zip`.</details>",
        "<details><summary>Hint</summary>\nUse `zip`.\n</details>",
        "<DETAILS>\n<summary>Hint</summary>\n\nUse `zip`.\n\n</DETAILS>",
        "<details><summary>Hint</summary>\r\nUse `zip`.\r\n",
    ],
)
def test_markdown_inside_a_dropdown_is_rendered(markdown):
    assert rendered(markdown) == (
        "<details><summary>Hint</summary><p>Use <code>zip</code>.</p></details>"
    )


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("<details>\n\n- a\n</details>\n\nb", "<details><ul><li>a</li></ul></details><p>b</p>"),
        ("<details>\n\n- a</details>\n\nb", "<details><ul><li>a</li></ul></details><p>b</p>"),
        ("> <details>a\n\nb", "<blockquote><details><p>a</p></details></blockquote><p>b</p>"),
        ("<details>a\n\n## b", "<details><p>a</p></details><h2>b</h2>"),
        ("a</details>b", "<p>a</p><p>b</p>"),
        ("a\n<!-- one\n\ntwo -->\nb <!-- c --> d", "<p>a</p><p>b  d</p>"),
        ("<!-- never closed\n\nb", "<p>&lt;!-- never closed</p><p>b</p>"),
        ("<kbd>C</kbd> a <b> List<T>", "<p><kbd>C</kbd> a &lt;b&gt; List&lt;T&gt;</p>"),
    ],
)
def test_a_tag_never_reaches_past_its_own_block(markdown, expected):
    assert rendered(markdown).replace("<li><p>a</p>", "<li>a") == expected


@pytest.mark.parametrize("tag", ["details", "ul"])
def test_tags_nested_past_the_limit_are_text(tag):
    markup = rendered(f"<{tag}>" * 10 + "a" + f"</{tag}>" * 10)
    assert (markup.count(f"<{tag}>"), markup.count(f"&lt;{tag}&gt;")) == (8, 2)


PIECES = [
    *("<script>", "</script>", "<style>", "<svg onload=x>", "<img src=x onerror=x>", "<math>"),
    *("<img src=//h/a>", '<a href="javascript:x">', "<a href=data:text/html,x>", "<a id=a>"),
    *("</a>", "<details ontoggle=x>", "<details>", "</details>", "<summary>", "</summary>"),
    *("<table>", "</table>", "<b>", "</b>", "<!--", "-->", "[a](", "![a](", "javascript:x", ")"),
    *("jav&#x61;script:x", "http://h/", "`", "```", "\n", "\n\n", "> ", "- ", "# ", "|", '"', "*"),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_markdown_yields_anything_that_runs_or_loads(markdown):
    for tag, attributes in Tags(rendered(markdown)).found:
        assert tag not in ("script", "style", "svg", "math", "iframe", "link", "object")
        assert not [name for name in attributes if name.startswith("on") or name == "style"]
        assert "src" not in attributes
        assert not attributes.get("href", "").lower().startswith(("javascript:", "data:"))


@given(st.text(), st.sampled_from(["python", "c", "html", "console", "no-such-language", ""]))
def test_colouring_keeps_every_character_and_line(text, language):
    lines = coloured_lines(text, language=language)
    plain = [html.unescape(re.sub(r"</?span[^>]*>", "", line)) for line in lines]
    assert plain == text.removesuffix("\n").split("\n")


def test_a_string_over_several_lines_is_coloured_on_each():
    assert (
        coloured_lines('a = """<b>\nif\n"""', file_name="src/a.py")[1]
        == '<span class="s">if</span>'
    )


def test_data_cannot_end_its_own_element():
    block = shell.data_block("facts", {"text": "</script><!--<script>"})
    assert block.count("<") == 2
