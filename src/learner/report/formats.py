"""The record as Markdown, CSV and JSON."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

import orjson

from learner import clock
from learner.record.cards import Card
from learner.record.vocabulary import one_line
from learner.report.contents import Contents
from learner.textfile import storable, with_plain_newlines

JSON_VERSION = 1
COLUMNS = (
    *("id", "time", "repo", "domain", "theme", "concept", "kind", "style", "verdict"),
    *("file", "line", "function", "question", "expected", "note"),
)

# Besides markup, what GitHub's dialect would turn into a link, a formula or an emoji.
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$@#]|:(?=\S)|(?<=[wW]{3})\.")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# Where the list separator is a semicolon, a spreadsheet starts a cell after one, quoted or not.
_PIECES = re.compile(r"[^;\t\n]+|[;\t\n]")
_FORMULA_SIGNS = "=+-@"


def as_json(contents: Contents) -> bytes:
    document = {
        "v": JSON_VERSION,
        "exported": clock.stamp(clock.now()),
        "themes": [subject._asdict() for subject in contents.subjects],
        "weak_spots": [
            {field: storable(text) for field, text in spot._asdict().items()}
            for spot in contents.weak_spots
        ],
        "questions": [
            dict(zip(COLUMNS, _cells(card), strict=True))
            | {"choices": card.choices, "self_graded": card.self_graded, "retired": card.retired}
            for card in contents.questions
        ],
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def as_csv(contents: Contents) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for card in contents.questions:
        writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in _cells(card))
    return text.getvalue().encode()


def inert(text: str) -> str:
    """A cell that no spreadsheet computes: an apostrophe goes before what could start a formula."""
    text = _CONTROLS.sub(" ", with_plain_newlines(text))
    return "".join(
        f"'{piece}" if _starts_formula(piece) else piece for piece in _PIECES.findall(text)
    )


def _starts_formula(piece: str) -> bool:
    # Spreadsheets skip spaces, invisible marks and quotes, and some read a full-width sign as one.
    seen = (c for c in piece if c != '"' and unicodedata.category(c)[0] not in "ZC")
    return unicodedata.normalize("NFKC", next(seen, "x")) in _FORMULA_SIGNS


def as_markdown(contents: Contents) -> bytes:
    lines = ["# Learner record", "", f"Exported on {clock.local_date(clock.now())}.", ""]
    lines += _table(
        "Themes",
        ("Theme", "Domain", "Level", "Questions", "To revisit", "Last reviewed"),
        (subject[:6] for subject in contents.subjects),
    )
    lines += _table(
        "Open weak spots",
        ("Concept", "Domain", "Repository", "Seen"),
        ((spot.concept, spot.domain, spot.repo, spot.seen) for spot in contents.weak_spots),
    )
    lines += ["## Questions", "", *(() if contents.questions else ("None.", ""))]
    for card in contents.questions:
        lines += [f"### {clock.stamp(card.closed_at)[:10]} {_text(card.subject)}", ""]
        facts = {
            "Result": card.verdict,
            "Where": card.whereabouts,
            "Question": card.prompt,
            "Choices": "; ".join(card.choices),
            "Answer": card.expected,
            "Note": card.note,
            "Id": card.id,
        }
        lines += [*(f"- **{name}:** {_text(text)}" for name, text in facts.items() if text), ""]
    return "\n".join(lines).encode()


def _cells(card: Card) -> tuple[str | int | None, ...]:
    line, function = (card.anchor.line, card.anchor.function) if card.anchor else (0, "")
    return (
        *(card.id, clock.stamp(card.closed_at), card.repo, card.domain, card.theme, card.concept),
        *(card.kind, card.style, card.verdict, card.file, line or None, function),
        *(card.prompt, card.expected, card.note),
    )


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    body = [f"| {' | '.join(_text('' if c is None else str(c)) for c in row)} |" for row in rows]
    table = [f"| {' | '.join(head)} |", "|---" * len(head) + "|", *body]
    return [f"## {title}", "", *(table if body else ["None."]), ""]


def _text(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], one_line(text))
