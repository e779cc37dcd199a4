"""Noting what an agent writes: in the ledger for good, and in the session's journal for now."""

from __future__ import annotations

import os

from learner import caller, clock, paths
from learner.authorship import journal, ledger, lines, material
from learner.config import layers
from learner.git import identity, repository
from learner.syntax import difference, tracing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from learner.session.events import Edit, Event, Ran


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


def note(
    event: Event,
    file: EditedFile,
    before: str,
    after: str,
    *,
    source: str = ledger.EDIT,
    likely: bool = False,
    whole: bool = True,
    only: Collection[int] | None = None,
) -> None:
    """The texts are those of the `whole` file, or of a passage. `only` names the agent's lines."""
    if (change := lines.change(before, after, whole_files=whole)) is None:
        return
    try:
        saved = os.stat(file.path).st_mtime_ns
    except OSError:
        saved = 0
    base = identity.head_of(file.repository)
    evidence = ledger.Evidence(
        agent=caller.host, source=source, at=clock.now(), likely=likely, base=base, saved=saved
    )
    entry = ledger.entry_for(file.relative, before, after, evidence, only, whole=whole)
    if entry["added"] or entry["removed"]:
        ledger.append(file.repository, [entry])
    if file.config.active:
        own = None if only is None else lines.counted(after, only)
        added = [m for m in map(lines.fingerprint, change.added) if own is None or m in own]
        removed = [lines.fingerprint(line) for line in change.removed]
        journal.add(event.session, file.path, change.before, added, removed, entry["added"])


def note_edit(event: Event, file: EditedFile, edit: Edit) -> None:
    before, whole = _committed(file) if edit.blind else edit.before, edit.whole
    after = lines.read_source(edit.path) or "" if edit.after is None else edit.after
    if whole and len(after) > lines.SOURCE_LIMIT:
        return
    if whole and edit.path.endswith(".ipynb"):
        before, after = lines.notebook_source(before), lines.notebook_source(after)
    if not whole and (text := lines.read_source(edit.path) or "").count(after) == 1:
        before, after, whole = text.replace(after, before), text, True
    note(event, file, before, after, whole=whole)


def _committed(file: EditedFile) -> str:
    """The file's text at HEAD, whose lines are not new if an agent writes them again."""
    from learner import textfile
    from learner.git import backend

    def read(git: backend.Backend) -> bytes | None:
        blob = (head := git.resolve("HEAD")) and git.blob_id(head, file.relative)
        return backend.content(git, blob, lines.SOURCE_LIMIT) if blob else None

    return textfile.decode(backend.consult(file.repository, read) or b"")


def note_call(
    event: Ran,
    spelt: tuple[EditedFile, str, str, list[int]] | None,
    seen: tuple[EditedFile, str, str] | None,
) -> bool:
    """Note one file's change by a command or a tool, and return whether there was one.

    The lines that the command `spelt` out are known. The rest of what was `seen` is likely.
    """
    if spelt:
        note(event, *spelt[:3], source=ledger.COMMAND, only=spelt[3])
    if seen is None:
        return bool(spelt)
    added, removed = difference.between(tracing.Text(seen[1]), tracing.Text(seen[2]))
    rest = added.difference(spelt[3]) if spelt else None
    if rest or (not spelt and (added or removed)):
        source = ledger.COMMAND if event.command else ledger.TOOL
        note(event, *seen, source=source, likely=True, only=rest)
    return bool(spelt or added or removed)


def _is_in_project(event: Event, home: repository.Repository) -> bool:
    if paths.is_within(event.cwd, home.root):
        return True
    project = repository.find(event.cwd)
    return project is not None and paths.is_within(home.root, project.root)
