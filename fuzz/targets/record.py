"""The record's Markdown: what is added can be read back, and no entry or note is lost."""

from learner import textfile
from learner.record import history, libs, memory, recap

SEEDS = (
    "# Notes\n\n- [Code][shop] Loops — seen: 2026-01-02 again\n  more\n```\n- [Code] No\n```\n",
    "## To improve\n### Code\n- Loops\n  - note\n## Mastered\n### Tests\n* Mocks\n"
    "## Session history\n\n| Date | Repo | Domain | Style | Verdict | Note |\n|---|\n"
    "| 2026-01-02 | shop | Code | code | ✅ ok | a |\n",
    "| Library | Seen | Angle covered | Verdict |\r\n|---|\r\n| re | 2026-01-02 | flags | ok |",
)
WORDS = (
    *("## To improve\n", "## Mastered\n", "## History\n", "### Code\n", "- Loops\n", "```\n"),
    *("~~~\n", "- [Code][shop] ", " — seen: ", "2026-01-02", " | ", "\r", "\u2028", "\x0c", "  "),
)
SPOT = memory.WeakSpot("Tests", "till", "Freezing the clock", "2026-03-04")
THEME = recap.Theme("Code", "Loops", mastered=True)
ROW = history.Row("2026-03-04", "till", "Code", "code", "ok", "A note", "Loops")
LIBRARY = libs.Row("orjson", "2026-03-04", "options", "ok")


def check(data):
    text = textfile.decode(data)

    added = memory.add(text, [SPOT])
    assert sorted(memory.parse(added)) == sorted([*memory.parse(text), SPOT])
    assert memory.add(added, [SPOT]) == added
    assert _lines(memory.remove(added, [SPOT])) == _lines(text)

    placed = recap.place(text, THEME)
    assert {theme.mastered for theme in recap.themes(placed) if theme.key == THEME.key} == {True}
    assert _other_themes(placed) >= _other_themes(text)
    assert all("loops" in line.lower() for line in set(_lines(text)) - set(_lines(placed)))

    logged = history.add(text, [ROW])
    assert sorted(history.rows(logged)) == sorted([*history.rows(text), ROW])
    assert _other_themes(logged) == _other_themes(text)

    covered = libs.add(text, [LIBRARY])
    assert sorted(libs.parse(covered)) == sorted([*libs.parse(text), LIBRARY])
    assert set(_lines(text)) <= set(_lines(covered))


def _lines(text):
    return [line.strip() for line in text.splitlines() if line.strip()]


def _other_themes(text):
    return {theme for theme in recap.themes(text) if theme.key != THEME.key}
