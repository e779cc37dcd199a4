"""git-ai's notes, which say who wrote which lines of a commit."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

import orjson

from learner import files
from learner.git import walk
from learner.git.command import Git, GitError
from learner.git.repository import Repository

REF = "refs/notes/ai"
PERSON = ""
# An older note holds whole conversations. The largest that we have seen has 3.2 MB.
_LIMIT = 8 * files.MEGABYTE
_SCHEMA = re.compile(r"authorship/[0-3]\.")
_PATH_OR_ENTRY = re.compile(rb'^(?:"([^"]+)"|(\S.*)|  (\S+) (.*)|.+)$', re.MULTILINE)
_RANGE = re.compile(rb"(\d{1,12})(?:-(\d{1,12}))?")
_TOOL = re.compile(r"[a-z][a-z0-9_-]{0,30}")
_OUR_NAMES = {"github-copilot": "copilot", "github-copilot-cli": "copilot"}

# For each file, each agent or PERSON with lines there, numbered as in that commit.
Note = dict[str, dict[str, list[range]]]


def annotated(repository: Repository) -> set[str]:
    """The commits that have a note."""
    try:
        return set(Git(repository.root, "notes", f"--ref={REF}", "list").line().split()[1::2])
    except GitError:
        return set()


def read(repository: Repository, commits: Sequence[str]) -> Iterator[tuple[str, Note]]:
    """The notes on some commits, less any that is damaged or of a later format."""
    query = (*walk.LOG, "--no-walk", "--no-notes", f"--notes={REF}", "-z", "--format=%H%n%N")
    try:
        for record in walk.records(Git(repository.root, *query, *commits), b"\0", _LIMIT):
            commit, _, text = record.partition(b"\n")
            if len(text) <= _LIMIT and (note := parse(text)) is not None:
                yield commit.decode(errors="replace"), note
    except GitError:
        return


def parse(text: bytes) -> Note | None:
    text = b"\n" + text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    listed, _, rest = text.partition(b"\n---\n")
    try:
        facts = orjson.loads(rest)
    except ValueError:
        return None
    if not isinstance(facts, dict) or not _SCHEMA.match(str(facts.get("schema_version"))):
        return None
    note: Note = {}
    authors = None
    for quoted, bare, key, spans in _PATH_OR_ENTRY.findall(listed):
        if quoted or bare:
            authors = note.setdefault(os.fsdecode(quoted or bare), {})
        elif key:
            found = [_RANGE.fullmatch(span) for span in spans.strip().split(b",") if span]
            if authors is None or not all(found):
                return None
            ranges = authors.setdefault(_author(os.fsdecode(key), facts), [])
            ranges += (range(int(m[1]), int(m[2] or m[1]) + 1) for m in found if m)
    return note


def _author(key: str, facts: object) -> str:
    """Keys come in more shapes than the standard lists, and all but a person's are an agent's."""
    if key.startswith("h_"):
        return PERSON
    table = "sessions" if key.startswith("s_") else "prompts"
    for name in (table, key.partition("::")[0], "agent_id", "tool"):
        facts = facts.get(name) if isinstance(facts, dict) else None
    tool = facts.lower() if isinstance(facts, str) else ""
    return _OUR_NAMES.get(tool, tool) if _TOOL.fullmatch(tool) else "unknown"
