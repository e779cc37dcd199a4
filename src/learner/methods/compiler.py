"""Bringing each SKILL.md into line with its policy."""

from learner import files
from learner.errors import LearnerError
from learner.methods.directions import directions
from learner.methods.document import (
    DIRECTIONS,
    QUESTION,
    Document,
    Section,
    fits,
    read_document,
)
from learner.methods.faults import Faults
from learner.methods.folder import POLICY, Method
from learner.methods.policy import Policy, read_policy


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


def compiled(document: Document, policy: Policy | None, faults: Faults) -> bytes | None:
    """The bytes that the file should have. Its headings are checked even without a policy."""
    section = _directions_section(document, faults)
    if section is None or policy is None:
        return None
    data = document.with_section(section, directions(policy))
    if not fits(data):
        faults.add(document.path, DIRECTIONS, f"Would make the file too long. Shorten {POLICY}.")
        return None
    return data


def _directions_section(document: Document, faults: Faults) -> Section | None:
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


def _only(document: Document, title: str, placement: str, faults: Faults) -> Section | None:
    found = document.titled(title)
    if not found:
        faults.add(document.path, title, f"The heading is missing. Add `## {title}` {placement}.")
    elif len(found) > 1:
        lines = f"{found[0].start} and {found[1].start}"
        faults.add(document.path, title, f"The heading is on lines {lines}. Keep one.")
    return found[0] if len(found) == 1 else None
