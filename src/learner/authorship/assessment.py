"""The map: the ledger and the record, joined to the files as they are now.

It is derived file by file, and a file's part is kept until something that it rests on changes.
Each part is kept as bytes, so that an edit to one file does not cost the reading of the others.
"""

from __future__ import annotations

import marshal
import struct
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from learner import textfile
from learner.authorship import attribution, conversion, lines, material, understanding
from learner.authorship.attribution import Credit, Traced
from learner.authorship.ledger_index import TELLING, LedgerIndex
from learner.authorship.understanding import Span
from learner.config.layers import Config
from learner.git import listing
from learner.git.repository import Repository
from learner.record import anchors, cards, due, events, transaction
from learner.record.anchors import Anchor
from learner.record.index import Index
from learner.record.vocabulary import PERSON, VERDICTS
from learner.syntax import tracing
from learner.syntax.languages import ending_of

# Of the files that the ledger does not name, only the latest changed are searched for moved code.
MOST_OTHERS = 5000
# Finding a passage that has moved costs a pass over its file.
_MOST_PASSAGES = 30
_MOST_GUESSES = 2

# By anchor: a card's id, time, rightness and line.
Answers = dict[Any, tuple[str, float, bool, int]]
# The known lines and the likely ones; and of each shown place, when it fades and those two, as
# three doubles.
Totals = tuple[int, int, bytes]


class Assessment:
    """`stored` is what an earlier one left, or nothing. All of it is plain data."""

    def __init__(self, repository: Repository, config: Config, stored: dict[str, Any]) -> None:
        self._repository, self._config, self.stored = repository, config, stored
        self._read = lru_cache(maxsize=64)(self._material_text)
        # By file: its stamp, the turns of the ledger that it was traced against, and the result.
        self._traced: dict[str, tuple[Any, dict[str, int], Any]] = stored.setdefault("traced", {})
        self._turns: dict[str, int] = stored.setdefault("turns", {})
        # By the file that they were asked in.
        self._answers: dict[str, bytes] = stored.setdefault("answers", {})
        # By file: what its places rest on, and the places.
        self._spans: dict[str, tuple[Any, bytes]] = stored.setdefault("spans", {})
        # The stamp and credits of each file whose answers are its own, and all on code that stands.
        self._settled: dict[str, Any] = stored.setdefault("settled", {})
        self._totals: dict[str, Totals] = stored.setdefault("totals", {})
        self._fades: dict[str, float] = stored.setdefault("fades", {})
        self.moved: dict[str, str] = stored.setdefault("moved", {})
        self._credits: dict[str, bytes] = stored.setdefault("credits", {})
        # The right answers among those that have been unpacked.
        self._right: set[str] = set()

    def files(self) -> list[str]:
        """Those that have an agent's lines."""
        return sorted(self._credits)

    def credits(self, file: str) -> dict[int, Credit]:
        return attribution.unpacked(self._credits.get(file, b""))

    def spans(self, file: str) -> list[Span]:
        rows = marshal.loads(self._spans[file][1]) if file in self._spans else []
        return [Span(*row) for row in rows]

    def fades_at(self, span: Span) -> float:
        return 0.0 if span.changed else self._fades.get(span.answer, 0.0)

    def totals(self) -> Totals:
        parts = self._totals.values()
        shown = b"".join([part[2] for part in parts])
        return sum(part[0] for part in parts), sum(part[1] for part in parts), shown

    def answers(self) -> dict[str, list[str]]:
        """The latest cards on each piece of code, oldest first, by the file that it is now in."""
        found: dict[str, list[str]] = {}
        rows = [
            (row[1], row[0], file)
            for file in self._answers
            for row in self._answers_in(file).values()
        ]
        for _, card, file in sorted(rows, key=lambda row: row[0]):
            found.setdefault(self.moved.get(card, file), []).append(card)
        return found

    def file_of(self, anchor: Anchor) -> str:
        own = self._answers_in(anchor.file)
        slots = ((_key_of(anchor), is_own_word) for is_own_word in (False, True))
        return next(
            (self.moved.get(own[s][0], anchor.file) for s in slots if s in own), anchor.file
        )

    def read_answers(self, offsets: list[int] | None) -> None:
        """Take in what the record's two logs have past these offsets; with none, all of it."""
        if offsets is None:
            self._answers.clear()
            self._fades.clear()
            self._settled.clear()
        answers: dict[str, Answers] = {}
        is_ours = cache(lambda home: due.is_here(home, self._repository))
        with transaction.reading():
            index = Index()
            logs = zip((events.NAME, cards.NAME), offsets or [0], strict=False)
            for card in (card for name, offset in logs for card in index.cards_since(name, offset)):
                if card.anchor and card.verdict in VERDICTS and is_ours(card.home):
                    if (own := answers.get(card.anchor.file)) is None:
                        own = answers[card.anchor.file] = self._answers_in(card.anchor.file)
                    slot = (_key_of(card.anchor), card.judge == PERSON)
                    if slot not in own or own[slot][1] <= card.closed_at:
                        own.pop(slot, None)
                        own[slot] = (
                            card.id,
                            card.closed_at,
                            card.verdict == "ok",
                            card.anchor.line,
                        )
        for file, own in answers.items():
            self._answers[file] = marshal.dumps(own)
            self._settled.pop(file, None)

    def derive(self, stamps: Mapping[str, Any]) -> None:
        """`stamps` has every file of the tree. One that is None may be changing."""
        with LedgerIndex(self._repository) as index:
            turns = index.turns()
            stamps = self._worth_reading(stamps, turns)
            changed = {
                f for f, s in stamps.items() if s is None or self._traced.get(f, (None,))[0] != s
            }
            renamed = self.stored.setdefault("renamed", {})
            if index.unconverted():
                is_new = {f for f, turn in turns.items() if self._turns.get(f) != turn}
                seen = changed | (is_new & stamps.keys())
                renamed |= conversion.convert(self._repository, index, stamps, seen, self._read)
                turns = index.turns()
            self._trace(index, turns, stamps, changed)
        traced = {file: Traced(*row[2]) for file, row in self._traced.items()}
        found = attribution.settle(self._repository, traced, self.stored.setdefault("memo", {}))
        for old, new in renamed.items():
            found.origins.setdefault(new, set()).add(old)
        self._credits.clear()
        self._credits.update((file, own) for file, own in found.credits.items() if own)
        self._add_up(self._place(traced, found.origins))

    def _answers_in(self, file: str) -> Answers:
        return marshal.loads(self._answers[file]) if file in self._answers else {}

    def _worth_reading(self, stamps: Mapping[str, Any], named: Mapping[str, int]) -> dict[str, Any]:
        others = [f for f in stamps if f not in named and f not in self._answers]
        endings = set(map(ending_of, {*named, *self._answers} if others else ()))
        # A move from JavaScript to TypeScript changes the ending.
        endings |= {"js", "jsx", "ts", "tsx"} if endings & {"js", "jsx", "ts", "tsx"} else set()
        others = [file for file in others if ending_of(file) in endings]
        others.sort(key=lambda file: (stamps[file] or (float("inf"),), file))
        chosen = {*others[-MOST_OTHERS:], *(stamps.keys() & {*named, *self._answers})}
        found = {file: stamps[file] for file in chosen}
        # Git does not list what it ignores, though an agent may have written there.
        unlisted = {
            f: listing.stamp_of(self._repository.absolute(f)) for f in named.keys() - stamps.keys()
        }
        self.stored["unlisted"] = list(unlisted)
        return found | {file: stamp for file, stamp in unlisted.items() if stamp != ()}

    def _trace(
        self,
        index: LedgerIndex,
        turns: dict[str, int],
        stamps: Mapping[str, Any],
        changed: set[str],
    ) -> None:
        grown = [file for file in turns if self._turns.get(file) != turns[file]]
        # A file that has not changed may hold what has just been credited under another name.
        is_fresh = not self._turns or len(grown) > 50
        news = set() if is_fresh else {m for f in grown for m in index.telling_marks(f)}
        for file in self._traced.keys() - stamps.keys():
            del self._traced[file]
        for file in sorted(stamps):
            _, rests_on, row = self._traced.get(file, (None, {}, ("",)))
            is_stale = file in changed or any(
                turns.get(name, 0) != t for name, t in rests_on.items()
            )
            if grown and not is_stale:
                is_stale = is_fresh or (
                    row[2] < row[1] and not news.isdisjoint(tracing.unpacked(row[0]))
                )
            if is_stale:
                traced = attribution.trace(index, file, self._read(file))
                rests_on = {name: turns.get(name, 0) for name in (file, *traced.foreign)}
                self._traced[file] = stamps[file], rests_on, (*traced,)
        self._turns.clear()
        self._turns.update(turns)

    def _place(self, traced: Mapping[str, Traced], origins: Mapping[str, set[str]]) -> set[str]:
        """Find each answer's code in its own file, or failing that in another.

        Returns the files whose places may have changed.
        """
        code = lru_cache(maxsize=8)(lambda f: anchors.Code(f, textfile.encode(self._read(f))))
        memo = self.stored.get("located", {})
        located: dict[Any, str] = {}

        def state_in(file: str, card: str, anchor: Anchor) -> str:
            key = (file, card, self._traced[file][0])
            located[key] = (key[2] and memo.get(key)) or code(file).locate(anchor).state
            return located[key]

        bases = {file: (row[0], self._credits.get(file)) for file, row in self._traced.items()}
        unsettled = {
            file
            for file in {*self._answers, *self._credits, *self._spans}
            if file not in bases or self._settled.get(file) != bases[file]
        }
        asked = {file: self._asked_in(file) for file in self._answers if file in unsettled}
        strays = []
        for file, own in asked.items():
            states = (
                (state_in(file, *each[1:]) if file in traced else anchors.GONE, each)
                for each in own
            )
            strays += [(state, *each) for state, each in states if state != anchors.UNCHANGED]
            if file in traced:
                self._count(file, own, code, unless_known=True)
        holders = _holders([stray[3] for stray in strays if stray[0] == anchors.GONE], traced)
        heirs: dict[str, list[str]] = {}
        for file, olds in sorted(origins.items()):
            for old in olds if file in traced else ():
                heirs.setdefault(old, []).append(file)
        self.moved.clear()
        for state, at, card, anchor in strays:
            linked = heirs.get(anchor.file, [])
            options = [(f, anchors.UNCHANGED) for f in (*linked, *holders.get(anchor, ()))]
            options += [(f, anchors.CHANGED) for f in linked if state == anchors.GONE]
            if new := next(
                (f for f, wanted in options if state_in(f, card, anchor) == wanted), None
            ):
                self.moved[card] = new
                if new not in asked:
                    asked[new] = self._asked_in(new)
                asked[new].append((at, card, anchor))
        astray = {anchor.file for *_, anchor in strays}.union(self.moved.values())
        for file in (unsettled := unsettled | astray):
            self._settled.pop(file, None)
            if file not in astray and file in bases and bases[file][0]:
                self._settled[file] = bases[file]
            if file not in self._credits:
                self._spans.pop(file, None)
                continue
            own = [each for each in asked.get(file, ()) if self.moved.get(each[1], file) == file]
            self._count(file, sorted(own, key=lambda each: each[0]), code)
        self.stored["located"] = located
        return unsettled

    def _count(
        self,
        file: str,
        own: list[tuple[float, str, Anchor]],
        code: Any,
        *,
        unless_known: bool = False,
    ) -> None:
        credits, stamp = self._credits.get(file), self._traced[file][0]
        basis = (stamp, credits, " ".join(card for _, card, _ in own))
        if not credits or (stamp and self._spans.get(file, (None,))[0] == basis):
            return
        if unless_known and stamp and file in self._spans and self._spans[file][0][:2] == basis[:2]:
            return
        spans = understanding.spans_in(code(file), self.credits(file), (each[1:] for each in own))
        self._spans[file] = basis, marshal.dumps([(*span,) for span in spans])

    def _asked_in(self, file: str) -> list[tuple[float, str, Anchor]]:
        answers = self._answers_in(file)
        self._right.update(card for card, _, is_right, _ in answers.values() if is_right)
        own = [
            (at, card, Anchor(*key[0])._replace(line=line))
            for key, (card, at, _, line) in answers.items()
        ]
        own.sort(key=lambda each: each[0])
        old = [card for _, card, a in own if not (a.function or a.marks)][:-_MOST_PASSAGES]
        return [each for each in own if each[1] not in old]

    def _add_up(self, files: set[str]) -> None:
        """A right answer holds until it falls due, whatever becomes of its concept elsewhere."""
        spans = {file: self.spans(file) for file in files}
        deciding = {span.answer for own in spans.values() for span in own if not span.changed}
        if new := {card for card in deciding & self._right if card not in self._fades}:
            with transaction.reading():
                self._fades.update(Index().due_after_each(new))
        for file, own in spans.items():
            rows = [(at, s.lines, s.likely_lines) for s in own if (at := self.fades_at(s))]
            shown = b"".join([struct.pack("3d", *row) for row in rows])
            self._totals[file] = sum(s.lines for s in own), sum(s.likely_lines for s in own), shown
            if not own:
                del self._totals[file]

    def _material_text(self, file: str) -> str:
        is_material = material.is_material(self._repository, file, self._config)
        return (is_material and lines.read_source(self._repository.absolute(file))) or ""


def _key_of(anchor: Anchor) -> tuple[Any, ...]:
    """What the anchors on one piece of code share."""
    return (*anchor._replace(line=min(anchor.line, 1) if anchor.size else anchor.line),)


def _holders(strays: list[Anchor], traced: Mapping[str, Traced]) -> dict[Anchor, list[str]]:
    """The files that have half of each anchor's lines; if its own file is gone, the likeliest."""
    sought: dict[int, list[Anchor]] = {}
    for anchor in strays:
        for mark in set(anchor.own_marks):
            sought.setdefault(mark, []).append(anchor)
    found: dict[Anchor, list[str]] = {}
    for file, each in sorted(traced.items()) if sought else ():
        weights: Counter[Anchor] = Counter()
        for mark in sought.keys() & tracing.unpacked(each.marks):
            weights.update(dict.fromkeys(sought[mark], tracing.size_of(mark)))
        for anchor, weight in weights.items():
            if file != anchor.file and 2 * weight >= max(
                tracing.weight_of(set(anchor.own_marks)), 24
            ):
                found.setdefault(anchor, []).append(file)
    homeless = [anchor for anchor in strays if anchor.file not in traced and anchor not in found]
    return found | _likeliest(homeless, traced)


def _likeliest(strays: list[Anchor], traced: Mapping[str, Traced]) -> dict[Anchor, list[str]]:
    """By how their lines begin, since a formatter may have wrapped them all anew."""
    sought: dict[int, list[tuple[Anchor, int]]] = {}
    for anchor in strays:
        for mark in set(anchor.own_marks):
            if (size := tracing.size_of(mark)) >= TELLING:
                sought.setdefault(tracing.head_of(mark), []).append((anchor, size))
    weights: dict[Anchor, Counter[str]] = {}
    for file, each in sorted(traced.items()) if sought else ():
        for head in sought.keys() & map(tracing.head_of, tracing.unpacked(each.marks)):
            for anchor, size in sought[head]:
                weights.setdefault(anchor, Counter())[file] += size
    return {a: [file for file, _ in w.most_common(_MOST_GUESSES)] for a, w in weights.items()}
