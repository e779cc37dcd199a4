"""Every check of a folder of methods. Nothing here writes."""

import re
import shlex
import warnings

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent

from learner.errors import LearnerError
from learner.methods.compiler import compiled
from learner.methods.document import DIRECTIONS, QUESTION, SkillText, read_document
from learner.methods.folder import POLICY, Faults, Method
from learner.methods.package import check_package, package_around
from learner.methods.policy import read_policy

# What a method that the chooser offers must settle by itself, besides its question.
CONTRACT = ("Sources", "Method", "Distinctions", "Gaps and New Questions", "Result", "When to Stop")
LONGEST_FRONTMATTER = 16_384
DEEPEST_FRONTMATTER = 32
LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def check_methods(folder: str, methods: list[Method], faults: Faults) -> None:
    """Check `methods`, found in `folder`, and the package around them if there is one."""
    package = package_around(folder)
    for method in methods:
        policy = read_policy(method, faults)
        if document := read_document(method, faults):
            _check_frontmatter(document, method.name, faults)
            _check_complete(document, CONTRACT if package else (), faults)
            if compiled(document, policy, faults) not in (None, document.data):
                command = f"learner methods compile {shlex.quote(method.folder)}"
                message = f"Stale: it is not what {POLICY} compiles to. Run `{command}`."
                faults.add(document.path, DIRECTIONS, message)
    if package:
        check_package(package, methods, faults)


def _check_complete(document: SkillText, required: tuple[str, ...], faults: Faults) -> None:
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


def _check_frontmatter(document: SkillText, folder_name: str, faults: Faults) -> None:
    """The rules by which Pi and Claude Code load a skill without complaint."""
    try:
        fields = _fields(document.frontmatter)
    except LearnerError as error:
        faults.add(document.path, "frontmatter", error)
        return
    name, description = fields.get("name"), fields.get("description")
    if name != folder_name:
        faults.add(document.path, "name", f'Must be "{folder_name}", the name of its folder.')
    if len(folder_name) > LONGEST_NAME or not _NAME.fullmatch(folder_name):
        faults.add(
            document.path,
            "name",
            f"May have up to {LONGEST_NAME} lower-case letters, digits and single hyphens "
            "between them. Rename the skill and its folder.",
        )
    if not isinstance(description, str) or not description.strip():
        faults.add(document.path, "description", "Pi drops a skill without one. Add a sentence.")
    elif _utf16_length(description) > LONGEST_DESCRIPTION:
        faults.add(
            document.path, "description", f"Is over {LONGEST_DESCRIPTION:,} characters. Shorten it."
        )


def _fields(text: str | None) -> dict[object, object]:
    if text is None:
        raise LearnerError("Missing. Start the file with name and description between --- lines.")
    if len(text) > LONGEST_FRONTMATTER:
        raise LearnerError(f"Is over {LONGEST_FRONTMATTER:,} characters. Shorten it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            _refuse_deep(text)
            fields = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError, TypeError, LookupError, RecursionError) as error:
        # Besides its own errors, the loader lets those of a bad date, key or tag through.
        mark = error.problem_mark if isinstance(error, MarkedYAMLError) else None
        where = f"Line {mark.line + 2} is" if mark else "It is"
        raise LearnerError(
            f"{where} not valid YAML, so Pi drops the skill. "
            'Give each key once, and quote a value that holds ": ".'
        ) from error
    if not isinstance(fields, dict | None):
        raise LearnerError("Must be lines of `key: value`.")
    return fields or {}


def _refuse_deep(text: str) -> None:
    depth = 0
    for event in YAML(typ="safe", pure=True).parse(text):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if depth > DEEPEST_FRONTMATTER:
            raise LearnerError(f"Nests over {DEEPEST_FRONTMATTER} levels deep. Flatten it.")


def _utf16_length(text: str) -> int:
    """The length as Pi counts it, in which an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
