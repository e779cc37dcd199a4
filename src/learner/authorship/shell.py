"""The edits that an agent's shell command spells out.

That a file changed while a command ran proves nothing: the person may have saved it, or the
command may have been a pull or a formatter. So the files that a writing command names are read
before it runs, and afterwards a changed line is known to be the agent's only if the command
spells out what is new in it. `generated` finds the lines that are only likely.
"""

from __future__ import annotations

import marshal
import os
import time

from learner import files
from learner.session import command_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from learner.authorship.edits import EditedFile
    from learner.authorship.lines import Change
    from learner.git.backend import Backend
    from learner.git.repository import Repository
    from learner.session.events import Event, Ran, WillRun

MOST_FILES = 200
# A removed line leaves no words to compare, so it counts only if there was no time for a save.
QUICK_SECONDS = 2.0
# hooks.json starts Learner after a Bash call only while a file with this prefix exists.
_PREFIX = "bash-"


def before(event: WillRun) -> None:
    command = event.command
    if not event.repository or event.config.disabled:
        return
    from learner.authorship import edits, lines

    named = command_line.named_paths(command, event.cwd)
    head = None
    if command_line.edits_in_bulk(command):
        head, changed = _changed_files(event.repository)
        named += changed
    originals: dict[str, str | None] = {}
    for path in dict.fromkeys(named):
        if len(originals) == MOST_FILES:
            # A changed file that went unread would later be compared with HEAD.
            head = None
            break
        if not os.path.isdir(path) and (file := edits.file_at(event, path)):
            originals[file.path] = lines.read_source(path) if os.path.exists(path) else ""
    if originals or head:
        state = marshal.dumps((time.time(), head, originals))
        files.write(_state_path(event), state, private=True, durable=False)


def after(event: Ran) -> list[tuple[EditedFile, str, str, list[int]]]:
    """The edits that the command surely made."""
    state = files.read(_state_path(event))
    if state is None:
        return []
    files.remove(_state_path(event))
    from learner.authorship import edits, lines

    started, head, originals = marshal.loads(state)
    if head and event.repository:
        originals = dict(_originals_at(event.repository, head, originals)) | originals
    removals_count = time.time() - started <= QUICK_SECONDS and command_line.only_edits(
        event.command
    )
    made = []
    for path, original in originals.items():
        text = lines.read_source(path)
        if original is None or text is None or text == original:
            continue
        change = _spelt_out(event.command, original, text, removals_count=removals_count)
        if change and (file := edits.file_at(event, path)):
            own: dict[str, int] = {}
            lines.tally(own, map(lines.fingerprint, change.added), 1)
            made.append((file, original, text, lines.numbers_of(own, text)))
    return made


def _spelt_out(command: str, original: str, text: str, *, removals_count: bool) -> Change | None:
    from learner.authorship import lines

    whole = lines.change(original, text)
    if whole is None:
        return None
    old_lines, new_lines = original.split("\n"), text.split("\n")
    old_set, new_set = set(old_lines), set(new_lines)
    gone_words = command_line.words_of("\n".join(old_set - new_set))
    spelt = command_line.words_of(command)
    fragments = [word for word in spelt if len(word) >= 3][:200]

    def is_spelt(word: str) -> bool:
        # Replacing `fetch` with `load` turns `fetchAll` into `loadAll`.
        return word in spelt or any(
            word.replace(new, old) in gone_words
            for new in fragments
            if new in word
            for old in fragments
        )

    claimed = []
    for line in new_lines:
        words = command_line.words_of(line) - gone_words
        if line.strip() in command or ((words or removals_count) and all(map(is_spelt, words))):
            claimed.append((line, bool(words) and line not in old_set))
    if not (removals_count or any(is_evidence for _, is_evidence in claimed)):
        return None
    own = lines.change("", "\n".join(line for line, _ in claimed))
    own_lines = set(own.added if own else ())
    only_removes = removals_count and not whole.added
    whole.added = [line for line in whole.added if line in own_lines]
    return whole if whole.added or only_removes else None


def _changed_files(repository: Repository) -> tuple[str | None, list[str]]:
    from learner.git.backend import consult

    head, suspects = consult(repository, lambda b: (b.resolve("HEAD"), b.suspects()))
    return head, [repository.absolute(path) for path in suspects]


def _originals_at(
    repository: Repository, head: str, known: dict[str, str | None]
) -> Iterator[tuple[str, str | None]]:
    """The files that were unchanged before a bulk edit and are changed now, as they were."""
    from learner.authorship import lines
    from learner.git.backend import consult

    def ask(backend: Backend) -> list[tuple[str, str | None]]:
        fresh = [p for p in backend.suspects() if repository.absolute(p) not in known]
        committed = backend.files(head) if fresh else {}
        return [
            (repository.absolute(p), lines.source_of(p, b"".join(backend.chunks(committed[p]))))
            for p in fresh[:MOST_FILES]
            if p in committed
        ]

    yield from consult(repository, ask)


def _state_path(event: Event) -> str:
    call = "".join(filter(str.isalnum, event.call))[-100:]
    return event.session.path(_PREFIX + call)
