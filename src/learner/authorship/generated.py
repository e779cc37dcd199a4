"""What a codemod, a generator or a tool changes while the agent runs it is likely the agent's.

Nothing says which files those will be. So the files that differ from HEAD are read before the call
and again after it, and HEAD has the earlier text of the rest. The agent need not wait for either
look, so the files' times tell what happened during the call.
"""

from __future__ import annotations

import marshal
import os

from learner import files
from learner.session.state import LOOK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from learner.authorship.edits import EditedFile
    from learner.git.repository import Repository
    from learner.session.events import Event, Ran

    # By name: the time of its last change, and its text. That is None if it was not read.
    Changed = dict[str, tuple[int, str | None]]

MOST_FILES = 1000
# Past this, asking git at every command would keep a core busy.
LARGEST_INDEX = 50_000
_MOST_KEPT = 8 * files.MEGABYTE
# The agent times the command alone, and not the start of the hook that follows it.
_SLACK_NANOSECONDS = 2 * 10**9
# hooks.json passes on the end of a call only while a file with this prefix exists.
_PREFIX = "run-"


def look(event: Event) -> None:
    """Take in what the person has done, in case the next command is quicker than its own look."""
    if (home := _watched(event)) and event.session.has("client.json"):
        _save(event, LOOK_FILE, home, _changed(event, home, _latest(event, home)))


def before(event: Event) -> None:
    if (home := _watched(event)) is None:
        return
    earlier = _latest(event, home)
    changed = _changed(event, home, earlier)
    for name, (at, _) in list(changed.items()):
        # The command may have got there first. Only a look in this turn tells what the file held.
        if event.late_from and at >= event.late_from:
            if not event.session.has(LOOK_FILE):
                changed[name] = at, None
            elif name in earlier:
                changed[name] = earlier[name]
            else:
                del changed[name]
    _save(event, _name_of(event), home, changed)


def after(event: Ran) -> list[tuple[EditedFile, str, str]]:
    """Each file that changed during the call, with its text before and after."""
    path = event.session.path(_name_of(event))
    if (state := files.read(path)) is None:
        return []
    files.remove(path)
    import time

    from learner.authorship import edits, lines
    from learner.git import repository

    root, head, marks, earlier = marshal.loads(state)
    if (home := repository.find(root)) is None:
        return []
    now = _changed(event, home, earlier)
    _save(event, LOOK_FILE, home, now)
    if _has_brought(home, marks):
        return []
    end = event.late_from or time.time_ns()
    # What was saved while the agent waited for permission is the person's.
    start = 0 if event.seconds is None else end - int(event.seconds * 1e9) - _SLACK_NANOSECONDS
    names = {*earlier, *now, *_committed_since(home, head)}
    times = {name: _time_of(home, name) for name in sorted(names)}
    touched = [
        name
        for name, at in times.items()
        if at != earlier.get(name, (None,))[0] and (not at or start <= at <= end)
        if _is_code(event, home, name)
    ][:MOST_FILES]
    texts = _texts_at(home, head, [name for name in touched if name not in earlier])
    texts |= {name: earlier[name][1] for name in touched if name in earlier}
    gone = {name: text for name in touched if not times[name] and (text := texts[name])}
    made = []
    for name in touched:
        file, old = edits.file_at(event, home.absolute(name)), texts[name]
        if file and old is not None and (new := lines.read_source(file.path)) is not None:
            made.append((file, old, new))
    return list(_with_renames(made, gone))


def _watched(event: Event) -> Repository | None:
    from learner.git import index

    home = None if event.config.disabled else event.repository
    return home if home and index.entry_count(home.git_dir) <= LARGEST_INDEX else None


def _changed(event: Event, home: Repository, earlier: Changed) -> Changed:
    from learner.authorship import lines
    from learner.git.backend import consult

    found: Changed = {}
    room, names = _MOST_KEPT, consult(home, lambda git: git.suspects())
    for at, name in sorted(((_time_of(home, name), name) for name in names), reverse=True):
        text = None if at else ""
        if at and room > 0 and len(found) < MOST_FILES and _is_code(event, home, name):
            known, text = earlier.get(name, (0, None))
            text = text if known == at else lines.read_source(home.absolute(name))
            room -= len(text or "")
        found[name] = at, text
    return found


def _is_code(event: Event, home: Repository, name: str) -> bool:
    """Logs and data are what most commands write."""
    from learner.authorship import edits
    from learner.syntax.comments import comment_of

    return bool(comment_of(name) and edits.file_at(event, home.absolute(name)))


def _time_of(home: Repository, name: str) -> int:
    """`cp -p` and `tar` set a file's other times. 0 if it is missing."""
    try:
        return os.lstat(home.absolute(name)).st_ctime_ns
    except OSError:
        return 0


def _marks_of(home: Repository) -> tuple[int, list[int]]:
    """How far HEAD's log has got, and the traces of merges and stashes that leave HEAD alone."""
    from learner.git import reflog

    traces = [f"{home.git_dir}/{name}" for name in ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD")]
    traces.append(f"{home.common_dir}/logs/refs/stash")
    return reflog.size(home), [os.path.exists(t) and os.stat(t).st_ctime_ns for t in traces]


def _has_brought(home: Repository, marks: tuple[int, list[int]]) -> bool:
    """Whether git brought files meanwhile, as when a script pulls."""
    from learner.git import reflog
    from learner.git.backend import consult

    size, traces = _marks_of(home)
    if traces != marks[1] or size == marks[0]:
        return traces != marks[1]
    return consult(home, lambda git: any(a != b for a, b in reflog.arrivals(home, git, marks[0])))


def _committed_since(home: Repository, head: str) -> Iterable[str]:
    from learner.git import identity
    from learner.git.backend import consult

    if (now := identity.head_of(home)) in (head, ""):
        return ()
    old, new = consult(home, lambda git: (git.files(head) if head else {}, git.files(now)))
    return {name for name, _ in old.items() ^ new.items()}


def _texts_at(home: Repository, head: str, names: list[str]) -> dict[str, str | None]:
    """Empty for a file that the commit lacks, and None for one that is binary or too large."""
    from learner.authorship import lines
    from learner.git import backend

    def read(git: backend.Backend) -> dict[str, str | None]:
        blobs = git.files(head) if head else {}
        limit = lines.SOURCE_LIMIT
        found = ((n, backend.content(git, blobs[n], limit) if n in blobs else b"") for n in names)
        return {name: None if data is None else lines.source_of(name, data) for name, data in found}

    return backend.consult(home, read) if names else {}


def _with_renames(
    made: list[tuple[EditedFile, str, str]], gone: dict[str, str]
) -> Iterator[tuple[EditedFile, str, str]]:
    """A new file that has most of a vanished one's lines had that one's text before."""
    from learner.git import renames

    created = ((file.relative, new.split()) for file, old, new in made if gone and not old)
    moves = renames.follow({name: text.split() for name, text in gone.items()}, created, fewest=1)
    sources = {new: gone[old] for old, new in moves.items()}
    return ((file, old or sources.get(file.relative, ""), new) for file, old, new in made)


def _latest(event: Event, home: Repository) -> Changed:
    """The last look, if it was at this commit of this repository."""
    from learner.git import identity

    state = files.read(event.session.path(LOOK_FILE))
    root, head, _, changed = marshal.loads(state) if state else ("", "", None, {})
    return changed if (root, head) == (home.root, identity.head_of(home)) else {}


def _save(event: Event, name: str, home: Repository, changed: Changed) -> None:
    from learner.git import identity

    state = marshal.dumps((home.root, identity.head_of(home), _marks_of(home), changed))
    files.write(event.session.path(name), state, private=True, durable=False)


def _name_of(event: Event) -> str:
    return _PREFIX + "".join(filter(str.isalnum, event.call))[-100:]
