"""The record as an Anki package, with one note for each concept."""

from __future__ import annotations

import html
import io
import itertools
import json
import re
import sqlite3
import tempfile
import textwrap
import zipfile

import genanki

from learner import clock, files
from learner.record import due, excerpt
from learner.record.cards import Card
from learner.report.contents import Contents
from learner.textfile import with_plain_newlines

# Anki updates a note only while its guid, its model's id and the list of fields stay the same.
DECK_ID = 1_739_204_861
MODEL_ID = 1_739_204_862
FIELDS = ("Question", "Answer", "Concept", "Where")

# MathJax reads the text on the screen, so only these classes keep it from `\(`.
_FRONT = (
    '<div class="tex2jax_ignore mathjax_ignore"><div class="where">{{Where}}</div>'
    "<div>{{Question}}</div></div>"
)
_BACK = (
    '{{FrontSide}}<hr id="answer"><div class="tex2jax_ignore mathjax_ignore">'
    "<b>{{Concept}}</b><div>{{Answer}}</div></div>"
)
_STYLE = (
    ".card { max-width: 40em; margin: 1.5em auto; font: 18px/1.5 system-ui, sans-serif; }"
    ".card div { white-space: pre-wrap; } .where { font-size: 0.8em; opacity: 0.7; }"
)
_CODE_STYLE = "font-size: 0.8em; text-align: left; overflow-x: auto"
# Anki finds sounds, LaTeX and clozes by their brackets, and parts its fields with a control code.
_INERT = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " "),
    **{ord(sign): f"&#{ord(sign)};" for sign in "[]{}\\"},
    ord("\n"): "<br>",
}


def reviewable(contents: Contents) -> list[Card]:
    """The concepts that have a question to put on the front."""
    return [card for card in contents.concepts if card.prompt]


def as_package(contents: Contents) -> bytes:
    model = genanki.Model(
        MODEL_ID,
        "Learner",
        fields=[{"name": name} for name in FIELDS],
        templates=[{"name": "Recall", "qfmt": _FRONT, "afmt": _BACK}],
        css=_STYLE,
    )
    deck = genanki.Deck(DECK_ID, "Learner")
    changed, guids = {}, _guids(contents)
    # By file, so that each is parsed once.
    for card in sorted(reviewable(contents), key=lambda card: (card.root, card.file)):
        guid = guids[card.key]
        deck.add_note(genanki.Note(model, _fields(card), tags=_tags(card), guid=guid))
        changed[guid] = int(card.closed_at)
    now = clock.now()
    # genanki's own `write_to_file` would leave a copy of the cards in the temporary folder.
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/collection.anki2"
        database = sqlite3.connect(path)
        genanki.Package(deck).write_to_db(database.cursor(), now, itertools.count(int(now * 1000)))
        _backdate(database, changed)
        database.commit()
        database.close()
        collection = files.read(path, limit=4096 * files.MEGABYTE) or b""
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("collection.anki2", collection)
        archive.writestr("media", "{}")
    return package.getvalue()


def _guids(contents: Contents) -> dict[str, str]:
    """By the name that a concept was first filed under. Of two that collide, the older wins."""
    guids: dict[str, str] = {}
    used = set()
    for card in contents.questions:
        if card.key not in guids:
            filed = card._replace(repo=card.filed_under or card.repo).key
            key = next(k for k in (filed, card.key, f"{card.key}\n{card.id}") if k not in used)
            used.add(key)
            guids[card.key] = genanki.guid_for("learner", key)
    return guids


def _backdate(database: sqlite3.Connection, changed: dict[str, int]) -> None:
    """Anki lets the newer of two versions win, so what has not changed must not look new."""
    notes = database.execute("SELECT id, guid FROM notes").fetchall()
    sql = "UPDATE notes SET mod = ? WHERE id = ?"
    database.executemany(sql, [(changed[guid], note) for note, guid in notes])
    models = json.loads(database.execute("SELECT models FROM col").fetchone()[0])
    for model in models.values():
        model["mod"] = 0
    database.execute("UPDATE col SET models = ?", [json.dumps(models)])


def _fields(card: Card) -> list[str]:
    question = "\n".join([card.prompt, *(f"• {choice}" for choice in sorted(card.choices))])
    answer = card.expected or card.note or "No answer was kept. Check yours against the code."
    fields = list(map(_as_text, (question, answer, card.subject, card.whereabouts)))
    # Under the question and not in a field of its own, which would part old notes from new.
    side = int(card.is_exercise and not card.code)
    for block in filter(None, (card.code or _present_code(card), card.failure)):
        fields[side] += f'<pre style="{_CODE_STYLE}">{_as_text(block)}</pre>'
    return fields


def _present_code(card: Card) -> str:
    if not (card.anchor and card.anchor.line):
        return ""
    _, lines = excerpt.of_card(card, due.repository_at(card.home, None))
    rows = (line.text.expandtabs(4) for line in lines)
    gaps = (" …" * bool(line.left_out) for line in lines)
    return textwrap.dedent("\n".join(map(str.__add__, rows, gaps)))


def _as_text(text: str) -> str:
    return html.escape(with_plain_newlines(text).expandtabs(4)).translate(_INERT)


def _tags(card: Card) -> list[str]:
    named = {"repo": card.repo, "domain": card.domain, "theme": card.theme}
    words = {kind: "_".join(re.findall(r"\w+", name)) for kind, name in named.items()}
    return [f"learner::{kind}::{word}" for kind, word in words.items() if word]
