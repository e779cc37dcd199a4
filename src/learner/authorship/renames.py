"""Where the ledger's missing files went, told by their lines, so that no commit is needed."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping

from learner.authorship import lines
from learner.git.backend import consult
from learner.git.command import GitError
from learner.git.repository import Repository
from learner.syntax.languages import ending_of
from learner.textfile import storable

MOST_FILES_READ = 1000
# Fewer, such as an import and a brace, could be in any file.
FEWEST_LINES = 4
# A line that this many of the missing files had tells none of them apart.
_COMMONPLACE = 20


def follow(
    repository: Repository,
    missing: Mapping[str, Mapping[str, int]],
    is_material: Callable[[str], bool],
) -> dict[str, str]:
    """For each missing file, the one that now holds over half of Claude's distinct lines in it."""
    owners: dict[str, list[str]] = {}
    for old, counts in missing.items():
        for mark in (mark for mark, count in counts.items() if count):
            owners.setdefault(mark, []).append(old)
    owners = {mark: olds for mark, olds in owners.items() if len(olds) < _COMMONPLACE}
    sizes = Counter(old for olds in owners.values() for old in olds)
    best: dict[str, tuple[int, str]] = {}
    for new in filter(is_material, _candidates(repository, list(sizes))):
        text = lines.read_source(repository.absolute(new)) or ""
        change = lines.change("", text, whole_files=False)
        marks = set(map(lines.fingerprint, change.added if change else ()))
        for old, shared in Counter(old for m in marks for old in owners.get(m, ())).items():
            telling = shared >= FEWEST_LINES or os.path.basename(old) == os.path.basename(new)
            if telling and 2 * shared > sizes[old] and shared > best.get(old, (0, ""))[0]:
                best[old] = (shared, new)
    return {old: new for old, (_, new) in best.items()}


def _candidates(repository: Repository, missing: list[str]) -> list[str]:
    """Files of the same name, of the same ending, then others; the latest touched first."""
    if not missing:
        return []
    try:
        listed = consult(repository, lambda git: {*git.staged_files(), *git.suspects()})
    except GitError:
        return []
    names, endings = set(map(os.path.basename, missing)), set(map(ending_of, missing))
    ranked = []
    for file in listed:
        path = repository.absolute(file)
        if storable(file) == file and os.path.isfile(path):
            # A rename changes the inode's time, though not the content's.
            likeness = (os.path.basename(file) in names, ending_of(file) in endings)
            ranked.append((likeness, os.stat(path).st_ctime_ns, file))
    return [file for *_, file in sorted(ranked, reverse=True)[:MOST_FILES_READ]]
