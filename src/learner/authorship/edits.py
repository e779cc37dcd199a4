"""Noting what Claude writes: in the ledger for good, and in the session's journal for now."""

from __future__ import annotations

from learner import paths
from learner.authorship import journal, ledger, lines, material
from learner.config import layers
from learner.git import repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.session.events import Edit, Event


class EditedFile:
    """A material file: its own repository, which may be nested in the session's, and settings."""

    __slots__ = ("config", "path", "relative", "repository")

    def __init__(self, home: repository.Repository, relative: str, config: layers.Config) -> None:
        self.repository = home
        self.relative = relative
        self.config = config
        self.path = home.absolute(relative)


def file_at(event: Event, path: str) -> EditedFile | None:
    """None unless the file is material and lies in the project that the session works in."""
    home, config = event.home_of(path)
    relative = home.relative(path) if home else None
    if home is None or relative is None or not _is_in_project(event, home):
        return None
    if config.disabled or material.exclusion(home, relative, config):
        return None
    return None if material.is_course_file(home, relative) else EditedFile(home, relative, config)


def note(event: Event, file: EditedFile, change: lines.Change) -> None:
    added = [lines.fingerprint(line) for line in change.added]
    removed = [lines.fingerprint(line) for line in change.removed]
    if added or removed:
        ledger.add(file.repository, file.relative, added, removed)
    if file.config.active:
        journal.add(event.session, file.path, change.before, added, removed)


def change_by(edit: Edit) -> lines.Change | None:
    before = edit.before
    after = lines.read_source(edit.path) or "" if edit.after is None else edit.after
    if edit.whole and len(after) > lines.SOURCE_LIMIT:
        return None
    if edit.whole and edit.path.endswith(".ipynb"):
        before, after = lines.notebook_source(before), lines.notebook_source(after)
    change = lines.change(before, after, whole_files=edit.whole)
    if change and not edit.whole and (text := lines.read_source(edit.path) or "").count(after) == 1:
        change.before = text.replace(after, before)
    return change


def _is_in_project(event: Event, home: repository.Repository) -> bool:
    if paths.is_within(event.cwd, home.root):
        return True
    project = repository.find(event.cwd)
    return project is not None and paths.is_within(home.root, project.root)
