"""The map: the ledger and the record, joined to the files as they are now.

It is derived file by file, and a file's part is kept until something that it rests on changes.
"""

from __future__ import annotations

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


class Assessment:
    """`stored` is what an earlier one left, or nothing. All of it is plain data."""

    def __init__(self, repository: Repository, config: Config, stored: dict[str, Any]) -> None:
        self._repository, self._config, self.stored = repository, config, stored
        self._read = lru_cache(maxsize=64)(self._material_text)
        # By file: its stamp, the turns of the ledger that it was traced against, and the result.
        self._traced: dict[str, tuple[Any, dict[str, int], Any]] = stored.setdefault("traced", {})
        self._turns: dict[str, int] = stored.setdefault("turns", {})
        # By the file that it was asked in, then by anchor: a card's id, time, rightness and line.
        self._answers: dict[str, dict[Any, tuple[str, float, bool, int]]] = stored.setdefault(
            "answers", {}
        )
        # By file: what its places rest on, and the places.
        self._spans: dict[str, tuple[Any, list[Any]]] = stored.setdefault("spans", {})
        self.fades: dict[str, float] = stored.setdefault("fades", {})
        self.moved: dict[str, str] = stored.setdefault("moved", {})
        self.credits: dict[str, dict[int, Credit]] = stored.setdefault("credits", {})

    def spans(self, file: str) -> list[Span]:
        return [Span(*row) for row in self._spans[file][1]] if file in self._spans else []

    def answers(self) -> dict[str, list[str]]:
        """The latest cards on each piece of code, oldest first, by the file that it is now in."""
        found: dict[str, list[str]] = {}
        rows = [
            (row[1], row[0], file) for file, own in self._answers.items() for row in own.values()
        ]
        for _, card, file in sorted(rows, key=lambda row: row[0]):
            found.setdefault(self.moved.get(card, file), []).append(card)
        return found

    def file_of(self, anchor: Anchor) -> str:
        own = self._answers.get(anchor.file, {})
        slots = ((_key_of(anchor), is_own_word) for is_own_word in (False, True))
        return next(
            (self.moved.get(own[s][0], anchor.file) for s in slots if s in own), anchor.file
        )

    def read_answers(self, offsets: list[int] | None) -> None:
        """Take in what the record's two logs have past these offsets; with none, all of it."""
        if offsets is None:
            self._answers.clear()
            self.fades.clear()
        is_ours = cache(lambda home: due.is_here(home, self._repository))
        with transaction.reading():
            index = Index()
            logs = zip((events.NAME, cards.NAME), offsets or [0], strict=False)
            for card in (card for name, offset in logs for card in index.cards_since(name, offset)):
                if card.anchor and card.verdict in VERDICTS and is_ours(card.home):
                    own = self._answers.setdefault(card.anchor.file, {})
                    slot = (_key_of(card.anchor), card.judge == PERSON)
                    if slot not in own or own[slot][1] <= card.closed_at:
                        own.pop(slot, None)
                        own[slot] = (
                            card.id,
                            card.closed_at,
                            card.verdict == "ok",
                            card.anchor.line,
                        )

    def derive(self, stamps: Mapping[str, Any]) -> None:
        """`stamps` has every file of the tree. One that is None may be changing."""
        with LedgerIndex(self._repository) as index:
            stamps = self._worth_reading(stamps, index.turns())
            changed = {
                f for f, s in stamps.items() if s is None or self._traced.get(f, (None,))[0] != s
            }
            renamed = self.stored.setdefault("renamed", {})
            if index.unconverted():
                is_new = {f for f, turn in index.turns().items() if self._turns.get(f) != turn}
                seen = changed | (is_new & stamps.keys())
                renamed |= conversion.convert(self._repository, index, stamps, seen, self._read)
            self._trace(index, stamps, changed)
        traced = {file: Traced(*row[2]) for file, row in self._traced.items()}
        found = attribution.settle(self._repository, traced, self.stored.setdefault("memo", {}))
        for old, new in renamed.items():
            found.origins.setdefault(new, set()).add(old)
        self.credits.clear()
        self.credits.update((file, own) for file, own in found.credits.items() if own)
        self._place(traced, found.origins)
        self._schedule()

    def _worth_reading(self, stamps: Mapping[str, Any], named: Mapping[str, int]) -> dict[str, Any]:
        endings = set(map(ending_of, (*named, *self._answers)))
        # A move from JavaScript to TypeScript changes the ending.
        endings |= {"js", "jsx", "ts", "tsx"} if endings & {"js", "jsx", "ts", "tsx"} else set()
        others = [
            f
            for f in stamps
            if f not in named and f not in self._answers and ending_of(f) in endings
        ]
        others.sort(key=lambda file: (stamps[file] or (float("inf"),), file))
        chosen = {*others[-MOST_OTHERS:], *(stamps.keys() & {*named, *self._answers})}
        found = {file: stamps[file] for file in chosen}
        # Git does not list what it ignores, though an agent may have written there.
        unlisted = {
            f: listing.stamp_of(self._repository.absolute(f)) for f in named.keys() - stamps.keys()
        }
        self.stored["unlisted"] = list(unlisted)
        return found | {file: stamp for file, stamp in unlisted.items() if stamp != ()}

    def _trace(self, index: LedgerIndex, stamps: Mapping[str, Any], changed: set[str]) -> None:
        turns = index.turns()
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
                    len(row[2]) < row[1] and not news.isdisjoint(tracing.unpacked(row[0]))
                )
            if is_stale:
                traced = attribution.trace(index, file, self._read(file))
                rests_on = {name: turns.get(name, 0) for name in (file, *traced.foreign)}
                self._traced[file] = stamps[file], rests_on, (*traced,)
        self._turns.clear()
        self._turns.update(turns)

    def _place(self, traced: Mapping[str, Traced], origins: Mapping[str, set[str]]) -> None:
        """Find each answer's code in its own file, or failing that in another."""
        code = lru_cache(maxsize=8)(lambda f: anchors.Code(f, textfile.encode(self._read(f))))
        memo = self.stored.get("located", {})
        located: dict[Any, str] = {}

        def state_in(file: str, card: str, anchor: Anchor) -> str:
            key = (file, card, self._traced[file][0])
            located[key] = (key[2] and memo.get(key)) or code(file).locate(anchor).state
            return located[key]

        asked = {file: self._asked_in(file) for file in self._answers}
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
                asked.setdefault(new, []).append((at, card, anchor))
        for file in self._spans.keys() - self.credits.keys():
            del self._spans[file]
        for file in self.credits:
            own = [each for each in asked.get(file, ()) if self.moved.get(each[1], file) == file]
            self._count(file, sorted(own, key=lambda each: each[0]), code)
        self.stored["located"] = located

    def _count(
        self,
        file: str,
        own: list[tuple[float, str, Anchor]],
        code: Any,
        *,
        unless_known: bool = False,
    ) -> None:
        credits, stamp = self.credits.get(file), self._traced[file][0]
        basis = (stamp, credits, [card for _, card, _ in own])
        if not credits or (stamp and self._spans.get(file, (None,))[0] == basis):
            return
        if unless_known and stamp and file in self._spans and self._spans[file][0][:2] == basis[:2]:
            return
        spans = understanding.spans_in(code(file), credits, (each[1:] for each in own))
        self._spans[file] = basis, [(*span,) for span in spans]

    def _asked_in(self, file: str) -> list[tuple[float, str, Anchor]]:
        own = [
            (at, card, Anchor(*key[0])._replace(line=line))
            for key, (card, at, _, line) in self._answers[file].items()
        ]
        own.sort(key=lambda each: each[0])
        old = [card for _, card, a in own if not (a.function or a.marks)][:-_MOST_PASSAGES]
        return [each for each in own if each[1] not in old]

    def _schedule(self) -> None:
        """A right answer holds until it falls due, whatever becomes of its concept elsewhere."""
        right = {row[0] for own in self._answers.values() for row in own.values() if row[2]}
        deciding = {row[3] for _, rows in self._spans.values() for row in rows if not row[4]}
        if not (new := (deciding & right) - self.fades.keys()):
            return
        with transaction.reading():
            self.fades.update(Index().due_after_each(new))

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
