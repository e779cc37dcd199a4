"""The rules by which Pi and Claude Code load a skill without complaint."""

import re
import warnings

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent

from learner.errors import LearnerError
from learner.methods.document import Document
from learner.methods.faults import Faults

LONGEST_FRONTMATTER = 16_384
DEEPEST_FRONTMATTER = 32
LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def check_frontmatter(document: Document, folder_name: str, faults: Faults) -> None:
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
