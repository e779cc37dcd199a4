"""Turning a finished session into its line of the queue."""

from __future__ import annotations

import os
import statistics
from collections import deque
from dataclasses import dataclass, field

from learner import clock
from learner.authorship import devlines, ledger, lines, material
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git.backend import consult
from learner.git.repository import Repository
from learner.pilot import queue, spans, store
from learner.pilot.privacy import PrivatePlaces
from learner.session.events import Ended
from learner.session.transcripts import Transcripts, Turn, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.backend import Backend

BURST_SECONDS = 300
FILE_LIMIT = 1000


@dataclass
class Counts:
    words: list[int] = field(default_factory=list)
    began: float = 0
    ended: float = 0
    burst: int = 0
    tools: int = 0
    edits: int = 0
    lines: int = 0

    def add_work(self, turn: Turn) -> None:
        self.tools += turn.tools
        self.edits += turn.edits
        self.lines += turn.lines


def enqueue(event: Ended, reader: Transcripts) -> None:
    session_id, path = event.session.id, event.transcript
    if session_id.split() != [session_id] or not (session_id + path).isprintable():
        return
    path = os.path.join(event.cwd, path)
    while True:
        start = spans.marks(session_id, "after")
        counts = _count(reader, path, start)
        if not counts.words:
            return
        entry = _entry(event, path, counts)
        with store.lock():
            # If the earlier part of this session was scored meanwhile, count again without it.
            if spans.marks(session_id, "after") == start:
                shown = spans.marks(session_id, "shown")
                spans.put(session_id, start | shown | {"until": counts.ended})
                queue.put(entry)
                return


def _count(reader: Transcripts, path: str, span: spans.Span) -> Counts:
    counts, is_private = Counts(), PrivatePlaces()
    recent: deque[float] = deque()
    for turn in reader.turns(path, is_private):
        if not spans.holds(span, turn.began):
            continue
        counts.add_work(turn)
        counts.ended = max(counts.ended, turn.ended)
        if turn.passages:
            counts.began = counts.began or turn.began
            counts.words.append(sum(passage.count(" ") + 1 for passage in turn.passages))
            recent.append(turn.began)
            while turn.began - recent[0] > BURST_SECONDS:
                recent.popleft()
            counts.burst = max(counts.burst, len(recent))
    for other in reader.of_subagents(path) if counts.words else ():
        for turn in reader.turns(other, is_private):
            if spans.holds(span, turn.ended):
                counts.add_work(turn)
    return counts


def _entry(event: Ended, path: str, counts: Counts) -> queue.Entry:
    claude_lines = max(counts.lines, 0)
    developer_lines, estimated = _developer_lines(event, counts.began, claude_lines)
    name = one_line(event.repository.name).replace("=", "-") if event.repository else ""
    values = {
        "sid": event.session.id,
        "date": clock.local_date(clock.now()),
        "repo": name or "-",
        "dur_min": int(counts.ended - counts.began) // 60,
        "prompts": len(counts.words),
        "pw_med": int(statistics.median(counts.words)),
        "pw_min": min(counts.words),
        "burst": counts.burst,
        "tools": counts.tools,
        "cl_writes": max(counts.edits, 0),
        "cl_lines": claude_lines,
        "dev_lines": developer_lines,
        "est": estimated,
        "coach": int(event.config.coach),
        "jsonl": path,
    }
    return {name: "-" if value is None else str(value) for name, value in values.items()}


def _developer_lines(event: Ended, began: float, claude: int) -> tuple[int | None, int | None]:
    """The larger of the coach's tally and the estimate, with 1 if it is the estimate."""
    tallied = devlines.total(event.session.id)
    estimate = None
    if event.repository:
        estimate = _uncommitted_lines(event.repository, event.config, began, claude)
    if tallied is not None and tallied >= (estimate or 0):
        return tallied, 0
    return (None, None) if estimate is None else (estimate, 1)


def _uncommitted_lines(
    repository: Repository, config: Config, since: float, claude_lines: int
) -> int | None:
    """The uncommitted new lines in material changed since a time, less Claude's.

    None when the repository cannot be read.
    """
    try:
        added = consult(repository, lambda backend: _added(backend, repository, config, since))
        edits = ledger.live_since(repository, 0, added)
    except LearnerError:
        return None
    # The transcript does not show what Claude wrote through Bash, but the ledger does.
    known = 0
    for relative, own in edits.items():
        text = lines.read_source(repository.absolute(relative)) or ""
        written = lines.counted(text, ledger.lines_by(own, "added", text))
        known += sum(lines.fingerprint(line) in written for line in added[relative])
    return max(sum(map(len, added.values())) - max(claude_lines, known), 0)


def _added(
    backend: Backend, repository: Repository, config: Config, since: float
) -> dict[str, list[bytes]]:
    head = backend.resolve("HEAD")
    changed = [
        relative
        for relative in sorted(set(backend.suspects()))
        if not material.exclusion(repository, relative, config)
        and _changed_since(repository, relative, since)
        and not material.is_course_file(repository, relative)
    ]
    added = {}
    for relative in changed[:FILE_LIMIT]:
        after = lines.read_source(repository.absolute(relative))
        if after is None:
            continue
        blob = backend.blob_id(head, relative) if head else None
        before = lines.source_of(relative, b"".join(backend.chunks(blob))) if blob else ""
        if change := lines.change(before or "", after, whole_files=False):
            added[relative] = change.added
    return added


def _changed_since(repository: Repository, relative: str, since: float) -> bool:
    path = repository.absolute(relative)
    is_plain = repository.relative(path) == relative and os.path.isfile(path)
    return is_plain and os.stat(path).st_mtime >= since
