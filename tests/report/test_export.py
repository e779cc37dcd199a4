import csv
import html
import io
import json
import re
import shutil

import pytest
from anki.collection import Collection, ImportAnkiPackageRequest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from learner.report import contents, formats
from tests.report.history import function
from tests.support import ROOT

MARKUP = "<img src=x> [sound:a.mp3] [$]x[/$] \\(y\\) {{c1::z}} **b** [l](u) `c` | &amp;"
RECAP = """## To improve
### Code
- Errors
- Fresh
- Loops
### Tests
- Mocks
## Mastered
### Code
- Money
## Session history
| Date | Repo | Domain | Style | Verdict | Note | Theme |
|---|---|---|---|---|---|---|
| 2026-01-05 | shop | Code | code | ✅ ok | | Errors |
| 2026-01-06 | api | Code | code | ⚠️ revisit | swallowed | errors |
| 2026-01-07 | shop | Code | code | ⏭️ skip | | Errors |
| 2026-01-08 | shop | Tests | code | ✅ ok | | Mocks |
| 2026-01-08 | shop | Tests | code | ✅ ok | | Mocks |
| 2026-01-09 | shop | Code | code | ✅ ok | | Loops |
| 2026-01-10 | shop | Code | code | ⚠️ revisit | | Money |
| 2026-01-11 | shop | Code | code | ✅ ok | untagged |
"""


@pytest.fixture
def cart(history):
    history.repo.write("cart.py", function("total", 4))
    return lambda verdict, **texts: history.answer("cart.py", "def total", verdict, **texts)


@pytest.fixture
def shell_record(history):
    history.sandbox.data.mkdir()
    (history.sandbox.data / "recap.md").write_text("\ufeff" + RECAP, newline="\r\n")
    (history.sandbox.data / "memory.md").write_text("- [Code][api] bare except — seen: 2026-01-06")


def test_json_and_csv_hold_every_result_under_its_id(history, cart):
    first = cart("revisit", concept="rounding", theme="Money", expected='0,99 "€"\nexactly')
    history.go_to(1)
    second = cart("skip")
    exported = history.run("export", "--format", "json").json
    assert [(q["id"], q["verdict"]) for q in exported["questions"]] == [
        (first, "revisit"),
        (second, "skip"),
    ]
    assert [spot["concept"] for spot in exported["weak_spots"]] == ["rounding"]
    path = history.sandbox.base / "record.CSV"
    assert history.run("export", "-o", path, "--json").json["count"] == 2
    row = next(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    assert row == {name: str(exported["questions"][0][name]) for name in formats.COLUMNS}
    assert (row["function"], row["expected"]) == ("total", '0,99 "€"\nexactly')
    assert path.stat().st_mode & 0o077 == 0


def test_csv_cells_cannot_become_formulas(history, cart):
    cart("ok", prompt="=1+1", concept="@SUM(A1)", theme="＋1", note="a;-2", expected="\u200b=2")
    row = next(csv.DictReader(io.StringIO(history.run("export", "--format", "csv").out)))
    cells = [row[name] for name in ("question", "concept", "theme", "note", "expected")]
    assert cells == ["'=1+1", "'@SUM(A1)", "'＋1", "a;'-2", "'\u200b=2"]


@given(st.text('=+-@;\t\r\n "a1'))
def test_no_way_of_splitting_a_cell_starts_a_formula(text):
    for piece in re.split("[;\t\r\n]", formats.inert(text)):
        assert not piece.lstrip(' "').startswith(tuple("=+-@"))


def test_markdown_keeps_text_as_text(history, cart):
    cart("revisit", prompt=f"Why?\n# {MARKUP}", concept=MARKUP, expected=MARKUP, note=MARKUP)
    rendered = MarkdownIt().enable("table").render(history.run("export").out)
    assert html.unescape(rendered).count(MARKUP) == 5
    assert not {"img", "a", "code", "em"} & set(re.findall(r"<(\w+)", rendered))


def test_anki_imports_the_package_and_a_second_import_updates_it(history, cart):
    def export_and_import():
        history.run("export", "-o", history.sandbox.base / "deck.apkg")
        request = ImportAnkiPackageRequest(package_path=str(history.sandbox.base / "deck.apkg"))
        collection.import_anki_package(request)
        notes = map(collection.get_note, collection.find_notes("deck:Learner"))
        return {note["Concept"]: note for note in notes}

    collection = Collection(str(history.sandbox.base / "collection.anki2"))
    cart("revisit", concept="rounding", expected="Old.", theme="Numeric precision")
    cart("ok", concept="markup", prompt=f"{MARKUP}\x1fend")
    history.run("review", "--retire", cart("ok", concept="retired"))
    before = export_and_import()
    assert set(before) == {"rounding", "markup"}
    assert "learner::theme::Numeric_precision" in before["rounding"].tags
    card = before["markup"].cards()[0]
    assert card.question_av_tags() == []
    assert "<img" not in card.question()
    assert f"{MARKUP} end" in html.unescape(card.question())

    history.go_to(3)
    cart("ok", concept="Rounding", prompt="And now?", expected="New.")
    after = export_and_import()
    assert collection.card_count() == 2
    assert (after["Rounding"].id, after["Rounding"]["Answer"]) == (before["rounding"].id, "New.")
    assert list((history.sandbox.base / "tmp").iterdir()) == []
    collection.close()


def test_what_the_person_changed_in_anki_outlasts_an_export_of_the_same_record(history, cart):
    deck = history.sandbox.base / "deck.apkg"
    cart("revisit", concept="rounding", expected="Old.")
    assert "hold the code" in history.run("export", "-o", deck).err
    collection = Collection(str(history.sandbox.base / "collection.anki2"))
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(deck)))
    note = collection.get_note(collection.find_notes("deck:Learner")[0])
    assert re.search(r"<pre[^>]*>def \w+\(value\):<br>    ", note["Question"])
    note["Answer"], note.tags = "In my own words.", ["mine"]
    collection.update_note(note)
    collection.models.update_dict(note.note_type() | {"css": ".card { color: red }"})

    history.go_to(40_000)
    history.run("export", "-o", deck)
    collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(deck)))
    note = collection.get_note(note.id)
    assert (note["Answer"], note.tags) == ("In my own words.", ["mine"])
    assert note.note_type()["css"] == ".card { color: red }"
    collection.close()


@pytest.mark.parametrize("name", ["md", "csv", "json", "notion"])
def test_here_leaves_out_every_other_repository(history, cart, name):
    other = history.sandbox.repo({"x.py": "x = 1\n"}, name="elsewhere")
    cart("revisit", concept="rounding", theme="Precision")
    history.answer("x.py", "x", "revisit", repo=other, concept="hush", theme="Hush", prompt="Hush?")
    assert "hush" in history.run("export", "--format", name).out.lower()
    here = history.run("export", "--format", name, "--here").out.lower()
    assert "precision" in here and "hush" not in here and "elsewhere" not in here


def test_notion_rows_have_the_shell_editions_counts_and_levels(history, shell_record):
    plan = history.run("export", "--format", "notion").json
    assert plan["database"] == "Learner — Subjects"
    assert [tuple(row.values()) for row in plan["rows"]] == [
        ("Errors", "Code", "Shaky", 3, 2, "2026-01-07", "api, shop", ["bare except"]),
        ("Fresh", "Code", "Discovered", 0, 0, None, "", []),
        ("Loops", "Code", "Progressing", 1, 0, "2026-01-09", "shop", []),
        ("Money", "Code", "Mastered", 1, 1, "2026-01-10", "shop", []),
        ("Mocks", "Tests", "Solid", 2, 0, "2026-01-08", "shop", []),
    ]
    assert contents.level(mastered=False, ok=2, bad=2) == "Progressing"


def test_older_history_is_exported_under_the_ids_that_importing_gives_it(history, shell_record):
    def ids():
        return [question["id"] for question in history.run("export", "--json").json["questions"]]

    before = ids()
    history.run("events", "import")
    assert len(before) == 7
    assert ids() == before


def test_the_notion_target_is_remembered_in_the_shell_editions_file(history):
    shutil.copytree(ROOT / "tests/fixtures/formats/export-v1", history.sandbox.data)
    notion, path = ("export", "--format", "notion"), history.sandbox.data / "export.json"
    target = history.run(*notion).json["target"]
    assert target == json.loads(path.read_text())["notion"]
    assert "32 hexadecimal" in history.run(*notion, "--remember", "ID", expect=1).err
    history.run(*notion, "--remember", "f" * 32)
    changed = {"databaseId": "f" * 32, "lastExport": "2026-03-02T09:15:00Z"}
    assert json.loads(path.read_text()) == {"notion": target | changed}
    path.write_text('{"v": 2}')
    assert "format 2" in history.run(*notion, "--remember", "f" * 32, expect=1).err


def test_a_disabled_repository_is_in_no_export(history, cart):
    client = history.sandbox.repo({"secret.py": "x = 1\n"}, name="work/secret-client")
    history.answer("secret.py", "x", "revisit", repo=client, concept="secret", theme="Secret plan")
    cart("revisit", concept="rounding", theme="Money")
    history.sandbox.configure(disabledPaths=["~/work"])
    for name in ("md", "csv", "json", "notion"):
        exported = history.run("export", "--format", name).out
        assert "rounding" in exported
        assert "secret" not in exported.lower()
    assert history.run("export", "--format", "anki", "--json").json["count"] == 1


@pytest.mark.parametrize("name", ["md", "csv", "json", "anki", "notion"])
def test_an_empty_record_exports_without_being_made(sandbox, name):
    assert sandbox.run("export", "--format", name, "-o", "out", "--json").json["count"] == 0
    assert (sandbox.home / "out").stat().st_size
    assert not sandbox.data.exists()
