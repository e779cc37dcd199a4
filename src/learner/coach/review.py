"""A review: what the model needs for it, and moving the baseline past it."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from learner import bundled, clock
from learner.authorship import devlines, lines
from learner.coach import imports, scratch
from learner.coach.work import Edited, Tree, Work, baseline_at, load_baseline, save_baseline
from learner.config.keys import LEVELS
from learner.git.backend import consult, fork_point
from learner.record import history, libs, recap, transaction
from learner.record.vocabulary import fold, shortened
from learner.session.reply import listed
from learner.session.state import Session

_MOST_LISTED = 15
_MOST_FILES_SHOWN = 60
_TONES = {
    "D": "define every term that you use",
    "J": "use plain words and an example",
    "C": "use the usual jargon",
    "S": "be terse",
    "E": "speak as a peer",
}
# The questions that each size allows, and the most findings.
_TIERS = {
    "small": (("challenge",), 2),
    "medium": (("challenge", "library"), 3),
    "large": (("challenge", "library", "structure"), 3),
}
# Claude Code shows the model 30,000 characters of a command's output.
MOST_CHARACTERS = 22_000
_CONTEXT = 3
_LONGEST_LINE = 300
# Matching takes quadratic time at worst.
_MOST_LINES_MATCHED = 3000


class Review(NamedTuple):
    """`libraries` are those that the changed files import and libs.md lacks."""

    level: str | None
    cycle: int
    work: Work
    libraries: list[str]
    covered: list[libs.Row]
    themes: list[recap.Theme]

    @property
    def tier(self) -> str:
        return tier_of(self.work.lines, len(self.work.files))


def tier_of(lines: int, files: int) -> str:
    if lines > 120 or files >= 4:
        return "large"
    return "medium" if lines >= 40 or files >= 2 else "small"


def begin(tree: Tree, session: Session | None, base: str | None) -> Review:
    """Take the work since the last review, or since the branch left `base`, as reviewed."""
    repository, state = tree.repository, scratch.of(tree.repository)
    fork = consult(repository, lambda b: fork_point(b, base)[0]) if base else None
    with transaction.reading():
        rows = libs.parse(transaction.read(libs.NAME))
        themes = recap.themes(transaction.read(recap.NAME, leaving=history.middle))
    with state.lock():
        fresh = tree.work_since(load_baseline(repository))
        work = tree.work_since(baseline_at(repository, fork)) if fork else fresh
        cycle = state.read("review").get("cycle", 0) + bool(work.files)
        if work.files:
            save_baseline(repository, fresh.reached)
            state.write("review", {"cycle": cycle, "at": clock.now(), "diff": work.mark})
    if session and tree.config.pilotEnabled and fresh.files:
        devlines.add(session.id, sum(file.added for file in fresh.files))
    used = {fold(name): name for name in _libraries(tree, work.files)}
    covered = [row for row in rows if fold(row.library) in used]
    known = {fold(row.library) for row in covered}
    return Review(
        tree.config.level,
        cycle,
        work,
        [name for key, name in used.items() if key not in known],
        covered,
        [theme for theme in themes if not theme.mastered],
    )


def as_object(review: Review) -> dict[str, object]:
    questions, findings = _TIERS[review.tier]
    return {
        "level": review.level,
        "cycle": review.cycle,
        "files": [file.path for file in review.work.files],
        "lines": review.work.lines,
        "tier": review.tier,
        "questions": list(questions),
        "most_findings": findings,
        "libraries": review.libraries,
        "covered": [row._asdict() for row in review.covered],
        "themes": [{"domain": theme.domain, "name": theme.name} for theme in review.themes],
        "diff": _diff(review.work.files),
    }


def as_text(review: Review) -> str:
    work, level = review.work, review.level or "C"
    if not work.files:
        return "The developer has written nothing since the last review. Say so in one line."
    questions, findings = _TIERS[review.tier]
    covered = [f"{row.library}: {row.angle} ({row.verdict})" for row in review.covered]
    return "\n".join(
        [
            bundled.text("skills/learner/references/coach-review.md"),
            f"Level: {LEVELS[level]}: {_TONES[level]}.",
            f"Size: {review.tier} (files: {len(work.files)}, lines: {work.lines}). "
            f"Findings: 0 to {findings}. "
            f"Questions: up to {len(questions)}, one at a time: {', '.join(questions)}.",
            *_list("Libraries not yet covered", review.libraries),
            *_list("Angles already covered", covered),
            *_list("Open themes", [f"{theme.name} ({theme.domain})" for theme in review.themes]),
            "Diff (+ theirs, - removed, ~ written by you):",
            _diff(work.files),
        ]
    )


def _libraries(tree: Tree, edited: list[Edited]) -> list[str]:
    """Those that this work brought in come first."""
    found = [
        (name in file.before, name)
        for file in edited
        for name in imports.libraries_in(tree.repository, file.path, file.after)
    ]
    return [name for _, name in sorted(found)]


def _diff(edited: list[Edited]) -> str:
    largest = sorted(edited, key=lambda file: -file.added - file.removed)[:_MOST_FILES_SHOWN]
    more = len(edited) - len(largest)
    text = _numbered_diff(sorted(largest, key=lambda file: file.path))
    return text + (f"\n… and {more} files with smaller changes" if more else "")


def _list(title: str, rows: list[str]) -> list[str]:
    shown = [f"- {shortened(row, 100)}" for row in rows[:_MOST_LISTED]]
    return [f"{title}:", *shown] if rows else []


def _numbered_diff(edited: list[Edited]) -> str:
    """Each file gets an equal share of the room that smaller ones have left."""
    shown, room = {}, MOST_CHARACTERS
    for done, file in enumerate(sorted(edited, key=lambda file: file.added + file.removed)):
        rows = [f"== {listed([file.path], 1)} (+{file.added} -{file.removed})"]
        share = room // (len(edited) - done) - len(rows[0])
        for row in _rows(file):
            share -= len(row) + 1
            if share < 0:
                rows.append("… cut short: read the file for the rest")
                break
            rows.append(row)
        shown[file.path] = "\n".join(rows)
        room -= len(shown[file.path]) + 1
    return "\n".join(shown[file.path] for file in edited)


def _rows(file: Edited) -> Iterator[str]:
    old, new = _lines(file.before), _lines(file.after)
    start = max(0, _shared_start(old, new) - _CONTEXT)
    tail = max(0, _shared_start(old[start:][::-1], new[start:][::-1]) - _CONTEXT)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    if min(len(old), len(new)) > _MOST_LINES_MATCHED:
        yield f"… changed from line {start + 1} on, over too long a stretch: read the file"
        return
    claudes = set(lines.numbers_of(file.by_claude, file.after))
    for index, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)):
        if index:
            yield "…"
        for action, old_from, old_to, new_from, new_to in group:
            if action != "equal":
                yield from (_row("", "-", line) for line in old[old_from:old_to])
            for number, line in enumerate(new[new_from:new_to], start + new_from + 1):
                sign = " " if action == "equal" else "~" if number in claudes else "+"
                yield _row(str(number), sign, line)


def _shared_start(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _row(number: str, sign: str, line: str) -> str:
    return f"{number:>4} {sign}{shortened(line, _LONGEST_LINE)}"
