"""Every check of a folder of methods. Nothing here writes."""

import shlex

from learner.methods.compiler import compiled
from learner.methods.document import DIRECTIONS, QUESTION, Document, read_document
from learner.methods.faults import Faults
from learner.methods.folder import POLICY, Method
from learner.methods.frontmatter import check_frontmatter
from learner.methods.package import check_package, package_around
from learner.methods.policy import read_policy

# What a method that the chooser offers must settle by itself, besides its question.
CONTRACT = ("Sources", "Method", "Distinctions", "Gaps and New Questions", "Result", "When to Stop")


def check_methods(folder: str, methods: list[Method], faults: Faults) -> None:
    """Check `methods`, found in `folder`, and the package around them if there is one."""
    package = package_around(folder)
    for method in methods:
        policy = read_policy(method, faults)
        if document := read_document(method, faults):
            check_frontmatter(document, method.name, faults)
            _check_complete(document, CONTRACT if package else (), faults)
            if compiled(document, policy, faults) not in (None, document.data):
                command = f"learner methods compile {shlex.quote(method.folder)}"
                message = f"Stale: it is not what {POLICY} compiles to. Run `{command}`."
                faults.add(document.path, DIRECTIONS, message)
    if package:
        check_package(package, methods, faults)


def _check_complete(document: Document, required: tuple[str, ...], faults: Faults) -> None:
    question = document.titled(QUESTION)
    if question and not document.has_text(question[0]):
        faults.add(document.path, QUESTION, "Is empty. State the question that the method answers.")
    for title in required:
        if not any(map(document.has_text, document.titled(title))):
            faults.add(document.path, title, f"Is missing or empty. Write a `## {title}` section.")
    framing = {*question, *document.titled(DIRECTIONS)}
    steps = (found for found in document.sections if found.level == 2 and found not in framing)
    if not required and not any(map(document.has_text, steps)):
        faults.add(
            document.path,
            "Method",
            "There is none. Add a section with the steps, the result and when to stop.",
        )
