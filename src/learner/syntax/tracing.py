"""Finding code again from fingerprints alone, however it has been laid out or moved since.

A text is read as one stream of bytes, less all that formatters add and drop. The stream is cut
into pieces: a line, or of a long line each part that a formatter might wrap. A piece's *mark* is
its checksum and length, so it can be tried at any place in another stream, whatever the lines
are there. This needs no grammar and no `re`, so a hook can afford it.
"""

from __future__ import annotations

from _bisect import bisect_left, insort_left
from binascii import a2b_base64, b2a_base64, crc32, crc_hqx

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    # Where in a stream each of some marks was found, by its position among them.
    Found = dict[int, int]

# What a run says of each of its pieces. The others are its surroundings.
WRITTEN = 1
# The text had no such piece before the edit; or it had none after the piece before this one.
_NOVEL, _NOVEL_JOIN = 2, 4

_BLANKS = b" \t\r\f\v"
_LAYOUT = _BLANKS + b"'\"\\;|"
_AS_COMMAS = bytes.maketrans(b"()", b",,")
_AS_ZEROS = bytes.maketrans(b"123456789X", b"000000000x")
_WIDEST_LINE = 79
_HEAD = 8
_SURROUNDINGS, _MOST_SURROUNDINGS = 2, 16
# A piece that occurs more often than this cannot tell where its neighbours are.
_COMMON = 8
_MOST_TRIES = 200
# Fewer bytes than this, such as `return None`, may be anybody's.
_TELLING = 24
_WIDEST_GAP = 60
_OPEN_END = 4
# How many bytes may have been put between a rare piece and its neighbours.
_LEEWAY = 600


class Text:
    """`starts` has each piece's offset in the stream, and the end. `numbers` has its line."""

    __slots__ = ("_outline", "_places", "marks", "numbers", "rows", "starts", "stream")

    def __init__(self, text: str) -> None:
        data = text.removeprefix("\ufeff").encode(errors="replace")
        self.rows = data.split(b"\n")
        pieces, self.numbers = [], []
        bare_rows = _plain_numbers(data).translate(_AS_COMMAS, _LAYOUT).split(b"\n")
        for number, bare in enumerate(bare_rows, 1):
            is_wide = len(self.rows[number - 1]) > _WIDEST_LINE
            for piece in bare.split(b",") if is_wide else (bare.replace(b",", b""),):
                if piece:
                    pieces.append(piece)
                    self.numbers.append(number)
        self.stream = b"".join(pieces)
        self.marks = [crc32(p) << 32 | len(p) % 65536 << 16 | _head(p) for p in pieces]
        self.starts = [0]
        for piece in pieces:
            self.starts.append(self.starts[-1] + len(piece))
        self._outline = b""
        self._places: dict[int, list[int]] = {}

    @property
    def places(self) -> dict[int, list[int]]:
        """The offsets of the pieces with each mark."""
        if not self._places:
            for mark, start in zip(self.marks, self.starts, strict=False):
                self._places.setdefault(mark, []).append(start)
        return self._places

    def is_rare(self, mark: int) -> bool:
        """Whether a piece tells a place: it is more than a brace, and stands here once at most."""
        return mark >> 16 & 0xFFFF >= _HEAD and len(self.places.get(mark, ())) <= 1

    @property
    def outline(self) -> bytes:
        """Two bytes for each row, whatever its blanks."""
        if not self._outline:
            self._outline = b"".join([crc_hqx(row, 0).to_bytes(2) for row in self.plain_rows()])
        return self._outline

    def plain_rows(self) -> list[bytes]:
        return b"\n".join(self.rows).translate(None, _BLANKS).split(b"\n")

    def piece_at(self, offset: int) -> int:
        """The first piece that starts at an offset or later."""
        return bisect_left(self.starts, offset)

    def number_at(self, offset: int) -> int:
        """The line that an offset lies in."""
        return self.numbers[bisect_left(self.starts, offset + 1) - 1]

    def marks_in(self, first_line: int, last_line: int) -> list[int]:
        ends = (bisect_left(self.numbers, number) for number in (first_line, last_line + 1))
        return self.marks[slice(*ends)]

    def lines(self) -> dict[int, tuple[int, int]]:
        """Where in the stream each line lies that has a piece."""
        spans: dict[int, tuple[int, int]] = {}
        for at, number in enumerate(self.numbers):
            start = spans[number][0] if number in spans else self.starts[at]
            spans[number] = start, self.starts[at + 1]
        return spans

    def with_bare_lines(self, owners: dict[int, int]) -> dict[int, int]:
        """Give lines such as `);`, which have no piece, to the owner of what they close or open."""
        has_piece, filled = set(self.numbers), dict(owners)
        latest_at: dict[int, int] = {}
        open_quote = 0
        for number, row in enumerate(self.rows if owners else (), 1):
            if not (bare := row.lstrip()):
                continue
            depth, opener = len(row) - len(bare), None
            if (bare.count(b'"""') + bare.count(b"'''")) % 2:
                opener, open_quote = open_quote or None, 0 if open_quote else number
            elif bare[:1] == b")":
                opener = latest_at.get(depth)
            if number in has_piece:
                latest_at[depth] = number
            elif opener is not None:
                if opener in filled and number - 1 in filled:
                    filled[number] = filled[opener]
            elif open_quote == number:
                filled |= {number: owners[number + 1]} if number + 1 in owners else {}
            elif near := filled.get(number - 1) or owners.get(number + 1):
                filled[number] = near
        return filled


class Run:
    """Pieces that one edit wrote together, with their surroundings. `kinds` tells them apart."""

    __slots__ = ("kinds", "marks")

    def __init__(self, kinds: bytes, marks: Sequence[int]) -> None:
        self.kinds = kinds
        self.marks = marks

    def written(self) -> list[int]:
        return [mark for mark, kind in zip(self.marks, self.kinds, strict=True) if kind & WRITTEN]

    def novel(self) -> list[int]:
        return [mark for mark, kind in zip(self.marks, self.kinds, strict=True) if kind & _NOVEL]

    def stored(self) -> str:
        return f"{self.kinds.hex()[1::2]}:{packed(self.marks)}"


def run_from(stored: object) -> Run | None:
    """None for what is damaged."""
    digits, _, marks = str(stored).partition(":")
    run = Run(digits.encode().translate(_FROM_DIGITS), unpacked(marks))
    return run if run.marks and len(run.kinds) == len(run.marks) else None


_FROM_DIGITS = bytes(byte & 7 for byte in range(256))


def packed(marks: Iterable[int]) -> str:
    data = b"".join([mark.to_bytes(8, "little") for mark in marks])
    return b2a_base64(data, newline=False).decode()


def unpacked(stored: str) -> list[int]:
    try:
        return memoryview(a2b_base64(stored)).cast("Q").tolist()
    except (TypeError, ValueError):
        return []


def size_of(mark: int) -> int:
    return mark >> 16 & 0xFFFF


def head_of(mark: int) -> int:
    """The same for pieces that begin alike."""
    return mark & 0xFFFF


def weight_of(marks: Iterable[int]) -> int:
    return sum([mark >> 16 & 0xFFFF for mark in marks])


def runs_of(text: Text, numbers: Collection[int], other: Text) -> list[Run]:
    """Some lines of a text as runs. `other` is the text on the other side of the edit."""
    chosen = [at for at, number in enumerate(text.numbers) if number in numbers]
    joins = set(zip(other.marks, other.marks[1:], strict=False)) if chosen else set()
    spans: list[list[int]] = []
    for at in chosen:
        if spans and at - spans[-1][1] <= _SURROUNDINGS:
            spans[-1][1] = at + 1
        else:
            spans.append([at, at + 1])

    def kind_of(at: int) -> int:
        is_joined = at == 0 or (text.marks[at - 1], text.marks[at]) in joins
        kind = 0 if is_joined else _NOVEL_JOIN
        if text.numbers[at] in numbers:
            kind |= WRITTEN if text.marks[at] in other.places else WRITTEN | _NOVEL
        return kind

    runs = []
    for first, stop in spans:
        around = range(_reach(text, first - 1, -1), _reach(text, stop, 1) + 1)
        runs.append(Run(bytes(map(kind_of, around)), text.marks[around.start : around.stop]))
    return runs


def _reach(text: Text, start: int, step: int) -> int:
    """The last piece of a run's surroundings on one side: far enough to tell the place."""
    side = [
        at for n in range(_MOST_SURROUNDINGS) if 0 <= (at := start + n * step) < len(text.marks)
    ]
    told = next((n for n, at in enumerate(side) if text.is_rare(text.marks[at])), len(side))
    return side[min(max(told, _SURROUNDINGS - 1), len(side) - 1)] if side else start - step


def trace(text: Text, runs: Sequence[Run]) -> list[Found]:
    """Where the pieces of each run stand, in one place at most. The oldest run comes first."""
    finder = Finder(text, [mark for run in runs for mark in run.marks])
    found, beside = [], set[int]()
    for run in reversed(runs):
        found.append(places := finder.align(run.marks, _test_of(run, beside)))
        beside.update(start for at, start in places.items() if not run.kinds[at] & WRITTEN)
    return found[::-1]


def owners_of(text: Text, traced: Iterable[tuple[int, Run, Found]]) -> dict[int, int]:
    """For each line that runs account for whole, and wrote most of, the last such run's label."""
    seen, written = bytearray(len(text.stream)), bytearray(len(text.stream))
    labels: dict[int, int] = {}
    for label, run, found in traced:
        for at, start in found.items():
            size = size_of(run.marks[at])
            seen[start : start + size] = b"\1" * size
            if run.kinds[at] & WRITTEN:
                written[start : start + size] = b"\1" * size
                for piece in range(text.piece_at(start + 1) - 1, text.piece_at(start + size)):
                    labels[text.numbers[piece]] = label
    return {
        number: labels[number]
        for number, (start, end) in (text.lines() if labels else {}).items()
        if seen.find(0, start, end) < 0 and 2 * written.count(1, start, end) >= end - start
    }


def lines_of(text: Text, runs: Sequence[Run]) -> list[int]:
    """The lines that some runs wrote."""
    traced = zip([1] * len(runs), runs, trace(text, runs), strict=True)
    return sorted(text.with_bare_lines(owners_of(text, traced)))


class Finder:
    """Finds sequences of marks in one text. `sought` is all of their marks."""

    def __init__(self, text: Text, sought: Iterable[int]) -> None:
        self._text = text
        # Where a piece that is sought may start, though the lines now break elsewhere.
        self._heads: dict[int, list[int]] = {}
        for mark in text.places.keys() - sought:
            for start in text.places[mark]:
                self._heads.setdefault(_head(text.stream[start : start + _HEAD]), []).append(start)

    def align(
        self,
        marks: Sequence[int],
        is_evidence: Callable[[int, int, int], bool],
        taken: bytearray | None = None,
        more_seeds: Iterable[tuple[int, int]] = (),
    ) -> Found:
        """Place the stretches that tell their place, then those in order with them, then the rest.

        Each time the longest come first, and last come the single pieces between them.

        `is_evidence` is given a stretch's first mark, the one after its last, and its offset.
        """
        seeds = [*more_seeds, *self._seeds(marks)]
        found: Found = {}
        if not seeds:
            return found
        taken = bytearray(len(self._text.stream)) if taken is None else taken
        stretches, placed = sorted(self._stretches(marks, seeds)), list[int]()
        # Of most old runs only the surroundings are left.
        if not any(is_evidence(at, at + len(ends) - 1, ends[0]) for _, at, ends in stretches):
            return found

        def is_told(first: int, stop: int, offset: int) -> bool:
            return any(map(self._text.is_rare, marks[first:stop])) and is_evidence(
                first, stop, offset
            )

        def is_in_order(first: int, stop: int, offset: int) -> bool:
            if not placed:
                return is_evidence(first, stop, offset)
            leeway = _LEEWAY * any(map(self._text.is_rare, marks[first:stop]))
            return _fits_between(marks, found, placed, range(first, stop), offset, leeway)

        for test in (is_told, is_in_order, is_evidence):
            for _, first, offsets in stretches if len(found) < len(marks) else ():
                for start, stop in _free_parts(first, offsets, found, taken):
                    begin, end = offsets[start - first], offsets[stop - first]
                    if test(start, stop, begin):
                        found.update(
                            zip(range(start, stop), offsets[start - first :], strict=False)
                        )
                        taken[begin:end] = b"\1" * (end - begin)
                        insort_left(placed, start)
                        insort_left(placed, stop - 1)
        if 0 < len(found) < len(marks):
            self._fill_gaps(marks, found, taken)
        return found

    def _seeds(self, marks: Sequence[int]) -> list[tuple[int, int]]:
        places, heads = self._text.places, self._heads
        # In a long run, a brace is no place to start from.
        least = min(_HEAD, weight_of(marks) // len(marks)) if len(marks) > _COMMON else 0
        tries = [
            (at, starts)
            for at, mark in enumerate(marks)
            if (starts := places.get(mark) or heads.get(mark & 0xFFFF))
            and mark >> 16 & 0xFFFF >= least
        ]
        rare = [(at, starts) for at, starts in tries if len(starts) <= _COMMON]
        seeds = [(at, start) for at, starts in rare for start in starts]
        if len(rare) < len(tries) and (len(marks) <= _WIDEST_GAP or not seeds):
            at, starts = min((t for t in tries if len(t[1]) > _COMMON), key=lambda t: len(t[1]))
            seeds += [(at, start) for start in starts[:_MOST_TRIES]]
        return seeds

    def _stretches(
        self, marks: Sequence[int], seeds: list[tuple[int, int]]
    ) -> list[tuple[int, int, list[int]]]:
        """Each one's negated size, its first mark, and its pieces' offsets with its end."""
        stream, done, stretches = self._text.stream, set(), []

        def fits(at: int, start: int) -> bool:
            mark = marks[at]
            return start >= 0 and crc32(stream[start : start + (mark >> 16 & 0xFFFF)]) == mark >> 32

        for first, start in seeds:
            if (first, start) in done or not fits(first, start):
                continue
            while first and fits(first - 1, start - size_of(marks[first - 1])):
                first -= 1
                start -= size_of(marks[first])
            offsets, at = [start], first
            while at < len(marks) and fits(at, offsets[-1]):
                done.add((at, offsets[-1]))
                offsets.append(offsets[-1] + size_of(marks[at]))
                at += 1
            stretches.append((start - offsets[-1], first, offsets))
        return stretches

    def _fill_gaps(self, marks: Sequence[int], found: Found, taken: bytearray) -> None:
        text, placed = self._text, sorted(found)
        for left, right in zip([-1, *placed], [*placed, len(marks)], strict=True):
            if right - left == 1:
                continue
            gap = range(left + 1, right)
            low = text.piece_at(found[left] + size_of(marks[left])) if left in found else None
            high = text.piece_at(found[right]) if right in found else None
            if low is not None and high is not None and 0 <= high - low <= _WIDEST_GAP:
                windows = [(gap, range(low, high))] if len(gap) <= 4 * _WIDEST_GAP else []
            else:
                windows = [] if low is None else [(gap[:_OPEN_END], range(low, low + _OPEN_END))]
                if high is not None:
                    windows.append((gap[-_OPEN_END:], range(max(high - _OPEN_END, 0), high)))
            for ours, theirs in windows:
                ats = [at for at in ours if at not in found and marks[at] in text.places]
                pieces = [p for p in theirs if p < len(text.marks) and not taken[text.starts[p]]]
                for i, j in _in_common([marks[a] for a in ats], [text.marks[p] for p in pieces]):
                    start, end = text.starts[pieces[j] : pieces[j] + 2]
                    found[ats[i]], taken[start:end] = start, b"\1" * (end - start)


def _free_parts(
    first: int, offsets: list[int], found: Found, taken: bytearray
) -> list[tuple[int, int]]:
    """The parts of a stretch whose marks have no place yet, and whose places no marks."""
    parts, free, stop = [], first, first + len(offsets) - 1
    for at in range(first, stop + 1):
        if at == stop or at in found or taken.find(1, *offsets[at - first : at - first + 2]) >= 0:
            if free < at:
                parts.append((free, at))
            free = at + 1
    return parts


def _fits_between(
    marks: Sequence[int], found: Found, placed: list[int], part: range, offset: int, leeway: int
) -> bool:
    """Whether a part would lie about where its placed neighbours lead one to expect it."""
    size, at = weight_of(marks[part.start : part.stop]), bisect_left(placed, part.start)
    slack = []
    if at:
        left = placed[at - 1]
        room = offset - found[left] - size_of(marks[left])
        slack.append((room, weight_of(marks[left + 1 : part.start])))
    if at < len(placed):
        right = placed[at]
        slack.append((found[right] - offset - size, weight_of(marks[part.stop : right])))
    return 2 * size >= _TELLING and any(
        0 <= room <= 2 * was + 4 * size + leeway for room, was in slack
    )


def _test_of(run: Run, beside: set[int]) -> Callable[[int, int, int], bool]:
    """A stretch must be whole, or else be telling and be something that the edit brought about.

    A slight one will do at an offset `beside` a later edit, which may have replaced its neighbours.
    """

    total = min(weight_of(run.marks), weight_of(run.written()) + _TELLING)

    def is_evidence(first: int, stop: int, offset: int) -> bool:
        if stop - first == len(run.marks):
            return True
        kinds = run.kinds[first:stop]
        is_novel = kinds[0] & _NOVEL or any(kind & (_NOVEL | _NOVEL_JOIN) for kind in kinds[1:])
        size = weight_of(run.marks[first:stop])
        is_vouched = size >= _HEAD and offset in beside and kinds[0] & _NOVEL
        return bool(is_novel and (size >= _TELLING or is_vouched or 3 * size >= total))

    return is_evidence


def _in_common(one: list[int], other: list[int]) -> list[tuple[int, int]]:
    """The positions of the heaviest sequence that two short ones share."""
    if set(one).isdisjoint(other):
        return []
    best = [[0] * (len(other) + 1) for _ in range(len(one) + 1)]
    for i in reversed(range(len(one))):
        for j in reversed(range(len(other))):
            matched = best[i + 1][j + 1] + size_of(one[i]) if one[i] == other[j] else 0
            best[i][j] = max(matched, best[i + 1][j], best[i][j + 1])
    pairs, i, j = [], 0, 0
    while best[i][j]:
        if one[i] == other[j] and best[i][j] == best[i + 1][j + 1] + size_of(one[i]):
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i][j] == best[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


def _plain_numbers(data: bytes) -> bytes:
    """Formatters respell `0.50` as `0.5`, `.5` as `0.5`, and `0xFF` as `0xff` or the reverse."""
    kinds, plain = data.translate(_AS_ZEROS), bytearray(data)
    for sign, digits in ((b"0.0", b"0123456789"), (b"0x", b"0123456789abcdefABCDEF")):
        at = kinds.find(sign)
        while at >= 0:
            tail = data[at + 2 : at + 42]
            tail = tail[: len(tail) - len(tail.lstrip(digits))]
            # Blanks keep the offsets, and are dropped with the rest of the layout.
            if sign == b"0x":
                plain[at + 1 : at + 2 + len(tail)] = b"x" + tail.lower()
            else:
                plain[at + 2 : at + 2 + len(tail)] = tail.rstrip(b"0").ljust(len(tail))
                if data[at] == ord("0") and kinds[at - 1 : at] != b"0":
                    plain[at] = ord(" ")
            at = kinds.find(sign, at + 2)
    return bytes(plain)


def _head(piece: bytes) -> int:
    return crc32(piece[:_HEAD]) & 0xFFFF
