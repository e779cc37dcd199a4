"""A snapshot: the record's files as they travel, in UTF-8 with plain line ends, by name."""

from __future__ import annotations

import json
from typing import Any

from learner import files, paths, textfile
from learner.config import layers
from learner.errors import LearnerError
from learner.record import cards, events, libs, memory, recap, transaction
from learner.sync.refusal import Refusal

CONFIG = "learner.json"
MANIFEST = "manifest.json"
PAGES = (memory.NAME, recap.NAME, libs.NAME)
LOGS = (events.NAME, cards.NAME)
REQUIRED = (memory.NAME, recap.NAME, CONFIG, MANIFEST)
# No other name is ever read from a remote, or written to one.
LIMITS = {
    **dict.fromkeys(PAGES, transaction.TEXT_LIMIT),
    **dict.fromkeys(LOGS, 256 * files.MEGABYTE),
    **dict.fromkeys((CONFIG, MANIFEST), layers.FILE_LIMIT),
}
# A gist refuses a blank file, and the shell edition requires these two.
_BLANK = b"<!-- empty -->\n"

Snapshot = dict[str, bytes]


def gather(*, with_cards: bool) -> Snapshot:
    """This machine's record, without a manifest. Call it inside `transaction.reading()`."""
    snapshot = {memory.NAME: _BLANK, recap.NAME: _BLANK}
    for name in (*PAGES, *(LOGS if with_cards else (events.NAME,))):
        data = clean(files.read(path_of(name), limit=LIMITS[name]) or b"")
        if data and not data.isspace():
            snapshot[name] = data
    stored = settings(files.read(path_of(CONFIG), limit=LIMITS[CONFIG]) or b"", path_of(CONFIG))
    shared = {key: value for key, value in stored.items() if not is_personal(key)}
    snapshot[CONFIG] = clean(textfile.encode(settings_text(shared)))
    return snapshot


def take_code(snapshot: Snapshot) -> bytes:
    """Take out the lines of the cards that hold whole functions, and return them."""
    lines = snapshot.get(cards.NAME, b"").splitlines(keepends=True)
    code = [line for line in lines if _holds_code(line)]
    if code:
        snapshot[cards.NAME] = b"".join(line for line in lines if not _holds_code(line))
    return b"".join(code)


def _holds_code(line: bytes) -> bool:
    # A line that a crash tore counts too. Inside a JSON string, these quotes would be escaped.
    return f'"{cards.CODE}"'.encode() in line and not any(
        entry.get("type") != cards.CODE for entry in textfile.objects_in(line)
    )


def is_empty(snapshot: Snapshot) -> bool:
    return all(snapshot.get(name, _BLANK) == _BLANK for name in (*PAGES, events.NAME))


def path_of(name: str) -> str:
    return paths.global_config() if name == CONFIG else paths.data_file(name)


def clean(data: bytes) -> bytes:
    """Any saved form of a text as valid UTF-8 that ends in a newline."""
    if not data.isascii():
        mark, codec = textfile.encoding_of(data)
        data = data[len(mark) :].decode(codec, "replace").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data if not data or data.endswith(b"\n") else data + b"\n"


def page(snapshot: Snapshot, name: str) -> str:
    return snapshot.get(name, b"").replace(_BLANK, b"").decode()


def is_personal(key: str) -> bool:
    """Consent to Pilot is given on each machine, so it travels in neither direction."""
    return layers.canonical_name(key) == "pilotEnabled"


def settings(data: bytes, source: str) -> dict[str, Any]:
    text = textfile.decode(data)
    try:
        # Unlike orjson, the standard parser keeps an integer of any size exact.
        stored = json.loads(text) if text.strip() else {}
        if isinstance(stored, dict):
            # What cannot be written again, such as half a surrogate pair, is refused here.
            settings_text(stored).encode()
            return stored
    except (ValueError, RecursionError):
        pass
    raise LearnerError(
        f"{source} does not hold a JSON object, so nothing was changed.\nFix it, then try again."
    )


def settings_text(stored: dict[str, Any]) -> str:
    return json.dumps(stored, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def too_large(name: str, place: str) -> Refusal:
    return Refusal(
        "too-large",
        f"{name} at {place} is over {LIMITS[name] // files.MEGABYTE} MB, the most that Learner "
        "syncs, so nothing was changed.\nMake it smaller, then try again.",
    )
