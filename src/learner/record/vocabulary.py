"""The record's fixed words, and how its free text is compared and kept on one line."""

from __future__ import annotations

from learner.errors import LearnerError
from learner.textfile import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

DOMAINS = ("Code", "Architecture", "Tests", "CI/Build", "Data & DB", "Integrations")
KINDS = ("quiz", "improve", "salvo", "fill", "drill", "course", "review", "explain", "think")
MODES = ("granular", "synthesis")
VERDICTS = ("ok", "revisit")
# Who judged an answer. The person's own grade schedules a card, but proves nothing.
PROGRAM, MODEL, PERSON = JUDGES = ("program", "model", "person")
# Questions and exercises on request work before a level is chosen.
DEFAULT_LEVEL = "C"

_DOMAIN_BY_LETTERS = {
    "code": "Code",
    "architecture": "Architecture",
    "archi": "Architecture",
    "tests": "Tests",
    "cibuild": "CI/Build",
    "datadb": "Data & DB",
    "dataanddb": "Data & DB",
    "donneesdb": "Data & DB",
    "donneesbdd": "Data & DB",
    "donneesbd": "Data & DB",
    "integrations": "Integrations",
}
_WITHOUT_CONTROLS = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], " ")


def one_line(text: str) -> str:
    if not text.isprintable():
        text = storable(text).translate(_WITHOUT_CONTROLS)
    return " ".join(text.split())


def cell(text: str) -> str:
    """Text for a table. The format has no escape for a pipe, so a broken bar stands in."""
    return one_line(text).replace("|", "¦")


def fold(text: str) -> str:
    """What two wordings share when they differ only in case, spacing or code marks."""
    return _normalized("NFC", cell(text.replace("`", ""))).casefold().rstrip(". ")


def letters(text: str) -> str:
    """Only the unaccented letters, in lower case: `## 🎯 À améliorer :` gives `aameliorer`."""
    return "".join(filter(str.isalpha, _normalized("NFD", text.casefold())))


def _normalized(form: Literal["NFC", "NFD"], text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize(form, text)


def known_domain(text: str) -> str | None:
    return text if text in DOMAINS else _DOMAIN_BY_LETTERS.get(letters(text))


def require_domain(text: str) -> str:
    domain = known_domain(text)
    if domain is None:
        raise LearnerError(f"{text[:80]!r} is not a domain.\nUse one of: {', '.join(DOMAINS)}.")
    return domain


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
