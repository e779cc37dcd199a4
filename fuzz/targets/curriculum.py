"""The curriculum: every offset is right, and a tick changes one step and no other byte."""

from learner import textfile
from learner.course import curriculum

SEEDS = (
    "# T\n### Section 1.1: A\n<!-- step:1.1:a -->\n- [ ] [a.py:8-30](a.py#L8-L30) `[b](c)`\n"
    '```\n<!-- step:1.1:b -->\n```\n<!-- step:1.1:c -->\n<a id="x"></a>\n[d]: <e f.py:3>\n',
    "\ufeff## 2.1 B\r\n<!-- step:2.1:a -->\r\n\r\n> 1. [X] Done\r\n",
)
WORDS = ("<!-- step:1:a -->\n", "- [ ] ", "[x]", "](", "#L1", "```\n", "===\n", "\r", "\u2028")


def check(data):
    parsed = curriculum.parse(data)
    text = parsed.text
    for line in parsed.document.lines:
        assert text[line.start : line.start + len(line.text)] == line.text
    for link in parsed.links:
        assert text[slice(*link.text_span)] == link.text
        assert text[slice(*link.target_span)] == link.target
        assert all(text[cited.start : cited.end][0].isdecimal() for cited in link.ranges)
    assert all(parsed.step_at(step.line) == step for step in parsed.steps)
    for step in parsed.tasks[:2]:
        edited = parsed.edited([(step.box, step.box + 1, " " if step.done else "x")])
        expected = [(other.id, other.done != (other is step)) for other in parsed.steps]
        assert [(other.id, other.done) for other in curriculum.parse(edited).steps] == expected
        if textfile.encoding_of(data)[1] == "utf-8":
            assert sum(old != new for old, new in zip(data, edited, strict=True)) == 1
