"""Bringing each SKILL.md into line with its policy, written out as its Context Directions."""

import unicodedata

from learner import files
from learner.errors import LearnerError
from learner.methods.document import (
    DIRECTIONS,
    QUESTION,
    Section,
    SkillText,
    fits,
    read_document,
)
from learner.methods.folder import POLICY, Faults, Method
from learner.methods.policy import Policy, read_policy

# Unicode's default collation, which a policy's format prescribes, has punctuation in this
# order and before digits. It is spelled out so that no machine's locale can change the result.
_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANKS = {mark: rank - len(_PUNCTUATION) for rank, mark in enumerate(_PUNCTUATION)}


def compile_methods(methods: list[Method], faults: Faults) -> list[str]:
    """Rewrite the stale sections and return their files. A faulty method is left as it is."""
    changed = []
    for method in methods:
        policy = read_policy(method, faults)
        document = read_document(method, faults)
        if document and (data := compiled(document, policy, faults)) and data != document.data:
            try:
                files.write(document.path, data)
                changed.append(document.path)
            except LearnerError as error:
                faults.add(document.path, "file", error)
    return changed


def compiled(document: SkillText, policy: Policy | None, faults: Faults) -> bytes | None:
    """The bytes that the file should have. Its headings are checked even without a policy."""
    section = _directions_section(document, faults)
    if section is None or policy is None:
        return None
    data = document.with_section(section, directions(policy))
    if not fits(data):
        faults.add(document.path, DIRECTIONS, f"Would make the file too long. Shorten {POLICY}.")
        return None
    return data


def _directions_section(document: SkillText, faults: Faults) -> Section | None:
    question = _only(document, QUESTION, "with the question that the method answers", faults)
    section = _only(document, DIRECTIONS, f"after the {QUESTION} section", faults)
    if question is None or section is None:
        return None
    if section.start < question.start:
        faults.add(document.path, DIRECTIONS, f"Must follow the {QUESTION} section. Move it there.")
        return None
    if line := document.swallowed_heading(section):
        # Replacing the section would take the author's own sections with it.
        faults.add(
            document.path,
            DIRECTIONS,
            f"Cannot tell whether it ends at the heading on line {line}. "
            "Close any fence or HTML block above that line, and do not indent it.",
        )
        return None
    return section


def _only(document: SkillText, title: str, placement: str, faults: Faults) -> Section | None:
    found = document.titled(title)
    if not found:
        faults.add(document.path, title, f"The heading is missing. Add `## {title}` {placement}.")
    elif len(found) > 1:
        lines = f"{found[0].start} and {found[1].start}"
        faults.add(document.path, title, f"The heading is on lines {lines}. Keep one.")
    return found[0] if len(found) == 1 else None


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
