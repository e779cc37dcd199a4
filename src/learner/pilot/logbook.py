"""`pilot.md`: the scored sessions, the indices and the manoeuvres. Other lines are left alone."""

from __future__ import annotations

from learner import paths, textfile
from learner.pilot import store

JUDGED_AXES = ("direction", "verification", "contradiction")
AXES = (*JUDGED_AXES, "writing")
ENOUGH_SCORES = 4

_TABLE_HEAD = ["| Date | Repo | Dir | Ver | Con | Wri | Note |", "|---|---|---|---|---|---|---|"]
_SCORES = {str(score): score for score in range(5)}
WINDOW = 10
NO_PROFILE = "not enough data yet"
PROFILES = {
    "Pilot": "you set the course, check the work and push back",
    "Co-pilot": "you check the work and push back",
    "Observer": "you check the work, but seldom push back",
    "Backseat": "you push back more than you check",
    "Cargo": "you give little direction and take what comes",
    "Passenger": "you name a destination and mostly take what comes",
}


class Row:
    """One scored session. `estimated` says that the writing score rests on an estimate."""

    __slots__ = ("date", "estimated", "note", "repo", "scores")

    def __init__(
        self, date: str, repo: str, scores: dict[str, int | None], *, estimated: bool, note: str
    ) -> None:
        self.date = date
        self.repo = repo
        self.scores = scores
        self.estimated = estimated
        self.note = note

    def line(self) -> str:
        marks = ["-" if self.scores[axis] is None else str(self.scores[axis]) for axis in AXES]
        marks[-1] += "~" if self.estimated and marks[-1] != "-" else ""
        return f"| {' | '.join([self.date, self.repo, *marks, self.note or '-'])} |"


class Manoeuvre:
    __slots__ = ("axis", "constraint", "until")

    def __init__(self, axis: str, constraint: str, until: str) -> None:
        self.axis = axis
        self.constraint = constraint
        self.until = until

    def has_expired(self, today: str) -> bool:
        return self.until < today

    def text(self) -> str:
        return f"{self.axis} | {self.constraint} | until {self.until}"


class Logbook:
    """The file's lines. To change it, hold `store.lock()` from making this until `save`."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines = store.read_lines(store.LOGBOOK)

    def rows(self) -> list[Row]:
        """Oldest first."""
        return sorted(filter(None, map(parse_row, self.lines)), key=lambda row: row.date)

    def add_row(self, row: Row) -> None:
        start, end = self._section("Sessions")
        table = [i for i in range(start, end) if self.lines[i].lstrip().startswith("|")]
        place = table[-1] + 1 if table else end
        self.lines[place:place] = [row.line()] if table else [*_TABLE_HEAD, row.line()]

    def set_index(self, values: dict[str, str]) -> None:
        for name, value in values.items():
            start, end = self._section("Index")
            found = (i for i in range(start, end) if _bullet(self.lines[i])[0] == name)
            place = next(found, end)
            self.lines[place : place + (place < end)] = [f"- {name}: {value}"]

    def begin(self, manoeuvre: Manoeuvre) -> None:
        self.lines.insert(self._section("Manoeuvres")[1], f"- live: {manoeuvre.text()}")

    def settle(self, verdict: str) -> None:
        for index, line in enumerate(self.lines):
            if live := _parse_live(line):
                self.lines[index] = f"- settled: {live.text()} | verdict: {verdict}"

    def save(self) -> None:
        store.write_lines(store.LOGBOOK, self.lines)

    def _section(self, title: str) -> tuple[int, int]:
        """Where a section's lines start and end, less its closing blank lines. Adds it if new."""
        titles = [_heading(line) for line in self.lines]
        if title.lower() not in titles:
            self.lines += ["", f"## {title}"] if self.lines else [f"## {title}"]
            return len(self.lines), len(self.lines)
        start = titles.index(title.lower()) + 1
        end = next((i for i in range(start, len(titles)) if titles[i]), len(titles))
        while end > start and not self.lines[end - 1].strip():
            end -= 1
        return start, end


def live_manoeuvre() -> Manoeuvre | None:
    """The last live one. The prompt hook calls this, so the rows are not parsed."""
    text = textfile.read_text(paths.data_file(store.LOGBOOK)) or ""
    end = len(text)
    while (colon := text.rfind(":", 0, end)) >= 0:
        end = text.rfind("\n", 0, colon) + 1
        stop = text.find("\n", colon)
        if live := _parse_live(text[end : stop if stop >= 0 else None]):
            return live
    return None


def has_enough_rows() -> bool:
    rows = filter(None, map(parse_row, store.read_lines(store.LOGBOOK)))
    return any(number >= ENOUGH_SCORES for number, _ in enumerate(rows, 1))


def parse_row(line: str) -> Row | None:
    cells = [cell.strip() for cell in line.strip().strip("|").split("|", 6)]
    if len(cells) < 6 or not is_date(cells[0]):
        return None
    scores = {axis: _SCORES.get(cells[i].strip("~* ")) for i, axis in enumerate(AXES, 2)}
    note = "".join(cells[6:])
    return Row(
        cells[0], cells[1], scores, estimated="~" in cells[5], note="" if note == "-" else note
    )


def is_date(text: str) -> bool:
    return len(text) == 10 and text[4] == text[7] == "-" and text.replace("-", "", 2).isdecimal()


def _parse_live(line: str) -> Manoeuvre | None:
    name, value = _bullet(line)
    if name != "live":
        return None
    axis, _, rest = value.partition("|")
    constraint, _, ending = rest.rpartition("|")
    until = ending.lower().replace("until", "").strip()[:10]
    if not is_date(until):
        return None
    return Manoeuvre(axis.strip().lower(), constraint.strip(), until)


def _bullet(line: str) -> tuple[str, str]:
    name, _, value = line.strip().partition(":")
    return (
        (name.strip("-*+ \t\xa0").lower(), value) if name.startswith(("-", "*", "+")) else ("", "")
    )


def _heading(line: str) -> str:
    return line.strip("# \t\xa0").lower() if line.lstrip().startswith("#") else ""


def writing_score(developer: int | None, claude: int) -> int | None:
    """From the lines that each wrote."""
    if developer is None or developer == claude == 0:
        return None
    if developer == 0 and claude > 50:
        return 0
    if developer > claude:
        return 4
    return 1 + (developer * 10 >= claude) + (developer * 10 >= claude * 4)


def scores_of(rows: list[Row], axis: str) -> list[int]:
    return [score for row in rows if (score := row.scores[axis]) is not None]


def index_of(scores: list[int]) -> int | None:
    """The mean of the latest scores, from 0 to 100, with a half rounded up."""
    latest = scores[-WINDOW:]
    if len(latest) < ENOUGH_SCORES:
        return None
    return (sum(latest) * 50 + len(latest)) // (2 * len(latest))


def indices_of(rows: list[Row]) -> dict[str, int | None]:
    return {axis: index_of(scores_of(rows, axis)) for axis in AXES}


def profile(values: dict[str, int | None]) -> str | None:
    direction, verification, contradiction = (values[axis] for axis in JUDGED_AXES)
    if direction is None or verification is None or contradiction is None:
        return None
    if min(direction, verification, contradiction) >= 70:
        return "Pilot"
    if verification >= 50:
        return "Co-pilot" if contradiction >= 50 else "Observer"
    if contradiction >= 50:
        return "Backseat"
    return "Cargo" if direction < 25 and contradiction < 25 else "Passenger"


def index_section(rows: list[Row]) -> dict[str, str]:
    """The Index section of the logbook."""
    values = indices_of(rows)
    texts = {
        axis: f"— ({len(scores_of(rows, axis))} of {ENOUGH_SCORES} scores)"
        if value is None
        else str(value)
        for axis, value in values.items()
    }
    return texts | {"profile": profile(values) or NO_PROFILE}
