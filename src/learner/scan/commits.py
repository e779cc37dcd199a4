"""Crediting what history tells: git-ai's notes, agents' trailers, and the person's own word."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from learner import clock
from learner.authorship import lines
from learner.authorship.ledger import UNNAMED, Evidence
from learner.errors import LearnerError
from learner.git import backend, history, notes, trailers, walk
from learner.git.repository import Repository
from learner.scan.crediting import NOTE, SINCE, TRAILER, Credits, Tell
from learner.syntax import difference, tracing


class Lead(NamedTuple):
    """A commit worth reading. `source` says why all of it is likely `agent`'s, if it is."""

    parent: str
    at: int
    has_note: bool
    source: str
    agent: str


class Survey(NamedTuple):
    """`leads` are oldest first. A shallow clone's first commits are `cut_off`."""

    commits: int
    leads: dict[str, Lead]
    cut_off: bool

    def count(self, source: str) -> int:
        leads = self.leads.values()
        return sum(lead.has_note if source == NOTE else lead.source == source for lead in leads)


def survey(repository: Repository, since: str | None, *, everything: bool) -> Survey:
    """Look through the messages on HEAD and the local branches."""
    head = history.head(repository)
    claimed = walk.ids(repository, head) if head and everything else set()
    if since is not None:
        if not (head and (start := walk.commit_named(repository, since))):
            raise LearnerError(
                f"{since!r} names no commit in this repository.\n"
                "Give --since a branch, a tag or a commit, such as HEAD~20."
            )
        claimed = walk.ids(repository, head, f"^{start}")
    annotated, cut_off = notes.annotated(repository), history.cut_off(repository)
    leads, count = {}, 0
    for commit in walk.entries(repository, "--branches", *filter(None, [head])):
        count += 1
        agent = trailers.agent_of(commit)
        source = TRAILER if agent else SINCE if commit.id in claimed else ""
        has_note = commit.id in annotated
        if commit.id in cut_off:
            # It seems to add every file, which is right only if all of them are claimed.
            agent, has_note, source = "", False, SINCE if everything and claimed else ""
        if source or has_note:
            lead = Lead(commit.parent, commit.at, has_note, source, agent or UNNAMED)
            leads[commit.id] = lead
    return Survey(count, dict(reversed(leads.items())), bool(cut_off))


def credit(credits: Credits, leads: dict[str, Lead], tell: Tell) -> None:
    repository, commits = credits.repository, list(leads)
    for done in range(0, len(commits), walk.COMMITS_PER_COMMAND):
        some = commits[done : done + walk.COMMITS_PER_COMMAND]
        annotated = [commit for commit in some if leads[commit].has_note]
        found = dict(notes.read(repository, annotated)) if annotated else {}
        credits.read[NOTE] += len(annotated)
        credits.skipped[NOTE] += len(set(annotated) - found.keys())
        credits.read.update(leads[commit].source for commit in some)
        place = {c: at for at, c in enumerate(some, done) if leads[c].source or found.get(c)}
        if not place:
            continue
        changes = walk.patches(repository, list(place), credits.is_wanted, lines.SOURCE_LIMIT)
        for commit, patch in changes:
            tell(place[commit], len(commits))
            if patch is None:
                credits.skipped[leads[commit].source or NOTE] += 1
            else:
                _credit(credits, leads[commit], patch, found.get(commit, {}).get(patch.file, {}))


def credit_uncommitted(credits: Credits) -> None:
    """For `--since`, which reaches up to the files as they are now."""
    repository = credits.repository

    def ask(git: backend.Backend) -> tuple[str, dict[str, str]]:
        head = git.resolve("HEAD") or ""
        blobs = git.files(head) if head else {}
        return head, {file: blobs.get(file, "") for file in sorted(git.suspects())}

    head, changed = backend.consult(repository, ask)
    evidence = Evidence(agent=UNNAMED, source=SINCE, likely=True, at=clock.now(), base=head)
    for file in filter(credits.is_wanted, changed):
        before = text_of(repository, file, changed[file])
        if before is not None:
            credits.add(
                file,
                before,
                lines.read_source(repository.absolute(file)) or "",
                evidence,
                whole=True,
            )


def text_of(repository: Repository, file: str, blob: str) -> str | None:
    """Empty for no blob, and None for one that is binary, too large or not in this clone."""
    data = history.blob(repository, blob, lines.SOURCE_LIMIT) if blob.strip("0") else b""
    return None if data is None else lines.source_of(file, data)


def _credit(
    credits: Credits, lead: Lead, patch: walk.Patch, authors: dict[str, list[range]]
) -> None:
    # Blame would give a commit only the lines that it added, whatever else its note lists.
    numbers = list(patch.added)
    listed = {
        author: {patch.added[number] for number in _within(numbers, ranges)}
        for author, ranges in authors.items()
    }
    unlisted = set(patch.added.values()).difference(*listed.values())
    known = {agent: rows for agent, rows in listed.items() if rows and agent != notes.PERSON}
    if not (known or lead.source):
        return
    is_notebook = patch.file.endswith(".ipynb")
    if is_notebook:
        before, after = (text_of(credits.repository, patch.file, blob) for blob in patch.blobs)
    else:
        sides = (b"\n".join(rows) for rows in (patch.before, patch.after))
        before, after = (lines.source_of(patch.file, side) for side in sides)
    if before is None or after is None:
        return

    def add(agent: str, source: str, only: set[int] | None, *, likely: bool) -> None:
        evidence = Evidence(agent=agent, source=source, likely=likely, at=lead.at, base=lead.parent)
        credits.add(patch.file, before, after, evidence, only, whole=False)

    if is_notebook and known:
        # A note numbers the lines of the JSON, which are not those of the cells.
        agent = max(known, key=lambda each: len(known[each]))
        add(agent, NOTE, None, likely=len(known[agent]) < len(numbers))
        return
    for agent, rows in known.items():
        add(agent, NOTE, rows, likely=False)
    if lead.source and len(unlisted) == len(numbers):
        add(lead.agent, lead.source, None, likely=True)
    elif lead.source and unlisted and not is_notebook:
        new = difference.between(tracing.Text(before), tracing.Text(after))[0]
        add(lead.agent, lead.source, new & unlisted, likely=True)


def _within(numbers: list[int], ranges: Iterable[range]) -> Iterable[int]:
    """Those of some sorted numbers that lie in the ranges, however wide and overlapping."""
    reached = 0
    for span in sorted(ranges, key=lambda span: span.start):
        first = max(reached, bisect_left(numbers, span.start))
        reached = max(first, bisect_left(numbers, span.stop))
        yield from numbers[first:reached]
