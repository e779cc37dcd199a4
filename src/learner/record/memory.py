"""memory.md, the open weak spots: text in, text out. Lines that are not weak spots survive."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from learner.record.markdown import Sheet, bullet
from learner.record.vocabulary import fold, known_domain, one_line

NAME = "memory.md"

# Every command that asks or answers loads this, so these are compiled only when used.
_TAGS = r"\[([^\]]{2,80})\] ?(?:\[([^\]]{0,255})\])?(?!\()"
_SEEN = r"(?i)[-—–] ?(?:seen|vu) ?: ?(\d{4}-\d\d-\d\d)?"


class WeakSpot(NamedTuple):
    """`repo` is empty on a line of the beta, and `seen` on a line with no date."""

    domain: str
    repo: str
    concept: str
    seen: str

    @property
    def key(self) -> tuple[str, str]:
        """What two lines about one weak spot share."""
        return fold(tag(self.repo)), fold(self.concept)

    @property
    def line(self) -> str:
        repo = f"[{tag(self.repo)}]" if self.repo else ""
        seen = f" — seen: {self.seen}" if self.seen else ""
        return f"- [{self.domain}]{repo} {one_line(self.concept)}{seen}"


def tag(repo: str) -> str:
    """A repository's name as it can stand between brackets."""
    return one_line(repo).replace("[", "(").replace("]", ")")


def parse(text: str) -> list[WeakSpot]:
    return [spot for _, spot, _ in located(Sheet(text))]


def add(text: str, spots: Iterable[WeakSpot]) -> str:
    """Open weak spots. One that is open already keeps its wording and takes the later date."""
    document = Sheet(text)
    wanted = {spot.key: spot for spot in spots}
    end = None
    for index, old, remark in list(located(document)):
        end = index + 1
        new = wanted.pop(old.key, None)
        if new and new.seen > old.seen:
            document.replace(index, _redated(document.lines[index].rstrip(), old, new, remark))
    lines = [spot.line for spot in wanted.values()]
    if end is not None and lines:
        while end < len(document.lines) and _is_nested(document.lines[end]):
            end += 1
        document.insert(end, lines)
    elif lines:
        document.insert_block(len(document.lines), lines)
    return str(document)


def remove(text: str, spots: Iterable[WeakSpot]) -> str:
    """Close weak spots. A remark that the person wrote after the date stays, as a note."""
    document = Sheet(text)
    keys = {spot.key for spot in spots}
    for index, spot, remark in list(located(document)):
        if spot.key in keys and remark.strip(" ."):
            document.replace(index, f"- Closed: {spot.concept}{remark}")
        elif spot.key in keys:
            document.lines[index] = ""
    return str(document)


def located(document: Sheet) -> Iterator[tuple[int, WeakSpot, str]]:
    """Each weak spot, with the index of its line and the remark after its date."""
    for index, line in document.prose():
        item = " ".join((bullet(line) or "").split())
        tags = re.match(_TAGS, item)
        if not tags:
            continue
        rest = item[tags.end() :]
        dates = list(re.finditer(_SEEN, rest))
        seen = dates[-1] if dates else None
        domain = known_domain(tags[1])
        concept = rest[: seen.start()].removesuffix("-").strip() if seen else rest.strip()
        if concept and (domain or seen):
            date = (seen[1] if seen else "") or ""
            spot = WeakSpot(domain or tags[1], (tags[2] or "").strip(), concept, date)
            yield index, spot, rest[seen.end() :] if seen else ""


def _redated(line: str, old: WeakSpot, new: WeakSpot, remark: str) -> str:
    if not old.seen or old.seen in remark:
        return f"{old._replace(seen=new.seen).line} {remark.strip()}".rstrip()
    before, _, after = line.rpartition(old.seen)
    return before + new.seen + after


def _is_nested(line: str) -> bool:
    return line[:1] in " \t" and bool(line.strip())
