"""judgment.json: when a method applies, when it does not, and when each reference helps."""

import os
import re
from dataclasses import dataclass

from learner import files, textfile
from learner.errors import LearnerError
from learner.methods.folder import POLICY, REFERENCES, Faults, Method

SPEC_VERSION = "0.1"
FILE_LIMIT = 32 * files.MEGABYTE
MOST_STATEMENTS = 64
MOST_REFERENCES = 128
LONGEST_STATEMENT = 2000
LONGEST_PATH = 1024

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Policy:
    when: list[str]
    unless: list[str]
    references: dict[str, list[str]]


def read_policy(method: Method, faults: Faults) -> Policy | None:
    """The policy of a method, or None after adding all that is wrong with it to `faults`."""
    before = len(faults)
    try:
        data = textfile.read_object(method.own_path(POLICY), limit=FILE_LIMIT)
        if data is None:
            raise LearnerError("This link leads nowhere. Put the file itself here.")
    except LearnerError as error:
        faults.add(method.path(POLICY), "file", error)
        return None
    policy = _Reader(method, faults).policy(data)
    return policy if len(faults) == before else None


class _Reader:
    def __init__(self, method: Method, faults: Faults) -> None:
        self._method = method
        self._faults = faults
        self._packaged = method.references()

    def policy(self, data: dict[str, object]) -> Policy:
        self._known_keys(data, "", ("specVersion", "when", "unless", "references", "$schema"))
        if data.get("specVersion") != SPEC_VERSION:
            self._fault("specVersion", f'Must be "{SPEC_VERSION}", the format that Learner reads.')
        if "$schema" in data and not _is_uri(data["$schema"]):
            self._fault("$schema", "Must be a URI. Correct it or leave it out.")
        return Policy(
            self._statements(data.get("when"), "when"),
            self._statements(data.get("unless"), "unless"),
            self._references(data.get("references")),
        )

    def _statements(self, value: object, field: str) -> list[str]:
        statements = []
        first_seen: dict[str, str] = {}
        for index, item in enumerate(self._items(value, field, MOST_STATEMENTS, "sentences")):
            here = f"{field}[{index}]"
            if not isinstance(item, str) or not item.strip() or len(item) > LONGEST_STATEMENT:
                self._fault(here, f"Must be text of 1 to {LONGEST_STATEMENT:,} characters.")
                continue
            statement = " ".join(item.split())
            if item != item.strip():
                self._fault(here, "Starts or ends with whitespace. Remove it.")
            if _CONTROL.search(statement):
                self._fault(here, "Holds a control character. Remove it.")
            if (first := first_seen.setdefault(statement.casefold(), here)) != here:
                self._fault(here, f"Repeats {first}, case and spacing aside. Keep one.")
            statements.append(statement)
        return statements

    def _references(self, value: object) -> dict[str, list[str]]:
        governed: dict[str, list[str]] = {}
        for index, entry in enumerate(self._items(value, "references", MOST_REFERENCES, "entries")):
            here = f"references[{index}]"
            if not isinstance(entry, dict):
                self._fault(here, 'Must be an object with "path" and "when".')
                continue
            self._known_keys(entry, f"{here}.", ("path", "when"))
            path = entry.get("path")
            when = self._statements(entry.get("when"), f"{here}.when")
            if not isinstance(path, str) or not 0 < len(path) <= LONGEST_PATH:
                self._fault(f"{here}.path", f"Must be a path of 1 to {LONGEST_PATH:,} characters.")
            elif path in governed:
                self._fault(f"{here}.path", f"{path} already has an entry. Merge the two.")
            else:
                governed[path] = when
                if problem := self._path_problem(path):
                    self._fault(f"{here}.path", f"{path} {problem}")
        if isinstance(value, list):
            for path in sorted(self._packaged - governed.keys()):
                self._fault("references", f"{path} has no entry. Add one, or remove the file.")
        return governed

    def _path_problem(self, path: str) -> str | None:
        remedy = f"Name a file of this skill as {REFERENCES}/NAME.md."
        parts = path.split("/")
        # The path is shown between backticks, on one line.
        if "\\" in path or "`" in path or _CONTROL.search(path):
            return f"holds a backslash, a backtick or a control character. {remedy}"
        if path.startswith("/") or ".." in parts:
            return f"leaves the skill, or could. {remedy}"
        if "" in parts or "." in parts:
            return f'has an empty or "." segment. {remedy}'
        if not self._method.contains(path):
            return "leaves the skill through a link. Put the file itself there."
        if parts[0] != REFERENCES or not path.lower().endswith(".md"):
            return f"is not Markdown under {REFERENCES}/. {remedy}"
        # The listing holds the true spelling even where the file system ignores case.
        if path not in self._packaged or not os.path.isfile(self._method.path(path)):
            return "does not exist. Create it, or correct the path and its letter case."
        return None

    def _items(self, value: object, field: str, most: int, noun: str) -> list[object]:
        if not isinstance(value, list) or not 0 < len(value) <= most:
            self._fault(field, f"Must be a list of 1 to {most} {noun}.")
        return value[:most] if isinstance(value, list) else []

    def _known_keys(self, data: dict[str, object], prefix: str, known: tuple[str, ...]) -> None:
        for key in data:
            if key not in known:
                self._fault(prefix + key, f"Unknown key. The keys here are {', '.join(known)}.")

    def _fault(self, field: str, message: str) -> None:
        self._faults.add(self._method.path(POLICY), field, message)


def _is_uri(value: object) -> bool:
    return isinstance(value, str) and _URI.fullmatch(value) is not None
