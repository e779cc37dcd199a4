"""Telling a person's answers from their other edits, and putting the original code back.

This is a three-way merge of the cut file, the original and the file as it is now, with one
difference: what stands in a hole is an answer, and gives way to the original. Lines are
compared without their ends, so an editor that changes those makes no edit.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

from learner import textfile
from learner.cuts.snapshot import Exercise, Hole, lines_of

# Lining up two files takes quadratic time at worst. Past this, a stretch counts as a conflict.
LINE_LIMIT = 20_000
_SAME_LINE_EDITED = 0.6
_MOST_EDITED = 60
_COMPARED = 400
_MOST_STARTS = 20
_MOST_MISSING = 10
_IMPORT = re.compile(r"\s*(?:import|from|use|using|require|#\s*include)\b")


@dataclass
class Zone:
    """Holes on neighbouring lines. `answer` is where they now are; None if that is unclear."""

    holes: list[Hole]
    cut: range
    original: range
    answer: range | None = None


class Merge:
    def __init__(self, holes: list[Hole], original: bytes, cut: bytes, current: bytes) -> None:
        self._like = original
        self.original, self.cut, self.current = (
            lines_of(textfile.decode(data)) for data in (original, cut, current)
        )
        self._cut_keys, self._keys = _keys(self.cut), _keys(self.current)
        self._pairs = _line_up(self._cut_keys, self._keys)
        self.zones = _zones(holes)
        for zone in self.zones:
            zone.answer = self._untouched(zone) or self._answered(zone)
        placed = sorted((z for z in self.zones if z.answer is not None), key=_position)
        for earlier, later in itertools.pairwise(placed):
            if earlier.answer is not None and earlier.answer.stop > _position(later):
                later.answer = None

    @classmethod
    def of(cls, exercise: Exercise, current: bytes) -> Merge:
        return cls(exercise.holes, exercise.original, exercise.cut, current)

    def unclear(self) -> list[Zone]:
        return [zone for zone in self.zones if zone.answer is None]

    def answers(self) -> list[str]:
        """What stands in each zone, without its blanks. Empty where that is unclear."""
        return [_words(part(self.current, zone.answer or range(0))) for zone in self.zones]

    def lines_now_missing(self) -> list[str]:
        """Lines outside the holes that are gone, and that the code which was cut may need.

        An editor that fixes on save drops an import once a hole has taken its only use.
        """
        in_zones = {index for zone in self.zones for index in zone.cut}
        in_answers = {index for zone in self.zones for index in zone.answer or ()}
        settled = {*self._pairs.values(), *in_answers}
        written = _names(line for i, line in enumerate(self.current) if i not in settled)
        used = _names(line for zone in self.zones for line in part(self.original, zone.original))
        gone = (
            k for i, k in enumerate(self._cut_keys) if i not in self._pairs and i not in in_zones
        )
        return [
            line.strip()
            for line in gone
            # A trait or a wildcard is needed without being named.
            if (lost := _names([line]) - written) and (lost & used or _IMPORT.match(line))
        ][:_MOST_MISSING]

    def grade(self) -> str:
        """`ok` if the answers are the original code, `skip` if there are none, else `revisit`."""
        written = self.answers()
        if written == [_words(part(self.original, zone.original)) for zone in self.zones]:
            return "ok"
        untouched = written == [_words(part(self.cut, zone.cut)) for zone in self.zones]
        return "skip" if untouched else "revisit"

    def restored(self) -> bytes | None:
        """The file with the original code in its holes; None if a hole is unclear."""
        if _keys(self.original) == self._keys:
            return self._like
        if self.unclear():
            return None
        newline = textfile.newline_of("".join(self.cut))
        lines = list(self.current)
        if textfile.newline_of("".join(lines)) != newline:
            lines = [
                line if line == key else key + newline
                for line, key in zip(lines, self._keys, strict=True)
            ]
        for before, now in self._pairs.items():
            lines[now] = self.cut[before]
        for zone in sorted(self.zones, key=_position, reverse=True):
            assert zone.answer is not None
            lines[zone.answer.start : zone.answer.stop] = part(self.original, zone.original)
        # What was the last line may have had no end, and may no longer be the last.
        ended = [line if line.endswith(newline[-1]) else line + newline for line in lines[:-1]]
        return textfile.encode("".join(ended + lines[-1:]), like=self._like)

    def _untouched(self, zone: Zone) -> range | None:
        """Where the zone stands exactly as it was cut, even if its function has moved."""
        block = part(self._cut_keys, zone.cut)
        # A marker with no placeholder stays as it was when the answer is written below it.
        if not zone.holes[0].placeholder or self._keys.count(block[0]) != 1:
            return None
        start = self._keys.index(block[0])
        found = range(start, start + len(block))
        return found if part(self._keys, found) == block else None

    def _answered(self, zone: Zone) -> range | None:
        known = self._pairs | self._edited_around(zone)
        above = self._nearest(range(zone.cut.start - 1, -1, -1), known, -1)
        below = self._nearest(range(zone.cut.stop, len(self.cut)), known, len(self.current))
        if above is None or below is None:
            return None
        start = above + 1
        found = _answer_within(
            self._keys[start:below],
            holes=zone.holes,
            cut=part(self._cut_keys, zone.cut),
            original=_keys(part(self.original, zone.original)),
            following=next((k for k in self._cut_keys[zone.cut.stop :] if k.strip()), ""),
        )
        return None if found is None else range(start + found.start, start + found.stop)

    def _nearest(self, outwards: range, known: dict[int, int], at_the_end: int) -> int | None:
        """Where a zone's neighbour now is; None if it is no longer recognisable."""
        for index in outwards:
            if index in known or self._cut_keys[index].strip():
                return known.get(index)
        return at_the_end

    def _edited_around(self, zone: Zone) -> dict[int, int]:
        """The lines that changed along with a zone, paired with what they became. All or none."""
        above = next((i for i in range(zone.cut.start - 1, -1, -1) if i in self._pairs), -1)
        beyond = range(zone.cut.stop, len(self.cut))
        below = next((i for i in beyond if i in self._pairs), len(self.cut))
        now = range(self._pairs.get(above, -1) + 1, self._pairs.get(below, len(self.current)))
        if max(len(now), below - above) > _MOST_EDITED:
            return {}
        removed = [line for z in self.zones for line in part(self.original, z.original)]
        paired = {}
        for index in range(above + 1, below):
            line = self._cut_keys[index]
            if not line.strip() or any(index in z.cut for z in self.zones):
                continue
            scores = {i: _likeness(line, self._keys[i]) for i in now}
            best = max(scores, key=lambda i: scores[i], default=None)
            if best is None or scores[best] < _SAME_LINE_EDITED:
                return {}
            # A line that is more like the removed code is an answer, and this one was deleted.
            if any(_likeness(code, self._keys[best]) > scores[best] for code in removed):
                return {}
            paired[index] = best
            now = range(best + 1, now.stop)
        return paired


def part(lines: list[str], span: range) -> list[str]:
    return lines[span.start : span.stop]


def _zones(holes: list[Hole]) -> list[Zone]:
    zones: list[Zone] = []
    for hole in holes:
        zone = Zone([hole], range(*hole.cut), range(*hole.original))
        if zones and zones[-1].cut.stop == zone.cut.start:
            last = zones.pop()
            zone = Zone(
                [*last.holes, hole],
                range(last.cut.start, zone.cut.stop),
                range(last.original.start, zone.original.stop),
            )
        zones.append(zone)
    return zones


def _position(zone: Zone) -> int:
    return 0 if zone.answer is None else zone.answer.start


def _keys(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def _names(lines: Iterable[str]) -> set[str]:
    return {name for line in lines for name in re.findall(r"[^\W\d]\w*", line)}


def _words(lines: list[str]) -> str:
    return "".join("".join(lines).split())


def _line_up(before: list[str], now: list[str]) -> dict[int, int]:
    """For each line that is still there, its index before and its index now."""
    shortest = min(len(before), len(now))
    head = next((i for i in range(shortest) if before[i] != now[i]), shortest)
    tail = next((i for i in range(shortest - head) if before[~i] != now[~i]), shortest - head)
    pairs = {i: i for i in range(head)}
    pairs.update({len(before) - i: len(now) - i for i in range(1, tail + 1)})
    old, new = before[head : len(before) - tail], now[head : len(now) - tail]
    if max(len(old), len(new)) <= LINE_LIMIT:
        matcher = SequenceMatcher(None, old, new, autojunk=len(new) > 2000)
        for a, b, size in matcher.get_matching_blocks():
            pairs.update({head + a + i: head + b + i for i in range(size)})
    return pairs


def _answer_within(
    lines: list[str], *, holes: list[Hole], cut: list[str], original: list[str], following: str
) -> range | None:
    """The answer among `lines`, which stand where `cut` stood; None if that is unclear.

    A diff cannot say: a filled hole at the end of a file and a function added below it are one
    change. Indentation and blank lines can, and where they cannot, nothing is guessed.
    """
    if any(_changed_around_placeholder(hole, cut, lines) for hole in holes):
        return None
    marker = next((i for i, line in enumerate(lines) if line.strip() == holes[0].marker), None)
    floor = min(_indent(line) for line in original if line.strip())
    in_block = itertools.takewhile(lambda line: not line.strip() or _indent(line) >= floor, lines)
    starts = (i for i, line in enumerate(in_block) if line == original[0])
    for start in itertools.islice(starts, _MOST_STARTS):
        exact = range(start - (marker == start - 1), start + len(original))
        rest = lines[: exact.start] + lines[exact.stop :]
        if lines[start : exact.stop] == original and not any(h.line_in(rest) for h in holes):
            return exact
    written = [i for i in range(marker or 0, len(lines)) if lines[i].strip()]
    if not written:
        return range(len(lines))
    if floor == 0:
        chosen: list[int] | None = _likest_paragraphs(lines, written, original)
    else:
        chosen = _same_block(lines, written, original, floor)
    if chosen is None:
        return None
    if holes[-1].kind != "lines" and _indent(following) > _indent(cut[-1]):
        chosen = _without_body(lines, chosen, cut[-1])
    # Blank lines go with the answer, unless they set it apart from something that stays.
    start = 0 if marker is None and chosen[0] == written[0] else chosen[0]
    return range(start, len(lines) if chosen[-1] == written[-1] else chosen[-1] + 1)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.strip()[:_COMPARED], other.strip()[:_COMPARED]).ratio()


def _changed_around_placeholder(hole: Hole, cut: list[str], lines: list[str]) -> bool:
    """Whether the hole is still empty but the rest of its line was edited, as by a rename."""
    if not hole.placeholder:
        return False
    was = next((line for line in cut if hole.placeholder in line), "")
    before, _, after = "".join(was.split()).partition(hole.placeholder)
    now = ["".join(line.split()) for line in lines if hole.placeholder in line]
    return any(not (line.startswith(before) and line.endswith(after)) for line in now)


def _same_block(
    lines: list[str], written: list[int], original: list[str], floor: int
) -> list[int] | None:
    """The lines up to the first that leaves the hole's block."""
    if len(written) == 1:
        return written
    # Deeper lines above the answer were added to the block that ends there.
    level = [i for i in written if _indent(lines[i]) <= _indent(original[0])]
    if level and _indent(lines[level[0]]) >= floor:
        written = [i for i in written if i >= level[0]]
    inside = list(itertools.takewhile(lambda i: _indent(lines[i]) >= floor, written))
    if not inside or _likest_paragraphs(lines, inside, original)[-1] != inside[-1]:
        return None
    return inside


def _likest_paragraphs(lines: list[str], written: list[int], original: list[str]) -> list[int]:
    """From the paragraph most like the original's first to the one most like its last."""
    paragraphs = _paragraphs(lines, written)
    wanted = _paragraphs(original, [i for i, line in enumerate(original) if line.strip()])

    def likest(model: list[int], first: int) -> int:
        text = "\n".join(original[i].strip() for i in model)
        return max(
            range(first, len(paragraphs)),
            key=lambda n: _likeness(text, "\n".join(lines[i].strip() for i in paragraphs[n])),
        )

    if len(paragraphs) <= len(wanted):
        return written
    first = likest(wanted[0], 0)
    return [i for paragraph in paragraphs[first : likest(wanted[-1], first) + 1] for i in paragraph]


def _paragraphs(lines: list[str], written: list[int]) -> list[list[int]]:
    """Runs of lines. A blank line ends one, unless deeper lines follow it."""
    paragraphs: list[list[int]] = []
    for index in written:
        last = paragraphs[-1] if paragraphs else None
        if last and (index == last[-1] + 1 or _indent(lines[index]) > _indent(lines[last[0]])):
            last.append(index)
        else:
            paragraphs.append([index])
    return paragraphs


def _without_body(lines: list[str], chosen: list[int], header: str) -> list[int]:
    """For a hole in the head of a block, leave out the lines that were added to its body."""
    opener = header.rstrip()[-1:]
    level = [i for i in chosen if _indent(lines[i]) <= _indent(header)]
    for index in (i for i in chosen if level and i >= level[-1]):
        end = lines[index].rstrip()[-1]
        if end == opener if opener in ":{" else end not in "&|,\\(+-":
            return [i for i in chosen if i <= index]
    return chosen


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())
