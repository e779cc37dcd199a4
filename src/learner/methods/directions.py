"""The Context Directions: a policy written out as the Markdown that the model reads."""

import unicodedata

from learner.methods.folder import POLICY
from learner.methods.policy import Policy

# Unicode's default collation, which a policy's format prescribes, has punctuation in this
# order and before digits. It is spelled out so that no machine's locale can change the result.
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANKS = {mark: rank - len(_PUNCTUATION) for rank, mark in enumerate(_PUNCTUATION)}


def directions(policy: Policy) -> list[str]:
    """The lines that go under the heading."""
    blocks = [
        [
            f"Generated from [{POLICY}]({POLICY}) by `learner methods compile`. "
            "The method is complete without any reference."
        ],
        ["Use this method when at least one of these holds:"],
        _bullets(policy.when),
        [
            "These override the conditions above. When one holds, say so in a line and help "
            "without the method:"
        ],
        _bullets(policy.unless),
        [
            "Look at the source first. Open a reference only when one of its conditions holds "
            "and the source does not already supply the distinction. Opening none is normal."
        ],
    ]
    for path in sorted(policy.references, key=dictionary_order):
        blocks += [[f"### `{path}`"], _bullets(policy.references[path])]
    return [line for block in blocks for line in ("", *block)]


def dictionary_order(text: str) -> tuple[list[int], list[int], str]:
    """Sort by letters, then by accents, then with lower case first."""
    marked = unicodedata.normalize("NFD", text.casefold())
    letters = [_RANKS.get(c, ord(c)) for c in marked if not unicodedata.combining(c)]
    accents = [ord(c) if unicodedata.combining(c) else 0 for c in marked]
    return letters, accents, text.swapcase()


def _bullets(statements: list[str]) -> list[str]:
    return [f"- {statement}" for statement in sorted(statements, key=dictionary_order)]
