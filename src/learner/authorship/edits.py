"""Noting what Claude writes: in the ledger for good, and in the session's journal for now."""

from __future__ import annotations

from learner import paths
from learner.authorship import journal, ledger, lines, material
from learner.config import layers
from learner.git import repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.session.events import Event


class Place:
    """A material file: its own repository, which may be nested in the session's, and settings."""

    __slots__ = ("config", "path", "relative", "repository")

    def __init__(self, home: repository.Repository, relative: str, config: layers.Config) -> None:
        self.repository = home
        self.relative = relative
        self.config = config
        self.path = home.absolute(relative)


def place_of(event: Event, path: str) -> Place | None:
    """None unless the file is material and lies in the project that the session works in."""
    home = event.repository if path == event.edited_path else repository.find(path)
    relative = home.relative(path) if home else None
    if home is None or relative is None or not _is_in_project(event, home):
        return None
    same_home = event.repository is not None and event.repository.root == home.root
    config = event.config if same_home else layers.load(home)
    if config.disabled or material.exclusion(home, relative, config):
        return None
    return None if material.is_course_file(home, relative) else Place(home, relative, config)


def note(event: Event, place: Place, change: lines.Change) -> None:
    added = [lines.fingerprint(line) for line in change.added]
    removed = [lines.fingerprint(line) for line in change.removed]
    if added or removed:
        ledger.add(place.repository, place.relative, added, removed)
    if place.config.active:
        journal.add(event.session, place.path, change.before, added, removed)


def change_by_tool(event: Event, path: str) -> lines.Change | None:
    """What a Write, Edit or NotebookEdit did, by the client's account and not by the disk's.

    The person or a formatter may already have saved the file again.
    """
    given, response = event.object("tool_input"), event.object("tool_response")
    if event.tool == "NotebookEdit":
        return _notebook_change(given, response)
    original, content = response.get("originalFile"), _text(response, given, "content")
    old, new = given.get("old_string"), response.get("newString", given.get("new_string"))
    if isinstance(original, str):
        if content is None and isinstance(old, str) and isinstance(new, str) and old in original:
            content = original.replace(old, new, -1 if given.get("replace_all") else 1)
        if content is not None:
            return _between_files(path, original, content)
    if hunks := response.get("structuredPatch"):
        rows = [row for hunk in hunks for row in hunk["lines"]]
        old = "\n".join(row[1:] for row in rows if row[:1] in "- ")
        new = "\n".join(row[1:] for row in rows if row[:1] in "+ ")
    if isinstance(old, str) and isinstance(new, str):
        return lines.change(old, new, whole_files=False)
    return _between_files(
        path, "", content if content is not None else lines.read_source(path) or ""
    )


def _between_files(path: str, before: str, after: str) -> lines.Change | None:
    if len(after) > lines.SOURCE_LIMIT:
        return None
    if path.endswith(".ipynb"):
        before, after = lines.notebook_source(before), lines.notebook_source(after)
    return lines.change(before, after)


def _notebook_change(given: dict[str, Any], response: dict[str, Any]) -> lines.Change | None:
    before, after = response.get("original_file"), response.get("updated_file")
    if before and after and (change := _between_files(".ipynb", before, after)):
        return change
    new = "" if given.get("edit_mode") == "delete" else _text(response, given, "new_source")
    return lines.change(response.get("old_source") or "", new or "", whole_files=False)


def _text(response: dict[str, Any], given: dict[str, Any], name: str) -> str | None:
    value = response.get(name, given.get(name))
    return value if isinstance(value, str) else None


def _is_in_project(event: Event, home: repository.Repository) -> bool:
    if paths.is_within(event.cwd, home.root):
        return True
    project = repository.find(event.cwd)
    return project is not None and paths.is_within(home.root, project.root)
