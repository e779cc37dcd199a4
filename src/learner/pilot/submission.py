"""The judge's answer: a line for each axis, and a quote behind each score."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from learner.errors import LearnerError
from learner.pilot import secrets
from learner.pilot.logbook import JUDGED_AXES
from learner.session.transcripts import one_line

QUOTE_LIMIT = 200
SIZE_LIMIT = 16 * 1024

# Claude Code asks permission for a command with some of these in it, even in a quoted heredoc.
# So the judge may write `?` for each, and the quote that is kept is taken from the transcript.
_AWKWARD = str.maketrans(dict.fromkeys("{}<>\\=~", "?") | {"’": "'"})
_LINE = re.compile(r"(\w+) ?: ?([^|]*)\|?(.*)")


@dataclass(frozen=True)
class Judgment:
    score: int
    quote: str


def parse(text: str) -> dict[str, Judgment]:
    """The scored axes of lines like `direction: 3 | QUOTE` and `verification: -`."""
    judgments: dict[str, Judgment] = {}
    seen, faults = [], []
    for line in filter(None, map(one_line, text.split("\n"))):
        match = _LINE.fullmatch(line)
        axis = match[1].lower() if match else ""
        if not match or axis not in JUDGED_AXES or axis in seen:
            faults.append(f"Not understood, or a second line for its axis: {line[:60]}")
            continue
        seen.append(axis)
        score, quote = match[2].strip(), match[3].strip()
        if fault := _fault(score, quote):
            faults.append(f"{axis}: {fault}")
        elif score != "-":
            judgments[axis] = Judgment(int(score), quote)
    faults += (f"{axis}: its line is missing." for axis in JUDGED_AXES if axis not in seen)
    _refuse(faults)
    return judgments


def verify(judgments: dict[str, Judgment], passages: Iterable[str]) -> dict[str, Judgment]:
    """The judgments with each quote as the person typed it, masked. Refuses any other quote."""
    patterns = {axis: _pattern(judgment.quote) for axis, judgment in judgments.items()}
    verified = {}
    for passage in map(secrets.mask, passages) if patterns else ():
        folded = passage.translate(_AWKWARD)
        for axis, pattern in patterns.items():
            if axis not in verified and (match := pattern.search(folded)):
                quote = passage[match.start() : match.end()][:QUOTE_LIMIT]
                verified[axis] = Judgment(judgments[axis].score, quote)
        if len(verified) == len(patterns):
            break
    _refuse(
        [
            f"{axis}: the quote does not occur in what the person typed. "
            "Copy whole words from one message, with no […] among them."
            for axis in judgments
            if axis not in verified
        ]
    )
    return {axis: verified[axis] for axis in judgments}


def _fault(score: str, quote: str) -> str | None:
    if score == "-":
        return None
    if score not in ("0", "1", "2", "3", "4"):
        return f"the score must be 0, 1, 2, 3, 4 or -, not {score[:20]!r}."
    if not any(map(str.isalnum, quote.replace(secrets.MASK, ""))):
        return "a score needs a quote. With none, write - for the score."
    if len(quote) > QUOTE_LIMIT:
        return f"the quote has {len(quote)} characters, and the most is {QUOTE_LIMIT}."
    return None


def _pattern(quote: str) -> re.Pattern[str]:
    """Matches the quote as whole words, with or without quotation marks put around it."""
    forms = [quote, quote[1:-1].strip()] if quote[0] in "\"“'" and quote[-1] in "\"”'" else [quote]
    either = "|".join(_whole_words(secrets.mask(form).translate(_AWKWARD)) for form in forms)
    return re.compile(either, re.ASCII)


def _whole_words(text: str) -> str:
    # Only ASCII letters need an edge: not every script puts spaces between words.
    start, end = (r"\b" if c.isascii() and c.isalnum() else "" for c in (text[0], text[-1]))
    return start + re.escape(text) + end


def _refuse(faults: list[str]) -> None:
    if faults:
        advice = "Nothing was recorded. Send all three lines again, each `AXIS: SCORE | QUOTE`."
        raise LearnerError("\n".join([*faults[:10], advice]))
