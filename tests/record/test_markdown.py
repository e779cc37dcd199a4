"""memory.md and recap.md, as the shell edition wrote them and as people then save them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.record import history, memory, recap
from learner.record.history import Row
from learner.record.markdown import replay
from learner.record.memory import WeakSpot
from learner.record.recap import Theme
from learner.record.vocabulary import cell

MEMORY = """\
# Weak spots

Mine: read the chapter on floats.
- [ ] buy the book
- [the guide](guide.md) is good
- [Code][shop] rounding - before summing — seen: 2026-03-01
  - my own mnemonic
- [Data & DB][shop] indexes — seen: 2026-02-01

```
- [Code][shop] only an example — seen: 2020-01-01
```
"""
RECAP = """\
# Recap

## To improve
### Code
- Numeric precision
  - see the ledger bug
- Naming
### Data & DB
- Indexes

## Mastered
### Code
- Input validation

## Session history
| Date | Repo | Domain | Style | Verdict | Note |
|---|---|---|---|---|---|
| 2026-02-01 | shop | Data & DB | code | ⚠️ revisit | full scan |
| 2026-03-01 | shop | Code | fill | ✅ ok | guard added | Input validation |

## My notes
- Not a theme

| Book | Page |
|---|---|
| Floats | 12 |
"""
NOTES = ("chapter on floats", "buy the book", "the guide", "mnemonic", "only an example")
NOTES += ("see the ledger bug", "Not a theme", "| Floats | 12 |")
ROW = Row("2026-03-02", "shop", "Code", "code", "ok", "fine", "Naming")


def headings(change):
    return lambda text: re.sub(r"(?m)^#.*", lambda found: change(found[0]), text).encode()


SAVINGS = {
    "clean": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "hyphens and stars": lambda text: re.sub(r"(?m)^- ", "* ", text).replace("—", "-").encode(),
    "spaces": lambda text: text.replace("\n", "  \n").replace(" | ", "\u00a0 |  ").encode(),
    "indented": lambda text: re.sub(r"(?m)^( *- )", r"  \1", text).encode(),
    "capitals": lambda text: headings(str.upper)(text.replace("[Code]", "[CODE]")).replace(
        b"seen", b"Seen"
    ),
    "deeper headings": headings(lambda line: f"#{line}:"),
    "flat headings": headings(lambda line: f"## {line.lstrip('# ')}"),
    "a stray byte": lambda text: text.encode().replace(b"Mine", b"Min\xe9"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_saved_by_hand_reads_the_same_and_keeps_its_notes(record, saving):
    paths = [
        record.write(name, SAVINGS[saving](text))
        for name, text in (("memory.md", MEMORY), ("recap.md", RECAP))
    ]
    before = [path.read_bytes() for path in paths]
    status = record.status()
    assert [tuple(spot.values()) for spot in status["weak_spots"]] == [
        ("Code", "shop", "rounding - before summing", "2026-03-01"),
        ("Data & DB", "shop", "indexes", "2026-02-01"),
    ]
    assert [tuple(theme.values()) for theme in status["themes"]] == [
        ("Code", "Numeric precision", False),
        ("Code", "Naming", False),
        ("Data & DB", "Indexes", False),
        ("Code", "Input validation", True),
    ]

    record.quiz("ok", concept="rounding - before summing", theme="numeric precision")

    status = record.status()
    assert [spot["concept"] for spot in status["weak_spots"]] == ["indexes"]
    mastered = [theme["name"] for theme in status["themes"] if theme["mastered"]]
    assert mastered == ["Input validation", "Numeric precision"]
    codec = "utf-16" if saving == "UTF-16" else "utf-8"
    after = [path.read_bytes().decode(codec, "surrogateescape") for path in paths]
    assert [row.verdict for row in history.rows(after[1])] == ["revisit", "ok", "ok"]
    assert all(note in " ".join("".join(after).split()) for note in NOTES)
    old = "\n".join(data.decode(codec, "surrogateescape") for data in before).splitlines()
    assert len(set(old) - set("\n".join(after).splitlines())) == 3  # The spot, the table's head.
    assert [path.read_bytes()[:3] for path in paths] == [data[:3] for data in before]
    if "CR" in saving:
        assert "\n" not in "".join(after).replace("\r\n", "")


def test_a_theme_moves_with_its_notes_and_a_row_joins_its_table():
    text = history.add(recap.place(RECAP, Theme("Code", "numeric precision", True)), [ROW])
    assert "- Input validation\n- Numeric precision\n  - see the ledger bug\n\n## Session" in text
    assert f"| Input validation |\n{ROW.line}\n\n## My notes" in text
    assert "\n".join(history.HEADER) in text


def test_missing_sections_are_added_in_their_usual_order():
    text = history.add("", [ROW])
    text = recap.place(text, Theme("Tests", "Mocks", True))
    text = recap.place(text, Theme("Code", "Naming", False))
    assert [line for line in text.splitlines() if line.startswith(("#", "-"))] == [
        *("## To improve", "### Code", "- Naming"),
        *("## Mastered", "### Tests", "- Mocks", "## Session history"),
    ]
    assert recap.themes(recap.remove(text, Theme("Code", "naming", True))) == [
        Theme("Tests", "Mocks", True)
    ]


def test_a_remark_on_a_weak_spot_outlives_it():
    text = "* [code][shop] floats -- seen: 2026-03-01 (ask about 0.1)\n"
    spot = WeakSpot("Code", "shop", "floats", "2026-04-01")
    assert memory.add(text, [spot]) == text.replace("03-01", "04-01")
    assert memory.remove(text, [spot]) == "- Closed: floats (ask about 0.1)\n"


def test_a_pipe_typed_into_a_note_stays_in_the_note():
    row = history.parse_row("| 2026-03-02 | - | code | archi | ⚠ | a || b \\| c | Naming |")
    assert row == Row("2026-03-02", "", "Code", "architecture", "revisit", "a |  | b | c", "Naming")


def test_a_long_table_is_edited_without_being_decoded(record):
    rows = "".join(ROW._replace(note=f"é{number}").line + "\n" for number in range(3000))
    text = RECAP.replace("\n\n## My notes", f"\n{rows}\n## My notes")
    path = record.write("recap.md", text.encode("utf-8-sig"))
    start, end = history.middle(path.read_bytes())
    assert end - start > 0.99 * len(rows.encode())
    record.quiz("ok", theme="Naming", note="fine")
    expected = history.add(recap.place(text, Theme("Code", "Naming", True)), [ROW])
    assert path.read_bytes() == expected.encode("utf-8-sig")


def test_an_edit_is_replayed_around_what_someone_else_wrote():
    ours = history.add(recap.place(RECAP, Theme("Code", "Naming", True)), [ROW])
    theirs = RECAP.replace("- Naming\n", "- Naming\n- Loops\n") + "A last thought.\n"
    merged = replay(RECAP, ours, onto=theirs)
    assert merged == ours.replace("### Data & DB", "- Loops\n### Data & DB") + "A last thought.\n"


PIECES = [*(MEMORY + RECAP).splitlines(), "~~~", "#", "|", "- ", "| Date | Verdict |", "## Code"]
documents = st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=25).map("\n".join)
names = st.text(min_size=1, max_size=30).map(cell).filter(lambda name: name.strip("-—–`. "))


def kept(before, after):
    remaining = iter(after.splitlines())
    return all(line in remaining for line in before.splitlines())


@given(documents, names)
def test_any_weak_spot_added_to_any_file_reads_back_and_closes(text, concept):
    spot = WeakSpot("Tests", "app", concept, "2026-03-02")
    added = memory.add(text, [spot])
    assert spot in memory.parse(added) and kept(text, added)
    assert memory.parse(memory.remove(added, [spot])) == memory.parse(text)


@given(documents, names, st.booleans())
def test_any_theme_placed_in_any_file_reads_back_once(text, name, mastered):
    theme = Theme("Tests", name, mastered)
    placed = recap.place(recap.place(text, theme._replace(mastered=not mastered)), theme)
    assert [each for each in recap.themes(placed) if each.key == theme.key] == [theme]
    assert set(recap.themes(text)) <= set(recap.themes(placed)) and kept(text, placed)


@given(documents, names, names)
def test_any_row_added_to_any_file_reads_back_last(text, note, theme):
    row = ROW._replace(note=note, theme=theme)
    assert history.rows(history.add(text, [row])) == [*history.rows(text), row]
