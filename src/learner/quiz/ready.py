"""Which of a branch's changed logic the person has explained, and which is left."""

from __future__ import annotations

import os
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from learner import files, paths
from learner.authorship import lines, share, substance
from learner.authorship.ranking import Pick
from learner.config.layers import Config
from learner.errors import LearnerError
from learner.git import backend as backends
from learner.git import history
from learner.git.repository import Repository
from learner.quiz import scope
from learner.record import anchors, questions
from learner.record.anchors import Location
from learner.record.cards import Card
from learner.record.vocabulary import MODEL, PERSON, PROGRAM

if TYPE_CHECKING:
    from learner.git.backend import Backend
    from learner.session.reply import Reply

EXPLAINED, UNEXPLAINED, MISSED, LAPSED = "explained", "unexplained", "missed", "lapsed"
# As many functions as one explanation can do justice to.
_MOST_IN_A_PART = 5
_JUDGED_BY = {MODEL: "judged by the model", PROGRAM: "judged by tests"}


class Row(NamedTuple):
    """`judge` is empty unless the place is explained."""

    pick: Pick
    state: str
    judge: str
    by_agent: bool

    @property
    def at(self) -> str:
        """How `quiz explained` is told this place."""
        pick = self.pick
        if not pick.function:
            return f"{pick.file}:{pick.first_line}-{pick.last_line}"
        inside = (n.at for n in pick.lines if pick.first_line <= n.at <= pick.last_line)
        return f"{pick.file}:{next(inside, pick.first_line)}"


class Branch(NamedTuple):
    """`base` is None when only uncommitted work counts. `start` is where the branch left it."""

    base: str | None
    start: str
    rows: list[Row]

    @property
    def left(self) -> list[Row]:
        return [row for row in self.rows if row.state != EXPLAINED]


def assess(repository: Repository, config: Config, base: str | None) -> Branch:
    def find_start(backend: Backend) -> tuple[str | None, str]:
        found = base if base is not None else _own_base(repository, backend)
        start = backends.fork_point(backend, found)[0] if found is not None else None
        return found, start or backend.resolve("HEAD") or ""

    base, start = backends.consult(repository, find_start)
    picks = scope.of_branch(repository, config, base, most=None)
    logic = [pick for pick in picks if pick.role == substance.LOGIC]
    return Branch(base, start, _rows(repository, config, logic))


def parts(rows: list[Row]) -> list[list[Row]]:
    """Places to explain together: the best one, with those that it calls or stands beside."""
    words = {id(row): set(re.findall(r"\w+", " ".join(row.pick.diff))) for row in rows}

    def closeness(seed: Row, other: Row) -> int:
        one, two = seed.pick, other.pick
        calls = one.word in words[id(other)] or two.word in words[id(seed)]
        beside = os.path.dirname(one.file) == os.path.dirname(two.file)
        return 2 * calls + 2 * (one.file == two.file) + beside

    found, rest = [], list(rows)
    while rest:
        seed, *others = rest
        # Only the next best are compared, so that a large branch takes linear time.
        near = sorted(others[:200], key=lambda other: -closeness(seed, other))
        part, room = [seed], _MOST_IN_A_PART - 1
        for other in near:
            is_aside = not other.pick.function and other.pick.file == seed.pick.file
            if is_aside or (room and closeness(seed, other)):
                part.append(other)
                room -= not is_aside
        found.append(part)
        taken = set(map(id, part))
        rest = [row for row in rest if id(row) not in taken]
    return found


def as_markdown(branch: Branch) -> str:
    """For a pull request. A miss is only "not explained", and no answer is quoted."""
    done = [row for row in branch.rows if row.state == EXPLAINED]
    text = ["### Explained before review", ""]
    if not branch.rows:
        text.append("This branch changes no logic.")
    else:
        places = "place" if len(branch.rows) == 1 else "places"
        text.append(f"I have explained {len(done)} of the {len(branch.rows)} changed {places}.")
    for title, rows in (("Explained", done), ("Not explained", branch.left)):
        text += ["", f"{title}:", ""] if rows else []
        for row in sorted(rows, key=lambda row: (row.pick.file, row.pick.first_line)):
            pick = row.pick
            name = _code(pick.function) if pick.function else f"line {pick.first_line}"
            remarks = filter(None, (_JUDGED_BY.get(row.judge), "written by an AI" * row.by_agent))
            remark = f" ({said})" if (said := "; ".join(remarks)) else ""
            text.append(f"- {_code(pick.file)}, {name}{remark}")
    note = "_Self-reported with Learner, on my own machine. Nobody else has checked it._"
    return "\n".join([*text, "", note])


def mention_once(repository: Repository, config: Config, reply: Reply) -> None:
    """Before the agent pushes a branch with places left. It never stands in the way."""
    name = history.branch(repository)
    key = lines.fingerprint(os.fsencode(f"{repository.common_dir}\0{name}"))
    mark = f"{paths.cache_dir()}/mentioned/{key}"
    if not name or os.path.exists(mark):
        return
    try:
        left = len(assess(repository, config, None).left)
    except LearnerError:
        return
    if left:
        files.write(mark, b"", private=True, durable=False)
        places = "1 place" if left == 1 else f"{left} places"
        reply.notify(
            f"🎓 Learner: you have not explained {places} of this branch yet. "
            "/learner explain goes through them."
        )


def _own_base(repository: Repository, backend: Backend) -> str | None:
    """Of the usual bases, the one that this branch left last. None on a lone main branch."""
    own, head = history.branch(repository), backend.resolve("HEAD")
    if own is None:
        raise LearnerError(
            "HEAD is detached, so there is no branch to find the base of.\n"
            "Switch to a branch, or name the base: learner ready --base REF"
        )
    usual = [name for name in ("origin/HEAD", *backends.USUAL_BASES) if name != own]
    known = {name: commit for name in usual if (commit := backend.resolve(name))}
    if own in backends.USUAL_BASES:
        # On a main branch, what is not pushed yet is the work.
        return f"origin/{own}" if f"origin/{own}" in known else None
    best, start = None, None
    for name, commit in known.items():
        fork = backend.merge_base(head, commit) if head else None
        if fork and (start is None or (fork != start and backend.merge_base(fork, start) == start)):
            best, start = name, fork
    if best == "origin/HEAD":
        # People know that branch by its name.
        same = (name for name in known if name.startswith("origin/") and known[name] == known[best])
        return [*same][-1]
    if best is None and head:
        raise LearnerError(
            f"This clone is shallow, and does not show where {own} began.\n"
            "Run `git fetch --unshallow`, and fetch the main branch if it is missing."
            if history.cut_off(repository)
            else f"{own} shares no history with a branch named main, master or develop.\n"
            "Name its base: learner ready --base REF"
        )
    return best


def _rows(repository: Repository, config: Config, picks: list[Pick]) -> list[Row]:
    names = {pick.file for pick in picks}
    # A reviewer reads this as a fact, so lines that are only likely an agent's do not count.
    by_agent = {place[:3] for place in share.places_of(repository, config, names) if place.lines}
    answers = share.answers_in(repository, config, names)

    @cache
    def located(file: str) -> list[tuple[Card, Location]]:
        """The file's judged answers, latest first."""
        judged = [card for card in answers.get(file, ()) if card.judge != PERSON][::-1]
        source = questions.read_source(repository, file) if judged else None
        return [(c, anchors.locate(c.anchor, source)) for c in judged if c.anchor and c.anchor.line]

    rows = []
    for pick in picks:
        covering = [
            (card, found.state == anchors.UNCHANGED)
            for card, found in located(pick.file)
            if card.anchor and bool(card.anchor.function) == bool(pick.function)
            if found.first_line <= pick.first_line and pick.last_line <= found.last_line
            if not pick.function or found.first_line == pick.first_line
        ]
        card = next((card for card, is_current in covering if is_current), None)
        state = UNEXPLAINED
        if card:
            state = EXPLAINED if card.verdict == "ok" else MISSED
        elif any(card.verdict == "ok" for card, _ in covering):
            state = LAPSED
        judge = card.judge if card and state == EXPLAINED else ""
        rows.append(
            Row(pick, state, judge, (pick.file, pick.function, pick.first_line) in by_agent)
        )
    return rows


def _code(name: str) -> str:
    """A code span, inside which nothing is markup, a mention or a link."""
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in name)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}"
