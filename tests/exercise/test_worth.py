"""The measures behind a part's worth."""

import re

from hypothesis import example, given
from hypothesis import strategies as st

from learner.fill import worth

_CODE = st.lists(st.sampled_from(b"a_1 \t\n\v\r=<%!(.\\\xc3\x1c\0")).map(bytes)


@given(_CODE | st.binary())
@example(b"a<=b < =c\t\t%d\t-\t-(--)")
def test_tokens_are_words_runs_of_operators_and_single_signs(text):
    assert worth.tokens_of(text) == re.findall(rb"\w+|[-+*/%<>=!&|:]+|\S", text)


@given(_CODE, _CODE, _CODE)
def test_foreseeing_some_code_changes_no_share(before, text, after):
    source = before + text + after + text
    share = worth.share_found_elsewhere(text, source + b" ", 3)
    worth.foresee(source, [before + text])
    assert worth.share_found_elsewhere(text, source, 3) == share
