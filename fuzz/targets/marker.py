"""The marker: one verdict in any pieces and encoding, and code spans as CommonMark has them."""

from markdown_it import MarkdownIt

from learner.cuts import marker

SEEDS = (
    "a `# LEARNER-TODO` b ``x ` // LEARNER-TODO`` c",
    "```py\n`# LEARNER-TODO`\n```\n> ~~~\n~~~\nrem LEARNER-TODO\r\n",
    "x = 1\n' LEARNER-TODO: a\n",
)
WORDS = ("LEARNER-TODO", "# LEARNER-TODO", "`", "``", "```", "~~~", "\r\n", "<!--", "- ", "rem ")
_MARKDOWN = MarkdownIt("zero").enable("backticks")


def check(data):
    # Readers hand over at least the four bytes that tell the encoding.
    step = 4 + len(data) % 23
    pieces = [data[start : start + step] for start in range(0, len(data), step)]
    for name in ("a.py", "a.md"):
        verdict = marker.in_bytes(data, name)
        assert marker.in_chunks(pieces, name) == verdict
        if data.isascii() and b"\0" not in data:
            assert marker.in_bytes(data.decode().encode("utf-16"), name) == verdict

    line = "x " + "".join(chr(byte) for byte in data if 32 <= byte < 127)
    (paragraph,) = _MARKDOWN.parseInline(line)
    prose = "".join(part.content if part.type == "text" else "`" for part in paragraph.children)
    assert marker.in_bytes(line.encode(), "a.md") == marker.in_bytes(prose.encode(), "a.py")
